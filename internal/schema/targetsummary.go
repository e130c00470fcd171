package schema

import (
	"fmt"
	"math"
)

// A TargetSummary is what is known of one target's values.
type TargetSummary struct {
	// Exact has the values that were seen.
	Exact Tally
	// Whole says that they are all whole numbers, those outside the tally's sample included.
	Whole bool
	// Above has the bounds of the values that are only known to lie above one, and Below the reverse.
	Above, Below Tally
	// Ends has both bounds of the values that are only known to lie between two.
	Ends Tally
	// No row could be seen below From or above To. They are infinite unless the target is truncated.
	From, To float64
}

// A targetCounter makes a TargetSummary chunk by chunk.
type targetCounter struct {
	exact, above, below, ends counter
	whole                     bool
	from, to                  float64
}

func newTargetCounter() *targetCounter {
	empty := counter{limit: targetValues}
	return &targetCounter{
		exact: empty, above: empty, below: empty, ends: empty,
		whole: true,
		from:  math.Inf(1),
		to:    math.Inf(-1),
	}
}

func (c *targetCounter) add(observed *Observed, target int) {
	for row, low := range observed.Low[target] {
		high := observed.High[target][row]
		switch {
		case !observed.Has(row, target):
		case low == high:
			c.exact.add(low)
			c.whole = c.whole && low == math.Trunc(low)
		case math.IsInf(high, 1):
			c.above.add(low)
		case math.IsInf(low, -1):
			c.below.add(high)
		default:
			c.ends.add(low)
			c.ends.add(high)
		}
	}
	for row := range observed.From {
		c.from = min(c.from, observed.From[row])
		c.to = max(c.to, observed.To[row])
	}
}

func (c *targetCounter) summary() TargetSummary {
	s := TargetSummary{
		Exact: c.exact.tally(),
		Whole: c.whole,
		Above: c.above.tally(),
		Below: c.below.tally(),
		Ends:  c.ends.tally(),
		From:  c.from,
		To:    c.to,
	}
	if s.From > s.To { // no row was truncated
		s.From = math.Inf(-1)
		s.To = math.Inf(1)
	}
	return s
}

// SummarizeTarget returns the summary of exact values, with NaN for a missing one.
func SummarizeTarget(values []float64) TargetSummary {
	c := newTargetCounter()
	c.add(&Observed{Low: [][]float64{filled(values, math.Inf(-1))}, High: [][]float64{filled(values, math.Inf(1))}}, 0)
	return c.summary()
}

// Possible returns the values that the target is known to be able to take: the exact
// ones, the ends of its intervals, and those just past where it is censored or truncated.
func (s TargetSummary) Possible() Tally {
	up := func(y float64) float64 { return math.Nextafter(y, math.Inf(1)) }
	down := func(y float64) float64 { return math.Nextafter(y, math.Inf(-1)) }
	truncated := tallyOf([]float64{down(s.From), up(s.To)}).Where(func(y float64) bool { return !math.IsInf(y, 0) })
	return s.Exact.With(s.Ends).With(s.Above.Map(up)).With(s.Below.Map(down)).With(truncated)
}

// unseen says where censoring or truncation leaves the distribution's shape unknown, among so many rows.
func (s TargetSummary) unseen(rows int) (notes []string) {
	note := func(format string, args ...any) {
		notes = append(notes, fmt.Sprintf(format, args...)+", and the shape of the distribution there is a guess")
	}
	if !math.IsInf(s.From, 0) {
		note("no row could be seen below %v", s.From)
	}
	if !math.IsInf(s.To, 0) {
		note("no row could be seen above %v", s.To)
	}
	bounded := s.Exact.With(s.Ends)
	if bounded.Empty() {
		return notes
	}
	below := s.Below.Where(func(y float64) bool { return y <= bounded.Min() }).Rows() / float64(rows)
	if below > 0.05 {
		note("%.0f%% of the rows are only known to lie below %v", 100*below, bounded.Min())
	}
	above := s.Above.Where(func(y float64) bool { return y >= bounded.Max() }).Rows() / float64(rows)
	if above > 0.05 {
		note("%.0f%% of the rows are only known to lie above %v", 100*above, bounded.Max())
	}
	return notes
}
