package forecast

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/series"
)

// bestSeason returns the season by which values before a position best predict each other, or 1 if there is none.
func (p *panel) bestSeason(seasons []int, before float64) int {
	best, least := 1, math.Inf(1)
	for _, season := range seasons {
		var sum, count float64
		for _, r := range p.records {
			for step := range min(r.stepsBefore(before), len(r.steps)) {
				if miss := math.Abs(p.value(r, 0, step) - p.value(r, 0, step-season)); !math.IsNaN(miss) {
					sum, count = sum+miss, count+1
				}
			}
		}
		if sum/count < least {
			best, least = season, sum/count
		}
	}
	return best
}

// draws are equally likely values, in ascending order.
type draws []float64

// naive returns the seasonal naive forecast: the latest value in the same phase of the season, plus each of that rule's past errors.
func (p *panel) naive(r *record, target int, q series.Question, season int) draws {
	const most = 500
	origin, then := q.Origin, q.Origin+q.Lead
	like := q.Clock.Like(season, origin, then)
	for like >= 0 && math.IsNaN(p.value(r, target, like)) {
		like = q.Clock.Like(season, like-1, then)
	}
	guess, lag := p.value(r, target, like), then-like
	if math.IsNaN(guess) && season > 1 {
		return p.naive(r, target, q, 1)
	}
	var d draws
	steps := max(origin+1-lag, 0)
	for i := range min(steps, most) {
		step := origin - i*steps/min(steps, most)
		if miss := p.value(r, target, step) - p.value(r, target, q.Clock.Back(season, step, lag)); !math.IsNaN(miss) {
			d = append(d, guess+miss)
		}
	}
	if slices.Sort(d); d == nil {
		return draws{guess}
	}
	return d
}

// crps returns E|X - y| - E|X - X'|/2.
func (d draws) crps(y float64) (sum float64) {
	n := float64(len(d))
	for i, x := range d {
		sum += math.Abs(x-y)/n - (x-y)*(2*float64(i)+1-n)/(n*n)
	}
	return sum
}

func (d draws) covers(y, level float64) bool {
	tail := int((1 - level) / 2 * float64(len(d)))
	return d[tail] <= y && y <= d[len(d)-1-tail]
}
