package search

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/team"
)

// firstRacer numbers the runs of the race apart from the members.
const firstRacer = ensemble.MaxMembers

// race trains candidates briefly on the same folds of the rows in memory, and returns them, the best first. It goes in
// heats, so that the results of one can spare the candidates of the next.
func (t *Trainer) race(ctx context.Context, r recipe, candidates []Candidate) ([]stage, error) {
	sample := t.Data.InMemory()
	waiting := t.distinct(candidates, r.raceSteps, sample.Fold(0).Size())
	for i := range waiting {
		waiting[i].Training.KeepLast = !t.Overrides.FixesLength()
	}
	if len(waiting) == 1 {
		return []stage{{runs: start(sample, []Place{{Candidate: waiting[0]}}, firstRacer)}}, nil
	}
	var ranked []stage
	for len(waiting) > 0 {
		var heat []Candidate
		heat, waiting = nextHeat(waiting, ranked)
		var places []Place
		for _, c := range heat {
			for fold := range r.raceFolds {
				places = append(places, Place{Candidate: c, Fold: fold})
			}
		}
		runs := start(sample, places, firstRacer+len(ranked)*r.raceFolds)
		runs, err := t.cycle(ctx, runs, r.raceSteps, 0.02*float64(len(heat)))
		if ranked == nil {
			t.keep(runs)
		}
		if err != nil {
			return ranked, err
		}
		t.prepare(stage{runs: runs})
		scored := make([]stage, len(heat))
		team.Each(t.Checkpointer.Threads, len(heat), func(_, i int) {
			scored[i] = t.score(runs[i*r.raceFolds:][:r.raceFolds], 0)
		})
		ranked = append(ranked, scored...)
		slices.SortStableFunc(ranked, func(a, b stage) int { return cmp.Compare(a.loss, b.loss) })
		t.best = ranked[0]
	}
	return ranked, nil
}

// nextHeat returns the candidates that race now, and those that wait for their results. It drops any that the
// results so far speak against.
func nextHeat(waiting []Candidate, ranked []stage) (heat, later []Candidate) {
	const margin = 0.02 // nats
	losses := map[string]float64{}
	for _, s := range ranked {
		losses[s.runs[0].Name] = s.loss
	}
	for _, c := range waiting {
		clue := clues[c.Name]
		pending := func(other Candidate) bool { return other.Name == clue.candidate || other.Name == clue.rival }
		loss, raced := losses[clue.candidate]
		rivalLoss, rivalRaced := losses[clue.rival]
		_, waited := clues[clue.candidate]
		outrun := raced && rivalRaced && loss > rivalLoss+margin
		switch {
		case slices.ContainsFunc(waiting, pending):
			later = append(later, c)
		case outrun, waited && !raced: // dropped
		default:
			heat = append(heat, c)
		}
	}
	return heat, later
}

// distinct drops the candidates that the user's settings, or a lack of numeric inputs, rule out or make the same.
func (t *Trainer) distinct(candidates []Candidate, steps, rows int) []Candidate {
	var kept, seen []Candidate
	for _, c := range candidates {
		settled := t.settle(c, steps, rows)
		settled.Name = ""
		n := &settled.Network
		if n.Inputs.Numbers == 0 {
			n.Waves = 0
			n.Frequency = 0
		}
		needsLayers := n.BatchNorm || n.Dropout != nil || n.Waves > 0 || n.Activation != c.Network.Activation
		if len(n.Hidden) == 0 && needsLayers {
			continue
		}
		if !slices.ContainsFunc(seen, func(other Candidate) bool { return reflect.DeepEqual(settled, other) }) {
			kept = append(kept, c)
			seen = append(seen, settled)
		}
	}
	return kept
}

// ranking returns the scores of a race, or nil if one candidate had it to itself.
func ranking(ranked []stage) (scores []Score) {
	if len(ranked) == 1 {
		return nil
	}
	for _, s := range ranked {
		scores = append(scores, Score{s.runs[0].Name, s.nll})
	}
	return scores
}

// folds returns the number of folds that the members train on.
func (t *Trainer) folds(r recipe) int {
	if t.Data.OnDisk() {
		return 1 // so much data leaves the members little to differ about
	}
	return r.folds
}

// lineUp gives the places to the race's winner. The second and the third each take
// a third of them if they came close: members that differ in kind pool better.
func (t *Trainer) lineUp(ranked []stage, r recipe, goal Goal) []Place {
	const margin = 0.05
	// If the linear model scores within two nats of the best network, only linear models are used.
	held := min(r.raceFolds, t.Data.InMemory().FoldCount()) * len(t.Data.Fold(0).Held)
	linear := slices.IndexFunc(ranked, func(s stage) bool { return len(s.runs[0].Network.Hidden) == 0 })
	if linear >= 0 && ranked[linear].loss <= ranked[0].loss+2/float64(held) {
		ranked = ranked[linear : linear+1]
	}
	places := make([]Place, cmp.Or(goal.Members, replicas*t.folds(r)))
	for i := range places {
		replica := i % replicas
		places[i] = Place{ranked[0].runs[0].Candidate, i / replicas, []float64{0, 1, -1}[replica]}
		if replica < len(ranked) && ranked[replica].loss < ranked[0].loss+margin/float64(max(replica, 1)) {
			places[i].Candidate = ranked[replica].runs[0].Candidate
		}
	}
	return places
}
