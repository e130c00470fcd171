package dist

import (
	"math"
	"slices"
	"sync"
)

// moments holds E[1], E[d] and E[d²] over part of a distribution, where d is the distance from a reference value.
type moments struct{ mass, first, second float64 }

func (m *moments) add(o moments) {
	m.mass += o.mass
	m.first += o.first
	m.second += o.second
}

func (m *moments) addPoint(mass, d float64) { m.add(moments{mass, mass * d, mass * d * d}) }

// integrator finds the moments of components under one Transform, by closed forms on each of its pieces.
// All values are measured from the Transform's Center.
type integrator struct {
	kernel    Kernel
	shape     shape
	transform *Transform
	grid      grid
	// bend and leastSlope are the Transform's, apart from its tapers.
	bend, leastSlope float64
	// fineInside takes the place of fineCell for a component that meets no corner.
	fineInside float64

	// pieces are those of the transform that mapped describes.
	pieces []piece
	mapped mapping

	// triage sorts components into these.
	inside       batch // wholly inside a curved piece, and measured from its anchor
	fine, coarse group // by the cells that they meet
	onPiece      group // those of one group that reach one piece
}

// A mapping is a Transform's numbers, in a form that can be compared.
type mapping struct {
	center, spread, step, origin        float64
	lowest, highest, minTaper, maxTaper float64
	warp                                Warp
	massWidth                           float64
	masses                              [2]float64
	count                               int // of the masses
}

func mappingOf(t *Transform) mapping {
	m := mapping{
		center: t.Center, spread: t.Spread, step: t.Step, origin: t.Origin,
		minTaper: t.MinTaper, maxTaper: t.MaxTaper, massWidth: t.MassWidth, count: len(t.Masses),
	}
	m.lowest, m.highest = t.limits()
	copy(m.masses[:], t.Masses)
	if t.Warp != nil {
		m.warp = *t.Warp
	}
	return m
}

// integrators keep their pieces, since the next row most likely has the same Transform.
var integrators = sync.Pool{New: func() any { return new(integrator) }}

// newIntegrator returns an integrator for m, which the caller releases.
func newIntegrator(m Mixture) *integrator {
	in := integrators.Get().(*integrator)
	in.init(m)
	return in
}

func (in *integrator) release() { integrators.Put(in) }

func (in *integrator) init(m Mixture) {
	in.kernel = m.Kernel
	in.shape = shapes[m.Kernel]
	in.transform = m.Transform.orIdentity()
	in.bend = in.transform.bend()
	in.fineInside = 1.1
	if in.shape.kinked() {
		in.fineInside = fineCell
	}
	mapped := mappingOf(in.transform)
	if mapped != in.mapped || mapped.count > len(mapped.masses) {
		in.mapped = mapped
		in.grid = in.transform.grid()
		in.leastSlope = in.transform.untaperedSlope(in.transform.Center)
		in.pieces = in.transform.pieces(in.pieces[:0], in.grid)
	}
}

// reach returns the latent distance beyond which a component adds less than about 1e-8 to its variance.
func (in *integrator) reach(scale float64) float64 {
	const twoMoments = 0.87 // The shape's reach is for three.
	return twoMoments * scale * in.kernel.reach(in.bend*scale)
}

// span is the latent interval that an integral covers.
type span struct {
	low, high float64
	// Moments are taken around ref, the value at the latent point heart.
	heart, ref float64
}

// newSpan puts the heart as near as it can to the components' latent mean. Its value then lies within a few standard
// deviations of the target's mean, so that moments around it do not cancel.
func (in *integrator) newSpan(components []Component, low, high float64) span {
	var weight, shift float64
	for i := range components {
		c := &components[i]
		weight += c.Weight
		shift += c.Weight * (c.Center - components[0].Center)
	}
	heart := clamp(components[0].Center+shift/weight, low, high)
	return span{low, high, heart, in.valueAt(pieceAt(in.pieces, heart), heart)}
}

// integrate returns the mass of the components between low and high, and their mean and variance there. It takes a
// multiple of its Doubt out of each first.
func (in *integrator) integrate(components []Component, low, high, doubts float64) (mass, mean, variance float64) {
	if len(in.pieces) == 0 {
		return math.NaN(), math.NaN(), math.NaN()
	}
	s := in.newSpan(components, low, high)
	var sum moments
	for some := range slices.Chunk(components, batchSize) {
		sum.add(in.triage(some, s, doubts))
	}
	shift := sum.first / sum.mass
	return sum.mass, s.ref + shift, max(sum.second/sum.mass-shift*shift, 0)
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

// between returns a group's moments, piece by piece.
func (in *integrator) between(all *group, s span, coarse bool) (sum moments) {
	if all.n == 0 {
		return sum
	}
	all.close()
	for i := range in.pieces {
		p := &in.pieces[i]
		from := clamp(p.low, s.low, s.high)
		to := clamp(p.high, s.low, s.high)
		if !(from < to && from <= all.high && to >= all.low) {
			continue
		}
		g := all
		if from > all.low || to < all.high {
			g = all.reaching(&in.onPiece, from, to)
		}
		switch {
		case g.n == 0:
		case p.form == flat:
			sum.addPoint(g.moments(from, to, s.heart).mass, p.level-s.ref)
		case coarse || p.form == tapered && in.transform.Step > 0:
			sum.add(in.rounded(p, g, from, to, s))
		case in.transform.Step > 0:
			// Where two smooth pieces join, their corrections would cancel.
			sum.add(in.fineCells(p, g, from, to, s, from == max(p.floor, s.low), to == min(p.ceiling, s.high)))
		default:
			sum.add(in.smooth(p, g, from, to, s))
		}
	}
	return sum
}

// smooth returns a group's moments over part of a piece, without rounding.
func (in *integrator) smooth(p *piece, g *group, from, to float64, s span) (sum moments) {
	if p.form == linear {
		origin := clamp(s.heart, from, to)
		z := g.moments(from, to, origin)
		value, b := p.at(origin)
		a := value - s.ref
		return moments{z.mass, a*z.mass + b*z.first, a*a*z.mass + 2*a*b*z.first + b*b*z.second}
	}
	if p.gain*g.meanScale() < 1e-3 || to-from < 1e-3*g.minScale { // The closed form would cancel.
		for i := range g.n {
			c := g.component(i)
			latentRule(in.shape, &c, max(from, g.from[i]), min(to, g.to[i]), p.gain, func(z, mass float64) {
				value, _ := p.at(z)
				sum.addPoint(c.Weight*mass, value-s.ref)
			})
		}
		return sum
	}
	// Write the sinh and its square as sums of exponentials.
	tilted := func(n float64) float64 { return g.tilted(from, to, p.anchor, n*p.gain) }
	mass := tilted(0)
	sinh := p.slope * (tilted(1) - tilted(-1)) / 2
	square := p.slope * p.slope * (tilted(2) + tilted(-2) - 2*mass) / 4
	ref := s.ref - p.level
	return moments{mass, sinh - ref*mass, square - 2*ref*sinh + ref*ref*mass}
}
