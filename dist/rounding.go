package dist

import (
	"math"

	"github.com/mixden/mixden/internal/kernel"
)

// Cells wider than fineCell, in a component's scales, are summed one by one. The errors of not doing so arise at
// corners: those of the map, and that of the Laplace kernel.
const fineCell = 0.2

// widestCell returns the latent width of the widest cell that counts as fine: the given number of a component's
// scales, or of halves of 1/bend, the length over which the Transform's slope changes.
func widestCell(scale, scales, bend float64) float64 {
	if 2*bend*scale > 1 {
		return scales / (2 * bend)
	}
	return scales * scale
}

func (in *integrator) isFine(slope, scale, scales float64) bool {
	return in.transform.Step <= slope*widestCell(scale, scales, in.bend)
}

// ignoresCells reports whether the grid is fine wherever a component, whose centre is on p, has its bulk. The component
// is within p and the span, or it must keep its bulk clear of their corners.
func (in *integrator) ignoresCells(p *piece, center, scale float64, s *span, within bool) bool {
	if p.form != curved {
		return within && p.form == linear && in.isFine(p.slope, scale, in.fineInside)
	}
	bulk := 4 * scale
	if low, high := center-bulk, center+bulk; low < p.floor || low < s.low || high > p.ceiling || high > s.high {
		return false
	}
	a := p.gain * clamp(math.Abs(center-p.anchor)-bulk, 0, math.Inf(1))
	cosh := 1 + a*a*(1./2+a*a*(1./24)) // a lower bound
	return in.isFine(p.slope*p.gain*cosh, scale, in.fineInside)
}

// band is a run of cells, by their indices on the grid.
type band struct{ first, last float64 }

var noBand = band{1, 0}

// coarseBand returns the cells, on part of a piece, that are coarse for a group and within its reach.
// Under a warp they lie around the Center. It takes whole cells, since the correction for fine ones is best at their
// edges.
func (in *integrator) coarseBand(p *piece, g *group, from, to float64) band {
	from = max(from, g.low)
	to = min(to, g.high)
	// The narrowest components may not reach the cells that would be coarse for them.
	for scale, narrower := g.minScale, 0.0; narrower < scale; narrower, scale = scale, g.narrowest(from, to) {
		slope := in.transform.Step / widestCell(scale, fineCell, p.gain)
		switch {
		case p.form == linear && p.slope < slope:
		case p.form != linear && p.slope*p.gain < slope:
			half := math.Acosh(slope/(p.slope*p.gain)) / p.gain
			from = max(from, p.anchor-half)
			to = min(to, p.anchor+half)
		default:
			return noBand
		}
		if from > to {
			return noBand
		}
	}
	return band{in.cellAt(p, from), in.cellAt(p, to)}
}

// rounded returns a group's moments over part of a piece on a grid.
func (in *integrator) rounded(p *piece, g *group, from, to float64, s span) (sum moments) {
	const sharedCells = 200 // Components that are spread over more have too few in common.
	if b := in.coarseBand(p, g, from, to); b.last-b.first <= sharedCells {
		return in.banded(p, g, from, to, s, b)
	}
	alone := group{batch: batch{kernel: g.kernel}}
	for i := range g.n {
		alone.n = 0
		alone.add(g.weight[i], g.center[i], g.scale[i], g.from[i], g.to[i])
		alone.close()
		sum.add(in.banded(p, &alone, from, to, s, in.coarseBand(p, &alone, from, to)))
	}
	return sum
}

// banded sums cell by cell in the band, and takes the smooth moments on either side of it.
func (in *integrator) banded(p *piece, g *group, from, to float64, s span, b band) moments {
	if b == noBand {
		return in.fineCells(p, g, from, to, s, true, true)
	}
	start := clamp(in.edge(p, b.first-1), from, to)
	end := clamp(in.edge(p, b.last), from, to)
	sum := in.coarseCells(p, g, b.first, b.last, start, end, s.ref)
	sum.add(in.fineCells(p, g, from, start, s, true, true))
	sum.add(in.fineCells(p, g, end, to, s, true, true))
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
	for done := 0; done <= int(last-first); done += cells {
		k := first + float64(done)
		var edges, whole, part kernel.Vec64
		for i := range edges {
			edges[i] = in.grid.point(k + float64(i) - 0.5)
		}
		in.transform.smoothLatents(&edges)
		for i, z := range edges {
			edges[i] = clamp(z+p.shift, start, end)
		}
		g.near(&near, edges[0], edges[cells])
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
// Euler–Maclaurin formula at the ends that are asked for.
func (in *integrator) fineCells(p *piece, g *group, from, to float64, s span, atFrom, atTo bool) moments {
	if !(from < to && from <= g.high && to >= g.low) {
		return moments{}
	}
	t := in.transform
	sum := in.smooth(p, g, from, to, s)
	sum.second += sum.mass * sheppard(t.Step)
	for _, end := range [...]struct {
		z, sign float64
		wanted  bool
	}{{from, 1, atFrom}, {to, -1, atTo}} {
		if !end.wanted || end.z <= g.low || end.z >= g.high {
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
