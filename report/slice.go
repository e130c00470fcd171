package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

const (
	// mostCutInputs of the most important inputs are cut into slices.
	mostCutInputs = 20
	// fewestInSlice rows make a slice.
	fewestInSlice = 20
)

// A slice is the outcomes of one target in rows that have something in common.
type slice struct {
	name     string // "age from 20 to 30"
	target   *target
	outcomes []outcome

	// predicted and actual are means over the rows, and bias checks the first less the second.
	predicted, actual float64
	bias, coverage    check
}

// cutSlices cuts each target's rows by their predicted mean, and by each of the most important inputs.
func (a *analysis) cutSlices() {
	a.sliced = a.judged()
	if a.classes != nil {
		a.sliced = a.classes.counts()
	}
	if a.events != nil {
		a.sliced = []*target{a.events}
	}
	a.sliced = where(a.sliced, func(t *target) bool { return len(t.outcomes) >= fewestToJudge })
	var all []*slice
	for _, t := range a.sliced {
		means := slices.Repeat([]float64{math.NaN()}, a.data.Len())
		for _, o := range t.outcomes {
			means[o.row] = o.Mean
			if t.counted != "" {
				means[o.row] = o.Median
			}
		}
		name := "predicted " + t.Name
		predicted := newInput(name, table.Numbers(name, means))
		predicted.isChance = a.classes != nil
		inputs := first(a.inputs, mostCutInputs)
		if !t.Transform.Periodic() { // whose means were moved towards their values
			inputs = slices.Concat([]*input{predicted}, inputs)
		}
		for _, in := range inputs {
			if cut := in.cut(t); len(cut) > 1 {
				t.cuts = append(t.cuts, cut)
				all = append(all, cut...)
			}
		}
		t.whole = &slice{name: "all rows", target: t, outcomes: t.outcomes}
	}
	const checksOfEach = 2
	for _, t := range a.sliced {
		errors := average(t.outcomes, func(o outcome) float64 { return o.Mean - o.Value })
		t.whole.judge(distuv.UnitNormal.CDF(-3), errors.variance)
		for _, s := range slices.Concat(t.cuts...) {
			s.judge(tailChance(checksOfEach*len(all)), errors.variance)
		}
	}
}

// cut makes a slice of each common level and of the other levels, or else of each fifth of the values,
// and one of the blanks.
func (in *input) cut(t *target) (cut []*slice) {
	add := func(label string, has func(x float64) bool) {
		some := where(t.outcomes, func(o outcome) bool { return has(in.values[o.row]) })
		if len(some) >= fewestInSlice {
			cut = append(cut, &slice{name: in.name + " " + label, target: t, outcomes: some})
		}
	}
	if len(in.levels) > 0 {
		for _, level := range in.levels {
			add("= "+in.spell(level), func(x float64) bool { return x == level })
		}
		add("= any other", func(x float64) bool { return !math.IsNaN(x) && !slices.Contains(in.levels, x) })
	}
	for _, span := range in.fifths() {
		label := "= " + in.spell(span.Low)
		if span.Width() > 0 {
			label = fmt.Sprintf("from %s to %s", in.spell(span.Low), in.spell(span.High))
		}
		add(label, span.Contains)
	}
	add("blank", math.IsNaN)
	return cut
}

// fifths returns fewer spans if the rows are few or tied, and none for an input with levels.
func (in *input) fifths() (spans []dist.Interval) {
	if len(in.levels) > 0 {
		return nil
	}
	n := len(in.sorted)
	parts := min(5, n/fewestInSlice)
	from := 0
	for part := 1; part <= parts; part++ {
		if to := part * n / parts; to > from {
			spans = append(spans, dist.Interval{Low: in.sorted[from], High: in.sorted[to-1]})
			from = in.atMost(in.sorted[to-1])
		}
	}
	return spans
}

// judge sets the slice's checks, given the chance to allow in each tail and the variance of all rows' errors.
func (s *slice) judge(tail, overallVariance float64) {
	if s.target.counted == "" {
		s.coverage = coverageOf(s.outcomes, 0.9).check(tail)
	}
	actual := average(s.outcomes, func(o outcome) float64 { return o.Value })
	errors := average(s.outcomes, func(o outcome) float64 { return o.Mean - o.Value })
	expected := average(s.outcomes, func(o outcome) float64 { return o.sd * o.sd }).mean
	s.actual = actual.mean
	s.predicted = actual.mean + errors.mean

	// The noise is in the values, so erratic predictions must not pass for it.
	variance := min(errors.variance, actual.variance)
	borneOut := min(expected, overallVariance)
	if s.target.counted != "" {
		variance = max(variance, expected)
	} else if s != s.target.whole {
		// A slice that happens to lack the rare large values understates the noise. So the model's own variance
		// counts too, as far as all the rows bear it out.
		variance = max(variance, borneOut)
	}
	student := distuv.StudentsT{Sigma: math.Sqrt(variance / actual.rows), Nu: max(actual.rows-1, 1)}
	matters := 0.25 * math.Sqrt(max(variance, borneOut))
	if s.hasTotal() {
		matters = min(matters, 0.05*s.actual)
	}
	rounding := 1e-6*math.Abs(s.actual) + 1e-3*math.Sqrt(expected)
	limit := max(-student.Quantile(tail), matters, rounding)
	s.bias = check{value: errors.mean, tolerance: dist.Interval{Low: -limit, High: limit}}
}

// hasTotal reports whether a ratio of the totals makes sense.
func (s *slice) hasTotal() bool {
	negative := slices.ContainsFunc(s.outcomes, func(o outcome) bool { return o.Value < 0 })
	return s.actual > 0 && s.predicted > 0 && !negative && !s.target.Transform.Periodic()
}

// balance words how the predictions add up against the values.
func (s *slice) balance(suffix string) string {
	switch {
	case s.target.isRate:
		rows := float64(len(s.outcomes))
		return fmt.Sprintf(
			"the model expects %.0f %s, and there were %.0f",
			rows*s.predicted,
			s.target.counted,
			rows*s.actual,
		)
	case s.target.counted != "":
		return fmt.Sprintf("the model expects %s in %s of the rows, and that is so in %s",
			s.target.counted, percent(s.predicted), percent(s.actual))
	case s.hasTotal():
		return fmt.Sprintf("the predicted total%s is %s the actual", suffix, times(s.predicted/s.actual))
	case s.predicted < s.actual:
		return fmt.Sprintf("the mean prediction%s is too low by %s", suffix, number(s.actual-s.predicted))
	}
	return fmt.Sprintf("the mean prediction%s is too high by %s", suffix, number(s.predicted-s.actual))
}
