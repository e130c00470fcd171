package plain

// laplaceAt returns P(X > |x|), which is also the density at x.
func laplaceAt(x float64) float64 { return 0.5 * exp64(-abs64(x)) }

// LaplaceSweep is NormalSweep for the Laplace kernel.
func LaplaceSweep(weight, center, scale []Vec64, z, side float64, mass, d1, d2, d3 *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			precision := 1 / scale[k][i]
			x := standard(z, center[k][i], side*precision)
			tail := laplaceAt(x)
			whole, part := beyond(x, tail)
			mass[i] += weight[k][i] * (whole + part)
			unit := weight[k][i] * precision
			d1[i] += tail * unit
			d2[i] += part * unit * precision
			d3[i] += tail * unit * precision * precision
		}
	}
}

// LaplaceCurve is NormalCurve for the Laplace kernel.
func LaplaceCurve(weight, center, scale []float64, z, whole, part *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			x := standard(z[i], center[k], 1/scale[k])
			w, p := beyond(x, laplaceAt(x))
			whole[i] += weight[k] * w
			part[i] += weight[k] * p
		}
	}
}

// LaplaceDensity is NormalDensity for the Laplace kernel.
func LaplaceDensity(weight, center, scale []float64, z, density *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			precision := 1 / scale[k]
			d := laplaceAt(standard(z[i], center[k], precision))
			density[i] += weight[k] * precision * d
		}
	}
}

// laplaceExcess returns the tail at x, E[X; X > x], and E[X²; X > x] - 2·P(X > x).
func laplaceExcess(x float64) (tail, first, second float64) {
	tail = laplaceAt(x)
	return tail, tail * (abs64(x) + 1), tail * x * (abs64(x) + 2)
}

// LaplaceMoments is NormalMoments for the Laplace kernel.
func LaplaceMoments(weight, center, scale []Vec64, low, high, origin float64, mass, first, second *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			precision := 1 / scale[k][i]
			a := standard(low, center[k][i], precision)
			tailA, firstA, secondA := laplaceExcess(a)
			b := standard(high, center[k][i], precision)
			tailB, firstB, secondB := laplaceExcess(b)
			m1, m2 := firstA-firstB, secondA-secondB
			m0 := between(a, tailA, tailA, b, tailB, tailB, (high-low)*precision)
			m1, m2 = shifted(m0, m1, m2+2*m0, center[k][i]-origin, scale[k][i])
			mass[i] += weight[k][i] * m0
			first[i] += weight[k][i] * m1
			second[i] += weight[k][i] * m2
		}
	}
}

// meanExp returns the mean of exp over the interval between a and b.
func meanExp(a, b float64) float64 {
	fall := min(-1e-100, -abs64(a-b))
	return exp64(max(a, b)) * (expm1(fall) / fall)
}

// LaplaceTilted is NormalTilted for the Laplace kernel. The integrand's logarithm is a line on each side of the centre.
func LaplaceTilted(weight, center, scale []Vec64, low, high, origin, rate float64, sum *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			c, precision := center[k][i], 1/scale[k][i]
			corner := min(high, max(low, c))
			atCorner := rate*(corner-origin) - abs64(corner-c)*precision
			left := (corner - low) * meanExp(rate*(low-origin)-abs64(low-c)*precision, atCorner)
			right := (high - corner) * meanExp(rate*(high-origin)-abs64(high-c)*precision, atCorner)
			sum[i] += 0.5 * weight[k][i] * precision * (left + right)
		}
	}
}

// LaplaceSinh is NormalSinh for the Laplace kernel. The variance is finite only if gain·scale < ½.
func LaplaceSinh(weight, center, scale []Vec64, gain, origin float64, first, second *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			s, b := sinh(gain*center[k][i]), gain*scale[k][i]
			q := b * b
			cosh := 1 / (1 - q) // E[cosh bX]
			odd, even := 2*q, q*q*(5-2*q)*cosh*cosh
			mean := s*cosh - origin
			first[i] += weight[k][i] * mean
			second[i] += weight[k][i] * ((odd+s*s*(odd+even))/(1-4*q) + mean*mean)
		}
	}
}

// laplacePoint returns the distance from the centre of the quantile at a level. The nearer
// tail counts as at least 2⁻⁵⁴, which is half the spacing of uniform random numbers.
func laplacePoint(level float64) float64 {
	tail := max(0x1p-54, min(level, 1-level))
	return log1p64((0.5 - tail) / tail)
}

// LaplacePoints is NormalPoints for the Laplace kernel.
func LaplacePoints(level []Vec64) {
	for k := range level {
		for i := range Lanes64 {
			level[k][i] = timesSign(laplacePoint(level[k][i]), level[k][i]-0.5)
		}
	}
}
