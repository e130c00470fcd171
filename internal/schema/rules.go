package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mixden/mixden/dist"
)

// Rules is mixden.Rules: which values a target can take. Where a field is nil, it is inferred.
type Rules struct {
	Step     *float64
	Min, Max *float64
	Masses   []float64
}

// A Target is the transform of one target, and how finely it was recorded.
type Target struct {
	dist.Transform
	// Summary is what the transform was learned from, with the strays censored at the Fences.
	Summary TargetSummary
	Fences  Fences
	// PointMasses holds the latent places of the values that have weights of their own.
	PointMasses []float64

	given      Rules
	shapeGiven string
	stepGiven  bool
	open       bool // what wasn't given is inferred
	ownMasses  bool // a point mass may have a weight of its own
	onlyMasses bool
	pureLog    bool // a logarithm doesn't turn linear near its floor
	// resolution is the width given to each value where there are ties but no
	// grid, so that a component can't gain without end by narrowing on one.
	resolution float64
	smooth     Tally // the possible values that are on no point mass
}

// numberTarget finds a target's strays, then its rules, then its transform. ownMasses lets point masses have weights
// of their own.
func numberTarget(summary TargetSummary, rules Rules, opts Options, ownMasses bool) (*Target, error) {
	fences := noFences
	if opts.Infer {
		fences = fencesOf(summary.Exact)
	}
	t, err := NewTarget(summary.fenced(fences), rules, opts.Infer)
	if err != nil {
		return nil, err
	}
	t.Fences = fences
	t.given = rules
	t.shapeGiven = opts.Shape
	t.open = opts.Infer
	t.ownMasses = ownMasses && opts.Infer
	shape := Linear
	if opts.Infer {
		t.inferMoreLimits()
		shape = t.Shapes()[0]
		if t.censored() && slices.Contains(t.Shapes(), Log) {
			shape = Log // that of the textbook's lifetimes; the values that were seen hide the tail
		}
		if t.isAmount(cmp.Or(opts.Shape, shape)) {
			t.Min = new(0.0)
			t.settle()
		}
	}
	usual := design{shape: cmp.Or(opts.Shape, shape), taper: usualTaper}
	if t.Min != nil && t.Max != nil && usual.shape == Linear {
		usual.taper = longTaper // which is like the textbook's logit
	}
	return t.designed(usual)
}

// isAmount reports whether a target has a limit at 0 that its exact values were too few to show: nothing is negative,
// and it is a count, or is skewed as amounts are, or has enough censored rows.
func (t *Target) isAmount(shape string) bool {
	possible := t.Summary.Possible()
	if t.Min != nil || t.given.Min != nil || possible.Min() < 0 {
		return false
	}
	return t.Step == 1 || shape == Log || possible.Rows() >= rowsForALimit
}

// inferMoreLimits finds the limits of percentages, ratings and lifetimes.
func (t *Target) inferMoreLimits() {
	exact := t.Summary.Exact
	if exact.Empty() || exact.Min() < 0 {
		return
	}
	const evident = 2 // nats
	nearly100 := t.smooth.Max() > 90 && t.Summary.Possible().Max() <= 100
	if t.given.Max == nil && t.Max == nil && nearly100 && exact.sharpness(100+t.Step/2) > evident {
		t.Max = new(100.0)
		t.smooth = t.smooth.Where(func(y float64) bool { return y < 100 })
	}
	// A short scale with a top, on which nobody has 0, starts at 1.
	if t.given.Min == nil && t.Step == 1 && t.Max != nil && *t.Max <= 10 && t.Summary.Possible().Min() == 1 {
		t.Min = new(1.0)
		t.settle()
	}
	// A lifetime is positive, and on a grid at least one step long.
	if t.given.Min == nil && t.censored() && t.smooth.Min() > 0 && (t.Min == nil || *t.Min == 0 && exact.Min() > 0) {
		t.Min = new(0.0)
		if t.Origin == 0 && t.Step > 0 {
			t.Min = new(t.Step)
		}
	}
}

