package forecast

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/effects"
	"github.com/mixden/mixden/internal/limits"
	"github.com/mixden/mixden/internal/pool"
	"github.com/mixden/mixden/internal/pretrained"
	"github.com/mixden/mixden/internal/schema"
)

// pooling is the part of the model file that describes a pool of members.
type pooling struct {
	Network *pretrained.Network `json:"network"`
	Targets []pooledTarget      `json:"targets"`
	// Usual holds the commonest category of each known column, from which the effects of its others are measured.
	Usual    map[string]string `json:"usual,omitempty"`
	Holidays string            `json:"holidays,omitempty"`
	// Shape is the transform that the user asked for, if any.
	Shape string `json:"shape,omitempty"`

	holiday func(time.Time) string
}

// A pooledTarget is one target's pool, and what the pool's series had in common.
type pooledTarget struct {
	pool.Pool
	// Rules has the target's step and limits.
	Rules   dist.Transform `json:"rules"`
	Grounds limits.Grounds `json:"grounds"`
	// Relative says that effects and shared seasons multiply the values, as most series are never negative.
	Relative bool           `json:"relative"`
	Effects  effects.Shared `json:"effects,omitempty"`
	Scores   *pool.Scores   `json:"scores,omitempty"`
}

// prepare checks a description, and makes it ready for use but for the network's weights.
func (p *pooling) prepare(targets int) error {
	if p.Network == nil || len(p.Targets) != targets {
		return errors.New("its pool doesn't fit its columns")
	}
	errs := []error{p.Network.Prepare(), p.findHolidays()}
	for i := range p.Targets {
		errs = append(errs, p.Targets[i].Check(), p.Targets[i].Rules.Validate())
	}
	return errors.Join(errs...)
}

func (p *pooling) findHolidays() (err error) {
	if p.Holidays != "" {
		p.holiday, err = calendar.Holidays(p.Holidays)
	}
	return err
}

// An adjusted is a history with its effects taken out, ready for each target's pool.
type adjusted struct {
	series  []*pool.Series
	effects []*effects.Estimate
}

func (a adjusted) values() [][]float64 {
	values := make([][]float64, len(a.series))
	for target, s := range a.series {
		values[target] = s.Values
	}
	return values
}

// adjust readies a history, in which every target has a value, for a forecast of so many steps.
func (s *saved) adjust(h *history, scopes []limits.Scope, horizon int) (a adjusted) {
	a.effects = s.estimateEffects(h, horizon)
	for target, estimate := range a.effects {
		values := estimate.Remove(h.values[target])
		if _, to := classical.Trim(values); to == 0 {
			a.effects[target] = nil
			values = h.values[target]
		}
		bounds := scopes[target].Firm()
		if a.effects[target] != nil {
			// Without its effects a series may pass its limits. The forecast meets them again once it has those back.
			bounds = limits.None
			if estimate.Relative() {
				bounds.Low = 0
			}
		}
		past := pool.History{Values: values, Start: s.localStart(h), Clock: h.columns.Clock, Limits: bounds, Scale: s.scale()}
		a.series = append(a.series, s.pool(target).Prepare(past, horizon))
	}
	return a
}

// estimateEffects returns those on each target of a history. A network that was asked for by name learns its own.
func (s *saved) estimateEffects(h *history, horizon int) []*effects.Estimate {
	estimates := make([]*effects.Estimate, len(h.values))
	if s.Pool == nil {
		return estimates
	}
	features := s.features(h, horizon)
	for target, values := range h.values {
		t := &s.Pool.Targets[target]
		past := effects.Series{
			Values:      values,
			Horizon:     horizon,
			Features:    features,
			Relative:    t.Relative && !hasNegative(values),
			Season:      slices.Max(append([]int{0}, t.Found...)),
			StepsPerDay: int(math.Round(s.Clock.PerYear() / daysInYear)),
			Clock:       h.columns.Clock,
		}
		shared := t.Effects
		if past.Relative != t.Relative {
			shared = nil
		}
		estimates[target] = effects.Fit(past, shared)
	}
	return estimates
}

func hasNegative(values []float64) bool {
	return slices.ContainsFunc(values, func(y float64) bool { return y < 0 })
}

// pool returns a target's pool. A model without one gets a pool of no members, which can still describe a series'
// shocks.
func (s *saved) pool(target int) *pool.Pool {
	if s.Pool != nil {
		return &s.Pool.Targets[target].Pool
	}
	return &pool.Pool{Found: s.Design.Seasons, Seasons: seasonsOf(s.Design.Seasons)}
}

func seasonsOf(periods []int) (seasons []classical.Season) {
	for _, period := range periods {
		seasons = append(seasons, classical.Season{Period: period})
	}
	return seasons
}

// scale returns the scale that the user asked for, or nil.
func (s *saved) scale() *classical.Scale {
	switch {
	case s.Pool == nil:
		return nil
	case s.Pool.Shape == schema.Log:
		return &classical.Log
	case s.Pool.Shape == schema.Linear:
		return &classical.Scale{}
	}
	return nil
}

// localStart returns the position of a history's first step on the local clock.
func (s *saved) localStart(h *history) int {
	start := h.record.start
	if h.columns.Clock.Day > 0 {
		_, offset := s.Clock.Local(s.Clock.Time(start)).Zone()
		start += float64(offset) / s.Clock.Step
	}
	return int(math.Floor(start + calendar.Tolerance))
}
