package forecast

import (
	"cmp"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/classical"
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
		switch {
		case user != nil || limit == nil:
			return given
		case natural || slices.Contains(values, *limit):
			return shown
		}
		return guessed
	}
	return ruleGrounds{of(user.Step, &t.Step, true), of(user.Min, t.Min, t.Step >= 1), of(user.Max, t.Max, false)}
}

// rules returns a target's step and limits, and the grounds for them.
func (s *saved) rules(target int) (*dist.Transform, ruleGrounds) {
	if s.Pool != nil {
		return &s.Pool.Targets[target].Rules, s.Pool.Targets[target].Grounds
	}
	return s.Transforms[target], s.Grounds[target]
}

// A scope is what a target of one series can be after one origin.
type scope struct {
	dist.Transform // the model's, with only the rules that bind the series
	// near bounds a network's anchors. Nothing says how a series behaves at an inferred
	// limit that it has never reached, so no forecast is sure to lie on one.
	near dist.Interval
	// passable is set if Max was only guessed.
	passable bool
	// broken is set if the history breaks a rule, and passed if the forecast passes a guessed maximum. floored is set
	// if it comes to rest on a minimum that was only guessed.
	broken, passed, floored bool
	guessedMin              bool
}

var everywhere = dist.Interval{Low: math.Inf(-1), High: math.Inf(1)}

// scopes returns a scope for each target of a history.
func (s *saved) scopes(h *history) []scope {
	scopes := make([]scope, len(h.values))
	for target, values := range h.values {
		model, why := s.rules(target)
		scopes[target] = newScope(model, why, classical.Seen(values))
	}
	return scopes
}

// newScope returns the rules that some values, of which there is at least one, leave standing.
func newScope(model *dist.Transform, why ruleGrounds, values []float64) scope {
	const enough = 20 // values, to take a series for one that is never negative among others that are
	s := scope{Transform: *model, near: everywhere}
	offGrid := func(y float64) bool { return math.Abs(math.Remainder((y-s.Origin)/s.Step, 1)) > 0.01 }
	if s.Step > 0 && why.Step != given && slices.ContainsFunc(values, offGrid) {
		s.Step = 0
		s.Origin = 0
		s.broken = true
	}
	lowest := slices.Min(values)
	highest := slices.Max(values)
	s.dropBrokenLimits(why, lowest, highest)
	if model.Min == nil && why.Min == guessed && len(values) >= enough {
		s.Min = zeroBelow(lowest)
	}
	if s.Min != nil && why.Min != given && lowest > *s.Min {
		s.near.Low = smooth(model, *s.Min)
		s.guessedMin = why.Min == guessed
	}
	if s.Max != nil && why.Max != given && highest < *s.Max {
		s.near.High = smooth(model, *s.Max)
		s.passable = why.Max == guessed
	}
	return s
}

func (s *scope) dropBrokenLimits(why ruleGrounds, lowest, highest float64) {
	constant := s.Min != nil && s.Max != nil && *s.Min == *s.Max
	above := s.Max != nil && why.Max != given && highest > *s.Max
	below := s.Min != nil && why.Min != given && lowest < *s.Min
	s.broken = s.broken || above || below
	// A constant that has moved loses both of its limits.
	if above || below && constant && why.Max != given {
		s.Max = nil
	}
	if below || above && constant && why.Min != given {
		s.Min = zeroBelow(lowest)
	}
}

// zeroBelow returns the lower limit that is left when a higher one fails: 0, unless that fails too.
func zeroBelow(lowest float64) *float64 {
	if lowest < 0 {
		return nil
	}
	return new(0.0)
}

// hardLimits returns the limits, which may be infinite.
func (s *scope) hardLimits() dist.Interval {
	return dist.Interval{Low: *cmp.Or(s.Min, &everywhere.Low), High: *cmp.Or(s.Max, &everywhere.High)}
}

// limits returns those that no forecast can overturn.
func (s *scope) limits() dist.Interval {
	limits := s.hardLimits()
	if s.passable {
		limits.High = math.Inf(1)
	}
	return limits
}

// admit drops a guessed maximum if the centre of some step's forecast lies beyond it.
func (s *scope) admit(center float64) {
	s.floored = s.floored || s.guessedMin && center <= *s.Min
	if s.passable && center > *s.Max {
		s.Max = nil
		s.near.High = math.Inf(1)
		s.passable = false
		s.passed = true
	}
}

// narrow adds the limits that a series has of its own, such as the last value of a running total.
func (s *scope) narrow(own dist.Interval) {
	limits := s.hardLimits()
	if own.Low > limits.Low {
		s.Min = &own.Low
	}
	if own.High < limits.High {
		s.Max = &own.High
	}
}
