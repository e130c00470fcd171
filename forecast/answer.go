package forecast

import (
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/series"
)

// An answer is the ensemble's mixture for one question, and where it lies for each target.
type answer struct {
	pool    ensemble.Pool
	anchors []series.Anchor
}

// unpack gives dst an answer's distribution. It reuses dst's arrays, but for the Transforms.
func (m *Model) unpack(dst *dist.Joint, a answer, scopes []scope) {
	m.saved.Ensemble.Format().Unpack(dst, a.pool)
	dst.Transforms = make([]*dist.Transform, len(a.anchors))
	anchors := slices.Clone(a.anchors)
	for i, s := range scopes {
		anchors[i].Center = min(max(anchors[i].Center, s.near.Low), s.near.High)
		anchors[i] = resolved(m.saved.Transforms[i], anchors[i])
		dst.Transforms[i] = new(anchored(s.Transform, anchors[i]))
	}
	addRivals(dst, anchors)
}

// addRivals gives each target's rival its weight, in copies of j's components.
// The rivals come true together as far as their weights allow, which takes one copy for each.
func addRivals(j *dist.Joint, anchors []series.Anchor) {
	var levels []float64
	for _, a := range anchors {
		if a.Rival.Weight > 0 {
			levels = append(levels, a.Rival.Weight)
		}
	}
	slices.Sort(levels)
	n := len(j.Weights)
	below := 0.0
	for _, level := range slices.Compact(levels) {
		for k := range n {
			appendCopy(j, k, j.Weights[k]*(level-below))
			for target, a := range anchors {
				if a.Rival.Weight >= level {
					moveLast(j, target, a)
				}
			}
		}
		below = level
	}
	for k := range n {
		j.Weights[k] *= 1 - below
	}
}

// appendCopy appends a copy of a component, with another weight.
func appendCopy(j *dist.Joint, k int, weight float64) {
	dim := j.Dim()
	pairs := len(j.Lower) / len(j.Weights)
	j.Weights = append(j.Weights, weight)
	j.Members = append(j.Members, j.Members[k])
	j.Centers = append(j.Centers, j.Centers[k*dim:][:dim]...)
	j.Scales = append(j.Scales, j.Scales[k*dim:][:dim]...)
	j.Doubts = append(j.Doubts, j.Doubts[k*dim:][:dim]...)
	j.Lower = append(j.Lower, j.Lower[k*pairs:][:pairs]...)
}

// moveLast puts one target of j's last component where its rival is.
func moveLast(j *dist.Joint, target int, a series.Anchor) {
	const sharp = 1e-6
	dim := j.Dim()
	t := j.Transforms[target]
	i := len(j.Centers) - dim + target
	if !a.Rival.Exact {
		jump := a.Rival.Value / a.Spread
		j.Centers[i] += jump
		j.Scales[i] = math.Hypot(j.Scales[i], jump/10)
		return
	}
	z := (a.Rival.Value - a.Center) / a.Spread
	// All of a component that is on a limit has to lie beyond it.
	if t.Min != nil && t.Value(z-sharp) <= *t.Min {
		z -= 100 * sharp
	} else if t.Max != nil && t.Value(z+sharp) >= *t.Max {
		z += 100 * sharp
	}
	j.Centers[i] = z
	j.Scales[i] = sharp
	j.Doubts[i] = 0
	if len(j.Lower) > 0 {
		clear(j.Lower[len(j.Lower)-dim*(dim-1)/2+target*(target-1)/2:][:target])
	}
}
