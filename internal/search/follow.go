package search

import (
	"context"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/rowset"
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
	left *= map[Refit]float64{Never: 1, Briefly: 0.9, FromTheStart: 0.5}[plan.Refit]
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

// refitShare is the length of a brief refit, over that of the last cycle.
const refitShare = 2. / 3

// refit returns the members that are kept, once they have trained on all the rows as far as the plan says.
func (t *Trainer) refit(ctx context.Context, plan *Plan) (runs []run, err error) {
	from := t.stages[len(t.stages)-1]
	var cycles []int
	switch {
	case plan.NoRefit:
	case plan.Refit == FromTheStart:
		from = t.stages[0]
		cycles = plan.Cycles
	case plan.Refit == Briefly && len(plan.Cycles) > 0:
		cycles = []int{int(float64(plan.Cycles[len(plan.Cycles)-1]) * refitShare)}
	}
	runs = slices.Clone(from.runs[:min(len(from.runs), plan.Keep)])
	if cycles == nil {
		return runs, nil
	}
	for i := range runs {
		runs[i].fold = t.Data.AllRows()
	}
	left := 1 - t.done
	for _, steps := range cycles {
		runs, err = t.cycle(ctx, runs, steps, left*float64(steps)/float64(max(sum(cycles), 1)))
		if err != nil {
			return nil, err
		}
	}
	if !plan.Together || plan.Refit != Briefly {
		return runs, nil
	}
	before := from.runs[:len(runs)]
	switch {
	case t.trainingLoss(runs) > t.trainingLoss(before)+setback:
		return before, nil
	case plan.Snapshots:
		return append(runs, before...), nil
	}
	return runs, nil
}

// setback is the loss, in nats, at which a refit is thrown away. Where the noise is tiny, a cycle can end far from
// where the last one did.
const setback = 0.15

// trainingLoss returns the calibrated loss of some runs' pool, on rows that most of them have trained on.
func (t *Trainer) trainingLoss(runs []run) float64 {
	const enough = 1024
	pool := ensemble.FoldPool{
		Ensemble: &t.result(stage{runs: runs}).Ensemble,
		Held:     rowset.Thin[int32](t.Data.AllRows().Rows, enough),
	}
	return ensemble.NewHeldOut(t.Data.Data, t.Data.Ranges, []ensemble.FoldPool{pool}).Loss(t.best.calibration)
}

// finish refits the members that are kept, prunes them, and trims and balances their pool.
func (t *Trainer) finish(ctx context.Context, plan *Plan) (*Result, error) {
	runs, err := t.refitInTime(ctx, plan)
	if err != nil {
		return nil, err
	}
	result := t.result(stage{runs: runs, regression: plan.Regression, calibration: t.best.calibration})
	result.FoldPools = t.foldPools(t.best)
	if plan.Prune {
		team.Each(t.Checkpointer.Threads, len(result.Rows), func(_, i int) {
			result.Members[i] = result.Members[i].Pruning(t.Data.Data, result.Rows[i])
		})
	}
	if plan.Together {
		t.trim(result, t.learnable(plan))
		t.balance(&result.Ensemble, t.learnable(plan))
	}
	return result, nil
}
