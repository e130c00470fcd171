package schema

import (
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/nn"
)

// Range returns the latent interval of the values from low to high, which are
// equal for an exact value and NaN or infinite where there is no bound.
func Range(t *dist.Transform, low, high float64) (from, to float64) {
	if low == high && isFinite(low) {
		return t.Cell(low)
	}
	from = math.Inf(-1)
	to = math.Inf(1)
	if isFinite(low) {
		from, _ = t.Cell(low)
	}
	if isFinite(high) {
		_, to = t.Cell(high)
	}
	return from, to
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Bounds is Range for what is known of one value. As in survival analysis, a
// value with only a lower bound is greater than that bound, and never equal to it.
func Bounds(t *dist.Transform, low, high float64) (from, to float64) {
	from, to = Range(t, low, high)
	if math.IsInf(high, 1) && isFinite(low) {
		if _, top := t.Cell(low); isFinite(top) {
			from = top
		}
	}
	return from, to
}

// Bounds is the function Bounds, except that it gives a point the target's resolution.
func (t *Target) Bounds(low, high float64) (from, to float64) {
	from, to = Bounds(&t.Transform, low, high)
	if from == to && t.resolution > 0 {
		half := t.resolution / 2 * math.Exp(t.LogUnit(low))
		return from - half, to + half
	}
	return from, to
}

// setCells encodes the targets of one row, and sets the offset that puts its loss in their units.
func setCells(data *nn.Data, observed *Observed, row int, targets []*Target) {
	var offset float64
	for i, target := range targets {
		from, to := target.Bounds(observed.Low[i][row], observed.High[i][row])
		data.SetCell(row, i, withinReach(from), withinReach(to))
		if y := observed.Exact(row, i); !math.IsNaN(y) {
			offset -= target.LogUnit(y)
			from, to = target.Cell(y) // the resolution only steadies training: a point still has a density
		}
		offset -= logWidth(from, to)
	}
	if observed.From != nil {
		from, to := Range(&targets[0].Transform, observed.From[row], observed.To[row])
		data.SetRange(row, 0, withinReach(from), withinReach(to))
		offset += logWidth(from, to)
	}
	data.SetOffset(row, float32(offset))
}

// withinReach keeps a wild value's loss finite in float32.
func withinReach(z float64) float32 {
	const reach = 1e6
	if math.IsInf(z, 0) {
		return float32(z)
	}
	return float32(min(max(z, -reach), reach))
}

// logWidth returns the log of what the network divides a cell's probability by: its width, if it is bounded.
func logWidth(from, to float64) float64 {
	if width := to - from; width != 0 && !math.IsInf(width, 0) {
		return math.Log(width)
	}
	return 0
}
