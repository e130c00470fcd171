package mixden

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden/score"
	"github.com/mixden/mixden/table"
)

// Conformal calibrates central intervals at a level such as 0.9, one for each
// target, on rows that had no part in the fit. Each Calibration's Interval then
// covers at least that share of new rows of the same kind, however wrong the model is.
func (m *Model) Conformal(ctx context.Context, t *table.Table, level float64) ([]score.Calibration, error) {
	if m.saved.Outcome.Censoring != (Censoring{}) {
		return nil, errors.New("conformal intervals need every held-out target exactly, and this model's are censored or truncated")
	}
	d, rows, err := m.scorable(t)
	if err != nil {
		return nil, err
	}
	targets := len(m.saved.Transforms)
	parts := slices.Repeat([]score.Conformal{{Level: level}}, tiles(len(rows))*targets)
	err = m.newCrew().eachTile(ctx, len(rows), func(w *worker, tile, from, to int) {
		w.predict(d.inputs, rows[from:to], func(i int, a answer) {
			j := w.unpack(a.pool)
			for target := range targets {
				parts[tile*targets+target].Add(w.marginal(j, target), d.exact(rows[from+i], target))
			}
		})
	})
	if err != nil {
		return nil, err
	}
	for i := targets; i < len(parts); i++ {
		parts[i%targets].Merge(parts[i])
	}
	calibrations := make([]score.Calibration, targets)
	for target := range calibrations {
		if calibrations[target], err = parts[target].Calibrate(); err != nil {
			return nil, fmt.Errorf("target %q: %w", m.Targets()[target], err)
		}
	}
	return calibrations, nil
}
