package pretrained

import (
	"math"
	"slices"
)

// memories are the weights that a seasonal mean gives to each cycle, relative to the next nearer one.
var memories = [...]float64{0.5, 0.8, 0.97}

// A season is one repeating pattern of a history. Its slices go on for one cycle past the history's end.
type season struct {
	period    int
	steps     int                      // in the history
	detrended []float64                // the history less its moving average, with NaN for a gap
	means     [len(memories)][]float64 // of each step's phase, under each memory
	effect    []float64                // the best of the means, smoothed and shrunk toward 0

	// These come from predicting each step from the other cycles alone.
	errors    [len(memories)]float64 // mean squared, under each memory
	error     float64                // of the effect
	shrinkage float64
	width     int     // of the smoothing, in steps to each side
	doubt     float64 // the variance of an estimated effect
	variance  float64 // of the effect over a cycle
}

// newSeason estimates a season from at least one cycle of values. Where seen is false, they were interpolated.
func newSeason(memory *arena, values []float64, seen []bool, period int) season {
	s := season{period: period, steps: len(values), detrended: detrend(memory, values, period)}
	for t, ok := range seen {
		if !ok {
			s.detrended[t] = math.NaN()
		}
	}
	clipped := clipByPhase(memory, s.detrended, period)
	best := fit{error: math.Inf(1)}
	var others []float64
	var cycles float64
	for i, weight := range memories {
		means, fromOthers := phaseMeans(memory, clipped, period, weight)
		trial := regress(clipped, fromOthers)
		s.means[i] = means
		s.errors[i] = trial.error
		if trial.error <= best.error {
			best = trial
			others = fromOthers
			s.effect = means
			cycles = (1 - math.Pow(weight, float64(s.steps)/float64(period))) / (1 - weight)
		}
	}
	for _, width := range smoothingWidths(period) {
		trial := regress(clipped, movingMean(memory, others, width))
		if trial.error < best.error {
			best = trial
			s.width = width
		}
	}
	s.settle(memory, best, cycles)
	return s
}

// smoothingWidths lists the numbers of neighbouring phases that may share their estimates.
func smoothingWidths(period int) []int {
	switch {
	case period < 24:
		return nil
	case period < 48:
		return []int{1}
	}
	return []int{1, period / 24}
}

// settle smooths and shrinks the effect. It rests on one more cycle than the predictions that were tested, so it
// is shrunk less than they needed to be (the Spearman-Brown formula).
func (s *season) settle(memory *arena, best fit, cycles float64) {
	cycles = max(cycles, 2)
	s.error = best.error
	s.shrinkage = best.slope * cycles / (cycles - 1 + best.slope)
	s.doubt = best.error * s.shrinkage / (cycles * float64(2*s.width+1))
	s.effect = movingMean(memory, s.effect, s.width)
	for t := range s.effect {
		s.effect[t] *= s.shrinkage
	}
	s.variance = meanSquare(s.effect[s.steps:])
}

// index returns the place in the season's slices of the step that lies so many after the history's last.
func (s *season) index(ahead int) int { return s.steps + (ahead-1+s.period)%s.period }

// detrend subtracts a centred moving average over one cycle. The ends are first extended by the nearest cycle,
// moved by the recent change from one cycle to the next.
func detrend(memory *arena, values []float64, period int) []float64 {
	n := len(values)
	half := period / 2
	pairs := min(n-period, max(half, 3))
	var earlyChange, lateChange float64
	for i := range pairs {
		earlyChange += (values[i+period] - values[i]) / float64(pairs)
		lateChange += (values[n-1-i] - values[n-1-i-period]) / float64(pairs)
	}
	padded := memory.floats(n + 2*half)
	copy(padded[half:], values)
	for i := range half {
		padded[i] = values[i-half+period] - earlyChange
		padded[half+n+i] = values[n+i-period] + lateChange
	}
	sums := runningSums(memory, padded)
	detrended := memory.floats(n)
	for t, value := range values {
		sum := sums[t+2*half+1] - sums[t]
		if period%2 == 0 {
			sum -= (padded[t] + padded[t+2*half]) / 2
		}
		detrended[t] = value - sum/float64(period)
	}
	return detrended
}

// clipByPhase moves outliers toward the median of their phase, if there are enough cycles to tell them.
func clipByPhase(memory *arena, values []float64, period int) []float64 {
	const fewestCycles, bound = 4, 4
	if len(values) < fewestCycles*period {
		return values
	}
	medians := memory.floats(period)
	sample := memory.floats(len(values)/period + 1)
	var deviation, count float64
	for phase := range medians {
		sample = sample[:0]
		for t := phase; t < len(values); t += period {
			if !math.IsNaN(values[t]) {
				sample = append(sample, values[t])
			}
		}
		if len(sample) == 0 {
			continue
		}
		slices.Sort(sample)
		medians[phase] = (sample[len(sample)/2] + sample[(len(sample)-1)/2]) / 2
		for _, value := range sample {
			deviation += math.Abs(value - medians[phase])
		}
		count += float64(len(sample))
	}
	limit := bound * deviation / count
	clipped := memory.floats(len(values))
	for phase, median := range medians {
		for t := phase; t < len(values); t += period {
			clipped[t] = min(max(values[t], median-limit), median+limit)
		}
	}
	return clipped
}

// phaseMeans returns each step's mean over the cycles, whose weights fall by the given factor with each cycle's
// distance. It also returns that mean without the step's own value, or NaN if it has no other.
func phaseMeans(memory *arena, values []float64, period int, factor float64) (means, fromOthers []float64) {
	n := len(values)
	sums := memory.floats(n + period)
	weights := memory.floats(n + period)
	for t, value := range values {
		sum := sums[t]
		weight := weights[t]
		if !math.IsNaN(value) {
			sum += value
			weight++
		}
		sums[t+period] = factor * sum
		weights[t+period] = factor * weight
	}
	laterSums := memory.floats(n + period)
	laterWeights := memory.floats(n + period)
	means = memory.floats(n + period)
	fromOthers = memory.floats(n)
	for t := n - 1; t >= 0; t-- {
		sum := factor * laterSums[t+period]
		weight := factor * laterWeights[t+period]
		fromOthers[t] = (sums[t] + sum) / (weights[t] + weight)
		if !math.IsNaN(values[t]) {
			sum += values[t]
			weight++
		}
		laterSums[t] = sum
		laterWeights[t] = weight
		sums[t] += sum
		weights[t] += weight
	}
	for t, weight := range weights {
		if weight > 0 {
			means[t] = sums[t] / weight
		}
	}
	return means, fromOthers
}

// A fit is a regression through the origin, whose slope is kept between 0 and 1.
type fit struct{ slope, error float64 }

// regress fits values by their predictions, where both exist. With few pairs, the slope stays near one half.
func regress(values, predictions []float64) fit {
	const priorPairs = 1
	var xx, xy, yy, pairs float64
	for t, y := range values {
		x := predictions[t]
		if !math.IsNaN(x + y) {
			xx += x * x
			xy += x * y
			yy += y * y
			pairs++
		}
	}
	if xx == 0 {
		return fit{slope: 0.5, error: meanSquare(values)}
	}
	slope := min(max(xy/xx, 0), 1)
	trust := pairs * pairs / (pairs*pairs + priorPairs*float64(len(values)))
	squares := max(yy-2*slope*xy+slope*slope*xx, 0)
	return fit{slope: 0.5 + trust*(slope-0.5), error: squares / pairs}
}
