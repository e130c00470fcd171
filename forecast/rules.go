package forecast

import (
	"math"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
)

// grounds says why the fit gave a target a rule, which decides what can overturn it.
type grounds string

const (
	given   grounds = "given"   // by the user, or there is no such rule
	shown   grounds = "shown"   // by the values: they lie on it, or count from it
	guessed grounds = "guessed" // no value has passed the limit, and that is all
)

// ruleGrounds holds the grounds for each of a target's rules. It is stored in the model file.
type ruleGrounds struct {
	Step grounds `json:"step"`
	Min  grounds `json:"min"`
	Max  grounds `json:"max"`
}

func groundsOf(t *dist.Transform, user mixden.Rules, values []float64) ruleGrounds {
	of := func(user, limit *float64, natural bool) grounds {
		if user != nil || limit == nil {
			return given
		}
		for _, y := range values {
			natural = natural || y == *limit
		}
		if natural {
			return shown
		}
		return guessed
	}
	return ruleGrounds{of(user.Step, &t.Step, true), of(user.Min, t.Min, t.Step >= 1), of(user.Max, t.Max, false)}
}

// A scope is what a target of one series can be after one origin.
type scope struct {
	dist.Transform // the model's, with only the rules that bind the series
	// near bounds the anchors. Nothing says how a series behaves at an inferred
	// limit that it has never reached, so no forecast is sure to lie on one.
	near dist.Interval
	// broken is set if the history breaks a rule, and outrun if its trend passes a guessed limit.
	broken, outrun bool
}

// scopes returns a scope for each target of a series, from its steps up to an origin.
func (m *Model) scopes(p *panel, r *record, origin int) []scope {
	scopes := make([]scope, len(m.saved.Transforms))
	for target, model := range m.saved.Transforms {
		s, why := &scopes[target], m.saved.Grounds[target]
		s.Transform, s.near = *model, dist.Interval{Low: math.Inf(-1), High: math.Inf(1)}
		lowest, highest := math.Inf(1), math.Inf(-1)
		for step := range origin + 1 {
			y := p.value(r, target, step)
			if math.IsNaN(y) {
				continue
			}
			lowest, highest = min(lowest, y), max(highest, y)
			if k := (y - s.Origin) / s.Step; s.Step > 0 && why.Step != given && math.Abs(k-math.Round(k)) > 0.01 {
				s.Step, s.Origin, s.broken = 0, 0, true
			}
		}
		if s.Max != nil && why.Max != given && highest > *s.Max {
			if s.Min != nil && *s.Min == *s.Max && why.Min != given {
				s.Min = zeroBelow(lowest) // a constant that has moved
			}
			s.Max, s.broken = nil, true
		}
		if s.Min != nil && why.Min != given && lowest < *s.Min {
			if s.Max != nil && *s.Min == *s.Max && why.Max != given {
				s.Max = nil
			}
			s.Min, s.broken = zeroBelow(lowest), true
		}
		heading := m.saved.Design.Heading(origin+1, func(step int) float64 { return p.value(r, target, step) })
		if s.Min != nil && why.Min != given && lowest > *s.Min {
			if why.Min == guessed && heading < *s.Min {
				s.Min, s.outrun = nil, true
			} else {
				s.near.Low = smooth(model, *s.Min)
			}
		}
		if s.Max != nil && why.Max != given && highest < *s.Max {
			if why.Max == guessed && heading > *s.Max {
				s.Max, s.outrun = nil, true
			} else {
				s.near.High = smooth(model, *s.Max)
			}
		}
	}
	return scopes
}

// zeroBelow returns the lower limit that is left when a higher one fails: 0, unless that fails too.
func zeroBelow(lowest float64) *float64 {
	if lowest < 0 {
		return nil
	}
	return new(0.0)
}
