package dist

import (
	"math"
	"slices"
)

// A knot is a point at which a Sketch knows the CDF. On a grid it lies on the edge between two cells. The stretch up to
// the next knot is its panel.
type knot struct {
	// value is measured from the Transform's Center, and isn't rounded. slope is its derivative in z.
	z, value, slope float64
	// cdf holds the latent CDF and its first three derivatives.
	cdf  [4]float64
	next int32
	// piece is the one that the panel lies on. It is nil if the panel is the one cell, or point, between two pieces.
	piece *piece

	panel
	// areaBelow is the integral of the CDF up to value.
	areaBelow float64
}

// A panel holds the integrals of F and of F(1 - F) between two knots, and an estimate of their error.
type panel struct{ area, halfGap, doubt float64 }

// trace lays the knots and integrates over them. It reports false unless the mixture is valid and smooth: it needs
// Gaussian components, no period, and any limits and point masses on the grid.
func (s *Sketch) trace() bool {
	t := s.transform
	var buffer [usualPieces]float64
	offGrid := func(atom float64) bool { return s.grid.round(atom) != atom }
	if s.mixture.Kernel != Gaussian || s.mixture.Validate() != nil || slices.ContainsFunc(t.atoms(buffer[:0]), offGrid) {
		return false
	}
	if t.Periodic() {
		return false
	}
	s.layEnds()
	if !s.refine() {
		return false
	}
	var area float64
	s.halfGap = 0
	for k := &s.knots[0]; k != &s.knots[1]; k = &s.knots[k.next] {
		k.areaBelow = area
		area += k.area
		s.halfGap += k.halfGap
	}
	s.mean = t.uncentered(s.knots[1].value - area)
	return finite(s.mean, s.halfGap)
}

// bulk returns the latent interval outside which the components add nothing to the mean.
func (s *Sketch) bulk() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	bend := s.transform.bend()
	for i := range s.mixture.Components {
		c := &s.mixture.Components[i]
		reach := c.Scale * (5 + bend*c.Scale)
		low, high = widen(low, high, c.Center-reach)
		low, high = widen(low, high, c.Center+reach)
	}
	return low, high
}

// layEnds starts the list, with a knot at each end of each smooth piece within the bulk.
func (s *Sketch) layEnds() {
	low, high := s.bulk()
	half := s.transform.Step / 2
	s.pieces = s.transform.pieces(s.pieces[:0], grid{})
	start, _ := pieceAt(s.pieces, low).at(low)
	start = s.round(start)
	s.knots = append(s.knots[:0], knot{value: start - half, next: 1}, knot{cdf: [4]float64{1}})
	var latest int32
	for i := range s.pieces {
		p := &s.pieces[i]
		if p.high < low || p.low > high {
			continue
		}
		end, _ := p.at(min(p.high, high))
		end = s.round(end)
		if p.form != flat && start < end {
			latest = s.insert(latest, s.knotAt(p, start+half))
			if end-start > 3*half {
				latest = s.insert(latest, s.knotAt(p, end-half))
			}
			s.knots[latest].piece = nil
		}
		start = max(start, end)
	}
	s.knots[1].value = start + half
}

// round returns the point of the grid that is nearest to a value. Both are measured from the Transform's Center.
func (s *Sketch) round(value float64) float64 {
	if s.transform.Step == 0 {
		return value
	}
	return s.grid.round(s.transform.Center+value) - s.transform.Center
}

// insert puts k into the list after another knot, and returns its index.
func (s *Sketch) insert(after int32, k knot) int32 {
	index := int32(len(s.knots))
	k.next = s.knots[after].next
	s.knots[after].next = index
	s.knots = append(s.knots, k)
	return index
}

func (s *Sketch) knotAt(p *piece, value float64) knot {
	u := (value - p.level) / p.slope
	if p.form == linear {
		return s.newKnot(p, p.anchor+u, value, p.slope)
	}
	return s.newKnot(p, p.anchor+math.Asinh(u)/p.gain, value, p.slope*p.gain*coshAsinh(u))
}

func (s *Sketch) newKnot(p *piece, z, value, slope float64) knot {
	sum := s.latent.sweep(z, lower)
	return knot{z: z, value: value, slope: slope, cdf: [4]float64{sum.mass, sum.d1, sum.d2, sum.d3}, piece: p}
}

func (s *Sketch) oneCell(a, b *knot) bool { return b.value-a.value <= 1.5*s.transform.Step }

