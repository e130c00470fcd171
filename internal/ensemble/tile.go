package ensemble

import (
	"slices"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// A tile is the pool of 64 rows, as vectors: for each field of a record, a Vec for each component.
type tile struct {
	Format
	members []*Member
	starts  []int // of each member's components, and then their end
	fields  []kernel.Vec
	// disagreement is, for each target, the variance among the members' means.
	disagreement []kernel.Vec
}

func (e *Ensemble) newTile() *tile {
	t := &tile{Format: e.Format(), members: e.Members, starts: []int{0}}
	for _, m := range e.Members {
		t.starts = append(t.starts, t.components()+len(m.kept()))
	}
	t.fields, t.disagreement = kernel.NewVecs(t.size()*t.components()), kernel.NewVecs(t.targets)
	for i := range e.Members {
		kernel.Fill(t.of(i, memberField), float32(i))
	}
	return t
}

// kept returns the components that aren't pruned.
func (m *Member) kept() (kept []int) {
	for k := range m.net.Head.Components {
		if !slices.Contains(m.Pruned, k) {
			kept = append(kept, k)
		}
	}
	return kept
}

func (t *tile) components() int { return t.starts[len(t.starts)-1] }

func (t *tile) field(field int) []kernel.Vec { return t.fields[field*t.components():][:t.components()] }

// of returns one member's part of a field.
func (t *tile) of(member, field int) []kernel.Vec {
	return t.field(field)[t.starts[member]:t.starts[member+1]]
}

// set copies some of a member's components into the tile. doubts is [target][component], or nil.
func (t *tile) set(member int, kept []int, mixture *nn.Mixture, doubts []kernel.Vec, share float32) {
	pick := func(field int, from []kernel.Vec) {
		to := t.of(member, field)
		switch {
		case from == nil:
			clear(to)
		case len(kept) == len(mixture.Weight()):
			copy(to, from)
		default:
			for i, k := range kept {
				to[i] = from[k]
			}
		}
	}
	pick(weightField, mixture.Weight())
	const leastWeight = 1e-20 // so that a row always has some, whatever was pruned
	kernel.Scale(t.of(member, weightField), t.of(member, weightField), share, leastWeight)
	for target := range t.targets {
		pick(t.center(target), mixture.Center(target))
		pick(t.scale(target), mixture.Scale(target))
		if pick(t.doubt(target), doubts); doubts != nil {
			doubts = doubts[len(mixture.Weight()):]
		}
		for other := 0; other < target && mixture.Correlated(); other++ {
			pick(t.factor(target, other), mixture.Factor(target, other))
		}
	}
}

// compare sets the disagreement. Centres are held within the range of the
// training targets, since one that lies beyond a limit is free to be anywhere.
// scratch has room for a Vec for each member and each component.
func (t *tile) compare(ranges [][2]float64, scratch []kernel.Vec) {
	n := len(t.members)
	means, centers := scratch[:n], scratch[n:][:t.components()]
	for target, bounds := range ranges {
		var mean kernel.Vec
		clear(means)
		kernel.Clamp(centers, t.field(t.center(target)), float32(bounds[0]), float32(bounds[1]))
		for i := range means {
			var share kernel.Vec
			kernel.RowDot(t.of(i, weightField), centers[t.starts[i]:], &means[i])
			kernel.RowSum(t.of(i, weightField), &share)
			kernel.RowDiv(means[i:i+1], &share)
		}
		kernel.RowSum(means, &mean)
		kernel.Scale(kernel.Vecs(mean[:]), kernel.Vecs(mean[:]), 1/float32(n), 0)
		kernel.RowSub(means, &mean, means)
		variance := t.disagreement[target : target+1]
		clear(variance)
		kernel.RowDot(means, means, &variance[0])
		kernel.Scale(variance, variance, 1/float32(max(n-1, 1)), 0)
	}
}

// widen applies a calibration, and adds each component's doubt to its scale.
func (t *tile) widen(c *Calibration) {
	unit := t.unit()
	for target := range t.targets {
		for i, m := range t.members {
			noise, caution := c.terms(m, target)
			kernel.Inflate(t.of(i, t.scale(target)), t.of(i, t.doubt(target)), &t.disagreement[target], float32(c.Scale*c.Scale), unit*noise, caution, unit)
		}
	}
	lower := t.fields[t.factor(1, 0)*t.components():]
	kernel.Scale(lower, lower, float32(c.Scale), 0)
}
