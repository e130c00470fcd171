package dist

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
)

// node is a point of a quadrature rule along the target's axis.
//
// On a grid the rule stands in for the sum over all cells. Where many cells in a row are alike, a few nodes between
// grid points stand for them all, each with a cell of the usual width around it.
type node struct {
	y float64
	// weight is the length of axis that the node stands for.
	weight float64
	// gap is the distance to the next value, over which the CDF is constant. It is 0 with no grid.
	gap float64
	// The node's cell ends at the latent point smoothLatent(edge) + shift.
	edge, shift float64
}

// walker lays panels along the target's axis, each as wide as the components under it allow.
type walker struct {
	groups    []group
	shape     shape
	transform *Transform
	grid      grid
	// first and last are the values between which the mixture has all but a negligible part of its mass and moments.
	first, last float64
}

func newWalker(m Mixture) (walker, bool) {
	if !m.usable() || m.Validate() != nil {
		return walker{}, false
	}
	t := m.Transform.orIdentity()
	w := walker{shape: shapes[m.Kernel], transform: t, grid: t.grid()}
	low, high := math.Inf(1), math.Inf(-1)
	w.groups = make([]group, (len(m.Components)+batchSize-1)/batchSize)
	for k := range w.groups {
		g := &w.groups[k]
		g.kernel = m.Kernel
		for i := k * batchSize; i < min((k+1)*batchSize, len(m.Components)); i++ {
			if c := &m.Components[i]; c.Weight > 0 {
				reach := c.Scale * m.Kernel.reach(t.bend()*c.Scale)
				g.add(c.Weight, c.Center, c.Scale, c.Center-reach, c.Center+reach)
			}
		}
		g.close()
		low = min(low, g.low)
		high = max(high, g.high)
	}
	w.first = t.value(w.grid, low)
	w.last = t.value(w.grid, high)
	return w, finite(w.last - w.first)
}

// walk visits nodes that cover the axis from first to last, in order. No node stands for both sides of split.
// It returns false if float64 is too coarse for the components.
func (w *walker) walk(split float64, visit func(node)) bool {
	t := w.transform
	var buffer [usualPieces]float64
	stops := append(t.atoms(buffer[:0]), split, w.last)
	if t.Warp != nil {
		stops = append(stops, w.grid.round(t.Center+t.Spread*t.Warp.Low), w.grid.round(t.Center+t.Spread*t.Warp.High))
	}
	if t.hasTapers() {
		low, high := t.knees()
		stops = append(stops, w.grid.round(low), w.grid.round(high))
	}
	slices.Sort(stops)
	y := w.first
	panels := 1000 + 200*batchSize*len(w.groups)
	for _, stop := range stops {
		for y < stop && stop <= w.last {
			panels--
			if panels < 0 {
				return false
			}
			if t.Step > 0 {
				y = w.cells(y, stop, visit)
			} else {
				y = w.panel(y, stop, visit)
			}
		}
	}
	return true
}

// tails is like walk, and also gives the mass beyond each node as seen from split.
func (w *walker) tails(split float64, visit func(n node, tail float64)) bool {
	var nodes [kernel.Lanes64]node
	var near batch
	waiting := 0
	flush := func() {
		var z, tails kernel.Vec64
		for i := range z {
			z[i] = nodes[min(i, waiting-1)].edge
		}
		w.transform.smoothLatents(&z)
		for i := range z {
			z[i] += nodes[min(i, waiting-1)].shift
		}
		for k := range w.groups {
			var whole, part kernel.Vec64
			below, among, above := w.groups[k].near(&near, z[0], z[len(z)-1])
			near.curve(&z, &whole, &part)
			for i := range waiting {
				if nodes[i].y < split {
					tails[i] += below + (among - whole[i]) - part[i]
				} else {
					tails[i] += above + whole[i] + part[i]
				}
			}
		}
		for i := range waiting {
			visit(nodes[i], tails[i])
		}
		waiting = 0
	}
	ok := w.walk(split, func(n node) {
		nodes[waiting] = n
		waiting++
		if waiting == len(nodes) {
			flush()
		}
	})
	if waiting > 0 {
		flush()
	}
	return ok
}

// panel visits one panel of a continuous target, from y to stop at most, and returns its end.
func (w *walker) panel(y, stop float64, visit func(node)) float64 {
	t := w.transform
	shift := t.shiftBelow(stop)
	smoothEnd, corner := w.ahead(y, shift)
	end := max(min(smoothEnd, corner, stop), math.Nextafter(y, stop))
	r := legendre
	if end-y < (smoothEnd-y)/8 && finite(smoothEnd) {
		r = shortLegendre
	}
	for i, x := range r.nodes {
		at := y + (end-y)*x
		visit(node{y: at, weight: (end - y) * r.weights[i], edge: at, shift: shift})
	}
	return end
}

// cells is like panel for a target on a grid.
func (w *walker) cells(y, stop float64, visit func(node)) float64 {
	t, g := w.transform, w.grid
	k, ceil := g.around(y)
	shift, n := t.shiftBelow(stop), 1.0
	if k == ceil && !t.isAtom(y) {
		smoothEnd, corner := w.ahead(g.point(k-0.5), shift)
		last, _ := g.around(min(smoothEnd+t.Step/2, corner+t.Step/2, stop))
		n = max(last-k, 1)
	}
	if n > 2*ruleSize {
		nodes, weights := gram(n)
		for i, x := range nodes {
			at := k + n*x - 0.5
			visit(node{y: g.point(at), weight: n * t.Step * weights[i], gap: t.Step, edge: g.point(at + 0.5), shift: shift})
		}
		return g.point(k + n)
	}
	for range int(n) {
		next := min(g.point(k+1), stop)
		visit(node{y: y, weight: next - y, gap: next - y, edge: g.point(k + 0.5), shift: shift})
		y, k = next, k+1
	}
	return y
}

// ahead returns how far beyond y one panel can follow the mixture, and where its density next has a corner.
func (w *walker) ahead(y, shift float64) (smoothEnd, corner float64) {
	t := w.transform
	z := t.smoothLatent(y) + shift
	width, corner := w.room(z)
	if u := (y - t.Center) / t.Spread; t.Warp != nil && u < t.Warp.High {
		tangent := max(t.smoothLatent(t.Center+t.Spread*t.Warp.Low)+shift-z, 0)
		width = min(width, tangent+0.7/t.Warp.Gain)
	}
	if taper, ok := t.taperAt(math.Nextafter(y+t.Step, math.Inf(1))); ok {
		width = min(width, 1.5/taper.gain)
	}
	if finite(corner) {
		corner = t.smoothValue(corner - shift)
	}
	return t.smoothValue(z + max(width, 1e-15*math.Abs(z)) - shift), corner
}

// room returns the latent width of the widest panel from z that the components allow, and their next corner.
func (w *walker) room(z float64) (width, corner float64) {
	const panelScales = 2.5 // At 3.5, a CRPS would be off by up to 1e-5.
	kinked := w.shape.kinked()
	width, corner = math.Inf(1), math.Inf(1)
	for k := range w.groups {
		g := &w.groups[k]
		for i, center := range g.center[:g.n] {
			room := panelScales * g.scale[i]
			if z >= g.to[i] || room >= width && !kinked {
				continue
			}
			if z < g.from[i] {
				room += g.from[i] - z
			}
			if kinked {
				room += min(math.Abs(z-center), g.to[i]-center) / 4 // An exponential tail needs ever less care.
			}
			if kinked && center < corner && z < center-1e-6*g.scale[i] {
				corner = center
			}
			if room < width {
				width = room
			}
		}
	}
	return width, corner
}
