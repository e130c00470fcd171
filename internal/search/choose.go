package search

import (
	"cmp"
	"context"
	"reflect"
	"slices"
)

// choose makes the plan. If that took training its members, it also returns them untrained and after each cycle.
func (s *searcher) choose(ctx context.Context) (plan *Plan, stages []verdict, err error) {
	if s.Plain {
		c := Plain(s.Inputs, s.Data.Targets(), s.rows(0))
		plan = &Plan{Keep: cmp.Or(s.Members, 1), Cycles: []int{s.atLeastAnEpoch(int(float64(c.Training.Steps)*s.Effort), c.Training.Batch)}}
		for i := range plan.Keep {
			plan.Members = append(plan.Members, Place{Candidate: c, Fold: i})
		}
		return plan, nil, nil
	}

	ranked, err := s.race(ctx, s.candidates(s.Inputs, s.Data.Targets(), s.rows(0)))
	if err != nil {
		return nil, nil, err
	}
	plan = &Plan{Members: s.lineUp(ranked), Cycles: s.cycles}
	for _, v := range ranked {
		if len(ranked) > 1 {
			plan.Trials = append(plan.Trials, Trial{v.runs[0].Name, v.loss})
		}
	}
	if plan.Keep = len(plan.Members); s.Spool != nil || s.FixedLength {
		plan.Cycles = []int{s.atLeastAnEpoch(sum(s.cycles), s.batch)}
		return plan, nil, nil
	}
	if stages, err = s.climb(ctx, start(plan.Members, 0)); err != nil {
		return nil, nil, err
	}
	plan.Cycles, plan.Keep = s.cycles[:len(stages)-1], cmp.Or(s.Members, s.worthKeeping(s.best))
	return plan, stages, nil
}

// atLeastAnEpoch lengthens training so that it sees every row of a spool, at the default effort.
func (s *searcher) atLeastAnEpoch(steps, batch int) int {
	if s.Spool == nil {
		return steps
	}
	return max(steps, int(s.Effort*float64(s.Spool.Len()/batch+1)))
}

// race trains each candidate briefly on the same folds, and returns them, the best first.
func (s *searcher) race(ctx context.Context, candidates []Candidate) ([]verdict, error) {
	spool := s.Spool
	s.Spool = nil // the race is run on the sample
	defer func() { s.Spool = spool }()

	var places []Place
	var distinct []Candidate
	for _, c := range candidates {
		// The user's settings, or a lack of numeric inputs, can make two candidates one.
		settled := s.settle(c, s.raceSteps, s.rows(0))
		if settled.Name = ""; s.Inputs.Numbers == 0 {
			settled.Network.Waves, settled.Network.Frequency = 0, 0
		}
		if n := settled.Network; len(n.Hidden) == 0 && (n.BatchNorm || n.Dropout != nil || n.Waves > 0 || n.Activation != c.Network.Activation) {
			continue // the user has asked for something that only hidden layers have
		}
		if slices.ContainsFunc(distinct, func(other Candidate) bool { return reflect.DeepEqual(settled, other) }) {
			continue
		}
		distinct = append(distinct, settled)
		for fold := range s.raceFolds {
			places = append(places, Place{Candidate: c, Fold: fold})
		}
	}
	runs := start(places, firstRacer)
	if len(distinct) == 1 {
		return []verdict{{runs: runs}}, nil
	}
	runs, err := s.train(ctx, runs, s.raceSteps, 0.15)
	if s.keep(runs); err != nil {
		return nil, err
	}
	verdicts := s.judgeAll(slices.Collect(slices.Chunk(runs, s.raceFolds)))
	slices.SortStableFunc(verdicts, func(a, b verdict) int { return cmp.Compare(a.loss, b.loss) })
	s.best = verdicts[0]
	return verdicts, nil
}

// lineUp gives the places to the race's winner. The second and the third each take
// a third of them if they came close: members that differ in kind pool better.
func (s *searcher) lineUp(ranked []verdict) []Place {
	const margin = 0.05
	// Where networks gain no more over a line than chance would give them, all that they add is noise.
	if i := slices.IndexFunc(ranked, func(v verdict) bool { return len(v.runs[0].Network.Hidden) == 0 }); i >= 0 &&
		ranked[i].loss <= ranked[0].loss+2/float64(min(s.raceFolds, s.Split.Count())*len(s.fold(0).Held)) {
		ranked = ranked[i : i+1]
	}
	folds := s.folds
	if s.Spool != nil {
		folds = 1 // so much data leaves the members little to differ about
	}
	places := make([]Place, cmp.Or(s.Members, replicas*folds))
	for i := range places {
		seat := i % replicas
		places[i] = Place{ranked[0].runs[0].Candidate, i / replicas, []float64{0, 1, -1}[seat]}
		if seat < len(ranked) && ranked[seat].loss < ranked[0].loss+margin/float64(max(seat, 1)) {
			places[i].Candidate = ranked[seat].runs[0].Candidate
		}
	}
	return places
}

// climb trains the members cycle after cycle until the held-out rows stop
// gaining. It returns them untrained, and then after each cycle up to the best.
func (s *searcher) climb(ctx context.Context, runs []run) ([]verdict, error) {
	const gain = 0.002 // the least that is worth a longer cycle
	stages, best, total := []verdict{{runs: runs}}, 0, sum(s.cycles)
	for _, steps := range s.cycles {
		var err error
		if runs, err = s.train(ctx, runs, steps, 0.6*float64(steps)/float64(total)); err != nil {
			if best == 0 {
				s.keep(runs)
			}
			return nil, err
		}
		stages = append(stages, s.judge(runs))
		// Past its best a pool can recover, as its members come to differ, so a cheap cycle gets a second try.
		if last := len(stages) - 1; best == 0 || stages[last].loss < stages[best].loss-gain {
			best, s.best = last, stages[last]
		} else if last > best+1 || 15*steps > total {
			break
		}
	}
	return stages[:best+1], nil
}

// worthKeeping returns one fold's worth of members if pooling them gains next to nothing, and else three folds'.
func (s *searcher) worthKeeping(v verdict) int {
	alone := s.judge(slices.DeleteFunc(slices.Clone(v.runs), func(r run) bool { return r.Rank != 0 }))
	if alone.loss < v.loss+0.005 {
		return replicas
	}
	return min(len(v.runs), between(3*s.Effort, 2, 10)*replicas)
}
