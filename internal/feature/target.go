package feature

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mixden/mixden/dist"
)

// The shapes of a target's smooth transform.
const (
	Linear = "none"  // standardised and no more
	Asinh  = "asinh" // both tails compressed
	Log    = "log"   // logarithmic above the lower limit, and linear close to it
)

// Rules say which values a target can take. Where a field is nil, it is inferred.
type Rules struct {
	// Step is the spacing of the values: 1 for whole numbers, 0 for none.
	Step *float64
	// Min and Max are limits, and may be infinite. A value on a limit can have a mass of its own.
	Min, Max *float64
	// Masses are values between the limits that have a probability of their own.
	Masses []float64
}

// A Target is the transform of one target, and how finely it was recorded.
type Target struct {
	dist.Transform
	// resolution is the width given to each value where there are ties but no
	// grid, so that a component can't gain without end by narrowing on one.
	resolution float64
	smooth     []float64 // the sorted values that are on no point mass
}

// NewTarget finds the rules of a target from its exact values, with NaN for
// the others, and from values that it can take although they weren't seen. Unless infer is
// set, it keeps to the rules given. Call Shape next.
func NewTarget(exact, bounds []float64, rules Rules, infer bool) (*Target, error) {
	sorted, all := sortedKnown(exact), sortedKnown(append(slices.Clone(exact), bounds...))
	if len(all) == 0 {
		return nil, errors.New("it has no values")
	}
	if err := checkMagnitude(all); err != nil {
		return nil, err
	}
	t, ties := &Target{}, tally(sorted)
	if infer && len(sorted) > 0 {
		t.Step, t.Origin = ties.grid()
		t.Min, t.Max = ties.limits(t.Step, all[0], all[len(all)-1])
		t.Masses = ties.masses(t.Step)
	}
	if err := t.impose(rules, sorted); err != nil {
		return nil, err
	}
	if infer && t.Step == 0 {
		t.resolution = ties.resolution(t.Masses)
	}
	t.smooth = slices.DeleteFunc(slices.Clone(all), func(y float64) bool {
		return slices.Contains(t.Masses, y) || t.Min != nil && y <= *t.Min || t.Max != nil && y >= *t.Max
	})
	if len(t.smooth) < 2 || t.smooth[0] == t.smooth[len(t.smooth)-1] {
		t.smooth = all
	}
	return t, nil
}

// impose overrides what was inferred, and checks the given rules against the values.
func (t *Target) impose(rules Rules, sorted []float64) error {
	if rules.Step != nil {
		t.Step, t.Origin = *rules.Step, 0
		if !(t.Step >= 0) || math.IsInf(t.Step, 0) {
			return fmt.Errorf("its step is %g; it must be 0 or more", t.Step)
		}
		if t.Step > 0 && len(sorted) > 0 {
			t.Origin = origin(sorted[0], t.Step)
			if i := slices.IndexFunc(sorted, func(y float64) bool { return offGrid(y-t.Origin, t.Step) }); i >= 0 {
				return fmt.Errorf("it holds %v and %v, which are no whole number of steps of %v apart", sorted[0], sorted[i], t.Step)
			}
		}
	}
	finite := func(limit float64) *float64 {
		if math.IsInf(limit, 0) {
			return nil
		}
		return &limit
	}
	if rules.Min != nil {
		if t.Min = finite(*rules.Min); len(sorted) > 0 && !(sorted[0] >= *rules.Min) {
			return fmt.Errorf("it holds %v, below the given minimum of %v", sorted[0], *rules.Min)
		}
	}
	if rules.Max != nil {
		if t.Max = finite(*rules.Max); len(sorted) > 0 && !(sorted[len(sorted)-1] <= *rules.Max) {
			return fmt.Errorf("it holds %v, above the given maximum of %v", sorted[len(sorted)-1], *rules.Max)
		}
	}
	if rules.Masses != nil {
		t.Masses = slices.Compact(sortedKnown(rules.Masses))
	}
	t.Masses = slices.DeleteFunc(t.Masses, func(y float64) bool { return t.Min != nil && y <= *t.Min || t.Max != nil && y >= *t.Max })
	return nil
}

// Shapes lists the transforms that suit the target, the likeliest first: the
// one under which its values look most like a normal sample.
func (t *Target) Shapes() []string {
	shapes := []string{Linear, Asinh}
	if t.floor() <= t.smooth[0] {
		shapes = append(shapes, Log)
	}
	likelihood := map[string]float64{}
	for _, shape := range shapes {
		trial := t.shaped(shape)
		trial.Step, trial.Min, trial.Max, trial.Masses = 0, nil, nil, nil
		for i := 0; i < len(t.smooth); i += 1 + len(t.smooth)/5000 {
			likelihood[shape] += trial.LogUnit(t.smooth[i]) // the latent values have variance 1 under each
		}
	}
	slices.SortStableFunc(shapes, func(a, b string) int { return int(math.Copysign(1, likelihood[b]-likelihood[a])) })
	return shapes
}

