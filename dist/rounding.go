package dist

import "math"

// coarseSlope returns the slope of the Transform below which a cell is wider than the given number of c's scales, or
// than as many halves of the length over which the slope itself changes.
func (in *integrator) coarseSlope(c *Component, scales float64) float64 {
	length := c.Scale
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
	return leastSlope < in.coarseSlope(c, in.fineInside)
}

// rounded returns a component's moments over part of a piece on a grid: cell by cell where the cells are coarse, which
// under a warp is a band around the Center, and from the smooth moments on either side of that.
func (in *integrator) rounded(p *piece, c *Component, from, to, ref float64) moments {
	slope, start, end := in.coarseSlope(c, in.fine), to, to
	switch {
	case p.form == linear && p.slope < slope:
		start = from
	case p.form == curved && p.slope*p.gain < slope:
		band := math.Acosh(slope/(p.slope*p.gain)) / p.gain
		start, end = clamp(p.anchor-band, from, to), clamp(p.anchor+band, from, to)
	}
	if !(start < end) {
		return in.fineCells(p, c, from, to, ref)
	}
	// The band takes whole cells, since the correction for fine ones is best at their edges.
	first, last := in.cellAt(p, start), in.cellAt(p, end)
	start, end = clamp(in.edge(p, first-1), from, to), clamp(in.edge(p, last), from, to)
	sum := in.coarseCells(p, c, first, last, start, end, ref)
	sum.add(in.fineCells(p, c, from, start, ref))
	sum.add(in.fineCells(p, c, end, to, ref))
	return sum
}

func (in *integrator) cellAt(p *piece, z float64) float64 {
	value, _ := p.at(z)
	return in.grid.nearest(in.transform.Center + value)
}

// edge returns the latent position of the upper edge of cell k of a piece.
func (in *integrator) edge(p *piece, k float64) float64 {
	memo := &in.edges[uint64(int64(k))%uint64(len(in.edges))]
	if !memo.known || memo.k != k {
		memo.k, memo.z, memo.known = k, in.transform.smoothLatent(in.grid.point(k+0.5)), true
	}
	return memo.z + p.shift
}

// coarseCells sums over the cells first to last, cut to the latent interval from start to end.
func (in *integrator) coarseCells(p *piece, c *Component, first, last, start, end, ref float64) moments {
	const maxCells = 1 << 12 // Only a broken Transform puts more coarse cells within a component's reach.
	if !(last-first < maxCells) {
		return moments{math.NaN(), math.NaN(), math.NaN()}
	}
	// The CDF less 1 above the centre, so that both tails keep their digits.
	signedTail := func(x float64) float64 { return math.Copysign(in.shape.tail(math.Abs(x)), -x) }
	var sum moments
	low := c.standard(start)
	previous := signedTail(low)
	for i := range int(last-first) + 1 {
		k := first + float64(i)
		high := c.standard(clamp(in.edge(p, k), start, end))
		next := signedTail(high)
		mass := next - previous
		if math.Signbit(low) != math.Signbit(high) {
			mass++
		}
		sum.addPoint(mass, in.grid.point(k)-in.transform.Center-ref)
		low, previous = high, next
	}
	return sum
}

// fineCells adds the effect of rounding to the smooth moments: Sheppard's correction, and the leading term of the
// Euler–Maclaurin formula at both ends.
func (in *integrator) fineCells(p *piece, c *Component, from, to, ref float64) moments {
	if !(from < to) {
		return moments{}
	}
	t := in.transform
	sum := in.smooth(p, c, from, to, ref)
	sum.second += sum.mass * t.Step * t.Step / 12
	for _, end := range [...]struct{ z, sign float64 }{{from, 1}, {to, -1}} {
		density := in.shape.density(c.standard(end.z)) / c.Scale
		if density*c.Scale < 1e-10*sum.mass {
			continue
		}
		value, slope := p.at(end.z)
		offset := in.grid.round(t.Center+value) - t.Center - value
		term := end.sign * (offset*offset - t.Step*t.Step/12) / 2 * density / slope
		sum.first += term
		sum.second += 2 * term * (value - ref)
	}
	return sum
}
