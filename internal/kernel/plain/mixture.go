package plain

// The kernels in normal64.go and laplace64.go answer questions about a mixture
// in the variable z. Each adds its components' weighted terms to sums, lane by
// lane, so the order of the additions is the same for every instruction set.
// Copies of a component, with weight 0, fill the last Vec64. This file has what
// the two shapes share.

// standard returns z in scales from the centre. It is finite, so that its product with a density of 0 is 0.
func standard(z, center, precision float64) float64 { return clamp64((z-center)*precision, far) }

// beyond takes tail = P(X > |x|), and returns P(X > x) as whole + part, where whole
// is 0 or 1. Differences taken separately keep the digits of both tails.
func beyond(x, tail float64) (whole, part float64) {
	whole, part = 0, tail
	if x < 0 {
		whole, part = 1, -tail
	}
	return whole, part
}

// between returns P(a < X < b), from the tail and the density at each end.
func between(a, tailA, densityA, b, tailB, densityB, width float64) float64 {
	wholeA, partA := beyond(a, tailA)
	wholeB, partB := beyond(b, tailB)
	mass := (wholeA - wholeB) + (partA - partB)
	if width*(1+abs64(a)) < 1e-5 { // the tails would cancel: take a trapezoid
		mass = 0.5 * width * (densityA + densityB)
	}
	return mass
}

// shifted turns the partial moments E[Xⁿ] into the first and second of offset + scale·X.
func shifted(m0, m1, m2, offset, scale float64) (first, second float64) {
	m1 *= scale
	first = offset*m0 + m1
	return first, offset*(first+m1) + scale*(scale*m2)
}
