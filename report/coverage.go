package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// An estimate is a weighted mean over rows.
type estimate struct {
	mean, sd float64
	// rows is Kish's effective number, which is fewer than there are if the weights differ.
	rows float64
}

func average(outcomes []outcome, value func(outcome) float64) estimate {
	var weight, squaredWeight, sum, squares float64
	for _, o := range outcomes {
		x := value(o)
		weight, squaredWeight, sum, squares = weight+o.weight, squaredWeight+o.weight*o.weight, sum+o.weight*x, squares+o.weight*x*x
	}
	mean := sum / weight
	return estimate{mean, math.Sqrt(max(squares/weight-mean*mean, 0)), weight * weight / squaredWeight}
}

// pitShare returns the share of the PITs that lie in a span. A value that has a mass of
// its own is spread over its cell, or honest intervals for counts would look too wide.
func pitShare(outcomes []outcome, span dist.Interval) estimate {
	return average(outcomes, func(o outcome) float64 {
		if o.pit.Width() > 1e-9 {
			return max(min(o.pit.High, span.High)-max(o.pit.Low, span.Low), 0) / o.pit.Width()
		}
		if span.Contains(o.pit.Low) {
			return 1
		}
		return 0
	})
}

// A coverage is how often central intervals of some level held the true value.
type coverage struct{ level, share, rows float64 }

func coverageOf(outcomes []outcome, level float64) coverage {
	e := pitShare(outcomes, dist.Interval{Low: (1 - level) / 2, High: (1 + level) / 2})
	return coverage{level, e.mean, e.rows}
}

// chance is the standard error of the share, were the intervals honest.
func (c coverage) chance() float64 { return math.Sqrt(c.level * (1 - c.level) / c.rows) }

// off reports whether the share misses its level by enough to matter, and by
// more than chance would give in one of the many comparisons that a report makes.
func (c coverage) off(matters float64) bool {
	return math.Abs(c.share-c.level) > max(matters, 3*c.chance())
}

// A slice is the rows that have something in common.
type slice struct {
	group, label string // "age", "from 20 to 30"
	coverage
}

func (s slice) String() string { return s.group + " " + s.label }
func (s slice) fails() bool    { return s.off(0.05) }

// slicesOf cuts a target's rows by its predicted median, and by each of the most important inputs.
func (s *study) slicesOf(t *target) (groups [][]slice) {
	const mostInputs = 20
	medians := slices.Repeat([]float64{math.NaN()}, s.data.Len())
	for _, o := range t.outcomes {
		medians[o.row] = o.median
	}
	predicted := "predicted " + t.Name
	for _, in := range append([]*input{newInput(predicted, table.Numbers(predicted, medians))}, first(s.inputs, mostInputs)...) {
		if group := in.cut(t.outcomes); len(group) > 1 {
			groups = append(groups, group)
		}
	}
	return groups
}

// cut makes a slice of each level, or else of each fifth of the values, and one of the blanks.
func (in *input) cut(outcomes []outcome) (group []slice) {
	const fewestRows, parts = 20, 5
	add := func(label string, has func(x float64) bool) {
		if some := where(outcomes, func(o outcome) bool { return has(in.values[o.row]) }); len(some) >= fewestRows {
			group = append(group, slice{in.name, label, coverageOf(some, 0.9)})
		}
	}
	for _, level := range in.levels {
		add("= "+in.spell(level), func(x float64) bool { return x == level })
	}
	if n := len(in.sorted); len(in.levels) == 0 && n > 0 {
		count, from := min(parts, n/fewestRows), 0
		for part := 1; part <= count; part++ {
			if to := part * n / count; to > from {
				span := dist.Interval{Low: in.sorted[from], High: in.sorted[to-1]}
				if span.Width() > 0 {
					add(fmt.Sprintf("from %s to %s", in.spell(span.Low), in.spell(span.High)), span.Contains)
				} else {
					add("= "+in.spell(span.Low), span.Contains)
				}
				from = in.atMost(span.High) // ties stay together
			}
		}
	}
	add("blank", math.IsNaN)
	return group
}
