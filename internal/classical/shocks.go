package classical

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// Shocks describes how a series' errors arise, which is what ties the steps of a path together.
type Shocks struct {
	// Past holds the surprise in each of the latest steps, with mean 0 and variance 1, or NaN.
	Past []float64
	// Propagate turns each step's own shock into the error of a forecast from before the first.
	Propagate func(shocks []float64)
}

// FindShocks describes trimmed values by the damped trend or the autoregression, whichever predicts a step better.
func FindShocks(values []float64) Shocks {
	trend := fitTrend(values)
	last := update{gain: trendState{level: 1}, precision: 1}
	if len(trend.values) > 1 {
		last = trendSchedule().updates[len(trend.values)-1][trend.best]
	}
	shocks := Shocks{trend.errors(), last.propagate}

	a := fitAutoregression(values)
	errors := a.errors()
	var advantage float64
	for back := 1; back <= min(len(errors), len(values)); back++ {
		if math.IsNaN(values[len(values)-back]) {
			errors[len(errors)-back] = math.NaN()
		}
		if back > len(shocks.Past) {
			continue
		}
		gain := math.Pow(shocks.Past[len(shocks.Past)-back], 2)/last.precision - math.Pow(errors[len(errors)-back], 2)
		if !math.IsNaN(gain) {
			advantage += gain
		}
	}
	if advantage > 0 {
		shocks = Shocks{errors, a.propagate}
	}
	standardise(shocks.Past)
	return shocks
}

// propagate is Shocks.Propagate for a filter that goes on making this update.
func (u update) propagate(shocks []float64) {
	var s trendState
	for h, shock := range shocks {
		s.advance(u.damping)
		shocks[h] += s.level
		s.correct(&u.gain, shock)
	}
}

// standardise divides errors by the size of those around them, and gives them mean 0 and variance 1. If they don't
// vary, they become NaN.
func standardise(errors []float64) {
	sizes := make([]float64, len(errors))
	for t, e := range errors {
		sizes[t] = math.Abs(e)
	}
	for t, size := range MovingMean(sizes, 201) {
		errors[t] /= size
	}
	mean, sd := stat.PopMeanStdDev(Seen(errors), nil)
	for t := range errors {
		errors[t] = (errors[t] - mean) / sd
	}
}

// Correlation returns that of two series' past shocks, which end at the same step. It is drawn toward 0 if they are
// few.
func (s Shocks) Correlation(other Shocks) float64 {
	const caution = 4 // the number of uncorrelated steps that are added to those seen
	var product, own, others float64
	for back := 1; back <= min(len(s.Past), len(other.Past)); back++ {
		x := s.Past[len(s.Past)-back]
		y := other.Past[len(other.Past)-back]
		if !math.IsNaN(x * y) {
			product += x * y
			own += x * x
			others += y * y
		}
	}
	return product / math.Sqrt((own+caution)*(others+caution))
}
