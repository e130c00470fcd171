package pool

import (
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/series"
)

// A History is the past of one target of one series, with any effects taken out.
type History struct {
	// Values has NaN where one is missing, and at least one that isn't.
	Values []float64
	// Start is the position of the first value on the local clock, which lines up the seasons of different series.
	Start int
	Clock series.Clock
	// Limits hold every value, and may be infinite.
	Limits dist.Interval
	// Scale is the one to forecast on. If it is nil, the values choose it.
	Scale *classical.Scale
}

// A Series is a History that is ready for the members. Its strays are missing, and the values before a lasting jump
// have been moved to the level after it.
type Series struct {
	History
	Findings series.Findings
	// Rising is set for a running total, which never falls.
	Rising bool

	sparse bool
	shown  []float64 // the values at the steps of the local clock
}

// Prepare readies a history, which is to be forecast for so many steps.
func (p *Pool) Prepare(h History, horizon int) *Series {
	s := &Series{History: h}
	seen := classical.Seen(h.Values)
	s.Rising = rises(seen)
	s.sparse = !s.Rising && classical.Sparse(seen[max(len(seen)-max(200, 2*p.longestSeason()), 0):])
	if s.Rising || s.Scale == nil && h.Limits.Low < 0 {
		s.Scale = &classical.Scale{}
	}
	if s.Scale == nil || slices.Min(seen) <= 0 {
		s.Scale = new(classical.ChooseScale(h.Values, p.longestSeason()))
	}
	// The rare values of a sparse series, and the rises of a total, are its substance and no strays.
	if !s.Rising && !s.sparse {
		s.Findings = series.Examine(s.Scale.All(h.Values), p.Found, h.Clock, horizon)
		s.clean()
	}
	s.shown = s.Values
	if len(h.Clock.Ahead) > 0 {
		s.shown = nil
		for step, y := range s.Values {
			for len(s.shown) <= h.Clock.Shown(step) {
				s.shown = append(s.shown, math.NaN())
			}
			if at := h.Clock.Shown(step); at >= 0 && !math.IsNaN(y) {
				s.shown[at] = y
			}
		}
	}
	return s
}

// rises reports whether values have never fallen, although they have often stood still, or for a very long time.
func rises(values []float64) bool {
	const fewestRises, fewestTies, long = 3, 3, 100
	if !slices.IsSorted(values) {
		return false
	}
	distinct := len(slices.Compact(slices.Clone(values)))
	return distinct > fewestRises && (len(values)-distinct >= fewestTies && len(values) >= 12 || distinct >= long)
}

// clean acts on the findings. If moving the values before a jump would take one past a limit, they are dropped.
func (s *Series) clean() {
	if len(s.Findings.Strays) == 0 && len(s.Findings.Breaks) == 0 {
		return
	}
	s.Values = slices.Clone(s.Values)
	for _, step := range s.Findings.Strays {
		s.Values[step] = math.NaN()
	}
	for _, jump := range s.Findings.Breaks {
		before := s.Values[:jump.Step]
		for step, y := range before {
			before[step] = s.Scale.From(s.Scale.To(y) + jump.Size)
		}
		if slices.ContainsFunc(before, func(y float64) bool { return y <= s.Limits.Low || y > s.Limits.High }) {
			copy(before, slices.Repeat([]float64{math.NaN()}, len(before)))
		}
	}
}

// Bounds returns the limits of a forecast from the first so many values.
func (s *Series) Bounds(length int) dist.Interval {
	bounds := s.Limits
	if _, to := classical.Trim(s.Values[:length]); s.Rising && to > 0 {
		bounds.Low = s.Values[to-1]
	}
	if s.Scale.Ceiling > 0 {
		bounds.High = min(bounds.High, s.Scale.Ceiling)
	}
	return bounds
}

// Shocks describes how the series' errors arise, with the seasons out of the way. Its past shocks end at the series'
// end.
func (p *Pool) Shocks(s *Series) classical.Shocks {
	from, to := classical.Trim(s.Values)
	// Paths follow the steps as they pass, so a change of the clocks is left in.
	adjusted := classical.Decompose(s.Scale.All(s.Values[from:to]), *s.Scale, s.Start+from, p.Seasons, 0).Adjusted
	shocks := classical.FindShocks(adjusted)
	shocks.Past = append(shocks.Past, s.Values[to:]...)
	return shocks
}
