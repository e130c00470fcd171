package dist

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
)

// smoothLatent maps y to z as if there were no flat stretches.
func (t *Transform) smoothLatent(y float64) float64 {
	if taper, ok := t.taperAt(y); ok {
		return taper.latent(y)
	}
	return t.untaperedLatent(y)
}

func (t *Transform) untaperedLatent(y float64) float64 {
	u := (y - t.Center) / t.Spread
	if t.Warp == nil {
		return u
	}
	end := clamp(u, t.Warp.Low, t.Warp.High)
	return t.Warp.latent(u, end, math.Asinh(end))
}

// smoothLatents replaces each y by its smoothLatent, give or take the last bit.
func (t *Transform) smoothLatents(y *kernel.Vec64) {
	values := *y
	t.untaperedLatents(y)
	if !t.hasTapers() {
		return
	}
	low, high := t.knees()
	if slices.ContainsFunc(values[:], func(value float64) bool { return value < low }) {
		new(t.taper(lower)).setLatents(y, &values, math.Inf(-1), low)
	}
	if slices.ContainsFunc(values[:], func(value float64) bool { return value > high }) {
		new(t.taper(upper)).setLatents(y, &values, high, math.Inf(1))
	}
}

func (t *Transform) untaperedLatents(y *kernel.Vec64) {
	for i := range y {
		y[i] = (y[i] - t.Center) / t.Spread
	}
	w := t.Warp
	if w == nil {
		return
	}
	var ends, angles [1]kernel.Vec64
	for i, u := range y {
		ends[0][i] = clamp(u, w.Low, w.High)
	}
	kernel.Asinh(angles[:], ends[:])
	for i, u := range y {
		y[i] = w.latent(u, ends[0][i], angles[0][i])
	}
}

// smoothValue is the inverse of smoothLatent.
func (t *Transform) smoothValue(z float64) float64 {
	u := z
	if w := t.Warp; w != nil {
		angle := w.angle(z)
		u = w.standard(angle, math.Sinh(angle))
	}
	return t.tapered(z, t.Center+t.Spread*u)
}

// tapered returns smoothValue at z, given what that would be with no tapers.
func (t *Transform) tapered(z, untapered float64) float64 {
	if taper, ok := t.taperAt(untapered); ok {
		return taper.value(z)
	}
	return untapered
}

// slope returns the derivative of smoothValue where it equals y.
func (t *Transform) slope(y float64) float64 {
	if taper, ok := t.taperAt(y); ok {
		return taper.slope(y)
	}
	return t.untaperedSlope(y)
}

func (t *Transform) untaperedSlope(y float64) float64 {
	w := t.Warp
	if w == nil {
		return t.Spread
	}
	return t.Spread * w.Gain * coshAsinh(clamp((y-t.Center)/t.Spread, w.Low, w.High))
}

// bend returns the rate, for each latent unit, at which the slope can grow.
func (t *Transform) bend() float64 {
	if t.Warp == nil {
		return 0
	}
	return t.Warp.Gain
}
