package search

import (
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/team"
)

// skewedAmount reports whether the target is never negative and has a tail that its transform compresses. Neither the
// likelihood nor the CRPS then says much about its mean.
func (t *Trainer) skewedAmount() bool {
	transform := t.Data.Transforms[0]
	return t.hasCRPS() && transform.Warp != nil && transform.Min != nil && *transform.Min >= 0
}

// imbalancePrice returns what a pool's mean prediction adds to its loss: 0.003 nats if it is a fifth off the rows'
// mean, and 0.05 if it is twice that mean.
func (t *Trainer) imbalancePrice(predicted float64) float64 {
	var total, weight float64
	for _, row := range t.Data.Fold(0).Rows {
		if y := t.Data.Rows.Exact(int(row), 0); !math.IsNaN(y) {
			total += t.Data.Rows.Weights[row] * y
			weight += t.Data.Rows.Weights[row]
		}
	}
	imbalance := math.Log(predicted * weight / total)
	return min(0.1*imbalance*imbalance, 10)
}

// balance moves an ensemble along a logarithmic latent line until the predicted total of the rows is near the actual
// one. Likelihood hardly feels the tail that carries a skewed target's mean. The move is kept so short that the
// likelihood hardly feels it either, so a few huge values can't drag the rest.
func (t *Trainer) balance(e *ensemble.Ensemble, rows []int32) {
	const (
		tolerance = 0.02 // of the logarithm of the ratio
		probe     = 0.05 // a latent distance
		tries     = 8    // of ever shorter moves
	)
	if !t.skewedAmount() || !e.Movable() {
		return
	}
	rows = slices.DeleteFunc(rowset.Thin[int32](rows, mostChecked), func(row int32) bool {
		return math.IsNaN(t.Data.Rows.Exact(int(row), 0))
	})
	imbalance := t.imbalance(e, rows)
	if !(math.Abs(imbalance) > tolerance) {
		return
	}
	slope := (t.imbalance(e.Shifted(probe), rows) - imbalance) / probe
	shift := -(imbalance - math.Copysign(tolerance, imbalance)) / slope
	shift = min(max(shift, -1), 1)

	sample := rowset.Thin[int32](rows, mostHeld)
	lossAt := func(shift float64) float64 {
		pools := []ensemble.FoldPool{{Ensemble: e.Shifted(shift), Held: sample}}
		return ensemble.NewHeldOut(t.Data.Data, t.Data.Ranges, pools).Loss(e.Calibration)
	}
	allowed := lossAt(0) + max(3/float64(len(rows)), 0.002) // nats for each row
	for range tries {
		if slope > 0 && lossAt(shift) <= allowed {
			*e = *e.Shifted(shift)
			return
		}
		shift *= 0.7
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
