// Package limits decides which of a target's rules (its step, minimum and maximum) bind one series' forecast.
//
// A rule that the user gave always binds. One that the fit inferred is dropped for a series whose history breaks it,
// and a maximum that was only guessed is also dropped if the forecast runs through it.
package limits

import (
	"cmp"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
)

// A Reason says why the fit gave a target a rule, which decides what can overturn it.
type Reason string

// The grounds for a rule, strongest first.
const (
	given   Reason = "given"   // by the user, or there is no such rule
	shown   Reason = "shown"   // by the values: they lie on it, or count from it
	Guessed Reason = "guessed" // no value has passed the limit, and that is all
)

// Grounds holds the grounds for each of a target's rules. It is stored in the model file.
type Grounds struct {
	Step Reason `json:"step"`
	Min  Reason `json:"min"`
	Max  Reason `json:"max"`
}

// GroundsOf returns the grounds for the rules in t, which were inferred from some values under those of the user.
func GroundsOf(t *dist.Transform, user mixden.Rules, values []float64) Grounds {
	of := func(user, limit *float64, natural bool) Reason {
		switch {
		case user != nil || limit == nil:
			return given
		case natural || slices.Contains(values, *limit):
			return shown
		}
		return Guessed
	}
	return Grounds{of(user.Step, &t.Step, true), of(user.Min, t.Min, t.Step >= 1), of(user.Max, t.Max, false)}
}

// A Scope is what a target of one series can be after one origin.
type Scope struct {
	dist.Transform // the model's, with only the rules that bind the series
	// passable is set if Max was only guessed.
	passable bool
	// guessedMin is set if Min was only guessed.
	guessedMin bool
	// Unreached holds the inferred limits that the series has never reached, and is infinite in place of any other.
	Unreached dist.Interval
	// Broken is set if the history breaks a rule, and Passed if the forecast passes a guessed limit. Floored is set
	// if it comes to rest on a minimum that was only guessed.
	Broken, Passed, Floored bool
}

// None is the interval with no limits.
var None = dist.Interval{Low: math.Inf(-1), High: math.Inf(1)}

// NewScope returns the rules that some values, of which there is at least one, leave standing.
func NewScope(model *dist.Transform, why Grounds, values []float64) Scope {
	const enough = 20 // values, to take a series for one that is never negative among others that are
	s := Scope{Transform: *model, Unreached: None}
	offGrid := func(y float64) bool { return math.Abs(math.Remainder((y-s.Origin)/s.Step, 1)) > 0.01 }
	if s.Step > 0 && why.Step != given && slices.ContainsFunc(values, offGrid) {
		s.Step = 0
		s.Origin = 0
		s.Broken = true
	}
	lowest := slices.Min(values)
	highest := slices.Max(values)
	s.dropBrokenLimits(why, lowest, highest)
	if model.Min == nil && why.Min == Guessed && len(values) >= enough {
		s.Min = zeroBelow(lowest)
	}
	if s.Min != nil && why.Min != given && lowest > *s.Min {
		s.Unreached.Low = *s.Min
		s.guessedMin = why.Min == Guessed
	}
	if s.Max != nil && why.Max != given && highest < *s.Max {
		s.Unreached.High = *s.Max
		s.passable = why.Max == Guessed
	}
	return s
}

func (s *Scope) dropBrokenLimits(why Grounds, lowest, highest float64) {
	constant := s.Min != nil && s.Max != nil && *s.Min == *s.Max
	above := s.Max != nil && why.Max != given && highest > *s.Max
	below := s.Min != nil && why.Min != given && lowest < *s.Min
	s.Broken = s.Broken || above || below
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

// Limits returns the limits, which may be infinite.
func (s *Scope) Limits() dist.Interval {
	return dist.Interval{Low: *cmp.Or(s.Min, &None.Low), High: *cmp.Or(s.Max, &None.High)}
}

// Firm returns those that no forecast can overturn.
func (s *Scope) Firm() dist.Interval {
	limits := s.Limits()
	if s.passable {
		limits.High = math.Inf(1)
	}
	return limits
}

// Admit drops a guessed maximum if the centre of some step's forecast lies beyond it.
func (s *Scope) Admit(center float64) {
	s.Floored = s.Floored || s.guessedMin && center <= *s.Min
	if s.passable && center > *s.Max {
		s.Max = nil
		s.Unreached.High = math.Inf(1)
		s.passable = false
		s.Passed = true
	}
}

// AdmitHeading drops a guessed limit on either side, if a steady trend heads for a level beyond it.
func (s *Scope) AdmitHeading(level float64) {
	if s.guessedMin && level < *s.Min {
		s.Min = nil
		s.Unreached.Low = math.Inf(-1)
		s.guessedMin = false
		s.Passed = true
	}
	s.Admit(level)
}

// Narrow adds the limits that a series has of its own, such as the last value of a running total.
func (s *Scope) Narrow(own dist.Interval) {
	limits := s.Limits()
	if own.Low > limits.Low {
		s.Min = &own.Low
	}
	if own.High < limits.High {
		s.Max = &own.High
	}
}
