package dist

import "math"

// A Sketch answers what scoring asks of a Mixture, from one pass along its CDF. That is several times as fast as asking
// the Mixture each question, and a little less accurate: the mean and the CRPS are good to about 1e-5 of the spread on
// average, and 1e-3 at worst. The likelihood and the PIT are exact.
//
// The zero Sketch is ready for Reset. It must not be copied, and belongs to one goroutine.
type Sketch struct {
	mixture Mixture
	// traced is false for a mixture that the knots can't follow, which then answers for itself.
	traced    bool
	latent    latent
	transform *Transform
	grid      grid
	pieces    []piece
	// knots[0] starts a list in ascending order, which knots[1] ends.
	knots []knot
	queue []int32

	mean float64
	// halfGap is E|Y - Y'|/2 for two independent draws: the integral of F(1 - F).
	halfGap float64
}

// Reset makes s a Sketch of m, whose components must not change while s is in use.
func (s *Sketch) Reset(m Mixture) {
	s.mixture = m
	s.transform = m.Transform.orIdentity()
	s.grid = s.transform.grid()
	s.latent.init(m)
	s.traced = s.trace()
	if !s.traced {
		s.mean = m.Mean()
	}
}

// Mean returns E[Y].
func (s *Sketch) Mean() float64 { return s.mean }

// CRPS returns the continuous ranked probability score of y: the integral over t of (CDF(t) - 1{t ≥ y})².
func (s *Sketch) CRPS(y float64) float64 {
	if s.transform.Periodic() {
		return s.mixture.CircularCRPS(y)
	}
	if !s.traced {
		return s.mixture.TailIntegral(y, func(p float64) float64 { return p * p })
	}
	distance := 2*s.areaBelow(y) + (s.mean - y) // E|Y - y|
	return max(distance-s.halfGap, 0)
}

// areaBelow returns the integral of the CDF up to y.
func (s *Sketch) areaBelow(y float64) float64 {
	// The CDF is constant from y to the edge of its cell.
	edge := s.grid.edgeAbove(y) - s.transform.Center
	first, last := &s.knots[0], &s.knots[1]
	margin := s.transform.Step / 2 // edges that differ by less are the same
	switch {
	case !(edge > first.value+margin):
		return 0
	case edge >= last.value-margin:
		return y - s.mean
	}
	a := first
	for s.knots[a.next].value <= edge+margin {
		a = &s.knots[a.next]
	}
	area, cdf := a.areaBelow, a.cdf[0]
	if a.value < edge-margin && a.piece != nil {
		b := s.knotAt(a.piece, edge)
		area += s.measure(a, &b).area
		cdf = b.cdf[0]
	}
	return area + (y-s.transform.Center-edge)*cdf
}

// Quantile returns the quantile at a level that is not far out in a tail.
func (s *Sketch) Quantile(p float64) float64 {
	if !s.traced || !(1e-4 < p && p < 1-1e-4) {
		return s.mixture.Quantile(p)
	}
	a := &s.knots[0]
	for s.knots[a.next].cdf[0] < p {
		a = &s.knots[a.next]
	}
	b := &s.knots[a.next]
	if a.piece == nil || s.oneCell(a, b) {
		return s.grid.round(s.transform.Center + (a.value+b.value)/2)
	}
	// The panel is smooth, so a few of Householder's steps from its chord will do.
	z := a.z + (b.z-a.z)*(p-a.cdf[0])/(b.cdf[0]-a.cdf[0])
	const mostSteps = 4
	for range mostSteps {
		_, step := s.latent.sweep(z, lower).stepTo(p)
		if z += step; !(a.z <= z && z <= b.z) {
			break
		}
		if math.Abs(step) < (b.z-a.z)/30 {
			value, _ := a.piece.at(z)
			return s.grid.round(s.transform.Center + value)
		}
	}
	return s.mixture.Quantile(p)
}

// Observe returns the Mixture's LogProb of y, and the interval from P(Y < y) to P(Y ≤ y).
func (s *Sketch) Observe(y float64) (logProb float64, pit Interval) {
	m, t := s.mixture, s.transform
	if _, possible := t.recognise(s.grid, y); !s.traced || !possible {
		return m.LogProb(y), Interval{m.PIT(y, 0), m.PIT(y, 1)}
	}
	low, high := t.Cell(y)
	pit.High = s.latent.tail(high, lower)
	pit.Low = pit.High
	if low < high {
		pit.Low = s.latent.tail(low, lower)
	}
	const leastMass = 1e-6 // whose digits a difference of two chances keeps
	if mass := pit.Width(); mass > leastMass {
		return math.Log(mass) + t.LogUnit(y), pit
	}
	return s.latent.logLikelihood(low, high) + t.LogUnit(y), pit
}
