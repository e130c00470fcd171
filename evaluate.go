package mixden

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/evaluate"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/score"
	"github.com/mixden/mixden/table"
)

// Scores are means over rows, in the targets' units. Lower is better, except
// that Coverage90 should be near 0.9.
type Scores struct {
	Rows int `json:"rows"`
	// Censored counts the rows whose target is only bounded. They count in NLL alone.
	Censored int `json:"censored,omitempty"`
	// NLL is the negative log-likelihood of all the targets together. The other
	// three are averages over the targets.
	NLL        float64 `json:"nll"`
	CRPS       float64 `json:"crps"`
	RMSE       float64 `json:"rmse"`
	Coverage90 float64 `json:"coverage90"`

	Targets []TargetScores `json:"targets"`
}

// TargetScores are the scores of one target, over the rows where it is exact.
type TargetScores struct {
	Name string `json:"name"`
	score.Summary
}

// An Evaluation sets a model's scores beside those of its baseline: the
// training targets' own distribution, which ignores the inputs.
type Evaluation struct {
	Scores
	Baseline Scores `json:"baseline"`
	// Skipped counts the rows with no target or no weight.
	Skipped int `json:"skipped,omitempty"`
	// Notes are as for Prediction.Notes.
	Notes []string `json:"notes,omitempty"`
}

// Evaluate scores the model on rows with known targets. Weights count if t has them.
func (m *Model) Evaluate(ctx context.Context, t *table.Table) (*Evaluation, error) {
	return m.EvaluateChunks(ctx, dataset.Whole(t))
}

// EvaluateChunks is [Model.Evaluate] for a table that comes in chunks, as from
// [table.Options.Chunks]. The result doesn't depend on where the chunks end.
func (m *Model) EvaluateChunks(ctx context.Context, chunks Stream) (*Evaluation, error) {
	if m.workers.Model == nil {
		return nil, schema.ErrEmpty
	}
	result, err := evaluate.Chunks(ctx, m.workers, chunks)
	if err != nil {
		return nil, err
	}
	e := evaluationOf(&result.Comparison, m.Targets())
	e.Skipped = result.Skipped
	e.Notes = result.Notes
	return e, nil
}

func evaluationOf(c *evaluate.Comparison, targets []string) *Evaluation {
	return &Evaluation{Scores: scoresOf(&c.Model, targets), Baseline: scoresOf(&c.Baseline, targets)}
}

func scoresOf(t *evaluate.Tally, targets []string) Scores {
	s := Scores{Rows: t.Rows, Censored: t.Censored, NLL: t.NLL()}
	var scored float64
	for i, name := range targets {
		summary := t.Targets[i].Summary()
		s.Targets = append(s.Targets, TargetScores{name, summary})
		if summary.Rows > 0 {
			s.CRPS += summary.CRPS
			s.RMSE += summary.RMSE
			s.Coverage90 += summary.Coverage90
			scored++
		}
	}
	s.CRPS /= max(scored, 1)
	s.RMSE /= max(scored, 1)
	s.Coverage90 /= max(scored, 1)
	return s
}

// Unconditional returns the baseline: the distribution of the training targets, whatever the inputs.
func (m *Model) Unconditional() dist.Joint { return m.saved.Unconditional() }

// An Importance says how much a model relies on one input.
type Importance struct {
	Name string `json:"name"`
	// NLL is the rise in the mean negative log-likelihood when the column is shuffled.
	NLL float64 `json:"nll"`
}

// Importance returns the permutation importance of each input, the greatest
// first, on up to 5,000 of t's rows. Those should be new to the model.
func (m *Model) Importance(ctx context.Context, t *table.Table) ([]Importance, error) {
	rows, err := m.saved.ReadUsable(t)
	if err != nil {
		return nil, err
	}
	rises, err := evaluate.Importance(ctx, m.workers, rows)
	if err != nil {
		return nil, err
	}
	importances := make([]Importance, len(rises))
	for i, input := range m.Inputs() {
		importances[i] = Importance{input.Name, rises[i]}
	}
	slices.SortStableFunc(importances, func(a, b Importance) int { return cmp.Compare(b.NLL, a.NLL) })
	return importances, nil
}

// A StressStep is how a model fares after some steps of an attack on its inputs.
type StressStep struct {
	// Distance is the furthest that an input can have moved, in its standard deviations.
	Distance   float64 `json:"distance"`
	NLL        float64 `json:"nll"`
	Coverage90 float64 `json:"coverage90"`
	// SD is the mean predicted standard deviation, averaged over the targets.
	SD float64 `json:"sd"`
}

// Stress moves the numeric inputs of up to 5,000 of t's rows by repeated
// gradient-sign steps of size epsilon, each in the direction that the model
// finds worst. The result starts with the rows as they are.
func (m *Model) Stress(ctx context.Context, t *table.Table, epsilon float64, steps int) ([]StressStep, error) {
	rows, err := m.saved.ReadUsable(t)
	err = cmp.Or(
		refuse(m.saved.Encoder.Layout().Numbers == 0, "the stress test moves numeric inputs, and the model has none"),
		err,
		check.Within("the step size", epsilon, 1e-9, 10),
		check.Within("the number of steps", steps, 1, 1000),
	)
	if err != nil {
		return nil, err
	}
	results, err := evaluate.Stress(ctx, m.workers, rows, epsilon, steps)
	var all []StressStep
	for step, result := range results {
		scores := scoresOf(&result.Tally, m.Targets())
		all = append(all, StressStep{float64(step) * epsilon, scores.NLL, scores.Coverage90, result.SD})
	}
	return all, err
}

// Conformal calibrates central intervals at a level such as 0.9, one for each
// target, on rows that had no part in the fit. Each Calibration's Interval then
// covers at least that share of new rows of the same kind, however wrong the model is.
func (m *Model) Conformal(ctx context.Context, t *table.Table, level float64) ([]score.Calibration, error) {
	if m.saved.Outcome.Censoring != (schema.Censoring{}) {
		return nil, errors.New("conformal intervals need every held-out target exactly, " +
			"and this model's are censored or truncated")
	}
	rows, err := m.saved.ReadUsable(t)
	if err != nil {
		return nil, err
	}
	return evaluate.Conformal(ctx, m.workers, rows, level)
}
