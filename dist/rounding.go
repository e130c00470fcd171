package dist

import (
	"math"

	"github.com/mixden/mixden/internal/kernel"
)

// coarseSlope returns the slope of the Transform below which a cell is wider than the given number of a component's scales, or
// than as many halves of the length over which the slope itself changes.
func (in *integrator) coarseSlope(scale, scales float64) float64 {
	length := scale
	if bend := 2 * in.transform.bend(); length*bend > 1 {
		length = 1 / bend
	}
	return in.transform.Step / (scales * length)
}

// feelsCells reports whether the grid is too coarse for the bulk of a component that lies wholly inside p.
func (in *integrator) feelsCells(p *piece, c *Component) bool {
	if in.transform.Step == 0 || p.form == flat {
		return false
	}
	leastSlope := p.slope
	if p.form == curved {
		const bulk = 4 // scales
		a := p.gain * max(math.Abs(c.Center-p.anchor)-bulk*c.Scale, 0)
		leastSlope *= p.gain * (1 + a*a/2) // a lower bound on cosh a
	}
	return leastSlope < in.coarseSlope(c.Scale, in.fineInside)
}

// rounded returns a group's moments over part of a piece on a grid: cell by cell where the cells are coarse, which
// under a warp is a band around the Center, and from the smooth moments on either side of that.
func (in *integrator) rounded(p *piece, g *group, from, to float64, s span) (sum moments) {
	low, high := clamp(g.low, from, to), clamp(g.high, from, to)
	slope, start, end := in.coarseSlope(g.minScale, in.fine), low, high
	switch {
	case p.form == linear && p.slope < slope:
	case p.form == curved && p.slope*p.gain < slope:
		band := math.Acosh(slope/(p.slope*p.gain)) / p.gain
		start, end = clamp(p.anchor-band, low, high), clamp(p.anchor+band, low, high)
	default:
		return in.fineCells(p, g, from, to, s)
	}
	if start == end && low < high {
		return in.fineCells(p, g, from, to, s)
	}
	// The band takes whole cells, since the correction for fine ones is best at their edges.
	first, last := in.cellAt(p, start), in.cellAt(p, end)
	const sharedCells = 200 // Components that are spread over more have too few in common.
	if last-first > sharedCells && g.n > 1 {
		for i := range g.n {
			c, alone := g.component(i), group{batch: batch{kernel: g.kernel}}
			alone.add(&c, g.from[i], g.to[i])
			if alone.pad(); from <= alone.high && to >= alone.low {
				sum.add(in.rounded(p, &alone, from, to, s))
			}
		}
		return sum
	}
	start, end = clamp(in.edge(p, first-1), from, to), clamp(in.edge(p, last), from, to)
	sum = in.coarseCells(p, g, first, last, start, end, s.ref)
	sum.add(in.fineCells(p, g, from, start, s))
	sum.add(in.fineCells(p, g, end, to, s))
	return sum
}

func (in *integrator) cellAt(p *piece, z float64) float64 {
	value, _ := p.at(z)
	return in.grid.nearest(in.transform.Center + value)
}

// edge returns the latent position of the upper edge of cell k of a piece.
func (in *integrator) edge(p *piece, k float64) float64 {
	return in.transform.smoothLatent(in.grid.point(k+0.5)) + p.shift
}

// coarseCells sums over the cells first to last, cut to the latent interval from start to end.
func (in *integrator) coarseCells(p *piece, g *group, first, last, start, end, ref float64) (sum moments) {
	const maxCells = 1 << 12 // Only a broken Transform puts more coarse cells within a component's reach.
	if !(last-first < maxCells) {
		return moments{math.NaN(), math.NaN(), math.NaN()}
	}
	const cells = kernel.Lanes64 - 1 // between the edges of one vector
	var near batch
	edges := kernel.Vec64{cells: start}
	for done := 0; done <= int(last-first); done += cells {
		k := first + float64(done)
		edges[0] = edges[cells]
		for i := range cells {
			if edges[i+1] = end; k+float64(i) < last {
				edges[i+1] = clamp(in.edge(p, k+float64(i)), start, end)
			}
		}
		var whole, part kernel.Vec64
		g.near(&near, &edges)
		near.curve(&edges, &whole, &part)
		for i := range cells {
			sum.addPoint((whole[i]-whole[i+1])+(part[i]-part[i+1]), in.grid.point(k+float64(i))-in.transform.Center-ref)
		}
	}
	return sum
}

// sheppard returns the variance that rounding to a fine grid adds.
func sheppard(step float64) float64 { return step * step / 12 }

// fineCells adds the effect of rounding to the smooth moments: Sheppard's correction, and the leading term of the
// Euler–Maclaurin formula at both ends.
func (in *integrator) fineCells(p *piece, g *group, from, to float64, s span) moments {
	if !(from < to && from <= g.high && to >= g.low) {
		return moments{}
	}
	t := in.transform
	sum := in.smooth(p, g, from, to, s)
	sum.second += sum.mass * sheppard(t.Step)
	for _, end := range [...]struct{ z, sign float64 }{{from, 1}, {to, -1}} {
		if end.z <= g.low || end.z >= g.high {
			continue
		}
		value, slope := p.at(end.z)
		offset := in.grid.round(t.Center+value) - t.Center - value
		term := end.sign * (offset*offset - sheppard(t.Step)) / 2 * g.sweep(end.z, upper).d1 / slope
		sum.first += term
		sum.second += 2 * term * (value - s.ref)
	}
	return sum
}
