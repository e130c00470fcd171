package dist

import "math"

// triage returns the moments of one batch of components, after sorting them by how much work they need.
func (in *integrator) triage(components []Component, s span, doubts float64) (sum moments) {
	in.inside.reset(in.kernel)
	in.fine.reset(in.kernel)
	in.coarse.reset(in.kernel)
	t := in.transform
	home := in.homeOf(&s)
	for i := range components {
		c := &components[i]
		scale := c.Scale
		if doubts != 0 && c.Doubt != 0 {
			const leastShare = 1e-18 // keeps the scale positive
			scale *= math.Sqrt(max(1-doubts*c.Doubt/(in.shape.variance()*scale*scale), leastShare))
		}
		reach := in.reach(scale)
		switch {
		case !(reach > 0 && reach+math.Abs(c.Center) <= math.MaxFloat64 && c.Weight >= 0):
			return moments{math.NaN(), math.NaN(), math.NaN()}
		case c.Weight == 0:
		case !home.holds(c.Center, scale, reach):
			in.sort(&sum, &s, c.Weight, c.Center, scale)
		case home.form == curved:
			in.inside.add(c.Weight, c.Center-home.anchor, scale)
		default:
			in.fine.add(c.Weight, c.Center, scale, c.Center-reach, c.Center+reach)
		}
	}
	if in.inside.n > 0 {
		in.inside.pad()
		mass := in.inside.totalWeight()
		first, second := in.inside.sinhMoments(t.Warp.Gain, s.ref/t.Spread)
		sum.add(moments{mass, t.Spread * first, t.Spread*t.Spread*second + mass*sheppard(t.Step)})
	}
	sum.add(in.between(&in.fine, s, false))
	sum.add(in.between(&in.coarse, s, true))
	return sum
}

// A home is the smooth piece at a span's heart, cut to the span. Most components lie wholly on it, and need no sorting.
type home struct {
	form                      form
	low, high, anchor         float64
	leastScale, greatestScale float64
}

func (in *integrator) homeOf(s *span) home {
	t, p := in.transform, pieceAt(in.pieces, s.heart)
	h := home{form: p.form, low: max(p.low, s.low), high: min(p.high, s.high), anchor: p.anchor}
	h.leastScale = t.Step / (fineCell * in.leastSlope)
	if p.form != flat && 2*in.bend*h.leastScale <= 1 { // or else no scale makes the cells fine
		h.greatestScale = in.widestInside(p)
	}
	return h
}

func (h *home) holds(center, scale, reach float64) bool {
	return h.low <= center-reach && center+reach <= h.high && h.leastScale <= scale && scale < h.greatestScale
}

// widestInside returns the scale from which the closed form for a curved piece is of no use.
func (in *integrator) widestInside(p *piece) float64 {
	if p.form == curved && in.shape.kinked() {
		return 0.3 / p.gain
	}
	return math.Inf(1)
}

// sort puts a component in one of triage's batches, or adds it to sum if it lies on a flat.
func (in *integrator) sort(sum *moments, s *span, weight, center, scale float64) {
	heart := clamp(center, s.low, s.high)
	from := heart - in.reach(scale)
	to := heart + in.reach(scale)
	p := pieceAt(in.pieces, heart)
	within := p.low <= from && s.low <= from && to <= p.high && to <= s.high
	switch {
	case within && p.form == flat:
		sum.addPoint(weight, p.level-s.ref)
	case !in.isFine(in.leastSlope, scale, fineCell) && !in.ignoresCells(p, center, scale, s, within):
		in.coarse.add(weight, center, scale, from, to)
	case within && p.form == curved && scale < in.widestInside(p):
		in.inside.add(weight, center-p.anchor, scale)
	default:
		in.fine.add(weight, center, scale, from, to)
	}
}
