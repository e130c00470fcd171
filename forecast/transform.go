package forecast

import (
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/series"
)

func withoutRules(t *dist.Transform) *dist.Transform {
	return &dist.Transform{Center: t.Center, Spread: t.Spread, Warp: t.Warp}
}

// smooth maps a target's value to the units in which series are filtered: under its transform, with no grid or limits.
func smooth(t *dist.Transform, y float64) float64 {
	const reach = 1e30 // keeps the filter's sums finite
	z, _ := withoutRules(t).Cell(y)
	return min(max(z, -reach), reach)
}

// resolved returns an anchor whose spread is no less than a tenth of the target's step. A series
// that repeats exactly has no errors, and its cells would be wider than any component could grow.
func resolved(t *dist.Transform, a series.Anchor) series.Anchor {
	if t.Step > 0 {
		y := withoutRules(t).Value(a.Center)
		a.Spread = max(a.Spread, smooth(t, y+t.Step/10)-smooth(t, y))
	}
	return a
}

// anchored returns the transform of one row, whose latent 0 and 1 lie where the anchor says. The grid and limits stay put.
func anchored(t dist.Transform, a series.Anchor) dist.Transform {
	if t.Warp == nil {
		t.Center += t.Spread * a.Center
		t.Spread *= a.Spread
		return t
	}
	warp := *t.Warp
	warp.Shift += warp.Gain * a.Center
	warp.Gain *= a.Spread
	t.Warp = &warp
	return t
}

// layout describes the series that the fitted member reads.
func (s *saved) layout() series.Layout {
	l := series.Layout{
		Past:     s.Past.Layout(),
		Known:    s.Known.Layout(),
		Static:   s.Static.Layout(),
		Calendar: len(s.Cycles.Append(nil, &s.Clock, 0)),
	}
	for _, t := range s.Transforms {
		lowest := math.Inf(-1)
		if t.Min != nil {
			lowest = smooth(t, *t.Min)
		}
		l.Lowest = append(l.Lowest, lowest)
	}
	return l
}

// smoothed returns a history as the fitted member reads it, with the given values of its targets.
func (s *saved) smoothed(h *history, values [][]float64) series.Series {
	smoothed := h.columns
	smoothed.Values = make([][]float64, len(values))
	for target, t := range s.Transforms {
		smoothed.Values[target] = make([]float64, len(values[target]))
		for step, y := range values[target] {
			smoothed.Values[target][step] = smooth(t, y)
		}
	}
	return smoothed
}
