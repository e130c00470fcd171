// Package evaluate scores a model's predictions against known targets.
package evaluate

import (
	"context"
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/score"
)

// A Tally adds up the scores of rows.
type Tally struct {
	// Censored counts the rows whose target is only bounded.
	Rows, Censored int
	// Targets has the scores of each target, over the rows where it is exact.
	Targets []score.Accumulator

	weight, nll float64
}

// Add scores the distribution j against one row.
func (t *Tally) Add(w *predict.Worker, j dist.Joint, o *schema.Observed, row int) {
	if t.Targets == nil {
		t.Targets = make([]score.Accumulator, j.Dim())
	}
	weight := o.Weights[row]
	t.Rows++
	t.weight += weight
	t.nll += weight * nll(w, j, o, row)
	for target := range t.Targets {
		if y := o.Exact(row, target); !math.IsNaN(y) {
			t.Targets[target].Add(w.Marginal(j, target), y, weight)
		} else if o.Has(row, target) {
			t.Censored++
		}
	}
}

// Merge adds another tally's rows.
func (t *Tally) Merge(other *Tally) {
	if t.Targets == nil && other.Targets != nil {
		t.Targets = make([]score.Accumulator, len(other.Targets))
	}
	t.Rows += other.Rows
	t.Censored += other.Censored
	t.weight += other.weight
	t.nll += other.nll
	for i, accumulator := range other.Targets {
		t.Targets[i].Merge(accumulator)
	}
}

// NLL returns the mean negative log-likelihood of all the targets together.
func (t *Tally) NLL() float64 { return t.nll / t.weight }

// nll returns the negative log-likelihood of all that is known of a row's targets.
func nll(w *predict.Worker, j dist.Joint, o *schema.Observed, row int) (loss float64) {
	// In latent units, since a censored value may be one that the target's rules exclude.
	logProbBetween := func(low, high float64) float64 {
		latent := w.Marginal(j, 0)
		latent.Transform = nil
		return max(latent.LogProbBetween(low, high), -700)
	}
	values := make([]float64, 0, 8)
	for target := range j.Dim() {
		values = append(values, o.Exact(row, target))
	}
	if j.Dim() == 1 && math.IsNaN(values[0]) {
		loss = -logProbBetween(schema.Bounds(j.Transforms[0], o.Low[0][row], o.High[0][row]))
	} else {
		loss = -j.LogProb(values)
	}
	if o.From != nil {
		loss += logProbBetween(schema.Range(j.Transforms[0], o.From[row], o.To[row]))
	}
	return loss
}

// A Comparison tallies a model and its baseline on the same rows.
type Comparison struct{ Model, Baseline Tally }

// Merge adds another comparison's rows.
func (c *Comparison) Merge(other *Comparison) {
	c.Model.Merge(&other.Model)
	c.Baseline.Merge(&other.Baseline)
}

// Add scores a model on usable rows.
func (c *Comparison) Add(ctx context.Context, model predict.Workers, rows *schema.Rows) error {
	baseline := model.Unconditional()
	tiles := make([]Comparison, predict.Tiles(rows.Len()))
	err := model.EachRow(ctx, rows.Inputs, rows.Len(), func(w *predict.Worker, tile, row int, j dist.Joint) {
		tiles[tile].Model.Add(w, j, rows.Observed, row)
		tiles[tile].Baseline.Add(w, baseline, rows.Observed, row)
	})
	for i := range tiles {
		c.Merge(&tiles[i])
	}
	return err
}
