package search

import (
	"context"
	"slices"

	"github.com/mixden/mixden/internal/team"
)

// Follow trains a plan's members and calibrates their pool. It doesn't repeat
// what the same Trainer did in making the plan.
func (t *Trainer) Follow(ctx context.Context, plan *Plan) (*Result, error) {
	if err := t.begin(ctx, plan); err != nil {
		return nil, err
	}
	if t.stages == nil {
		t.stages = []stage{{runs: start(t.Data, plan.Members, 0)}}
	}
	if err := t.complete(ctx, plan); err != nil {
		return nil, err
	}
	t.best.regression = plan.Regression
	t.prepare(t.best)
	if plan.Calibrate && !t.best.scored {
		t.best = t.score(t.best.runs, plan.Regression)
	}
	return t.finish(ctx, plan)
}

// FollowOne trains one of a plan's members, exactly as Follow would, and leaves it uncalibrated.
func (t *Trainer) FollowOne(ctx context.Context, plan *Plan, member int) (*Result, error) {
	if err := t.begin(ctx, plan); err != nil {
		return nil, err
	}
	if t.stages == nil {
		t.stages = []stage{{runs: start(t.Data, plan.Members, 0)}}
	}
	for i, s := range t.stages {
		t.stages[i] = stage{runs: s.runs[member:][:1]}
	}
	if err := t.complete(ctx, plan); err != nil {
		return nil, err
	}
	return t.finish(ctx, plan)
}

// complete runs those of the plan's cycles that are yet to be run.
func (t *Trainer) complete(ctx context.Context, plan *Plan) error {
	left := 1 - t.done
	if plan.Repeat > 0 {
		left *= 0.6
	}
	for _, steps := range plan.Cycles[len(t.stages)-1:] {
		runs, err := t.cycle(ctx, t.stages[len(t.stages)-1].runs, steps, left*float64(steps)/float64(sum(plan.Cycles)))
		t.keep(runs)
		if err != nil {
			return err
		}
		t.stages = append(t.stages, stage{runs: runs})
	}
	t.best = t.stages[len(t.stages)-1]
	return nil
}

// finish takes the members that are kept through the last cycles again, on all the rows, and prunes them.
func (t *Trainer) finish(ctx context.Context, plan *Plan) (*Result, error) {
	first := max(len(plan.Cycles)-plan.Repeat, 0)
	runs := t.stages[first].runs
	runs = slices.Clone(runs[:min(len(runs), plan.Keep)])
	for cycle := first; cycle < len(plan.Cycles); cycle++ {
		for i := range runs {
			runs[i].fold = t.Data.AllRows()
		}
		var err error
		runs, err = t.cycle(ctx, runs, plan.Cycles[cycle], (1-t.done)/float64(len(plan.Cycles)-cycle))
		if err != nil {
			return nil, err
		}
	}
	result := t.result(stage{runs: runs, regression: plan.Regression, calibration: t.best.calibration})
	result.FoldPools = t.foldPools(t.best)
	if plan.Prune {
		team.Each(t.Checkpointer.Threads, len(result.Rows), func(_, i int) {
			result.Members[i] = result.Members[i].Pruning(t.Data.Data, result.Rows[i])
		})
	}
	if plan.Together {
		t.balance(&result.Ensemble, t.learnable(plan))
	}
	return result, nil
}
