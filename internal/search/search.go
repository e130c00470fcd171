// Package search chooses and trains an ensemble from the training rows alone.
//
// A few candidates race over a short distance. The best of them become members,
// three to a fold, and train in ever longer cycles for as long as the held-out
// rows gain. Those rows judge each fold's members as one calibrated pool, since
// that is how they will be used. Last, the best cycle is run again on all the rows.
//
// What the search chose is a Plan. A member depends only on the plan and its
// place in it, so members can be trained apart.
package search

import (
	"context"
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
	// Spool, if set, holds the rows that the members train on. Data is then a
	// sample of them, for the search, and the first fold's held-out rows.
	Spool *train.Spool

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

	// Plan, if set, takes the place of the search.
	Plan *Plan
	// Member, if set, is the only one to train. It isn't calibrated.
	Member *int

	Checkpointer *train.Checkpointer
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

// A Plan is all that a search chose.
type Plan struct {
	Members []Place `json:"members"`
	// Keep is the number of Members that the model keeps. The rest only help to calibrate it.
	Keep int `json:"keep"`
	// Cycles holds the steps of each cycle of training.
	Cycles []int `json:"cycles"`
	// Trials are the candidates that raced, the best first.
	Trials []Trial `json:"trials,omitempty"`
}

// A Place is one member of a Plan.
type Place struct {
	Candidate
	Fold int     `json:"fold"`
	Rank float64 `json:"rank"`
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
	Trials []Trial
}

// A searcher is a search under way.
type searcher struct {
	*Problem
	recipe
	made     []Fold
	networks int // started so far
	done     float64
	best     verdict // what an interruption keeps
}

func newSearcher(p *Problem) *searcher {
	s := &searcher{Problem: p}
	s.recipe = recipeFor(s.rows(0), p.Effort)
	return s
}

// Choose searches, and returns the plan alone.
func Choose(ctx context.Context, p *Problem) (*Plan, error) {
	plan, _, err := newSearcher(p).choose(ctx)
	return plan, err
}

// Run searches and trains. If ctx ends first, it returns ctx's error and the best members so far, if there are any.
func Run(ctx context.Context, p *Problem) (*Result, error) {
	s, plan := newSearcher(p), p.Plan
	var stages []verdict
	var err error
	if plan == nil {
		plan, stages, err = s.choose(ctx)
	}
	if err == nil && (stages == nil || p.Member != nil) {
		stages, err = s.follow(ctx, plan)
	}
	result := s.result(s.best)
	if err == nil {
		result.Trials, err = plan.Trials, s.finish(ctx, plan, result, stages)
	}
	return result, err
}

// follow trains a plan's members, and returns them untrained and then after each cycle.
func (s *searcher) follow(ctx context.Context, plan *Plan) ([]verdict, error) {
	runs := start(plan.Members, 0)
	if s.Member != nil {
		runs = runs[*s.Member:][:1]
	}
	stages, left := []verdict{{runs: runs}}, 1-s.done
	if s.Refit != Never && !s.Plain {
		left *= 0.6
	}
	for _, steps := range plan.Cycles {
		var err error
		runs, err = s.train(ctx, runs, steps, left*float64(steps)/float64(sum(plan.Cycles)))
		stages = append(stages, verdict{runs: runs})
		if s.keep(runs); err != nil {
			return nil, err
		}
	}
	if !s.Plain && s.Member == nil {
		s.best = s.judge(runs)
	}
	return stages, nil
}

// finish retrains the members that are kept on all the rows, if that was asked for, and prunes them.
func (s *searcher) finish(ctx context.Context, plan *Plan, result *Result, stages []verdict) error {
	if s.Plain {
		return nil
	}
	again := map[Refit]int{LastCycle: 1, FromTheStart: len(plan.Cycles)}[s.Refit]
	runs := stages[len(stages)-1-again].runs
	runs = slices.Clone(runs[:min(len(runs), plan.Keep)])
	for _, steps := range plan.Cycles[len(plan.Cycles)-again:] {
		for i := range runs {
			runs[i].Fold = allRows
		}
		var err error
		if runs, err = s.train(ctx, runs, steps, (1-s.done)/float64(again)); err != nil {
			return err
		}
		again--
	}
	final := s.result(verdict{runs: runs})
	result.Members, result.Rows = nil, final.Rows
	for i, member := range final.Members {
		result.Members = append(result.Members, member.Pruning(s.Data, final.Rows[i]))
	}
	return nil
}

func sum(steps []int) (total int) {
	for _, n := range steps {
		total += n
	}
	return total
}
