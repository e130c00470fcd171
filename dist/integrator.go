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
	// Cells wider than fine, in a component's scales, are summed one by one. The errors of not doing so arise at the
	// ends of a piece and at corners, so the limit is fineInside for a component that meets none.
	fine, fineInside float64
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
	in.fine, in.fineInside = 0.5, 1.1
	if in.shape.kinked() {
		in.fine, in.fineInside = 0.25, 0.25
	}
	return in.transform.pieces(dst, in.grid)
}

// reach returns the latent distance beyond which a component adds less than about 1e-8 to its variance.
func (in *integrator) reach(c *Component) float64 {
	const twoMoments = 0.87 // The shape's reach is for three.
	return twoMoments * c.Scale * in.shape.reach(in.transform.bend()*c.Scale)
}

// meanVariance returns the mean and variance of one component.
func (in *integrator) meanVariance(pieces []piece, c *Component) (mean, variance float64) {
	t := in.transform
	reach := in.reach(c)
	if !(reach > 0 && reach+math.Abs(c.Center) <= math.MaxFloat64) || len(pieces) == 0 {
		return math.NaN(), math.NaN()
	}
	p := pieceAt(pieces, c.Center)
	if p.low <= c.Center-reach && c.Center+reach <= p.high && !in.feelsCells(p, c) {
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
	heart, reach := clamp(c.Center, low, high), in.reach(c)
	low, high = clamp(heart-reach, low, high), clamp(heart+reach, low, high)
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
	down2, down, mass, up, up2 := s.expMoments(b, low, high)
	e := math.Exp(a)
	sinh := p.slope * (e*up - down/e) / 2
	square := p.slope * p.slope * (e*e*up2 + down2/(e*e) - 2*mass) / 4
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
