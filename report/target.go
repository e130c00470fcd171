package report

import (
	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
)

// A target has an outcome for each sampled row where its value is recorded.
type target struct {
	mixden.TargetInfo
	index    int
	values   []float64 // for each row; NaN if it is absent
	outcomes []outcome
	// counted is set if this is no target of the model, but counts something that the model predicts, which it names:
	// a class, or events. Then each value is 0 or 1, and there are no intervals.
	counted string
	// isRate is set if the count's predictions are rates, and not chances.
	isRate bool
	// censored marks the rows whose value is a lower bound. It is nil unless the target is a lifetime.
	censored []bool
	// picked are the rows that get figures of their own.
	picked []pickedRow
	// whole is all the outcomes as one slice, and cuts has a list of slices for each way of dividing them.
	whole *slice
	cuts  [][]*slice
}

// step returns the spacing of the target's values, or 0 if they lie on no grid.
func (t *target) step() float64 {
	if t.Transform == nil {
		return 0
	}
	return t.Transform.Step
}

// classes is nil unless the target is a class.
func (t *target) classes() []string {
	if t.Transform == nil {
		return nil
	}
	return t.Transform.Classes
}

// span returns the values to draw: those given, or the whole period of a target that wraps around.
func (t *target) span(given dist.Interval) dist.Interval {
	if !t.Transform.Periodic() {
		return given
	}
	return dist.Interval{Low: t.Transform.PeriodStart, High: t.Transform.PeriodStart + t.Transform.Period}
}

// densest returns the shortest region of m with a level of probability. An arc that passes the period's end
// comes in two parts.
func (t *target) densest(m dist.Mixture, level float64) (parts []dist.Interval) {
	for _, part := range m.HighestDensity(level) {
		if turn := t.span(part); part.High > turn.High {
			parts = append(parts, dist.Interval{Low: turn.Low, High: part.High - turn.Width()})
			part.High = turn.High
		}
		parts = append(parts, part)
	}
	return withoutSlivers(m, parts, (1-level)/25)
}

// withoutSlivers leaves out the lightest parts of a region, up to some probability in all. A tiny point mass belongs
// to every densest region, and once it is drawn thick enough to see, it would pass for a main peak.
func withoutSlivers(m dist.Mixture, parts []dist.Interval, spare float64) []dist.Interval {
	mass := func(part dist.Interval) float64 { return m.PIT(part.High, 1) - m.PIT(part.Low, 0) }
	if len(parts) < 2 || m.Transform.Periodic() {
		return parts
	}
	parts = rising(parts, mass)
	for len(parts) > 1 && mass(parts[0]) <= spare {
		spare -= mass(parts[0])
		parts = parts[1:]
	}
	return parts
}
