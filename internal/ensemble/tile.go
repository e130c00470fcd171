package ensemble

import (
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// leastWeight is added to each component's, so that a row always has some, whatever was pruned.
const leastWeight = 1e-20

// A tile is the pool of 64 rows, as vectors: for each field of a record, a Vec for each component.
type tile struct {
	Format
	places     []place
	components int
	fields     []kernel.Vec
	// disagreement is, for each target, the variance among the members' means.
	disagreement []kernel.Vec
	chances      []kernel.Vec // scratch for sharpen
	shares, sums []kernel.Vec // scratch
}

// A place is where a member's components lie among a tile's.
type place struct {
	*Member
	kept          []int
	start, smooth int
}

func (e *Ensemble) newTile() *tile {
	t := &tile{Format: e.Format()}
	most := 0 // smooth components in a member
	for _, m := range e.Members {
		kept, smooth := m.kept()
		t.places = append(t.places, place{m, kept, t.components, smooth})
		t.components += len(kept)
		most = max(most, smooth)
	}
	t.fields = kernel.NewVecs(t.size() * t.components)
	t.disagreement = kernel.NewVecs(t.targets)
	t.shares = kernel.NewVecs(most)
	t.sums = kernel.NewVecs(2)
	for i := range e.Members {
		kernel.Fill(t.of(i, memberField), float32(i))
	}
	return t
}

func (t *tile) field(field int) []kernel.Vec { return t.fields[field*t.components:][:t.components] }

// of returns one member's part of a field.
func (t *tile) of(member, field int) []kernel.Vec {
	p := &t.places[member]
	return t.field(field)[p.start:][:len(p.kept)]
}

// smooth is like of, but leaves out the point masses, which nothing may move or widen.
func (t *tile) smooth(member, field int) []kernel.Vec {
	return t.of(member, field)[:t.places[member].smooth]
}

// set copies a member's components into the tile. doubts is [target][component], or nil.
func (t *tile) set(member int, mixture *nn.Mixture, doubts []kernel.Vec, share float32) {
	components := len(mixture.Weight())
	p := &t.places[member]
	pick := func(field int, from []kernel.Vec) {
		to := t.of(member, field)
		for i, k := range p.kept {
			to[i] = from[k]
		}
	}
	pick(weightField, mixture.Weight())
	kernel.Scale(t.of(member, weightField), t.of(member, weightField), share, leastWeight)
	for target := range t.targets {
		pick(t.center(target), mixture.Center(target))
		pick(t.scale(target), mixture.Scale(target))
		if doubts != nil {
			pick(t.doubt(target), doubts[target*components:])
		} else {
			clear(t.of(member, t.doubt(target)))
		}
		for other := 0; other < target && mixture.Correlated(); other++ {
			pick(t.factor(target, other), mixture.Factor(target, other))
		}
	}
	if p.Shift != 0 {
		centers := t.smooth(member, t.center(0))
		kernel.Scale(centers, centers, 1, float32(p.Shift))
	}
}

// add adds each target's value for each row to a field of a member's smooth components, from the first target's on.
func (t *tile) add(member, firstField int, values []kernel.Vec) {
	for target := range values {
		vecs := t.smooth(member, firstField+target)
		for k := range vecs {
			kernel.Add(vecs[k:k+1], vecs[k:k+1], values[target:])
		}
	}
}

// compare sets the disagreement. Centres are held within the range of the
// training targets, since one that lies beyond a limit is free to be anywhere.
// scratch has room for a Vec for each member and each component.
func (t *tile) compare(ranges [][2]float64, scratch []kernel.Vec) {
	n := len(t.places)
	means := scratch[:n]
	centers := scratch[n:][:t.components]
	for target, bounds := range ranges {
		clear(means)
		kernel.Clamp(centers, t.field(t.center(target)), float32(bounds[0]), float32(bounds[1]))
		for i, p := range t.places {
			if p.smooth == 0 {
				continue
			}
			var share kernel.Vec
			kernel.RowDot(t.smooth(i, weightField), centers[p.start:], &means[i])
			kernel.RowSum(t.smooth(i, weightField), &share)
			kernel.RowDiv(means[i:i+1], &share)
		}
		var mean kernel.Vec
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
	if c.Sharpness > 0 {
		t.sharpen(float32(c.Sharpness))
	}
	if c.Trim > 0 {
		t.trim(float32(c.Trim))
	}
	unit := t.unit()
	gain := float32(c.Scale * c.Scale)
	for target := range t.targets {
		for i, p := range t.places {
			noise, caution := c.terms(p.Member, target)
			scales := t.smooth(i, t.scale(target))
			doubts := t.smooth(i, t.doubt(target))
			kernel.Inflate(scales, doubts, &t.disagreement[target], gain, unit*noise, caution, unit)
		}
	}
	lower := t.fields[t.factor(1, 0)*t.components:]
	kernel.Scale(lower, lower, float32(c.Scale), 0)
}

// trim applies Calibration.Trim.
func (t *tile) trim(least float32) {
	const faint = 1e-20 // so that a row always has some weight
	before, after := t.sums[:1], t.sums[1:]
	for i, p := range t.places {
		if p.Regression != nil || p.smooth < 2 {
			continue
		}
		weights := t.smooth(i, weightField)
		shares := t.shares[:len(weights)]
		clear(t.sums)
		kernel.RowSum(weights, &before[0])
		kernel.RowDiv(weights, &before[0])
		kernel.Scale(shares, weights, 2/least, -1)
		kernel.Clamp(shares, shares, faint, 1)
		kernel.Mul(shares, shares, weights)
		kernel.RowSum(shares, &after[0])
		kernel.RowDiv(shares, &after[0])
		kernel.RowMul(weights, &before[0], shares)
		kernel.Scale(weights, weights, 1, faint)
	}
}

// markMasses gives the point masses the doubt by which a Pool knows them.
func (t *tile) markMasses() {
	for i, p := range t.places {
		kernel.Fill(t.of(i, t.doubt(0))[p.smooth:], massMark)
	}
}
