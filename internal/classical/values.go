package classical

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Seen returns a copy of the values that aren't missing.
func Seen(values []float64) []float64 { return slices.DeleteFunc(slices.Clone(values), math.IsNaN) }

// seenWithSteps returns the values that aren't missing, and the step of each.
func seenWithSteps(values []float64) (steps, seen []float64) {
	steps = make([]float64, 0, len(values))
	for t, y := range values {
		if !math.IsNaN(y) {
			steps = append(steps, float64(t))
		}
	}
	return steps, Seen(values)
}

// Trendiness returns the share of the values' variance that a straight line explains, or 0 if they have none.
func Trendiness(values []float64) float64 {
	steps, seen := seenWithSteps(values)
	correlation := stat.Correlation(steps, seen, nil)
	if math.IsNaN(correlation) {
		return 0
	}
	return correlation * correlation
}

// Trim returns the index of the first value that isn't missing, and the index after the last.
func Trim(values []float64) (from, to int) {
	to = len(values)
	for to > 0 && math.IsNaN(values[to-1]) {
		to--
	}
	for from < to && math.IsNaN(values[from]) {
		from++
	}
	return from, to
}

// interpolated returns a copy of trimmed values, with a straight line through each gap.
func interpolated(values []float64) []float64 {
	filled := slices.Clone(values)
	last := 0
	for t, y := range values {
		if math.IsNaN(y) {
			continue
		}
		for u := last + 1; u < t; u++ {
			filled[u] = values[last] + (y-values[last])*float64(u-last)/float64(t-last)
		}
		last = t
	}
	return filled
}

// latest returns the end of some trimmed values, at most so many steps long and trimmed too.
func latest(values []float64, steps int) []float64 {
	values = values[max(len(values)-steps, 0):]
	from, _ := Trim(values)
	return values[from:]
}

// MovingMean returns the mean of the values within a window centred on each step. An even window takes half of the
// value at each of its ends. Near the ends of the series the window is cut short, and it skips missing values.
func MovingMean(values []float64, window int) []float64 {
	origin := 0.0 // keeps the running sums small
	if from, to := Trim(values); from < to {
		origin = values[from]
	}
	sums := make([]float64, len(values)+1)
	counts := make([]float64, len(values)+1)
	for t, y := range values {
		sums[t+1] = sums[t]
		counts[t+1] = counts[t]
		if !math.IsNaN(y) {
			sums[t+1] += y - origin
			counts[t+1]++
		}
	}
	means := make([]float64, len(values))
	for t := range means {
		var sum, count float64
		for _, reach := range [...]int{window / 2, (window - 1) / 2} {
			from := max(t-reach, 0)
			to := min(t+reach+1, len(values))
			sum += sums[to] - sums[from]
			count += counts[to] - counts[from]
		}
		means[t] = origin + sum/count
	}
	return means
}

// errorSize returns the standard deviation of some errors, from their absolute values, and how many of them count.
// It is the mean of a short memory and a long one.
func errorSize(errors []float64) (sd, count float64) {
	const short, long = 12, 100
	var lately, usually float64
	for _, e := range errors {
		if !math.IsNaN(e) {
			count++
			lately += (math.Abs(e) - lately) / min(count, short)
			usually += (math.Abs(e) - usually) / min(count, long)
		}
	}
	return math.Sqrt(math.Pi/2) * (lately + usually) / 2, count
}

// A Forecast has a centre and a spread for each step. Its errors follow Student's distribution.
type Forecast struct {
	Centers, Spreads []float64
	// Errors is the number of past errors that the spreads were measured on.
	Errors float64
}

func newForecast(horizon int, errors float64) *Forecast {
	return &Forecast{make([]float64, horizon), make([]float64, horizon), errors}
}

// Distance returns the number of spreads from the centre at which the quantile with a given normal score lies.
func (f *Forecast) Distance(score float64) float64 {
	const mostFreedom = 12 // real errors have heavy tails, however well their size is known
	freedom := min(max(f.Errors, 2), mostFreedom)
	square := score * score
	// Two terms of the Cornish-Fisher expansion, and a factor that keeps the mean absolute error.
	return 0.94 * score * (1 + (square+1)/(4*freedom) + (5*square*square+16*square+3)/(96*freedom*freedom))
}

// posterior turns the logarithms of some models' evidence into their probabilities over the greatest, in place.
func posterior(evidence []float64) []float64 {
	most := slices.Max(evidence)
	for i, x := range evidence {
		evidence[i] = math.Exp(x - most)
	}
	return evidence
}
