package pretrained

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	maxSeasons = 2
	// The summary reads this many of the latest steps, or that many cycles of its longest season if they are more.
	recentSteps, recentCycles = 240, 6
)

// A summary is what classical methods make of one history. It reuses its memory for the next.
type summary struct {
	memory  arena
	scale   scale
	perYear float64
	trailer int // the number of gaps after the last value

	// From the first value that is read to the last:
	values []float64 // with NaN for a gap
	seen   []bool
	latent []float64 // with the gaps filled

	seasons    []season
	unfinished float64 // the share that has been seen of the shortest season too long to estimate

	// For the recent steps alone:
	adjusted []float64 // the latent values less the seasons
	cleaned  []float64
	sums     []float64 // running sums of adjusted

	smoothing      smoothing
	autoregression autoregression
	sd             float64 // of the error one step ahead

	trend  trendInputs
	common row // the inputs that all steps share
}

// read summarises a history that has at least one value.
func (s *summary) read(h History) {
	s.memory.reset()
	s.perYear = h.PerYear
	periods := s.chooseWindow(h)
	s.scale = newScale(s.values)
	s.latent = s.memory.floats(len(s.values))
	s.seen = s.seen[:0]
	for t, y := range s.values {
		s.seen = append(s.seen, !math.IsNaN(y))
		if s.seen[t] {
			s.latent[t] = s.scale.latent(y)
		}
	}
	interpolate(s.latent, s.seen)
	s.adjust(periods)
	if len(periods) > 0 && slices.Contains(s.seen, false) {
		s.refill()
		s.adjust(periods)
	}
	s.fitTrend()
	s.trend = s.newTrendInputs()
	s.common = s.commonInputs(s.common[:0])
}

// chooseWindow picks the values to read, and returns the periods of which they hold a whole cycle.
func (s *summary) chooseWindow(h History) (periods []int) {
	values := trimGaps(h.Values)
	s.trailer = 0
	for math.IsNaN(h.Values[len(h.Values)-1-s.trailer]) {
		s.trailer++
	}
	candidates := slices.Clone(h.Seasons)
	slices.Sort(candidates)
	candidates = slices.DeleteFunc(slices.Compact(candidates), func(period int) bool { return period < 2 })
	candidates = candidates[:min(len(candidates), maxSeasons)]
	window := recentSteps
	for _, period := range candidates {
		if period <= len(values) {
			window = max(window, recentCycles*period)
		}
	}
	s.values = trimGaps(latest(values, window))
	s.unfinished = 0
	for i, period := range candidates {
		if period > len(s.values) {
			s.unfinished = float64(len(s.values)) / float64(period)
			return candidates[:i]
		}
	}
	return candidates
}

func trimGaps(values []float64) []float64 {
	for math.IsNaN(values[0]) {
		values = values[1:]
	}
	for math.IsNaN(values[len(values)-1]) {
		values = values[:len(values)-1]
	}
	return values
}

// adjust takes the seasons out, the shortest first.
func (s *summary) adjust(periods []int) {
	s.adjusted = s.memory.clone(s.latent)
	s.seasons = s.seasons[:0]
	for _, period := range periods {
		found := newSeason(&s.memory, s.adjusted, s.seen, period)
		floats.Sub(s.adjusted, found.effect[:len(s.adjusted)])
		s.seasons = append(s.seasons, found)
	}
}

// refill fills the gaps again, now with the seasons in them.
func (s *summary) refill() {
	floats.Sub(s.latent, s.adjusted)
	interpolate(s.adjusted, s.seen)
	floats.Add(s.latent, s.adjusted)
}

// fitTrend fits the smoothers and the autoregression to the recent adjusted values.
func (s *summary) fitTrend() {
	// If this many values repeat the one before, the others are what there is to forecast, and not outliers.
	const intermittent = 0.3
	interpolate(s.adjusted, s.seen)
	s.adjusted = latest(s.adjusted, recentSteps)
	s.sums = runningSums(&s.memory, s.adjusted)
	s.cleaned = s.adjusted
	if s.scale.ties < intermittent*s.scale.count {
		s.cleaned = clean(&s.memory, s.adjusted, s.seenShare(recentSteps))
	}
	least := s.resolution()
	s.smoothing.fit(s.cleaned, latest(s.seen, recentSteps), least*least)
	s.autoregression.fit(&s.memory, s.cleaned)
	s.sd = math.Sqrt(s.smoothing.variance + s.seasonalDoubt())
}

// resolution returns the smallest latent error that is plausible.
func (s *summary) resolution() float64 {
	least := 1e-10
	if s.scale.lowest == s.scale.highest {
		least = 0.03
	}
	if s.scale.whole {
		least = max(least, 0.15*s.scale.slope(s.latent[len(s.latent)-1]))
	}
	for _, season := range s.seasons {
		least = max(least, 0.01*math.Sqrt(season.variance))
	}
	return least
}

func (s *summary) seasonalDoubt() (variance float64) {
	for _, season := range s.seasons {
		variance += season.doubt
	}
	return variance
}

// seenShare returns the share of the latest steps that have a value.
func (s *summary) seenShare(steps int) float64 {
	recent := latest(s.seen, steps)
	var count float64
	for _, ok := range recent {
		count += indicator(ok)
	}
	return count / float64(len(recent))
}

// A guess is the classical forecast of one step. The network predicts its error, in its unit.
type guess struct {
	ahead   int // steps after the last value
	byTrend [len(trends)]float64
	trend   float64 // without the seasons
	center  float64
	unit    float64
}

// guess forecasts a step, counted from 0 after the history's end.
func (s *summary) guess(step int) guess {
	g := guess{ahead: s.trailer + step + 1}
	var variance float64
	g.byTrend, g.trend, variance = s.smoothing.forecast(float64(g.ahead))
	g.center = g.trend
	for i := range s.seasons {
		g.center += s.seasons[i].effect[s.seasons[i].index(g.ahead)]
	}
	g.unit = math.Sqrt(variance + s.seasonalDoubt())
	return g
}
