package dist

import "math"

// Excess returns E[max(Y - v, 0)]: what an insurer pays above a deductible of v, or the demand that a stock of v
// leaves unmet. It keeps its relative accuracy in the upper tail.
func (m Mixture) Excess(v float64) float64 {
	return m.meanDistance(v, v, math.Inf(1))
}

// Limited returns E[min(Y, v)]: what an insurer pays up to a limit of v, or the sales from a stock of v. Limited and
// Excess add up to Mean.
func (m Mixture) Limited(v float64) float64 {
	// Subtracting the smaller tail keeps the digits of a limit that is far from the mean.
	mean := m.Mean()
	if v < mean {
		return v - m.meanDistance(v, math.Inf(-1), v)
	}
	return mean - m.Excess(v)
}

// meanDistance returns the integral of |y - v| over the outcomes from low to high, where v is one of those ends.
func (m Mixture) meanDistance(v, low, high float64) float64 {
	mass := math.Exp(m.LogProbBetween(low, high))
	mean := m.MeanBetween(low, high)
	if math.IsNaN(mean) && mass < 2*underflow {
		return 0
	}
	return mass * math.Abs(mean-v)
}
