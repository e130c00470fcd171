package score

import (
	"math"

	"github.com/mixden/mixden/dist"
)

// NLL returns the negative log-likelihood of y in nats, as [dist.Mixture.LogProb] defines it. It depends on the
// target's units, and is negative for a sharp enough forecast, so compare it with a baseline's.
func NLL(m dist.Mixture, y float64) float64 { return -m.LogProb(y) }

// CRPS returns the continuous ranked probability score: the integral over t of (CDF(t) - 1{t ≥ y})². It is in the
// target's units, and equals the absolute error for a forecast with no spread.
//
// It is right for grids, limits and point masses, whether or not y obeys them, to a relative 1e-6.
func CRPS(m dist.Mixture, y float64) float64 {
	// The closed form has a term for each pair of components, and so loses to quadrature for large mixtures.
	const mostForPairs = 48
	if m.Kernel == dist.Gaussian && m.Transform.IsLinear() && len(m.Components) <= mostForPairs {
		return gaussianCRPS(m, y)
	}
	return m.TailIntegral(y, func(p float64) float64 { return p * p })
}

// gaussianCRPS returns E|Y - y| - E|Y - Y'|/2 for a Gaussian mixture under a linear Transform (Grimit et al. 2006).
func gaussianCRPS(m dist.Mixture, y float64) float64 {
	if m.Validate() != nil {
		return math.NaN()
	}
	z, _ := m.Transform.Cell(y)
	var sum float64
	for i, a := range m.Components {
		if a.Weight == 0 {
			continue
		}
		term := meanAbs(z-a.Center, a.Scale) - a.Weight*a.Scale/math.SqrtPi
		for _, b := range m.Components[:i] {
			term -= b.Weight * meanAbs(a.Center-b.Center, math.Hypot(a.Scale, b.Scale))
		}
		sum += a.Weight * term
	}
	if m.Transform != nil {
		sum *= m.Transform.Spread
	}
	return sum
}

// meanAbs returns E|X| for a normal X.
func meanAbs(mean, sd float64) float64 {
	x := mean / (sd * math.Sqrt2)
	return mean*math.Erf(x) + sd*math.Sqrt2/math.SqrtPi*math.Exp(-x*x)
}

// Covers reports whether y lies in the central interval of m with the given level. A value on an end counts, as does
// one that stands for the grid point there.
func Covers(m dist.Mixture, y, level float64) bool { return covers(m, m.Central(level), y) }

func covers(m dist.Mixture, interval dist.Interval, y float64) bool {
	if interval.Contains(y) {
		return true
	}
	low, high := m.Transform.Cell(y)
	end := interval.High
	if y < interval.Low {
		end = interval.Low
	}
	endLow, endHigh := m.Transform.Cell(end)
	return low < high && low == endLow && high == endHigh
}
