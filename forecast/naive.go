package forecast

import (
	"math"
	"slices"
	"sort"

	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/series"
)

// bestSeason returns the season by which values before a position best predict each other, or 1 if there is none.
func bestSeason(histories []*history, seasons []int, before float64) int {
	best := 1
	least := math.Inf(1)
	for _, season := range seasons {
		var sum, count float64
		for _, h := range histories {
			values := h.until(h.record.stepsBefore(before)).values[0]
			changes := float64(max(len(values)-season, 0))
			sum += changes * classical.NaiveError(values, season)
			count += changes
		}
		if sum/count < least {
			best = season
			least = sum / count
		}
	}
	return best
}

// A naive is the seasonal naive forecast that scores are set beside: the latest value in the same phase of the season,
// plus each of that rule's past errors.
type naive struct {
	guess float64
	draws []float64 // equally likely, in ascending order
}

// naiveForecast returns the one for so many steps after some values, of which at least one isn't missing.
func naiveForecast(values []float64, clock series.Clock, lead, season int) naive {
	const most = 500
	origin := len(values) - 1
	then := origin + lead
	like := clock.Like(season, origin, then)
	for like >= 0 && math.IsNaN(values[like]) {
		like = clock.Like(season, like-1, then)
	}
	if like < 0 {
		return naiveForecast(values, clock, lead, 1)
	}
	n := naive{guess: values[like]}
	lag := then - like
	steps := max(origin+1-lag, 0)
	for i := range min(steps, most) {
		step := origin - i*steps/min(steps, most)
		if back := clock.Back(season, step, lag); back >= 0 && !math.IsNaN(values[step]-values[back]) {
			n.draws = append(n.draws, n.guess+values[step]-values[back])
		}
	}
	if n.draws == nil {
		n.draws = []float64{n.guess}
	}
	slices.Sort(n.draws)
	return n
}

// crps returns E|X - y| - E|X - X'|/2.
func (f naive) crps(y float64) (sum float64) {
	n := float64(len(f.draws))
	for i, x := range f.draws {
		sum += math.Abs(x-y)/n - (x-y)*(2*float64(i)+1-n)/(n*n)
	}
	return sum
}

// coverage returns the share of y's ranks among the draws that lies in the central interval. Ties have several ranks.
func (f naive) coverage(y, level float64) float64 {
	n := len(f.draws)
	low := float64(sort.SearchFloat64s(f.draws, y)) / float64(n+1)
	high := float64(sort.Search(n, func(i int) bool { return f.draws[i] > y })+1) / float64(n+1)
	return max(min(high, (1+level)/2)-max(low, (1-level)/2), 0) / (high - low)
}
