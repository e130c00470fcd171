package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/glm"
	"github.com/mixden/mixden/internal/team"
)

// A textbook is the regression of one fit: on all the rows that the model may learn from, and again on each fold's.
type textbook struct {
	problem *glm.Problem
	whole   *glm.Model
	byFold  map[int]*glm.Model
}

// regressible reports whether a regression can describe the target: none wraps around, and only that of a total over
// an exposure keeps to a monotone input.
func regressible(data *dataset.Set) bool {
	return !data.Transforms[0].Periodic() && (data.Monotone == nil || data.Encoder.ExposurePlace() != nil)
}

// begin fits the regression and finds the range of the inputs, if the plan extrapolates and that isn't done yet.
func (t *Trainer) begin(ctx context.Context, plan *Plan) error {
	if !plan.Extrapolate || t.extrapolation != nil {
		return nil
	}
	var trend []glm.Predictor
	if regressible(t.Data) && !plan.NoRegression {
		problem := t.Data.Regression(t.Data.Data)
		rows := t.learnable(plan)
		independent := t.Data.Independent(rows)
		whole, err := glm.Fit(ctx, problem, independent)
		if err != nil {
			return err
		}
		if len(independent) < len(rows) {
			whole = whole.Refit(problem, rows)
			t.independence = float64(len(independent)) / float64(len(rows))
		}
		t.textbook = &textbook{problem, whole, map[int]*glm.Model{}}
		t.imputed = imputeTails(t.Data, whole)
		trend = whole.Trend()
	}
	inputs := t.Data.Encoder.Layout()
	t.extrapolation = ensemble.NewExtrapolation(t.Data.Data, t.learnable(plan), inputs.Numbers+inputs.Flags, trend)
	if corners := t.Data.Corners; corners != nil { // the sample may lack the rarest values
		t.extrapolation = t.extrapolation.With(corners, corners.Rows())
	}
	if plan.Together {
		t.extrapolations = map[int]*ensemble.Extrapolation{}
	}
	return nil
}

// learnable returns the rows in memory that the final model may learn from.
func (t *Trainer) learnable(plan *Plan) []int32 {
	if plan.Refit != Never {
		return t.Data.AllRows().Rows
	}
	return t.Data.Fold(0).Rows
}

// prepare gives each of a stage's folds its own regression and extrapolation, if held-out rows get those.
func (t *Trainer) prepare(s stage) {
	if t.extrapolations == nil {
		return
	}
	folds := slices.DeleteFunc(s.folds(), func(f *dataset.Fold) bool { return t.extrapolations[f.Number] != nil })
	models := make([]*glm.Model, len(folds))
	if t.textbook != nil {
		team.Each(t.Checkpointer.Threads, len(folds), func(_, i int) { models[i] = t.foldRegression(folds[i].Rows) })
	}
	for i, fold := range folds {
		var trend []glm.Predictor
		if models[i] != nil {
			t.textbook.byFold[fold.Number] = models[i]
			trend = models[i].Trend()
		}
		t.extrapolations[fold.Number] = ensemble.NewExtrapolation(t.Data.Data, fold.Rows, len(t.extrapolation.Low), trend)
	}
}

// foldRegression returns the regression of a fold's rows. It has the terms of the whole one, unless there are so many
// inputs to choose among that those would flatter it on the rows that the fold holds out.
func (t *Trainer) foldRegression(rows []int32) *glm.Model {
	const rowsPerInput, mostRows = 4, 1000
	b := t.textbook
	if len(rows) < min(rowsPerInput*b.problem.Inputs.Width(), mostRows) {
		model, _ := glm.Fit(context.Background(), b.problem, rows) // only a context can fail it, and it is brief
		return model
	}
	return b.whole.Refit(b.problem, rows)
}

// mayPool reports whether the regression may be a member: not if the user has asked for particular networks.
func (t *Trainer) mayPool(goal Goal) bool {
	return t.textbook != nil && goal.Members == 0 && !goal.NetworksOnly && t.Overrides.None()
}

// pooled returns networks together with a regression that has the given share.
func pooled(networks []*ensemble.Member, regression *glm.Model, share float64) []*ensemble.Member {
	switch share {
	case 0:
		return networks
	case 1:
		return ensemble.Regressions(regression, 1)
	}
	return slices.Concat(networks, ensemble.Regressions(regression, float64(len(networks))*share/(1-share)))
}

// planRegression gives the regression its share of the pool. It has it all unless the networks add more than chance
// would: a standard error, and two nats for having been chosen.
func (t *Trainer) planRegression(plan *Plan) {
	shares := []float64{0, 0.08, 0.4, 1}
	stages := make([]stage, len(shares))
	stages[0] = t.best
	team.Each(t.Checkpointer.Threads, len(shares)-1, func(_, i int) { stages[1+i] = t.score(t.best.runs, shares[1+i]) })
	rows := t.best.rows
	least := slices.MinFunc(stages, func(a, b stage) int { return cmp.Compare(a.loss, b.loss) })
	best := least
	for _, s := range stages[:len(stages)-1] {
		if s.loss < least.loss+1/rows { // few rows can't show what the regression guards against
			best = s
		}
	}
	alone := stages[len(stages)-1]
	plan.Ranking = append(plan.Ranking, Score{t.textbook.whole.Name(), alone.nll})
	slices.SortStableFunc(plan.Ranking, func(a, b Score) int { return cmp.Compare(a.NLL, b.NLL) })
	if alone.loss-least.loss < 2/rows+alone.standardError(least)*(1+20/rows) {
		best = alone
		best.runs = t.stages[0].runs
		t.stages = t.stages[:1]
		plan.Cycles = nil
	}
	plan.Regression = best.regression
	t.stages[len(t.stages)-1] = best
	t.best = best
}

// standardError returns that of the difference between two stages' mean losses on the same rows.
func (s stage) standardError(other stage) float64 {
	// One wild row says that a stage is bad, not that the comparison is unsure.
	const wild = 3 // nats
	differences := make([]float64, len(s.losses))
	for i, loss := range s.losses {
		differences[i] = min(max(loss-other.losses[i], -wild), wild)
	}
	return stat.PopStdDev(differences, s.weights) / math.Sqrt(s.rows)
}
