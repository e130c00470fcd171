package schema

import (
	"fmt"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/glm"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/table"
)

// This file tells networks and regressions what they have to know of a schema.

// Suit gives a head the point masses and the period of a single target.
func (l *Learned) Suit(head nn.Head) nn.Head {
	if len(l.Targets) > 1 {
		return head
	}
	t := l.Targets[0]
	head.Period = t.Period / t.Spread
	if t.onlyMasses {
		head.Components = len(head.Masses)
	}
	return head.WithMasses(t.PointMasses)
}

// Regression returns the problem of a regression on encoded rows.
func (l *Learned) Regression(data *nn.Data) *glm.Problem {
	e := &l.Encoder
	p := &glm.Problem{
		Data:     data,
		Inputs:   e.layout,
		Numbers:  make([]glm.Number, e.layout.Numbers),
		Exposure: e.ExposurePlace(),
	}
	p.Monotone = l.Monotone
	for _, in := range e.Inputs {
		if n := in.Number; n != nil && n.Soft > 0 && !in.Idle {
			p.Numbers[in.start.numbers] = glm.Number{Shift: n.Mean, Gain: n.SD, Zero: -n.Median / n.Soft}
		}
	}
	if len(l.Targets) == 1 {
		p.Transform = l.Transforms[0]
		p.Masses = l.Targets[0].PointMasses
		p.Classes = l.Targets[0].onlyMasses
	}
	return p
}

// learnMonotone gives knots to the inputs with which the target rises, or falls.
func (s *Summary) learnMonotone(l *Learned) error {
	const mostKnots = 33
	names := s.inputNames()
	var seen []int
	for i, name := range slices.Concat(s.Roles.Increasing, s.Roles.Decreasing) {
		index := IndexOf(names, name)
		switch {
		case index < 0:
			return fmt.Errorf("column %q is no input, so the target can't be made to rise or fall with it", name)
		case s.inputs[index].spec.Kind != table.Number:
			return fmt.Errorf("column %q holds no numbers, so the target can't be made to rise or fall with it", name)
		case slices.Contains(seen, index):
			return fmt.Errorf("column %q is named twice in --increasing and --decreasing", name)
		}
		seen = append(seen, index)
		input := slices.IndexFunc(l.Encoder.Inputs, func(in Input) bool { return in.Name == names[index] })
		if input < 0 {
			continue // it was left out, and nothing moves with it
		}
		knots := l.Encoder.Inputs[input].Number.knots(s.inputs[index].values.tally(), mostKnots)
		if i >= len(s.Roles.Increasing) {
			slices.Reverse(knots)
		}
		if len(knots) > 1 {
			l.Monotone = append(l.Monotone, nn.Monotone{Input: l.Encoder.valuePlace(input), Knots: knots})
		}
	}
	return nil
}

// knots returns the distinct encodings of evenly spaced quantiles, from the least value to the greatest.
func (n *Number) knots(values Tally, most int) []float64 {
	knots := make([]float64, most)
	for i := range knots {
		knots[i] = float64(n.encode(values.Quantile(float64(i) / float64(most-1))))
	}
	return slices.Compact(knots)
}

// With returns the schema with another transform for one target.
func (l *Learned) With(target int, t *Target) *Learned {
	c := *l
	c.Targets = slices.Clone(l.Targets)
	c.Transforms = slices.Clone(l.Transforms)
	c.Targets[target] = t
	c.Transforms[target] = &t.Transform
	return &c
}

// Alone returns the schema of one target under some transform, and the rows without the other targets.
func (l *Learned) Alone(target int, t *Target, rows *Rows) (*Learned, *Rows) {
	c := *l
	c.Targets = []*Target{t}
	c.Transforms = []*dist.Transform{&t.Transform}
	observed := *rows.Observed
	observed.Low = observed.Low[target:][:1]
	observed.High = observed.High[target:][:1]
	return &c, &Rows{&observed, rows.Inputs}
}
