package fitted

import (
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/schema"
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

// anchored returns the transform of one row, whose latent 0 and 1 lie where the anchor says. The grid and limits stay
// put.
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

// Shape sets the smooth part of a target's transform. A logarithm holds well beyond the training values, since series
// grow and dwindle.
func Shape(target *schema.Target, shape string) error {
	const reach = 30
	if err := target.Shape(shape); err != nil || shape != schema.Log || target.Warp == nil {
		return err
	}
	warp := *target.Warp
	warp.High *= reach
	if target.Step == 0 && warp.Low > 0.01 {
		target.Spread /= reach
		warp.Shift += math.Log(reach)
		warp.High *= reach
	}
	target.Warp = &warp
	return nil
}