// refine halves panels, the widest first, until each one's error is a small share of halfGap. It reports whether that
// took a reasonable number of knots.
func (s *Sketch) refine() bool {
	const tolerance, mostKnots = 1e-3, 1000
	s.queue = s.queue[:0]
	var least float64 // that halfGap can be
	for i := int32(0); i != 1; i = s.knots[i].next {
		s.queue = append(s.queue, i)
		least += leastHalfGap(&s.knots[i], &s.knots[s.knots[i].next])
	}
	for done := 0; done < len(s.queue) && len(s.knots) < mostKnots; done++ {
		i := s.queue[done]
		a := &s.knots[i]
		b := &s.knots[a.next]
		a.panel = s.measure(a, b)
		if !(a.doubt > max(tolerance*least, 0x1p-50*(b.value-a.value), 0)) {
			continue
		}
		middle := s.middle(a, b)
		least += leastHalfGap(a, &middle) + leastHalfGap(&middle, b) - leastHalfGap(a, b)
		s.queue = append(s.queue, i, s.insert(i, middle))
	}
	return len(s.knots) < mostKnots
}

// leastHalfGap is a lower bound on a panel's halfGap, since F(1 - F) has one peak.
func leastHalfGap(a, b *knot) float64 {
	return (b.value - a.value) * min(a.cdf[0]*(1-a.cdf[0]), b.cdf[0]*(1-b.cdf[0]))
}

func (s *Sketch) middle(a, b *knot) knot {
	z := (a.z + b.z) / 2
	value, slope := a.piece.at(z)
	step := s.transform.Step
	if step == 0 {
		return s.newKnot(a.piece, z, value, slope)
	}
	return s.knotAt(a.piece, clamp(s.round(value-step/2)+step/2, a.value+step, b.value-step))
}

// measure integrates between two knots, by the Hermite rule of degree 7.
func (s *Sketch) measure(a, b *knot) panel {
	length := b.value - a.value
	fa, fb := a.cdf[0], b.cdf[0]
	chord := panel{area: length * (fa + fb) / 2, halfGap: length * (fa*(1-fa) + fb*(1-fb)) / 2}
	if a.piece == nil || s.oneCell(a, b) {
		return chord
	}
	// Integrating F less its mean at the ends keeps the error small where it is flat.
	h := b.z - a.z
	rise, gap := a.integrands(a.piece, (fa+fb)/2)
	nextRise, nextGap := b.integrands(a.piece, (fa+fb)/2)
	extra := hermite7(h, &rise, &nextRise)
	p := panel{area: chord.area + extra, halfGap: hermite7(h, &gap, &nextGap)}

	// A narrow component between the knots shows as a rise in F that its derivatives don't account for.
	hidden := math.Abs(fb - fa - hermite5(h, a.cdf[1:], b.cdf[1:]))
	p.doubt = hidden*length + math.Abs(extra-hermite5(h, rise[:3], nextRise[:3])) +
		math.Abs(p.halfGap-hermite5(h, gap[:3], nextGap[:3]))

	// On a grid the integrals are trapezoid sums, which differ by this term of Euler and Maclaurin.
	if step := s.transform.Step; step > 0 {
		da, db := step*step/12*a.cdf[1]/a.slope, step*step/12*b.cdf[1]/b.slope
		p.area += db - da
		p.halfGap += db*(1-2*fb) - da*(1-2*fa)
		widest := step / (h * min(a.slope, b.slope)) // cell, as a share of the panel
		p.doubt += (da + db) * min(widest*widest, 1)
	}
	// F only rises, so where it barely does, the chord is near enough.
	if most := length * math.Abs(fb-fa) / 2; 10*most < p.doubt {
		chord.doubt = 10 * most
		return chord
	}
	return p
}

// integrands returns F - base and F(1 - F), each times the slope, with their first three derivatives in z.
func (k *knot) integrands(p *piece, base float64) (rise, gap [4]float64) {
	// The slope is a constant or a cosh, so its derivatives repeat.
	rate := p.gain * p.gain
	w0, w1 := k.slope, rate*(k.value-p.level)
	w2, w3 := rate*w0, rate*w1
	timesSlope := func(g0, g1, g2, g3 float64) [4]float64 {
		return [4]float64{g0 * w0, g1*w0 + g0*w1, g2*w0 + 2*g1*w1 + g0*w2, g3*w0 + 3*(g2*w1+g1*w2) + g0*w3}
	}
	f0, f1, f2, f3 := k.cdf[0], k.cdf[1], k.cdf[2], k.cdf[3]
	c := 1 - 2*f0
	return timesSlope(f0-base, f1, f2, f3), timesSlope(f0*(1-f0), c*f1, c*f2-2*f1*f1, c*f3-6*f1*f2)
}

// hermite7 integrates over a length h, from a function's value and three derivatives at each end.
func hermite7(h float64, f, g *[4]float64) float64 {
	return h * ((f[0]+g[0])/2 + h*((f[1]-g[1])*(3./28)+h*((f[2]+g[2])*(1./84)+h*(f[3]-g[3])*(1./1680))))
}

// hermite5 is like hermite7, with two derivatives.
func hermite5(h float64, f, g []float64) float64 {
	return h * ((f[0]+g[0])/2 + h*((f[1]-g[1])*(1./10)+h*(f[2]+g[2])*(1./120)))
}
