package dist

import (
	"math"
	"slices"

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
	vertices  []vertex
}

// newProfile returns the profile of m. A point mass lighter than leastAtom does not stand out from its surroundings.
func newProfile(m Mixture, leastAtom float64) (profile, bool) {
	w, ok := newWalker(m)
	if !ok {
		return profile{}, false
	}
	values, ok := w.survey()
	if !ok {
		return profile{}, false
	}
	p := profile{transform: w.transform, grid: w.grid, vertices: make([]vertex, len(values))}
	p.mixture.init(m)
	for i := 0; i < len(values); i += kernel.Lanes64 {
		p.trace(&w, p.vertices[i:], values[i:min(i+kernel.Lanes64, len(values))])
	}
	v, t := p.vertices, w.transform
	for i := range v {
		switch {
		case t.Step > 0 || !t.isAtom(v[i].y):
		case v[i].height >= math.Log(leastAtom):
			v[i].height += atomHeight
		default:
			v[i].height = max(p.height(i-1), p.height(i+1))
		}
	}
	for i := 1; i < len(v)-1; i++ {
		if t.isAtom(v[i].y) {
			continue
		}
		if p.isPeak(i) {
			v[i] = p.refine(v[i-1], v[i], v[i+1], +1)
		} else if v[i].height < min(v[i-1].height, v[i+1].height) {
			v[i] = p.refine(v[i-1], v[i], v[i+1], -1)
		}
	}
	return p, true
}

// survey returns possible values, in order and close enough together that no peak or valley of note lies unseen
// between them. The density jumps at a limit or point mass, so its neighbours are among them.
func (w *walker) survey() ([]float64, bool) {
	t, g := w.transform, w.grid
	const usualNodes = 256
	values := append(make([]float64, 0, usualNodes), w.first)
	for _, atom := range t.atoms(nil) {
		before, _ := g.within(atom, math.Inf(-1), atom)
		after, _ := g.within(atom, atom, math.Inf(1))
		values = append(values, before, atom, after)
	}
	ok := w.walk(w.last, func(n node) { values = append(values, g.round(n.y)) })
	values = slices.DeleteFunc(values, func(y float64) bool { return !(w.first <= y && y <= w.last) })
	values = append(values, w.last)
	slices.Sort(values)
	return slices.Compact(values), ok
}

func (p *profile) at(y float64) vertex { return vertex{y, p.mixture.logProb(p.transform, y)} }

// trace sets dst to the vertices at up to a vector of ascending, possible values. It heeds only the components near
// them, and leaves to at the values where the others could show.
func (p *profile) trace(w *walker, dst []vertex, values []float64) {
	const least = 1e-8 // of a cell's mass, or of the mass within the narrowest scale
	t := w.transform
	ends := func(edge func(y float64) float64) (z kernel.Vec64) {
		for i := range z {
			z[i] = edge(values[min(i, len(values)-1)])
		}
		t.smoothLatents(&z)
		for i := range z {
			z[i] += t.shiftBelow(values[min(i, len(values)-1)])
		}
		return z
	}
	low := ends(w.grid.edgeBelow)
	high, width := low, math.Inf(1)
	if t.Step > 0 {
		high, width = ends(w.grid.edgeAbove), 1
	}
	var near batch
	var sum kernel.Vec64
	for k := range w.groups {
		w.groups[k].near(&near, low[0], high[len(high)-1])
		if t.Step > 0 {
			near.masses(&low, &high, &sum)
		} else {
			near.densities(&low, &sum)
			width = min(width, w.groups[k].minScale)
		}
	}
	for i, y := range values {
		switch {
		case t.isAtom(y) || !(sum[i]*width > least):
			dst[i] = p.at(y)
		case t.Step > 0:
			dst[i] = vertex{y, math.Log(sum[i] / t.Step)}
		default:
			dst[i] = vertex{y, math.Log(sum[i] / t.slope(y))}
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

// refine finds the maximum of sign times the height between low and high, by golden-section search from best. Once a
// continuous peak looks flat, a parabola gives as many digits again as the search has found.
func (p *profile) refine(low, best, high vertex, sign float64) vertex {
	const (
		golden = 2 - math.Phi
		steps  = 40 // enough for the corner of a Laplace kernel
		flat   = 1e-8
	)
	try := func(y float64) {
		worse := p.at(y)
		if sign*worse.height > sign*best.height {
			best, worse = worse, best
		}
		if worse.y < best.y {
			low = worse
		} else {
			high = worse
		}
	}
	for range steps {
		a, b := best.y-low.y, high.y-best.y
		if fallA, fallB := sign*(best.height-low.height), sign*(best.height-high.height); p.grid.step == 0 &&
			fallA+fallB < flat {
			if y := best.y + (b*b*fallA-a*a*fallB)/(2*(b*fallA+a*fallB)); low.y < y && y < high.y {
				try(y)
			}
			break
		}
		left, hasLeft := p.grid.within(best.y-golden*a, low.y, best.y)
		y, hasRight := p.grid.within(best.y+golden*b, best.y, high.y)
		if !hasLeft && !hasRight {
			break
		}
		if !hasRight || hasLeft && a > b {
			y = left
		}
		try(y)
	}
	return best
}
