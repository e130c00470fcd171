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

// knotAt returns the knot where a piece has the given value.
func (s *Sketch) knotAt(p *piece, value float64) knot {
	k := knot{piece: p}
	k.moveTo(value)
	s.complete(&k)
	return k
}

// moveTo sets the knot's place on its piece.
func (k *knot) moveTo(value float64) {
	p := k.piece
	u := (value - p.level) / p.slope
	k.value = value
	if p.form == linear {
		k.z = p.anchor + u
		k.slope = p.slope
	} else {
		k.z = p.anchor + math.Asinh(u)/p.gain
		k.slope = p.slope * p.gain * coshAsinh(u)
	}
}

// nudgeTo is moveTo, which needs no logarithm if the value is very near.
func (k *knot) nudgeTo(value float64) {
	const near = 1e-4 // whose cube is lost in rounding
	p := k.piece
	step := (value - k.value) / k.slope
	if p.form == linear || !(math.Abs(step*p.gain) < near) {
		k.moveTo(value)
		return
	}
	bend := p.gain * p.gain * (k.value - p.level)
	step -= bend / k.slope * step * step / 2
	k.z += step
	k.slope += step * (bend + p.gain*p.gain*k.slope*step/2)
	k.value = value
}

// complete finds what follows from a knot's place.
func (s *Sketch) complete(k *knot) {
	sum := s.latent.sweep(k.z, lower)
	k.cdf[0], k.cdf[1], k.cdf[2], k.cdf[3] = sum.mass, sum.d1, sum.d2, sum.d3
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
	// Each loop takes all the panels of one width. Its turns are independent, so the processor overlaps them.
	for done := 0; done < len(s.queue) && len(s.knots) < mostKnots; {
		waiting := s.queue[done:]
		done = len(s.queue)
		first := len(s.knots)
		for _, i := range waiting {
			if a := &s.knots[i]; !s.settle(a, &s.knots[a.next], tolerance*least) {
				s.queue = append(s.queue, i, s.insert(i, knot{piece: a.piece}))
			}
		}
		halves := s.queue[done:]
		for j := 0; j < len(halves); j += 2 {
			middle := &s.knots[halves[j+1]]
			s.placeBetween(middle, &s.knots[halves[j]], &s.knots[middle.next])
		}
		for i := first; i < len(s.knots); i++ {
			s.complete(&s.knots[i])
		}
		for j := 0; j < len(halves); j += 2 {
			a, middle := &s.knots[halves[j]], &s.knots[halves[j+1]]
			b := &s.knots[middle.next]
			least += leastHalfGap(a, middle) + leastHalfGap(middle, b) - leastHalfGap(a, b)
		}
	}
	return len(s.knots) < mostKnots
}

// settle measures the panel between two knots, and reports whether its error is within the tolerance.
func (s *Sketch) settle(a, b *knot, tolerance float64) bool {
	const steep = 0.6 // a rise in F that no one panel follows
	rounding := 0x1p-50 * (b.value - a.value)
	if b.cdf[0]-a.cdf[0] > steep && a.piece != nil && !s.oneCell(a, b) {
		return false
	}
	a.panel = s.measure(a, b)
	return !(a.doubt > max(tolerance, rounding, 0))
}

// leastHalfGap is a lower bound on a panel's halfGap, since F(1 - F) has one peak.
func leastHalfGap(a, b *knot) float64 {
	return (b.value - a.value) * min(a.cdf[0]*(1-a.cdf[0]), b.cdf[0]*(1-b.cdf[0]))
}

// placeBetween puts k halfway between two knots, or on the edge of a cell near there.
func (s *Sketch) placeBetween(k, a, b *knot) {
	k.z = (a.z + b.z) / 2
	k.value, k.slope = k.piece.at(k.z)
	if step := s.transform.Step; step > 0 {
		k.nudgeTo(clamp(s.round(k.value-step/2)+step/2, a.value+step, b.value-step))
	}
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
	var rise, gap, nextRise, nextGap [4]float64
	a.integrands(&rise, &gap, a.piece, (fa+fb)/2)
	b.integrands(&nextRise, &nextGap, a.piece, (fa+fb)/2)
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

// integrands sets rise to F - base and gap to F(1 - F), each times the slope, with their first three derivatives in z.
func (k *knot) integrands(rise, gap *[4]float64, p *piece, base float64) {
	// The slope is a constant or a cosh, so its derivatives repeat.
	rate := p.gain * p.gain
	w0, w1 := k.slope, rate*(k.value-p.level)
	w2, w3 := rate*w0, rate*w1
	timesSlope := func(dst *[4]float64, g0, g1, g2, g3 float64) {
		dst[0] = g0 * w0
		dst[1] = g1*w0 + g0*w1
		dst[2] = g2*w0 + 2*g1*w1 + g0*w2
		dst[3] = g3*w0 + 3*(g2*w1+g1*w2) + g0*w3
	}
	f0, f1, f2, f3 := k.cdf[0], k.cdf[1], k.cdf[2], k.cdf[3]
	c := 1 - 2*f0
	timesSlope(rise, f0-base, f1, f2, f3)
	timesSlope(gap, f0*(1-f0), c*f1, c*f2-2*f1*f1, c*f3-6*f1*f2)
}

// hermite7 integrates over a length h, from a function's value and three derivatives at each end.
func hermite7(h float64, f, g *[4]float64) float64 {
	return h * ((f[0]+g[0])/2 + h*((f[1]-g[1])*(3./28)+h*((f[2]+g[2])*(1./84)+h*(f[3]-g[3])*(1./1680))))
}

// hermite5 is like hermite7, with two derivatives.
func hermite5(h float64, f, g []float64) float64 {
	return h * ((f[0]+g[0])/2 + h*((f[1]-g[1])*(1./10)+h*(f[2]+g[2])*(1./120)))
}