// floor returns the value from which a logarithm is taken.
func (t *Target) floor() float64 {
	if t.Min != nil && *t.Min < 0 {
		return *t.Min
	}
	return 0
}

// Shape sets the smooth part of the transform, so that the latent values have mean 0 and variance 1.
func (t *Target) Shape(shape string) error {
	switch {
	case !slices.Contains([]string{Linear, Asinh, Log}, shape):
		return fmt.Errorf("unknown transform %q; choose from asinh, log, none", shape)
	case shape == Log && t.smooth[0] < t.floor():
		return fmt.Errorf("it holds %v, which has no logarithm; choose the transform asinh", t.smooth[0])
	}
	t.Transform = t.shaped(shape)
	return t.Validate()
}

func (t *Target) shaped(shape string) dist.Transform {
	result, lowest, highest := t.Transform, t.smooth[0], t.smooth[len(t.smooth)-1]
	result.Warp = nil
	if lowest == highest {
		result.Center, result.Spread = lowest, max(1e-6*math.Abs(lowest), t.Step)
		if result.Spread == 0 {
			result.Spread = 1e-6
		}
		return result
	}
	switch shape {
	case Linear:
		result.Center, result.Spread = meanSD(t.smooth)
		return result
	case Asinh:
		result.Center, result.Spread = quantile(t.smooth, 0.5), spread(t.smooth)
	case Log:
		result.Center = t.floor()
		result.Spread = max(quantile(t.smooth, 0.02)-result.Center, t.Step, 1e-4*spread(t.smooth))
	}
	warped := make([]float64, len(t.smooth))
	for i, y := range t.smooth {
		warped[i] = math.Asinh((y - result.Center) / result.Spread)
	}
	result.Warp = &dist.Warp{Low: (lowest - result.Center) / result.Spread, High: (highest - result.Center) / result.Spread}
	result.Warp.Shift, result.Warp.Gain = meanSD(warped)
	return result
}

// Bounds is Range for what is known of one value. As in survival analysis, a
// value with only a lower bound is greater than that bound, and never equal to it.
func Bounds(t *dist.Transform, low, high float64) (from, to float64) {
	if from, to = Range(t, low, high); math.IsInf(high, 1) && math.Abs(low) <= math.MaxFloat64 {
		if _, top := t.Cell(low); !math.IsInf(top, 0) {
			from = top
		}
	}
	return from, to
}

// Range returns the latent interval of the values from low to high, which are
// equal for an exact value and NaN or infinite where there is no bound.
func Range(t *dist.Transform, low, high float64) (from, to float64) {
	from, to = math.Inf(-1), math.Inf(1)
	if math.Abs(low) <= math.MaxFloat64 {
		if from, to = t.Cell(low); low == high {
			return from, to
		}
		to = math.Inf(1)
	}
	if math.Abs(high) <= math.MaxFloat64 {
		_, to = t.Cell(high)
	}
	return from, to
}

// Bounds is the function Bounds, except that it gives a point the target's resolution.
func (t *Target) Bounds(low, high float64) (from, to float64) {
	if from, to = Bounds(&t.Transform, low, high); from == to && t.resolution > 0 {
		half := t.resolution / 2 * math.Exp(t.LogUnit(low))
		return from - half, to + half
	}
	return from, to
}

// ShapeOf names the shape of a transform that Shape made.
func ShapeOf(t *dist.Transform) string {
	switch {
	case t.Warp == nil:
		return Linear
	case t.Center == (&Target{Transform: *t}).floor() && t.Warp.Low >= 0:
		return Log
	}
	return Asinh
}

// RulesOf says in words which values a transform allows. It is empty if it allows any.
func RulesOf(t *dist.Transform) string {
	var rules []string
	if t.Step == 1 && t.Origin == 0 {
		rules = append(rules, "whole numbers")
	} else if t.Step > 0 {
		rules = append(rules, fmt.Sprintf("in steps of %.6g", t.Step))
	}
	if t.Min != nil {
		rules = append(rules, fmt.Sprintf("at least %.15g", *t.Min))
	}
	if t.Max != nil {
		rules = append(rules, fmt.Sprintf("at most %.15g", *t.Max))
	}
	for _, mass := range t.Masses {
		rules = append(rules, fmt.Sprintf("often exactly %.15g", mass))
	}
	return strings.Join(rules, ", ")
}
