package dist

import (
	"cmp"
	"math"
	"slices"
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
	for i, y := range values {
		p.vertices[i] = p.at(y)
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
			v[i] = p.refine(v[i-1].y, v[i], v[i+1].y, +1)
		} else if v[i].height < min(v[i-1].height, v[i+1].height) {
			v[i] = p.refine(v[i-1].y, v[i], v[i+1].y, -1)
		}
	}
	return p, true
}

// survey returns possible values, in order and close enough together that no peak or valley of note lies unseen
// between them. The density jumps at a limit or point mass, so its neighbours are among them.
func (w *walker) survey() ([]float64, bool) {
	t, g := w.transform, w.grid
	values := []float64{w.first, w.last}
	for _, atom := range t.atoms(nil) {
		before, _ := g.within(atom, math.Inf(-1), atom)
		after, _ := g.within(atom, atom, math.Inf(1))
		values = append(values, before, atom, after)
	}
	ok := w.walk(w.last, func(n node) { values = append(values, g.round(n.y)) })
	values = slices.DeleteFunc(values, func(y float64) bool { return !(w.first <= y && y <= w.last) })
	slices.SortFunc(values, cmp.Compare)
	return slices.Compact(values), ok
}

func (p *profile) at(y float64) vertex { return vertex{y, p.mixture.logProb(p.transform, y)} }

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

// refine finds the maximum of sign times the height between low and high, by golden-section search from best.
func (p *profile) refine(low float64, best vertex, high, sign float64) vertex {
	const (
		golden = 2 - math.Phi
		steps  = 40 // Near a maximum, heights differ by rounding alone after this many.
	)
	for range steps {
		left, hasLeft := p.grid.within(best.y-golden*(best.y-low), low, best.y)
		y, hasRight := p.grid.within(best.y+golden*(high-best.y), best.y, high)
		if !hasLeft && !hasRight {
			break
		}
		if !hasRight || hasLeft && best.y-low > high-best.y {
			y = left
		}
		worse := p.at(y)
		if sign*worse.height > sign*best.height {
			best, worse = worse, best
		}
		if worse.y < best.y {
			low = worse.y
		} else {
			high = worse.y
		}
	}
	return best
}
