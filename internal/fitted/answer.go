package fitted

import (
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/limits"
	"github.com/mixden/mixden/internal/series"
)

// An Answer is the ensemble's mixture for one question, and where it lies for each target.
type Answer struct {
	pool    ensemble.Pool
	anchors []series.Anchor
}

// Center returns the linear path's guess of a target, in its own units.
func (m *Member) Center(a Answer, target int) float64 {
	return withoutRules(m.Transforms[target]).Value(a.anchors[target].Center)
}

// Unpack gives dst an answer's distribution, under each target's rules. It reuses dst's arrays, but for the Transforms.
func (m *Member) Unpack(dst *dist.Joint, a Answer, scopes []limits.Scope) {
	m.Ensemble.Format().Unpack(dst, a.pool)
	dst.Transforms = make([]*dist.Transform, len(a.anchors))
	anchors := slices.Clone(a.anchors)
	for i, s := range scopes {
		t := m.Transforms[i]
		// Nothing says how a series behaves at a limit that it has never reached, so no forecast is sure to lie on one.
		if !math.IsInf(s.Unreached.Low, 0) {
			anchors[i].Center = max(anchors[i].Center, smooth(t, s.Unreached.Low))
		}
		if !math.IsInf(s.Unreached.High, 0) {
			anchors[i].Center = min(anchors[i].Center, smooth(t, s.Unreached.High))
		}
		anchors[i] = resolved(t, anchors[i])
		dst.Transforms[i] = new(anchored(s.Transform, anchors[i]))
	}
	series.AddRivals(dst, anchors)
}
