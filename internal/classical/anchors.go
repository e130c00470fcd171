package classical

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// SeasonalNaive repeats the latest value in each phase of a season, which is 1 if there is none. It returns nil if
// the trimmed values hold no change over a season, or none in some phase.
func SeasonalNaive(values []float64, season, horizon int) *Forecast {
	values = latest(values, max(400, 4*season))
	n := len(values)
	if n <= season {
		return nil
	}
	changes := make([]float64, n-season)
	for t := range changes {
		changes[t] = values[t+season] - values[t]
	}
	sd, count := errorSize(changes)
	if count == 0 {
		return nil
	}
	f := newForecast(horizon, count)
	for h := range horizon {
		like := n - season + h%season
		for like >= 0 && math.IsNaN(values[like]) {
			like -= season
		}
		if like < 0 {
			return nil
		}
		f.Centers[h] = values[like]
		f.Spreads[h] = sd * math.Sqrt(float64((n+h-like)/season))
	}
	return f
}

// Drift is a random walk from the last of some trimmed values, whose steps have the mean of those so far.
func Drift(values []float64, horizon int) *Forecast {
	values = latest(values, 400)
	n := len(values)
	slope := (values[n-1] - values[0]) / float64(n-1)
	errors := make([]float64, n-1)
	for t := range errors {
		errors[t] = values[t+1] - values[t] - slope
	}
	sd, count := errorSize(errors)
	if count < 2 {
		return nil
	}
	f := newForecast(horizon, count)
	for h := range horizon {
		steps := float64(h + 1)
		f.Centers[h] = values[n-1] + steps*slope
		f.Spreads[h] = sd * math.Sqrt(steps*(1+steps/float64(n-1)))
	}
	return f
}

// Theta is simple exponential smoothing of trimmed values on a scale, plus half of the slope of the straight line
// through them in their own units (Assimakopoulos and Nikolopoulos's method, in Hyndman and Billah's form).
func Theta(values []float64, scale Scale, horizon int) *Forecast {
	values = latest(values, 400)
	errors := make([]float64, len(values))
	var gain float64
	least := math.Inf(1)
	for _, candidate := range []float64{0.03, 0.07, 0.12, 0.2, 0.3, 0.45, 0.6, 0.8, 1} {
		if _, squares := smooth(values, candidate, errors); squares < least {
			gain = candidate
			least = squares
		}
	}
	level, _ := smooth(values, gain, errors)
	sd, count := errorSize(errors)

	steps, plain := seenWithSteps(values)
	for i, z := range plain {
		plain[i] = scale.From(z)
	}
	_, slope := stat.LinearRegression(steps, plain, nil, false)
	lag := min(1/gain, float64(len(values)+1)/2) // of the smoothed level
	start := scale.From(level)
	f := newForecast(horizon, count)
	for h := range horizon {
		f.Centers[h] = scale.risen(start, slope/2*(float64(h)+lag))
		f.Spreads[h] = sd * math.Sqrt(1+float64(h)*gain*gain)
	}
	return f
}

// LinearTrend is the damped trend of trimmed values in their own units, in which growth doesn't compound. The values
// and the result are on a scale, and onScale is their DampedTrend there, whose spreads it keeps.
func LinearTrend(values []float64, scale Scale, onScale *Forecast) *Forecast {
	if scale.kind == linear {
		return onScale
	}
	plain := slices.Clone(latest(values, trendSteps))
	for t, z := range plain {
		plain[t] = scale.From(z)
	}
	centers := DampedTrend(plain, len(onScale.Centers)).Centers
	start := scale.From(onScale.Centers[0])
	for h, y := range centers {
		centers[h] = scale.risen(start, y-start)
	}
	return &Forecast{centers, onScale.Spreads, onScale.Errors}
}

// smooth runs simple exponential smoothing, which starts as a plain mean, and sets the error at each step.
func smooth(values []float64, gain float64, errors []float64) (level, squares float64) {
	level = values[0]
	errors[0] = math.NaN()
	count := 1.0
	for t := 1; t < len(values); t++ {
		errors[t] = values[t] - level
		if math.IsNaN(errors[t]) {
			continue
		}
		count++
		squares += errors[t] * errors[t]
		if count*gain < 1 {
			level += errors[t] / count
		} else {
			level += errors[t] * gain
		}
	}
	return level, squares
}

// Recent returns the quantiles of the latest values at the given levels, or nil if there are too few. It suits a
// series with no memory, whatever its shape.
func Recent(values []float64, levels []float64) []float64 {
	const fewest = 12
	sorted := Seen(latest(values, min(max(len(values)/2, 2*fewest), 400)))
	if len(sorted) < fewest {
		return nil
	}
	slices.Sort(sorted)
	mean := stat.Mean(sorted, nil)
	quantiles := make([]float64, len(levels))
	for i, level := range levels {
		quantiles[i] = nextQuantile(sorted, mean, level)
	}
	return quantiles
}

// nextQuantile returns a quantile of the next value that is drawn like some sorted ones. It falls below the k-th of n
// with probability k/(n + 1). Beyond either end, the tail is exponential.
func nextQuantile(sorted []float64, mean, level float64) float64 {
	n := len(sorted)
	rank := level * float64(n+1)
	k := int(rank)
	switch {
	case k < 1:
		return sorted[0] + (mean-sorted[0])/4*math.Log(rank)
	case k >= n:
		return sorted[n-1] - (sorted[n-1]-mean)/4*math.Log(float64(n+1)-rank)
	}
	return sorted[k-1] + (rank-float64(k))*(sorted[k]-sorted[k-1])
}

// NaiveError returns the mean absolute change over a season, which is the unit of the mean absolute scaled error.
// It is 0 if there is no such change.
func NaiveError(values []float64, season int) (mean float64) {
	count := 0.0
	for t := season; t < len(values); t++ {
		if change := math.Abs(values[t] - values[t-season]); !math.IsNaN(change) {
			count++
			mean += (change - mean) / count
		}
	}
	return mean
}
