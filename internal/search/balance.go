package search

import (
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/team"
)

// balance moves an ensemble along a logarithmic latent line until the predicted total of the rows is near the actual
// one. Likelihood hardly feels the tail that carries a skewed target's mean. The move is kept so short that the
// likelihood hardly feels it either, so a few huge values can't drag the rest.
func (t *Trainer) balance(e *ensemble.Ensemble, rows []int32) {
	const (
		mostRows  = 50_000
		tolerance = 0.02 // of the logarithm of the ratio
		probe     = 0.05 // a latent distance
	)
	transform := t.Data.Transforms[0]
	if len(t.Data.Transforms) > 1 || transform.Warp == nil || transform.Min == nil || *transform.Min < 0 ||
		t.Data.Outcome.Censoring.Any() || !e.Movable() {
		return
	}
	rows = slices.DeleteFunc(rowset.Thin[int32](rows, mostRows), func(row int32) bool {
		return math.IsNaN(t.Data.Rows.Exact(int(row), 0))
	})
	imbalance := t.imbalance(e, rows)
	if !(math.Abs(imbalance) > tolerance) {
		return
	}
	slope := (t.imbalance(e.Shifted(probe), rows) - imbalance) / probe
	shift := -(imbalance - math.Copysign(tolerance, imbalance)) / slope

	sample := rowset.Thin[int32](rows, mostHeld)
	loss := func(shift float64) float64 {
		pools := []ensemble.FoldPool{{Ensemble: e.Shifted(shift), Held: sample}}
		return ensemble.NewHeldOut(t.Data.Data, t.Data.Ranges, pools).Loss(e.Calibration)
	}
	curvature := (loss(probe) - 2*loss(0) + loss(-probe)) / (probe * probe)
	allowed := max(3/float64(len(rows)), 0.002) // nats for each row
	longest := min(math.Sqrt(2*allowed/curvature), 1)
	if slope > 0 && curvature > 0 {
		*e = *e.Shifted(min(max(shift, -longest), longest))
	}
}

// imbalance returns the logarithm of the rows' predicted total over their actual one.
func (t *Trainer) imbalance(e *ensemble.Ensemble, rows []int32) float64 {
	parts := slices.Collect(slices.Chunk(rows, 2048))
	totals := make([][2]float64, len(parts))
	team.Each(t.Checkpointer.Threads, len(parts), func(_, part int) {
		e.Each(t.Data.Data, parts[part], func(i int, m dist.Mixture) {
			row := int(parts[part][i])
			m.Transform = t.Data.Transforms[0]
			totals[part][0] += t.Data.Rows.Weights[row] * m.Mean()
			totals[part][1] += t.Data.Rows.Weights[row] * t.Data.Rows.Exact(row, 0)
		})
	})
	var predicted, actual float64
	for _, total := range totals {
		predicted += total[0]
		actual += total[1]
	}
	return math.Log(predicted / actual)
}
