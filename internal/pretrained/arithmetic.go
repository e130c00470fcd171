package pretrained

import "math"

// An arena hands out the slices that one history's summary needs, and takes them all back for the next.
type arena struct {
	block []float64
	used  int
}

func (a *arena) reset() { a.used = 0 }

// floats returns n zeros.
func (a *arena) floats(n int) []float64 {
	if a.used+n > len(a.block) {
		a.block = make([]float64, 2*(len(a.block)+n))
		a.used = 0
	}
	floats := a.block[a.used : a.used+n : a.used+n]
	a.used += n
	clear(floats)
	return floats
}

func (a *arena) clone(values []float64) []float64 {
	floats := a.floats(len(values))
	copy(floats, values)
	return floats
}

// runningSums returns the sum of the first i values, for i from 0 to their number.
func runningSums(memory *arena, values []float64) []float64 {
	sums := memory.floats(len(values) + 1)
	var sum float64
	for t, value := range values {
		sum += value
		sums[t+1] = sum
	}
	return sums
}

// movingMean returns the mean of the values within so many steps of each. A NaN stays, and counts for nothing.
func movingMean(memory *arena, values []float64, width int) []float64 {
	means := memory.clone(values)
	if width == 0 {
		return means
	}
	var sum, count float64
	for t := -width; t < len(values); t++ {
		if entering := t + width; entering < len(values) && !math.IsNaN(values[entering]) {
			sum += values[entering]
			count++
		}
		if leaving := t - width - 1; leaving >= 0 && !math.IsNaN(values[leaving]) {
			sum -= values[leaving]
			count--
		}
		if t >= 0 && !math.IsNaN(values[t]) {
			means[t] = sum / count
		}
	}
	return means
}

// meanSquare skips NaNs, and returns 0 if nothing is left.
func meanSquare(values []float64) float64 {
	var sum, count float64
	for _, value := range values {
		if !math.IsNaN(value) {
			sum += value * value
			count++
		}
	}
	return sum / max(count, 1)
}

// latest returns the last n values, or all if there are fewer.
func latest[T any](values []T, n int) []T { return values[max(len(values)-n, 0):] }

// interpolate joins the values that were seen by straight lines. The first and the last were seen.
func interpolate(values []float64, seen []bool) {
	from := 0
	for to := 1; to < len(values); to++ {
		if !seen[to] {
			continue
		}
		for t := from + 1; t < to; t++ {
			values[t] = values[from] + (values[to]-values[from])*float64(t-from)/float64(to-from)
		}
		from = to
	}
}

// changes returns the differences between neighbouring values, less their mean.
func changes(memory *arena, values []float64) []float64 {
	differences := memory.floats(len(values) - 1)
	mean := meanSlope(values)
	for t := range differences {
		differences[t] = values[t+1] - values[t] - mean
	}
	return differences
}

// meanSlope returns the slope from the first value to the last.
func meanSlope(values []float64) float64 {
	return (values[len(values)-1] - values[0]) / float64(max(len(values)-1, 1))
}

// line returns the mean of the values, and their least-squares slope.
func line(values []float64) (mean, slope float64) {
	n := float64(len(values))
	var moment float64
	for t, value := range values {
		mean += value
		moment += (float64(t) - (n-1)/2) * value
	}
	return mean / n, 12 * moment / max(n*(n*n-1), 1)
}
