package mixden

import (
	"cmp"
	"context"
	"errors"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/evaluate"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/score"
	"github.com/mixden/mixden/table"
)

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

// RowScores are the scores of one row.
type RowScores struct {
	// Row is its place in the table.
	Row    int
	Weight float64
	// NLL is the negative log-likelihood of all that is known of its targets.
	NLL float64
	// Partial is set if the row is censored or truncated. Then only the NLL of such rows can be fairly averaged.
	Partial bool
	// Targets has the scores of each target. The Value is NaN unless the target is exact.
	Targets []score.Row
}

// ScoreRows returns the scores of each row of t that has a target and some weight, in order.
func (m *Model) ScoreRows(ctx context.Context, t *table.Table) ([]RowScores, error) {
	all, err := m.saved.Read(t)
	if err != nil {
		return nil, err
	}
	usable := all.Usable()
	rows := all.Take(usable)
	scores, err := evaluate.Rows(ctx, m.workers, rows)
	if err != nil {
		return nil, err
	}
	results := make([]RowScores, len(scores))
	for i, s := range scores {
		partial := rows.From != nil || evaluate.Censored(rows.Observed, i)
		results[i] = RowScores{Row: usable[i], Weight: rows.Weights[i], NLL: s.NLL, Partial: partial, Targets: s.Targets}
	}
	return results, nil
}

// Unconditional returns the baseline: the distribution of the training targets, whatever the inputs.
func (m *Model) Unconditional() dist.Joint { return m.saved.Unconditional() }

// An Importance says how much worse a model's scores get when one input is shuffled among the rows.
type Importance struct {
	Name string `json:"name"`
	// Score is what the inputs are ranked by: "crps", or "nll" where [Scores] has no CRPS. Rise is the rise in that
	// score, and StdErr its standard error. With several targets, a CRPS counts as a share of the baseline's.
	Score  string  `json:"score"`
	Rise   float64 `json:"rise"`
	StdErr float64 `json:"se"`
	// NLL is the rise in the mean negative log-likelihood, whatever the Score.
	NLL float64 `json:"nll"`
	// Screened marks an input that was only shuffled with others, which mattered little together. Its numbers are 0.
	Screened bool `json:"screened,omitempty"`
}

// Importance returns the permutation importance of each input, the greatest first. It takes up to 5,000 of t's rows,
// and fewer if there are many inputs. The rows should be new to the model.
//
// Of more than 128 inputs, all but the 32 to 64 that matter most are Screened, and come last.
func (m *Model) Importance(ctx context.Context, t *table.Table) ([]Importance, error) {
	rows, err := m.saved.ReadUsable(t)
	if err != nil {
		return nil, err
	}
	rises, byCRPS, err := evaluate.Importance(ctx, m.workers, rows)
	if err != nil {
		return nil, err
	}
	name := "nll"
	if byCRPS {
		name = "crps"
	}
	inputs := m.Inputs()
	measured := make([]bool, len(inputs))
	importances := make([]Importance, 0, len(inputs))
	for _, r := range rises {
		rise := r.NLL
		if byCRPS {
			rise = r.CRPS
		}
		input := r.Inputs[0]
		measured[input] = true
		importances = append(importances,
			Importance{Name: inputs[input].Name, Score: name, Rise: rise.Mean(), StdErr: rise.StdErr(), NLL: r.NLL.Mean()})
	}
	for i, input := range inputs {
		if !measured[i] {
			importances = append(importances, Importance{Name: input.Name, Score: name, Screened: true})
		}
	}
	return importances, nil
}

// A StressStep is how a model fares after some steps of an attack on its inputs.
type StressStep struct {
	// Distance is the furthest that an input can have moved, in its standard deviations.
	Distance   float64 `json:"distance"`
	NLL        float64 `json:"nll"`
	Coverage90 float64 `json:"coverage90,omitzero"`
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
