package dist

import "math"

// TailIntegral integrates g(CDF(t)) over t < y, and adds the integral of g(Survival(t)) over t > y. g must be smooth,
// with g(0) = 0. With g(p) = p the result is E|Y - y|, and with g(p) = p² it is the continuous ranked probability
// score. The steps of a grid or a point mass are integrated as steps. The relative error is below 1e-6.
func (m Mixture) TailIntegral(y float64, g func(p float64) float64) float64 {
	w, ok := newWalker(m)
	if !ok || math.IsNaN(y) {
		return math.NaN()
	}
	sum := g(1) * math.Abs(y-clamp(y, w.first, w.last))
	if !w.tails(y, func(n node, tail float64) { sum += n.weight * g(tail) }) {
		return math.NaN()
	}
	return sum
}

// Skewness returns E[(Y - mean)³] / StdDev³. It is NaN for a constant.
func (m Mixture) Skewness() float64 {
	w, ok := newWalker(m)
	if !ok {
		return math.NaN()
	}
	mean, sd := m.MeanStdDev()
	mean = clamp(mean, w.first, w.last)
	// By parts, E[dⁿ] integrates n dⁿ⁻¹ times the tail, with the sign of d. The lower moments are taken again so that
	// an error in the mean does not count.
	var m1, m2, m3 float64
	ok = w.tails(mean, func(n node, tail float64) {
		d, gap := (n.y-mean+n.gap/2)/sd, n.gap/sd
		tail = math.Copysign(tail, n.y-mean) * n.weight / sd
		m1 += tail
		m2 += tail * 2 * d
		m3 += tail * (3*d*d + gap*gap/4)
	})
	if !ok {
		return math.NaN()
	}
	return (m3 - 3*m1*m2 + 2*m1*m1*m1) / math.Pow(m2-m1*m1, 1.5)
}

// Entropy returns -E[LogProb(Y)] in nats: the negative log-likelihood that the distribution expects. For a continuous
// target that is the differential entropy. On a grid it is the Shannon entropy plus ln Step.
func (m Mixture) Entropy() float64 {
	w, ok := newWalker(m)
	if !ok {
		return math.NaN()
	}
	t := w.transform
	var l latent
	l.init(m)
	var sum float64
	add := func(count, logMass, logUnit float64) {
		if mass := math.Exp(logMass); mass > 0 {
			sum -= count * mass * (logMass + logUnit)
		}
	}
	ok = w.walk(w.last, func(n node) {
		high := t.smoothLatent(n.edge) + n.shift
		switch {
		case t.Step == 0:
			add(n.weight, l.logLikelihood(high, high)-math.Log(t.slope(n.y)), 0)
		case n.weight == n.gap: // a single cell, which may be an atom's
			add(1, l.logLikelihood(m.latentInterval(n.y, n.y)), -math.Log(t.Step))
		default:
			add(n.weight/n.gap, l.logLikelihood(t.smoothLatent(n.edge-t.Step)+n.shift, high), -math.Log(t.Step))
		}
	})
	if !ok {
		return math.NaN()
	}
	unvisited := []float64{w.last}
	if t.Step == 0 {
		unvisited = t.atoms(nil)
	}
	for _, y := range unvisited {
		add(1, l.logLikelihood(t.Cell(y)), t.LogUnit(y))
	}
	return sum
}
