package score

import (
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/kernel"
)

// NLL returns the negative log-likelihood of y in nats, as [dist.Mixture.LogProb] defines it. It depends on the
// target's units, and is negative for a sharp enough forecast, so compare it with a baseline's.
func NLL(m dist.Mixture, y float64) float64 { return -m.LogProb(y) }

// CRPS returns the continuous ranked probability score: the integral over t of (CDF(t) - 1{t ≥ y})². It is in the
// target's units, and equals the absolute error for a forecast with no spread.
//
// It is right for grids, limits and point masses, whether or not y obeys them, to a relative 1e-6.
func CRPS(m dist.Mixture, y float64) float64 {
	if m.Transform.Periodic() {
		return m.CircularCRPS(y)
	}
	if m.Kernel == dist.Gaussian && m.Transform.IsLinear() && len(m.Components) <= mostForPairs {
		return gaussianCRPS(m, y)
	}
	return m.TailIntegral(y, func(p float64) float64 { return p * p })
}

// The closed form has a term for each pair of components, and so loses to quadrature for larger mixtures than this.
const mostForPairs = 128

// gaussianCRPS returns E|Y - y| - E|Y - Y'|/2 for a Gaussian mixture under a linear Transform (Grimit et al. 2006).
func gaussianCRPS(m dist.Mixture, y float64) float64 {
	if m.Validate() != nil {
		return math.NaN()
	}
	z, _ := m.Transform.Cell(y)
	var weight, center, scale [mostForPairs]float64
	var sum kernel.Vec64
	n := len(m.Components)
	for i := range kernel.RoundUp(n, kernel.Lanes64) {
		center[i] = m.Components[i%n].Center
		scale[i] = m.Components[i%n].Scale
	}
	distance := func(count int, mean, variance, factor float64) {
		kernel.NormalDistance(kernel.Vecs64(weight[:kernel.RoundUp(count, kernel.Lanes64)]), kernel.Vecs64(center[:]),
			kernel.Vecs64(scale[:]), mean, variance, factor, &sum)
	}
	// Each component meets those before it, and itself at half its weight.
	for i, c := range m.Components {
		weight[i] = c.Weight / 2
		distance(i+1, c.Center, c.Scale*c.Scale, -c.Weight)
		weight[i] = c.Weight
	}
	distance(n, z, 0, 1)
	crps := kernel.Total(&sum)
	if m.Transform != nil {
		crps *= m.Transform.Spread
	}
	return crps
}

// Covers reports whether y lies in the central interval of m with the given level. A value on an end counts, as does
// one that stands for the grid point there. So with ties, more than that share of values is covered: see [Coverage].
func Covers(m dist.Mixture, y, level float64) bool {
	span := pit(m, y)
	return span.High >= (1-level)/2 && span.Low < (1+level)/2
}
