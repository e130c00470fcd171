package dist

import (
	"math"
	"slices"
	"sync"

	"github.com/mixden/mixden/internal/kernel"
)

// vertex is a possible value with its height, which is its LogProb unless it is a point mass among continuous values.
type vertex struct{ y, height float64 }

// atomHeight lifts point masses above any density, and keeps them in order of mass.
const atomHeight = 2000

// profile traces a mixture's density in the target's units. Between neighbouring vertices it only rises or only falls.
type profile struct {
	mixture   latent
	transform *Transform
	grid      grid
	fineCell  float64
	vertices  []vertex
	values    []float64 // scratch
}

var profiles = sync.Pool{New: func() any { return new(profile) }}

// newProfile returns the profile of m, which the caller releases, or nil if m is not valid. A point mass lighter than
// leastAtom does not stand out from its surroundings.
func newProfile(m Mixture, leastAtom float64) *profile {
	if !m.usable() || m.Validate() != nil {
		return nil
	}
	p := profiles.Get().(*profile)
	p.transform = m.Transform.orIdentity()
	p.grid = p.transform.grid()
	p.mixture.init(m)
	var ok bool
	p.values, ok = m.survey(p.values[:0])
	if !ok {
		p.release()
		return nil
	}
	p.fineCell = fineCellOf(m)
	p.vertices = p.vertices[:0]
	for values := range slices.Chunk(p.values, kernel.Lanes64) {
		p.trace(values)
	}
	p.liftAtoms(leastAtom)
	v := p.vertices
	for i := 1; i < len(v)-1; i++ {
		isValley := v[i].height < v[i-1].height && v[i].height < v[i+1].height
		switch {
		case isValley && !p.transform.isAtom(v[i].y):
			v[i] = p.refine(v[i-1], v[i], v[i+1], -1)
		case p.isPeak(i) && !p.transform.isAtom(v[i].y):
			v[i] = p.refine(v[i-1], v[i], v[i+1], +1)
		}
	}
	return p
}

func (p *profile) release() {
	p.mixture.components = nil
	p.transform = nil
	profiles.Put(p)
}

func (p *profile) at(y float64) vertex { return vertex{y, p.mixture.logProb(p.transform, y)} }

// trace appends the vertices at up to a vector of values.
func (p *profile) trace(values []float64) {
	t := p.transform
	var slopes, sums kernel.Vec64
	byCell := false
	for i, y := range values {
		slopes[i] = t.slope(y)
		byCell = byCell || t.Step > p.fineCell*slopes[i]
	}
	if byCell {
		low := p.latents(values, p.grid.edgeBelow)
		high := p.latents(values, p.grid.edgeAbove)
		for range p.mixture.batches {
			p.mixture.batch.masses(&low, &high, &sums)
		}
	} else {
		z := p.latents(values, nil)
		for range p.mixture.batches {
			p.mixture.batch.densities(&z, &sums)
		}
	}
	for i, y := range values {
		v := vertex{y: y}
		switch {
		case t.isAtom(y) || !(sums[i] > underflow):
			v = p.at(y)
		case byCell:
			v.height = math.Log(sums[i] / t.Step)
		default:
			v.height = math.Log(sums[i] / slopes[i])
		}
		p.vertices = append(p.vertices, v)
	}
}

// fineCellOf returns the latent width of a cell whose mass the density stands for, to about 1e-5.
func fineCellOf(m Mixture) float64 {
	if shapes[m.Kernel].kinked() {
		return 0
	}
	narrowest := math.Inf(1)
	for i := range m.Components {
		narrowest = lesser(narrowest, m.Components[i].Scale)
	}
	return 0.015 * narrowest
}

// latents returns the latent point of an edge of each value's cell, or of the value itself if edge is nil.
func (p *profile) latents(values []float64, edge func(y float64) float64) (z kernel.Vec64) {
	t := p.transform
	for i := range z {
		z[i] = values[min(i, len(values)-1)]
		if edge != nil {
			z[i] = edge(z[i])
		}
	}
	t.smoothLatents(&z)
	for i := 0; len(t.Masses) > 0 && i < len(values); i++ {
		z[i] += t.shiftBelow(values[i])
	}
	return z
}

func (p *profile) liftAtoms(least float64) {
	t, v := p.transform, p.vertices
	for i := 0; t.Step == 0 && t.hasFlats() && i < len(v); i++ {
		switch {
		case !t.isAtom(v[i].y):
		case v[i].height >= math.Log(least):
			v[i].height += atomHeight
		default:
			v[i].height = max(p.height(i-1), p.height(i+1))
		}
	}
}

// height returns the height of vertex i, or -Inf past the ends.
func (p *profile) height(i int) float64 {
	if i < 0 || i >= len(p.vertices) {
		return math.Inf(-1)
	}
	return p.vertices[i].height
}

func (p *profile) isPeak(i int) bool {
	return p.height(i) > p.height(i-1) && p.height(i) >= p.height(i+1)
}

// risesMoreBelow reports whether, from the valley at vertex i, the next value down is as high as the next value up.
func (p *profile) risesMoreBelow(i int) bool {
	v := p.vertices
	next := func(neighbour int) float64 {
		low, high := min(v[i].y, v[neighbour].y), max(v[i].y, v[neighbour].y)
		if y, ok := p.grid.within(v[i].y, low, high); ok && p.grid.step > 0 {
			return p.at(y).height
		}
		return v[neighbour].height
	}
	return next(i-1) >= next(i+1)
}
