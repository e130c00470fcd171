package dist

import "math"

// Quantile returns the least y with CDF(y) ≥ p, or NaN if p is outside [0, 1]. For a continuous value the mass of the
// nearer tail is right to a relative 1e-9, as far as the spacing of float64 allows.
func (m Mixture) Quantile(p float64) float64 {
	if m.onCircle() {
		return m.Transform.wrap(m.centered().quantile(p))
	}
	var q quantileFinder
	if !q.init(m) {
		return math.NaN()
	}
	return q.find(p)
}

// Quantiles returns the Quantile at each level, in dst if that has room. The results are the same to the last bit, but
// come sooner, most of all for many levels in order.
func (m Mixture) Quantiles(dst, levels []float64) []float64 {
	dst = resize(dst, len(levels))
	if m.onCircle() {
		r := m.centered()
		for i, p := range levels {
			dst[i] = m.Transform.wrap(r.quantile(p))
		}
		return dst
	}
	var q quantileFinder
	ok := q.init(m)
	for i, p := range levels {
		dst[i] = math.NaN()
		if ok {
			dst[i] = q.find(p)
		}
	}
	return dst
}

// Median returns Quantile(0.5).
func (m Mixture) Median() float64 { return m.Quantile(0.5) }

// quantileFinder holds what the searches for a mixture's quantiles have in common.
type quantileFinder struct {
	shape     shape
	mixture   latent
	transform *Transform
	grid      grid

	outline

	// The latest search's first sweep, which the next may start from as well.
	start struct {
		z, side float64
		sum     tailSum
	}
}

// init reports whether m has quantiles.
func (q *quantileFinder) init(m Mixture) bool {
	if !m.usable() {
		return false
	}
	q.shape = shapes[m.Kernel]
	q.transform = m.Transform.orIdentity()
	q.mixture.init(m)
	q.grid = q.transform.grid()
	q.outline.init(q.shape, m.Components)
	return finite(q.all.center, q.all.scale) && q.minScale > 0
}

func widen(low, high, x float64) (float64, float64) { return lesser(low, x), greater(high, x) }

func (q *quantileFinder) find(p float64) float64 {
	t := q.transform
	if t.hasFlats() && 0 < p && p < 1 {
		// A level equal to CDF(y) lies on the top edge of y's cell. Neither the search's error nor the CDF's rounding
		// may carry it over, so the level is lowered a little. Only a continuous value far up would notice.
		y := t.value(q.grid, q.latent(p-1e-10*min(p, 1-p)-0x1p-50*p, t.Step > 0))
		if p < 1-1e-5 || t.Step > 0 || t.isAtom(y) {
			return y
		}
	}
	return t.value(q.grid, q.latent(p, false))
}

// latent returns the latent quantile at level p. If cellOnly is set, it may return another point with the same value.
func (q *quantileFinder) latent(p float64, cellOnly bool) float64 {
	switch {
	case !(0 <= p && p <= 1):
		return math.NaN()
	case p <= 0.5:
		return q.solve(p, lower, cellOnly)
	}
	return q.solve(1-p, upper, cellOnly)
}

// solve returns the latent point with the given mass, at most a half, on one side of it. It takes fourth-order steps
// and falls back on bisection when one leaves the bracket or gains too little.
func (q *quantileFinder) solve(mass, side float64, cellOnly bool) float64 {
	if mass == 0 {
		return math.Inf(int(side))
	}
	// The answer lies among the components' own quantiles.
	x := q.shape.tailPoint(mass)
	near := side * x * q.minScale
	far := side * x * q.maxScale
	low := q.minCenter + min(near, far)
	high := q.maxCenter + max(near, far)

	// After a step of this share of the narrowest scale, the error that is left is about 1e-11.
	lastStep := 4e-3
	if q.shape.kinked() {
		lastStep = 1e-6
	}
	z := q.guess(q.shape, mass, side, x)
	sum := q.begin(z, side)
	previous := math.Inf(1)
	const maxSweeps = 2200 // enough to bisect all of float64
	for range maxSweeps {
		if (sum.mass < mass) == (side == lower) {
			low = max(low, z)
		} else {
			high = min(high, z)
		}
		newton, step := sum.stepTo(mass)
		next := z - side*step
		size := math.Abs(newton) * max(1/q.minScale, sum.d1/sum.mass)
		switch {
		case sum.mass == mass:
			return z
		case size < lastStep:
			return next
		case cellOnly && size < 0.1 && q.settled(next, newton, size):
			return next
		case !(low <= next && next <= high && math.Abs(step) < previous/2):
			next = low + (high-low)/2
		}
		if next == z || !(low < high) {
			return next
		}
		previous, z = math.Abs(next-z), next
		sum = q.mixture.sweep(z, side)
	}
	return math.NaN()
}

// begin makes the first sweep of a search. No answer depends on which other levels were asked for.
func (q *quantileFinder) begin(z, side float64) tailSum {
	if s := &q.start; s.z != z || s.side != side {
		s.z, s.side, s.sum = z, side, q.mixture.sweep(z, side)
	}
	return q.start.sum
}

// settled reports whether the end of a short step has the quantile's value, whatever error the step has left. size is
// the step in the narrowest scale.
func (q *quantileFinder) settled(z, step, size float64) bool {
	doubt := step
	if !q.shape.kinked() {
		doubt *= 8 * size * size * size // 200 times what is usual
	}
	return q.transform.value(q.grid, z-doubt) == q.transform.value(q.grid, z+doubt)
}

// stepTo returns Newton's step and Householder's fourth-order step towards the target mass. Both work on the
// logarithm of the mass, which is close to a line or a parabola however far out the point is.
func (s tailSum) stepTo(target float64) (newton, householder float64) {
	hazard := s.d1 / s.mass
	r2 := s.d2 / s.d1
	r3 := s.d3 / s.d1
	newton = math.Log(target/s.mass) * (s.mass / s.d1)
	// The second and third derivatives of ln mass, over the first.
	g2 := r2 - hazard
	g3 := r3 - hazard*(3*r2-2*hazard)
	return newton, newton * (1 + newton*g2/2) / (1 + newton*(g2+newton*(g3/6)))
}
