package evaluate

import (
	"context"
	"fmt"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/score"
)

// Conformal calibrates each target's central interval at the given level.
func Conformal(
	ctx context.Context, model predict.Workers, rows *schema.Rows, level float64,
) ([]score.Calibration, error) {
	names := model.Outcome.Names()
	targets := len(names)
	parts := slices.Repeat([]score.Conformal{{Level: level}}, rowset.Tiles(rows.Len())*targets)
	err := model.EachRow(ctx, rows.Inputs, rows.Len(), func(w *predict.Worker, tile, row int, j dist.Joint) {
		for target := range targets {
			parts[tile*targets+target].Add(w.Marginal(j, target), rows.Exact(row, target))
		}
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
			return nil, fmt.Errorf("target %q: %w", names[target], err)
		}
	}
	return calibrations, nil
}
