package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"
)

// A Goal says what to search for.
type Goal struct {
	// Members is the size of the ensemble, or 0 to choose it.
	Members int
	// Effort scales the work done; 1 is the default.
	Effort float64
	Refit  Refit
	// NetworksOnly keeps the regression out of the pool.
	NetworksOnly bool
}

// Refit says how members that held rows out go on to train on all the rows.
type Refit int

// The choices of Refit.
const (
	Never Refit = iota
	// Briefly takes one more cycle from the trained weights.
	Briefly
	// FromTheStart runs every cycle again.
	FromTheStart
)

// mostPruned is the most rows over which it is worth looking for idle components.
const mostPruned = 1_000_000

// Given returns the plan of a user who has named the network: no search, calibration or pruning.
func (t *Trainer) Given(ctx context.Context, goal Goal) (*Plan, error) {
	c := Plain(t.Data.Encoder.Layout(), t.Data.Data.Targets(), t.Data.Fold(0).Size())
	plan := &Plan{Keep: cmp.Or(goal.Members, 1)}
	for i := range plan.Keep {
		plan.Members = append(plan.Members, Place{Candidate: c, Fold: i})
	}
	err := t.findPace(ctx, plan, 0, goal)
	steps := t.atLeastAnEpoch(int(float64(c.Training.Steps)*goal.Effort), c.Training.Batch, goal)
	plan.Cycles = []int{t.inTime(steps, plan.Keep)}
	return plan, err
}

// Choose searches for a plan.
func (t *Trainer) Choose(ctx context.Context, goal Goal) (*Plan, error) {
	rows := t.Data.Fold(0).Size()
	r := recipeFor(rows, goal.Effort)
	plan := &Plan{Extrapolate: true, Together: goal.Members == 0}
	if !t.Data.OnDisk() {
		plan.Refit = goal.Refit
	}
	if err := t.beginInTime(ctx, plan); err != nil {
		return nil, err
	}
	candidates := r.candidates(t.Data.Encoder.Layout(), t.Data.Data.Targets(), rows, !t.mayPool(goal))
	if t.Data.Encoder.ExposurePlace() != nil { // no network keeps a mean proportional
		plan.Members = t.lineUp([]stage{{runs: []run{{Place: Place{Candidate: candidates[0]}}}}}, r, goal)
		plan.Regression = 1
		return plan, nil
	}
	ranked, err := t.raceInTime(ctx, r, candidates)
	if err != nil {
		return nil, err
	}
	plan.Members = t.lineUp(ranked, r, goal)
	plan.Ranking = ranking(ranked)
	plan.Calibrate = true
	plan.Prune = !t.Data.OnDisk() && rows <= mostPruned
	if err := t.findPace(ctx, plan, sum(r.cycles)/2, goal); err != nil {
		return nil, err
	}
	plan.Prune = plan.Prune && t.affordable(len(plan.Members)) > 2*rows/r.batch // it takes a pass over every row
	if t.Data.OnDisk() || t.Overrides.FixesLength() {
		t.planOneCycle(plan, t.inTime(t.atLeastAnEpoch(sum(r.cycles), r.batch, goal), len(plan.Members)))
	} else if err := t.planCycles(ctx, plan, r, goal); err != nil {
		return nil, err
	}
	if t.mayPool(goal) && !t.Data.OnDisk() {
		t.planRegression(plan)
	}
	_, err = t.Deadline.try(ctx, dependenceShare, func(ctx context.Context) error { return t.planDependence(ctx, plan) })
	return plan, err
}

// planOneCycle has every member train once, and keep the weights that validate best.
func (t *Trainer) planOneCycle(plan *Plan, steps int) {
	plan.Cycles = []int{steps}
	plan.Keep = len(plan.Members)
	for i := range plan.Members {
		plan.Members[i].Training.KeepLast = false
	}
}

// atLeastAnEpoch lengthens training so that it sees every row on disk, at the default effort.
func (t *Trainer) atLeastAnEpoch(steps, batch int, goal Goal) int {
	if !t.Data.OnDisk() {
		return steps
	}
	return max(steps, int(goal.Effort*float64(t.Data.Fold(0).Size()/batch+1)))
}

// planCycles trains the members cycle after cycle, and plans to stop where the held-out rows stop gaining.
func (t *Trainer) planCycles(ctx context.Context, plan *Plan, r recipe, goal Goal) error {
	const worthKeeping = 0.002 // nats
	runs := start(t.Data, plan.Members, 0)
	stages := []stage{{runs: runs}}
	best := 0
	total := sum(r.cycles)
	var cycles []int
	for _, steps := range r.cycles {
		steps = t.inTime(steps, len(runs))
		if best > 0 && steps < cycles[best-1] {
			break
		}
		next, err := t.scoredCycle(ctx, runs, steps, 0.75*float64(steps)/float64(total), best > 0)
		if err != nil && best == 0 {
			t.keep(next.runs)
		}
		if err != nil {
			return err
		}
		if !next.scored {
			break
		}
		runs = next.runs
		cycles = append(cycles, steps)
		stages = append(stages, next)
		last := len(stages) - 1
		gain, nllGain := math.Inf(1), math.Inf(1)
		if best > 0 {
			gain = stages[best].loss - stages[last].loss
			nllGain = stages[last-1].nll - stages[last].nll
		}
		if gain > worthKeeping {
			best = last
			t.best = stages[best]
		}
		if !next.promises(gain, nllGain) {
			break
		}
	}
	t.stages = stages[:best+1]
	plan.Cycles = cycles[:best]
	plan.Keep = cmp.Or(goal.Members, t.membersToKeep(t.best, goal))
	plan.Snapshots = plan.Together && plan.Refit == Briefly && len(plan.Members) == replicas
	return nil
}

// scoredCycle takes runs through one more cycle, and scores them. An optional one is left unscored if time runs out.
func (t *Trainer) scoredCycle(ctx context.Context, runs []run, steps int, share float64, optional bool) (stage, error) {
	var deadline Deadline
	if optional {
		deadline = t.Deadline
	}
	done, err := deadline.try(ctx, trainingShare, func(ctx context.Context) (err error) {
		runs, err = t.cycle(ctx, runs, steps, share)
		return err
	})
	if !done || err != nil {
		return stage{runs: runs}, err
	}
	t.prepare(stage{runs: runs})
	started := time.Now()
	s := t.score(runs, 0)
	t.pace.score = time.Since(started).Seconds() / float64(len(runs))
	return s, nil
}

// promises reports whether a cycle that ended in the stage gained enough, in its loss or in its NLL alone, to try
// another. That costs more than all before it, and seldom gains half as much.
func (s stage) promises(gain, nllGain float64) bool {
	enough := 0.02 // nats
	if s.calibration != nil && s.calibration.Scale > 1.05 {
		enough = 0.1 // the networks have begun to learn their rows by heart
	}
	return gain >= enough || nllGain >= enough+0.02 // a few far rows can set the CRPS back for one cycle
}

// membersToKeep returns one fold's worth of members if pooling them gains next to nothing, and else two folds'.
func (t *Trainer) membersToKeep(s stage, goal Goal) int {
	alone := t.score(slices.DeleteFunc(slices.Clone(s.runs), func(r run) bool { return r.Rank != 0 }), 0)
	if alone.loss < s.loss+0.005 {
		return replicas
	}
	return min(len(s.runs), between(2*goal.Effort, 2, 10)*replicas)
}
