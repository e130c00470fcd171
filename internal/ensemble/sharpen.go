package ensemble

import (
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/mixden/mixden/internal/kernel"
)

// sharpen applies Calibration.Sharpness to a pool of classes. Each member keeps its part of each class's chance.
func (t *tile) sharpen(power float32) {
	if t.chances == nil {
		t.chances = kernel.NewVecs(2 * len(t.places[0].kept))
	}
	before, after := t.chances[:len(t.chances)/2], t.chances[len(t.chances)/2:]
	clear(before)
	for i := range t.places {
		kernel.Add(before, before, t.of(i, weightField))
	}
	var zero, total kernel.Vec
	kernel.Log(after, before)
	kernel.Scale(after, after, power, 0)
	kernel.ExpSum(after, after, &zero, &total)
	kernel.RowDiv(after, &total)
	kernel.Scale(after, after, 1, leastWeight)
	kernel.Div(after, after, before)
	for i := range t.places {
		kernel.Mul(t.of(i, weightField), t.of(i, weightField), after)
	}
}

// calibrateClasses is Calibrate for a pool that has no smooth components to widen.
func (h *HeldOut) calibrateClasses() (*Calibration, float64) {
	calibration := func(x []float64) *Calibration {
		c := &Calibration{Scale: 1, Noise: []float64{0}, Ranges: h.ranges}
		c.Sharpness = min(max(math.Exp(x[0]), 1.0/mostSharpness), mostSharpness)
		return c
	}
	raw := h.Loss(nil)
	// The more the classes overlap in the whole table, the better a fit has settled the size of its log odds, and the
	// narrower the prior on the power.
	const fewNats = 20
	precision := max(1, raw*float64(h.data.Len())/fewNats)
	objective := func(x []float64) float64 { return h.Loss(calibration(x)) + precision*x[0]*x[0]/h.Rows() }
	settings := &optimize.Settings{FuncEvaluations: 16}
	result, err := optimize.Minimize(optimize.Problem{Func: objective}, []float64{0}, settings,
		&optimize.NelderMead{SimplexSize: 0.3})
	const chance = 1.5 // nats in all
	if err != nil || !(result.F+chance/h.Rows() < raw) {
		return nil, raw
	}
	return calibration(result.X), result.F
}

const mostSharpness = 4
