// Package search chooses and trains an ensemble from the training rows alone.
//
// A few candidates race over a short distance. The best of them become members,
// three to a fold, and train in ever longer cycles for as long as the held-out
// rows gain. Those rows judge each fold's members as one calibrated pool, since
// that is how they will be used. Last, the best cycle is run again on all the rows.
package search

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/train"
)

// A Problem is encoded rows, and what the user has settled about the model.
type Problem struct {
	Data   *nn.Data
	Inputs nn.Inputs
	Split  *Split

	// Plain asks for one candidate, with no search, calibration or pruning.
	Plain bool
	// Settle overwrites a candidate's settings with the user's. rows is the number that it will train on.
	Settle func(c *Candidate, rows int)
	// Check may refuse a network before it is trained.
	Check func(*nn.Network) error
	// FixedLength says that Settle fixes the length of training, or how it stops.
	FixedLength bool
	Refit       Refit
	// Members is the size of the ensemble, or 0 to choose it.
	Members int
	// Effort scales the work done; 1 is the default.
	Effort float64
	Seed   uint64

	Book *train.Book
	// Report is told of each round of training.
	Report func(Progress)
}

// Refit says how much of the chosen training is done again on all the rows.
type Refit int

// The choices of Refit.
const (
	Never Refit = iota
	LastCycle
	FromTheStart
)

// Progress describes one round of one network's training.
type Progress struct {
	Done      float64 // the share of the whole search, roughly
	Candidate string
	Network   int // counts every network of the search, from 0
	train.Point
}

// A Trial is how one candidate did on held-out rows.
type Trial struct {
	Name string  `json:"name"`
	NLL  float64 `json:"nll"`
}

// A Result is an ensemble, and what is known of it.
type Result struct {
	ensemble.Ensemble
	// Rows holds the rows that each member was last trained on.
	Rows [][]int32
	// Judges are pools like the ensemble, each with rows that it never trained on.
	Judges []ensemble.Trial
	// Trials are the candidates that raced, the best first.
	Trials []Trial
}

// A searcher is a search under way.
type searcher struct {
	*Problem
	recipe
	folds    []Fold // made as they are needed
	networks int    // started so far
	done     float64
}

// Run searches. If ctx ends first, it returns ctx's error and the best members so far, if there are any.
func Run(ctx context.Context, p *Problem) (*Result, error) {
	s := &searcher{Problem: p}
	rows := len(s.fold(0).Rows)
	s.recipe = recipeFor(rows, p.Effort)
	if p.Plain {
		runs := make([]run, cmp.Or(p.Members, 1))
		for i := range runs {
			runs[i] = run{Candidate: Plain(p.Inputs, p.Data.Targets(), rows), fold: i}
		}
		runs, err := s.train(ctx, runs, int(float64(runs[0].Training.Steps)*p.Effort), 1)
		return s.result(verdict{runs: runs}), err
	}

	ranked, err := s.race(ctx, s.candidates(p.Inputs, p.Data.Targets(), rows))
	if err != nil {
		return s.result(ranked[0]), err
	}
	stages, err := s.climb(ctx, s.lineUp(ranked))
	if len(stages) == 1 {
		return s.result(ranked[0]), err
	}
	result := s.result(stages[len(stages)-1])
	for _, v := range ranked {
		if len(ranked) > 1 {
			result.Trials = append(result.Trials, Trial{v.runs[0].Name, v.loss})
		}
	}
	if err == nil {
		err = s.finish(ctx, result, stages)
	}
	return result, err
}

// race trains each candidate briefly on the same folds, and returns them, the
// best first. After an error, the first holds whatever has been trained.
func (s *searcher) race(ctx context.Context, candidates []Candidate) ([]verdict, error) {
	var runs []run
	var distinct []Candidate
	for _, c := range candidates {
		// The user's settings, or a lack of numeric inputs, can make two candidates one.
		settled := s.settle(c, s.raceSteps, len(s.fold(0).Rows))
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
			runs = append(runs, run{Candidate: c, fold: fold})
		}
	}
	if len(distinct) == 1 {
		return []verdict{{runs: runs}}, nil
	}
	runs, err := s.train(ctx, runs, s.raceSteps, 0.15)
	if err != nil {
		return []verdict{{runs: runs}}, err
	}
	verdicts := s.judgeAll(slices.Collect(slices.Chunk(runs, s.raceFolds)))
	slices.SortStableFunc(verdicts, func(a, b verdict) int { return cmp.Compare(a.loss, b.loss) })
	return verdicts, nil
}

