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

	stepGiven bool
	// resolution is the width given to each value where there are ties but no
	// grid, so that a component can't gain without end by narrowing on one.
	resolution float64
	smooth     Tally // the possible values that are on no point mass
}

// learnTarget finds a target's strays, then its rules, then its shape.
func learnTarget(summary TargetSummary, rules Rules, opts Options) (*Target, error) {
	fences := noFences
	if opts.Infer {
		fences = fencesOf(summary.Exact)
	}
	t, err := NewTarget(summary.fenced(fences), rules, opts.Infer)
	if err != nil {
		return nil, err
	}
	t.Fences = fences
	shape := Linear
	if opts.Infer {
		shape = t.Shapes()[0]
	}
	return t, t.Shape(cmp.Or(opts.Shape, shape))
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
	t.Masses = slices.DeleteFunc(t.Masses, t.onLimit)
	if infer && t.Step == 0 {
		t.resolution = exact.resolution(t.Masses)
	}
	t.smooth = possible.Where(func(y float64) bool { return !slices.Contains(t.Masses, y) && !t.onLimit(y) })
	if len(t.smooth.Values) < 2 {
		t.smooth = possible
	}
	return t, nil
}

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
