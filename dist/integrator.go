package dist

import "math"

// moments holds E[1], E[d] and E[d²] over part of a distribution, where d is the distance from a reference value.
type moments struct{ mass, first, second float64 }

func (m *moments) add(o moments) {
	m.mass += o.mass
	m.first += o.first
	m.second += o.second
}

func (m *moments) addPoint(mass, d float64) { m.add(moments{mass, mass * d, mass * d * d}) }

// integrator finds the moments of single components under one Transform, by closed forms on each of its pieces.
// All values are measured from the Transform's Center.
type integrator struct {
	shape     shape
	transform *Transform
	grid      grid
	// finest is the width, in a component's scales, below which the cells of a grid are not summed one by one.
	finest float64
	// edges remembers the smooth latent position of the upper edges of cells, which components mostly share.
	edges [64]struct {
		k, z  float64
		known bool
	}
}

// init prepares in for m, and appends the pieces of its Transform to dst. They are kept apart from in so that both
// can live on the caller's stack.
func (in *integrator) init(m Mixture, dst []piece) []piece {
	in.shape, in.transform = shapes[m.Kernel], m.Transform.orIdentity()
	in.grid = in.transform.grid()
	in.finest = 0.5
	if in.shape.kinked() {
		in.finest = 0.25
	}
	return in.transform.pieces(dst, in.grid)
}

// meanVariance returns the mean and variance of one component.
func (in *integrator) meanVariance(pieces []piece, c *Component) (mean, variance float64) {
	t := in.transform
	reach := c.Scale * in.shape.reach(t.bend()*c.Scale)
	if !(reach > 0 && finite(reach+c.Center)) || len(pieces) == 0 {
		return math.NaN(), math.NaN()
	}
	p := pieceAt(pieces, c.Center)
	if p.low <= c.Center-reach && c.Center+reach <= p.high && (p.form == flat || !in.feelsCells(c)) {
		sheppard := t.Step * t.Step / 12
		switch p.form {
		case flat:
			return p.level, 0
		case linear:
			mean, slope := p.at(c.Center)
			return mean, slope*slope*c.Scale*c.Scale*in.shape.variance() + sheppard
		case curved:
			if b := p.gain * c.Scale; b < 0.3 || !in.shape.kinked() {
				mean, variance = in.shape.sinhMoments(p.gain*(c.Center-p.anchor), b)
				return p.slope * mean, p.slope*p.slope*variance + sheppard
			}
		}
	}
	// The median is within one standard deviation of the mean, so moments around it do not cancel.
	median := in.valueAt(p, c.Center)
	sum := in.between(pieces, c, math.Inf(-1), math.Inf(1), median)
	return median + sum.first, max(sum.second-sum.first*sum.first, 0)
}

func pieceAt(pieces []piece, z float64) *piece {
	i := 0
	for i < len(pieces)-1 && pieces[i].high < z {
		i++
	}
	return &pieces[i]
}

// valueAt returns the value of the Transform at a z in p.
func (in *integrator) valueAt(p *piece, z float64) float64 {
	value, _ := p.at(z)
	if t := in.transform; t.Step > 0 && p.form != flat {
		return in.grid.round(t.Center+value) - t.Center
	}
	return value
}

// between returns a component's moments around ref, over the latent interval from low to high.
func (in *integrator) between(pieces []piece, c *Component, low, high, ref float64) moments {
	heart, reach := clamp(c.Center, low, high), c.Scale*in.shape.reach(in.transform.bend()*c.Scale)
	low, high = max(low, heart-reach), min(high, heart+reach)
	var sum moments
	for i := range pieces {
		p := &pieces[i]
		from, to := clamp(p.low, low, high), clamp(p.high, low, high)
		switch {
		case !(from < to):
		case p.form == flat:
			sum.addPoint(massBetween(in.shape, c.standard(from), c.standard(to)), p.level-ref)
		case in.transform.Step > 0:
			sum.add(in.rounded(p, c, from, to, ref))
		default:
			sum.add(in.smooth(p, c, from, to, ref))
		}
	}
	return sum
}

// smooth returns a component's moments over part of a piece, without rounding.
func (in *integrator) smooth(p *piece, c *Component, from, to, ref float64) moments {
	s, low, high := in.shape, c.standard(from), c.standard(to)
	if p.form == linear {
		x := standardMoments(s, low, high)
		value, slope := p.at(c.Center)
		a, b := value-ref, slope*c.Scale
		return moments{x.mass, a*x.mass + b*x.first, a*a*x.mass + 2*a*b*x.first + b*b*x.second}
	}
	a, b := p.gain*(c.Center-p.anchor), p.gain*c.Scale
	if b < 1e-3 || b > 5 || math.Abs(a) > 100 { // The closed form would cancel or overflow.
		var sum moments
		latentRule(s, c, from, to, p.gain, func(z, mass float64) {
			value, _ := p.at(z)
			sum.addPoint(mass, value-ref)
		})
		return sum
	}
	// Write sinh(a + bX) and its square as sums of exponentials.
	mass, e := massBetween(s, low, high), math.Exp(a)
	sinh := p.slope * (e*s.expMoment(b, low, high) - s.expMoment(-b, low, high)/e) / 2
	square := p.slope * p.slope * (e*e*s.expMoment(2*b, low, high) + s.expMoment(-2*b, low, high)/(e*e) - 2*mass) / 4
	return moments{mass, sinh - ref*mass, square - 2*ref*sinh + ref*ref*mass}
}

// standardMoments returns E[Xⁿ; low < X < high], from the nearer tail.
func standardMoments(s shape, low, high float64) moments {
	l, h := s.tailMoments(math.Abs(low)), s.tailMoments(math.Abs(high))
	switch {
	case low >= 0:
		return moments{l.mass - h.mass, l.first - h.first, l.second - h.second}
	case high <= 0:
		return moments{h.mass - l.mass, l.first - h.first, h.second - l.second}
	}
	return moments{1 - l.mass - h.mass, l.first - h.first, s.variance() - l.second - h.second}
}

// coarseSlope returns the slope of the Transform below which a cell is too wide for c to be taken as smooth across it.
func (in *integrator) coarseSlope(c *Component) float64 {
	length := c.Scale
	if bend := 2 * in.transform.bend(); length*bend > 1 {
		length = 1 / bend
	}
	return in.transform.Step / (in.finest * length)
}

// feelsCells reports whether the grid is too coarse for c anywhere.
func (in *integrator) feelsCells(c *Component) bool {
	t := in.transform
	return t.Step > 0 && t.slope(t.Center) < in.coarseSlope(c)
}

// rounded returns a component's moments over part of a piece on a grid: cell by cell where the cells are coarse, which
// under a warp is a band around the Center, and from the smooth moments on either side of that.
func (in *integrator) rounded(p *piece, c *Component, from, to, ref float64) moments {
	slope, start, end := in.coarseSlope(c), to, to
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
