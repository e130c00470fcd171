package plain

import "math"

// normalAt returns P(X > |x|) and the density at x.
func normalAt(x float64) (tail, density float64) {
	e := exp64(-0.5 * x * x)
	return e * scaledTail(abs64(x)), e * (1 / sqrt2Pi)
}

// NormalSweep sums the mass below z (side = -1) or above it (side = 1), and its
// first three derivatives as z moves in the direction that makes it grow.
func NormalSweep(weight, center, scale []Vec64, z, side float64, mass, d1, d2, d3 *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			precision := 1 / scale[k][i]
			x := standard(z, center[k][i], side*precision)
			tail, density := normalAt(x)
			whole, part := beyond(x, tail)
			mass[i] += weight[k][i] * (whole + part)
			density *= weight[k][i] * precision
			d1[i] += density
			d2[i] += density * precision * x
			d3[i] += density * precision * precision * (x*x - 1)
		}
	}
}

// NormalCurve has a point z in each lane. It sums the mass above each as whole + part,
// where whole is the weight of the components whose centres lie above.
func NormalCurve(weight, center, scale []float64, z, whole, part *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			x := standard(z[i], center[k], 1/scale[k])
			tail, _ := normalAt(x)
			w, p := beyond(x, tail)
			whole[i] += weight[k] * w
			part[i] += weight[k] * p
		}
	}
}

// NormalDensity has a point z in each lane, and sums the density at each.
func NormalDensity(weight, center, scale []float64, z, density *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			precision := 1 / scale[k]
			_, d := normalAt(standard(z[i], center[k], precision))
			density[i] += weight[k] * precision * d
		}
	}
}

// NormalMoments sums E[(z - origin)ⁿ; low < z < high] for n = 0, 1 and 2.
func NormalMoments(weight, center, scale []Vec64, low, high, origin float64, mass, first, second *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			precision := 1 / scale[k][i]
			a := standard(low, center[k][i], precision)
			tailA, densityA := normalAt(a)
			b := standard(high, center[k][i], precision)
			tailB, densityB := normalAt(b)
			m0 := between(a, tailA, densityA, b, tailB, densityB, (high-low)*precision)
			m1, m2 := shifted(m0, densityA-densityB, m0+a*densityA-b*densityB, center[k][i]-origin, scale[k][i])
			mass[i] += weight[k][i] * m0
			first[i] += weight[k][i] * m1
			second[i] += weight[k][i] * m2
		}
	}
}

// tiltedBeyond is beyond for the density times exp(tilt·X + c), which is a normal density
// again, centred on tilt. It takes exponent = tilt·x + c, and so never forms a factor that overflows.
func tiltedBeyond(x, tilt, exponent float64) (whole, part float64) {
	return beyond(x-tilt, exp64(exponent-0.5*x*x)*scaledTail(min(far, abs64(x-tilt))))
}

// NormalTilted sums E[exp(rate·(z - origin)); low < z < high], where that exponent stays within ±708.
func NormalTilted(weight, center, scale []Vec64, low, high, origin, rate float64, sum *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			precision, tilt := 1/scale[k][i], rate*scale[k][i]
			wholeA, partA := tiltedBeyond(standard(low, center[k][i], precision), tilt, rate*(low-origin))
			wholeB, partB := tiltedBeyond(standard(high, center[k][i], precision), tilt, rate*(high-origin))
			all := exp64(min(expLimit, rate*(center[k][i]-origin)+0.5*tilt*tilt))
			sum[i] += weight[k][i] * (partA - partB + (wholeA-wholeB)*all)
		}
	}
}

// NormalSinh sums E[(sinh(gain·z) - origin)ⁿ] for n = 1 and 2. It keeps its digits however narrow a component is.
func NormalSinh(weight, center, scale []Vec64, gain, origin float64, first, second *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			s, b := sinh(gain*center[k][i]), gain*scale[k][i]
			e := expm1(b * b)
			mean := s*math.Sqrt(1+e) - origin
			first[i] += weight[k][i] * mean
			second[i] += weight[k][i] * (e*(1+0.5*e+(1+e)*s*s) + mean*mean)
		}
	}
}

// NormalDistance sums factor·E|z - other|, for an independent normal other with the given mean and variance.
func NormalDistance(weight, center, scale []Vec64, mean, variance, factor float64, sum *Vec64) {
	for k := range weight {
		for i := range Lanes64 {
			gap, sd := abs64(center[k][i]-mean), math.Sqrt(variance+scale[k][i]*scale[k][i])
			tail, density := normalAt(min(far, gap/sd))
			sum[i] += factor * weight[k][i] * (gap + 2*(sd*density-gap*tail))
		}
	}
}

// NormalPoints replaces each level by the standard quantile, for draws. It maps the Laplace kernel's
// quantile by a minimax rational function, with a relative error of 3e-13.
func NormalPoints(level []Vec64) {
	for k := range level {
		for i := range Lanes64 {
			t := laplacePoint(level[k][i])
			s := math.Sqrt(t)
			p := 1.2533141373152152 + s*(3.643849898147495+s*(7.82189459676272+
				s*(11.12935699359243+s*(11.978704628254958+s*(9.344827900411097+s*(5.147110434339734+
					s*(1.7216943901730304+s*(0.22481797069730275+s*0.007158428998332935))))))))
			q := 1 + s*(2.9073715754953806+s*(6.7409689452325985+
				s*(10.333627562558718+s*(12.499647826356249+s*(11.377136099242655+s*(7.903129705370924+
					s*(3.895607349975514+s*(1.2300617757351948+s*(0.15900465417160362+s*0.005061630276205883)))))))))
			level[k][i] = timesSign(t*p/q, level[k][i]-0.5)
		}
	}
}