// lineUp returns the members, untrained. The second and the third each take a
// third of the places if they came close: members that differ in kind pool better.
func (s *searcher) lineUp(ranked []verdict) []run {
	const margin = 0.05
	// Where networks gain no more over a line than chance would give them, all that they add is noise.
	if i := slices.IndexFunc(ranked, func(v verdict) bool { return len(v.runs[0].Network.Hidden) == 0 }); i >= 0 &&
		ranked[i].loss <= ranked[0].loss+2/float64(min(s.raceFolds, s.Split.Count())*len(s.fold(0).Held)) {
		ranked = ranked[i : i+1]
	}
	runs := make([]run, cmp.Or(s.Members, replicas*s.recipe.folds))
	for i := range runs {
		runs[i] = run{Candidate: ranked[0].runs[0].Candidate, fold: i / replicas, rank: []float64{0, 1, -1}[i%replicas]}
		if place := i % replicas; place < len(ranked) && ranked[place].loss < ranked[0].loss+margin/float64(max(place, 1)) {
			runs[i].Candidate = ranked[place].runs[0].Candidate
		}
	}
	return runs
}

// climb trains the members cycle after cycle until the held-out rows stop
// gaining. It returns them untrained, and then after each cycle up to the best.
func (s *searcher) climb(ctx context.Context, runs []run) ([]verdict, error) {
	const gain = 0.002 // the least that is worth a longer cycle
	cycles, total := s.cycles, 0
	if s.FixedLength {
		cycles = cycles[len(cycles)-1:]
	}
	for _, steps := range cycles {
		total += steps
	}
	stages, best := []verdict{{runs: runs}}, 0
	for _, steps := range cycles {
		var err error
		if runs, err = s.train(ctx, runs, steps, 0.6*float64(steps)/float64(total)); err != nil {
			if best == 0 && s.result(verdict{runs: runs}) != nil {
				return append(stages, verdict{runs: runs}), err
			}
			return stages[:best+1], err
		}
		stages = append(stages, s.judge(runs))
		last := len(stages) - 1
		// Past its best a pool can recover, as its members come to differ, so a cheap cycle gets a second try.
		if best == 0 || stages[last].loss < stages[best].loss-gain {
			best = last
		} else if last > best+1 || 15*steps > total {
			break
		}
	}
	return stages[:best+1], nil
}

// finish prunes the result, and retrains its members on all the rows if that was asked for.
func (s *searcher) finish(ctx context.Context, result *Result, stages []verdict) error {
	size := cmp.Or(s.Members, s.membersWorthKeeping(stages[len(stages)-1]))
	runs := stages[len(stages)-1].runs[:size]
	if s.Refit != Never {
		again := stages[1:]
		if s.Refit == LastCycle {
			again = stages[len(stages)-1:]
		}
		runs = slices.Clone(stages[len(stages)-1-len(again)].runs[:size])
		for i := range runs {
			runs[i].fold = allRows
		}
		for _, stage := range again {
			var err error
			if runs, err = s.train(ctx, runs, stage.runs[0].steps, (1-s.done)/float64(len(again))); err != nil {
				return err
			}
		}
	}
	final := s.result(verdict{runs: runs})
	result.Members, result.Rows = final.Members, final.Rows
	for i, member := range result.Members {
		member.Prune(s.Data, result.Rows[i])
	}
	return nil
}

// membersWorthKeeping returns one fold's worth if the members hardly differ, and else up to three.
func (s *searcher) membersWorthKeeping(v verdict) int {
	alone := s.judge(slices.DeleteFunc(slices.Clone(v.runs), func(r run) bool { return r.rank != 0 }))
	if alone.loss < v.loss+0.005 {
		return replicas
	}
	return min(len(v.runs), between(3*s.Effort, 2, 10)*replicas)
}
