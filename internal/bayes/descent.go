package bayes

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// quasiNewtonSteps is the most L-BFGS steps that follow one measurement of the curvature.
const quasiNewtonSteps = 10

// A point is a value of the parameters, with what the rows say about it.
type point struct {
	w, gradient []float64
	misfit      []float64 // for each target, as its likelihood measures it
	energy      float64   // the likelihood's, plus Σ αw²/2, in nats
}

// place gives the network the parameters w, and rounds them to what it holds.
func (m *mackay) place(w []float64) {
	m.each(func(p, i int) {
		m.weights[i] = float32(w[p])
		if math.Abs(w[p]) < 1e-12 {
			m.weights[i] = 0 // a unit that the prior has switched off would go on to denormals
		}
		w[p] = float64(m.weights[i])
	})
}

// evaluate leaves the network at w.
func (m *mackay) evaluate(ctx context.Context, w []float64) point {
	p := point{w: w, gradient: make([]float64, len(w)), misfit: make([]float64, len(m.Targets))}
	m.place(w)
	m.gradient(ctx, p.gradient, p.misfit, m.Rows, m.likelihood.seed)
	p.energy = m.likelihood.energy(p.misfit)
	for i, alpha := range m.alpha {
		p.gradient[i] += alpha * w[i]
		p.energy += alpha * w[i] * w[i] / 2
	}
	return p
}

// try moves to w + length·step if that lowers the energy, and returns the ratio
// of the fall to that of a quadratic with its minimum at w + step. A fall that
// would be lost in float32's rounding is taken on trust.
func (m *mackay) try(ctx context.Context, step []float64, length float64) (ratio float64) {
	const rounding = 1e-3 // nats
	expected := -floats.Dot(m.at.gradient, step) * length * (1 - length/2)
	next := m.evaluate(ctx, floats.AddScaledTo(make([]float64, len(step)), m.at.w, length, step))
	fall := m.at.energy - next.energy
	ratio = fall / expected
	if expected < rounding && math.Abs(fall) < 10*rounding {
		ratio = 1
	}
	if !(ratio > 0) {
		return 0
	}
	m.at = next
	return ratio
}

// descend lowers the energy, given that its Gauss-Newton matrix is about stretch
// times the precision's F. It takes one Levenberg-Marquardt step. The matrix costs
// as much as dozens of gradients, so it then serves as the start of some L-BFGS steps.
func (m *mackay) descend(ctx context.Context, stretch float64) error {
	defer func() { m.place(m.at.w) }()
	m.prior.expand(m.alpha)
	m.at = m.evaluate(ctx, m.at.w)
	start, damped := m.at, make([]float64, m.size)
	inverse := inverseHessian{start: func(x []float64) {
		m.precision.solve(x)
		floats.Scale(1/stretch, x)
	}}
	for tries, ratio := 0, 0.0; ratio == 0; tries++ {
		if tries == 8 {
			return nil
		}
		for i, alpha := range m.alpha {
			damped[i] = (alpha + m.damping) / stretch
		}
		if err := m.precision.factor(ctx, damped); err != nil {
			return err
		}
		ratio = m.try(ctx, inverse.step(m.at.gradient), 1)
		if ratio > 0.5 {
			m.damping /= 3
		} else if ratio < 0.25 {
			m.damping = max(4*m.damping, slices.Min(m.alpha)/10)
		}
	}
	for range quasiNewtonSteps {
		if start.energy-m.at.energy < 1e-4 || !inverse.learn(start, m.at) {
			break
		}
		start = m.at
		step := inverse.step(m.at.gradient)
		if m.try(ctx, step, 1) == 0 && m.try(ctx, step, 0.25) == 0 {
			break
		}
	}
	return ctx.Err()
}

// inverseHessian is the L-BFGS approximation (Nocedal 1980). gonum's can start
// only from a multiple of the identity.
type inverseHessian struct {
	start func(x []float64) // multiplies x by the first approximation
	s, y  [][]float64       // the changes in the parameters and in the gradient
}

// learn records a step, and reports whether the energy curved upwards along it.
func (h *inverseHessian) learn(from, to point) bool {
	s, y := slices.Clone(to.w), slices.Clone(to.gradient)
	floats.Sub(s, from.w)
	floats.Sub(y, from.gradient)
	h.s = append(h.s, s)
	h.y = append(h.y, y)
	return floats.Dot(s, y) > 0
}

// step returns -H⁻¹·gradient.
func (h *inverseHessian) step(gradient []float64) []float64 {
	x := floats.ScaleTo(make([]float64, len(gradient)), -1, gradient)
	along := make([]float64, len(h.s))
	for i, s := range slices.Backward(h.s) {
		along[i] = floats.Dot(s, x) / floats.Dot(s, h.y[i])
		floats.AddScaled(x, -along[i], h.y[i])
	}
	h.start(x)
	for i, s := range h.s {
		floats.AddScaled(x, along[i]-floats.Dot(h.y[i], x)/floats.Dot(s, h.y[i]), s)
	}
	return x
}
