package mixden

import (
	"context"
	"errors"
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/feature"
	"github.com/mixden/mixden/internal/search"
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

var errNothingToScore = errors.New("no row has a value for the target")

// scorable returns t's data and the rows that can be scored.
func (m *Model) scorable(t *table.Table) (*dataset, []int, error) {
	if t == nil {
		return nil, nil, errNoTable
	}
	d, err := m.dataset(t)
	if err != nil {
		return nil, nil, err
	}
	rows := d.usable()
	if len(rows) == 0 {
		return nil, nil, errNothingToScore
	}
	return d, rows, nil
}

// Evaluate scores the model on rows with known targets. Weights count if t has them.
func (m *Model) Evaluate(ctx context.Context, t *table.Table) (*Evaluation, error) {
	d, rows, err := m.scorable(t)
	if err != nil {
		return nil, err
	}
	var sum comparison
	if err := m.compare(ctx, &sum, d, rows); err != nil {
		return nil, err
	}
	e := sum.evaluation(m.Targets())
	e.Skipped, e.Notes = t.Len()-len(rows), m.notes(t, d.inputs)
	return e, nil
}

// scoreHeldOut scores each held-out row with members that never trained on it.
func (f *fitting) scoreHeldOut(ctx context.Context) (*Evaluation, error) {
	var sum comparison
	for _, judge := range f.judges {
		part := *f.model
		if f.ValidateBy != "" {
			part = part.knowing(f.rows, f.split.Fold(0).Rows)
		}
		part.saved.Ensemble = *judge.Ensemble
		if len(judge.Held) == 0 {
			continue
		}
		// The baseline mustn't have seen these rows either.
		if err := part.fitBaseline(f.data, f.split.Fold(judge.Fold).Rows); err != nil {
			return nil, err
		}
		if err := part.compare(ctx, &sum, f.rows, scored(judge, len(f.judges))); err != nil {
			return nil, err
		}
	}
	if sum.model.rows == 0 {
		return nil, nil
	}
	return sum.evaluation(f.model.Targets()), nil
}

// scored returns the rows on which one of so many judges is scored.
func scored(judge ensemble.Trial, judges int) []int {
	const most = 5000 // in all: more would only take longer
	return search.Thin[int](judge.Held, most/judges+1)
}

// A comparison tallies a model and its baseline on the same rows.
type comparison struct{ model, baseline tally }

func (c *comparison) merge(other *comparison) {
	c.model.merge(&other.model)
	c.baseline.merge(&other.baseline)
}

func (c *comparison) evaluation(targets []string) *Evaluation {
	return &Evaluation{Scores: c.model.scores(targets), Baseline: c.baseline.scores(targets)}
}

// compare adds some rows of d to sum.
func (m *Model) compare(ctx context.Context, sum *comparison, d *dataset, rows []int) error {
	baseline, parts := m.Unconditional(), make([]comparison, tiles(len(rows)))
	err := m.newCrew().eachTile(ctx, len(rows), func(w *worker, tile, from, to int) {
		w.predict(d.inputs, rows[from:to], func(i int, a answer) {
			parts[tile].model.add(w, w.unpack(a.pool), d.observed, rows[from+i])
			parts[tile].baseline.add(w, baseline, d.observed, rows[from+i])
		})
	})
	for i := range parts {
		sum.merge(&parts[i])
	}
	return err
}

// Unconditional returns the baseline: the distribution of the training targets, whatever the inputs.
func (m *Model) Unconditional() dist.Joint {
	j := dist.Joint{Transforms: m.saved.Transforms}
	ensemble.Constant(&m.saved.Baseline, &j)
	return j
}

// A tally adds up the scores of rows.
type tally struct {
	rows, censored int
	weight, nll    float64
	targets        []score.Accumulator
}

func (t *tally) add(w *worker, j dist.Joint, o *observed, row int) {
	if t.targets == nil {
		t.targets = make([]score.Accumulator, j.Dim())
	}
	weight := o.weights[row]
	t.rows, t.weight, t.nll = t.rows+1, t.weight+weight, t.nll+weight*w.nll(j, o, row)
	for target := range t.targets {
		if y := o.exact(row, target); !math.IsNaN(y) {
			t.targets[target].Add(w.marginal(j, target), y, weight)
		} else if o.has(row, target) {
			t.censored++
		}
	}
}

// nll returns the negative log-likelihood of all that is known of a row's targets.
func (w *worker) nll(j dist.Joint, o *observed, row int) (nll float64) {
	// In latent units, since a censored value may be one that the target's rules exclude.
	between := func(low, high float64) float64 {
		latent := w.marginal(j, 0)
		latent.Transform = nil
		return max(latent.LogProbBetween(low, high), -700)
	}
	w.values = w.values[:0]
	for target := range j.Dim() {
		w.values = append(w.values, o.exact(row, target))
	}
	if j.Dim() == 1 && math.IsNaN(w.values[0]) {
		nll = -between(feature.Bounds(j.Transforms[0], o.low[0][row], o.high[0][row]))
	} else {
		nll = -j.LogProb(w.values)
	}
	if o.from != nil {
		nll += between(feature.Range(j.Transforms[0], o.from[row], o.to[row]))
	}
	return nll
}

func (t *tally) merge(other *tally) {
	if t.targets == nil && other.targets != nil {
		t.targets = make([]score.Accumulator, len(other.targets))
	}
	t.rows, t.censored, t.weight, t.nll = t.rows+other.rows, t.censored+other.censored, t.weight+other.weight, t.nll+other.nll
	for i, accumulator := range other.targets {
		t.targets[i].Merge(accumulator)
	}
}

func (t *tally) scores(names []string) Scores {
	s, scored := Scores{Rows: t.rows, Censored: t.censored, NLL: t.nll / t.weight}, 0.0
	for i, name := range names {
		summary := t.targets[i].Summary()
		if s.Targets = append(s.Targets, TargetScores{name, summary}); summary.Rows > 0 {
			s.CRPS, s.RMSE, s.Coverage90, scored = s.CRPS+summary.CRPS, s.RMSE+summary.RMSE, s.Coverage90+summary.Coverage90, scored+1
		}
	}
	scored = max(scored, 1)
	s.CRPS, s.RMSE, s.Coverage90 = s.CRPS/scored, s.RMSE/scored, s.Coverage90/scored
	return s
}