// NewTarget finds the rules of a target. Unless infer is set, it keeps to the rules given. Call Shape next.
func NewTarget(summary TargetSummary, rules Rules, infer bool) (*Target, error) {
	possible := summary.Possible()
	if possible.Empty() {
		return nil, errors.New("it has no values")
	}
	if err := checkMagnitude(possible); err != nil {
		return nil, err
	}
	t := &Target{Summary: summary, Fences: noFences}
	exact := summary.Exact
	if infer && !exact.Empty() {
		t.Step, t.Origin = exact.grid(summary.Whole)
		t.Min, t.Max = exact.limits(t.Step, possible.Min(), possible.Max())
		t.Masses = exact.masses(t.Step)
	}
	if err := cmp.Or(t.imposeStep(rules.Step), t.imposeLimits(rules)); err != nil {
		return nil, err
	}
	if rules.Masses != nil {
		t.Masses = tallyOf(rules.Masses).Values
	}
	t.settle()
	if infer && t.Step == 0 {
		t.resolution = exact.resolution(t.Masses)
	}
	return t, nil
}

// settle brings the point masses and the smooth values into line with the limits.
func (t *Target) settle() {
	possible := t.Summary.Possible()
	t.Masses = slices.DeleteFunc(t.Masses, t.onLimit)
	t.smooth = possible.Where(func(y float64) bool { return !t.OnMass(y) })
	if len(t.smooth.Values) < 2 {
		t.smooth = possible
	}
}

// OnMass reports whether y is on a point mass or a limit.
func (t *Target) OnMass(y float64) bool { return t.onLimit(y) || slices.Contains(t.Masses, y) }

// onLimit reports whether y is on a limit or past one.
func (t *Target) onLimit(y float64) bool {
	return t.Min != nil && y <= *t.Min || t.Max != nil && y >= *t.Max
}

// imposeStep overrides the inferred step, and checks the given one against the values.
func (t *Target) imposeStep(step *float64) error {
	if step == nil {
		return nil
	}
	t.Step = *step
	t.Origin = 0
	if !(t.Step >= 0) || math.IsInf(t.Step, 0) {
		return fmt.Errorf("its step is %g; it must be 0 or more", t.Step)
	}
	exact := t.Summary.Exact
	if t.Step == 0 || exact.Empty() {
		return nil
	}
	t.stepGiven = true
	t.Origin = origin(exact.Min(), t.Step)
	for _, y := range exact.Values {
		if offGrid(y-t.Origin, t.Step) {
			return fmt.Errorf("it holds %v and %v, which are no whole number of steps of %v apart", exact.Min(), y, t.Step)
		}
	}
	return nil
}

// imposeLimits overrides the inferred limits, and checks the given ones against the values.
func (t *Target) imposeLimits(rules Rules) error {
	exact := t.Summary.Exact
	if rules.Min != nil {
		t.Min = finite(*rules.Min)
		if !exact.Empty() && !(exact.Min() >= *rules.Min) {
			return fmt.Errorf("it holds %v, below the given minimum of %v", exact.Min(), *rules.Min)
		}
	}
	if rules.Max != nil {
		t.Max = finite(*rules.Max)
		if !exact.Empty() && !(exact.Max() <= *rules.Max) {
			return fmt.Errorf("it holds %v, above the given maximum of %v", exact.Max(), *rules.Max)
		}
	}
	return nil
}

func finite(limit float64) *float64 {
	if math.IsInf(limit, 0) {
		return nil
	}
	return &limit
}

// RulesOf says in words which values a transform allows. It is empty if it allows any.
func RulesOf(t *dist.Transform) string {
	if t.Ordered {
		return "one of " + strings.Join(t.Classes, " < ")
	}
	if t.Classes != nil {
		return "one of " + listed(t.Classes)
	}
	var rules []string
	if t.Periodic() {
		rules = append(rules, fmt.Sprintf("wraps around from %.15g to %.15g", t.PeriodStart+t.Period, t.PeriodStart))
	}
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
