package plain

import "math"

// The kernels of a mixture. For one target and each component, they add the
// log-likelihood of y to logLike, and set byCenter and byScale to its
// derivatives by the centre and by the logarithm of the scale.

// Gaussian scores the point y under N(center, scale²).
func Gaussian(logLike, byCenter, byScale, center, scale []Vec, y *Vec) {
	for k := range logLike {
		for i := range Lanes {
			precision := 1 / scale[k][i]
			e := (y[i] - center[k][i]) * precision
			logLike[k][i] += log(precision) - 0.5*e*e - lnSqrt2Pi
			byCenter[k][i], byScale[k][i] = e*precision, e*e-1
		}
	}
}

// Laplace scores the point y under exp(-|y - center|/scale) / 2·scale.
func Laplace(logLike, byCenter, byScale, center, scale []Vec, y *Vec) {
	for k := range logLike {
		for i := range Lanes {
			precision := 1 / scale[k][i]
			e := (y[i] - center[k][i]) * precision
			logLike[k][i] += log(precision) - abs(e) - math.Ln2
			byCenter[k][i], byScale[k][i] = sign(e)*precision, abs(e)-1
		}
	}
}

// The cell kernels score "y lies between low and high". A bounded cell scores
// its probability over its width, which tends to the density as the cell
// narrows to a point; an unbounded one scores its probability. Every density
// is taken relative to that at the cell's point nearest the centre, so nothing
// underflows however far out the cell lies.

// far stands for infinity, in scales from the centre.
const far = 1e9

// standardCell returns the ends a ≤ b of a cell in scales from the centre,
// mirrored (side = -1) if need be so that a+b ≥ 0.
func standardCell(low, high, center, precision float32) (a, b, side float32) {
	a, b = clamp((low-center)*precision, far), clamp((high-center)*precision, far)
	side = 1
	if a+b < 0 {
		a, b, side = -b, -a, -1
	}
	return a, b, side
}

// cellUnit returns what a cell's probability is divided by.
func cellUnit(width float32) float32 {
	if width > far {
		width = 1
	}
	return width
}

// GaussianCell scores the cell [low, high] under N(center, scale²).
func GaussianCell(logLike, byCenter, byScale, center, scale []Vec, low, high *Vec) {
	for k := range logLike {
		for i := range Lanes {
			precision := 1 / scale[k][i]
			a, b, side := standardCell(low[i], high[i], center[k][i], precision)
			width := min((high[i]-low[i])*precision, far)
			near := max(a, 0)
			atA := decay(-0.5 * min(a, 0) * a)
			atB := decay(-0.5 * min(width, b) * (b + near))
			mass := atA * mills(abs(a))
			if a < 0 {
				mass = sqrt2Pi - mass
			}
			mass -= atB * mills(b)
			shift, stretch := (atA-atB)/mass, (a*atA-b*atB)/mass
			density := mass / cellUnit(high[i]-low[i])
			if mid := 0.5 * (a + b); width*(1+mid) < 0.05 { // the tails would cancel: take the midpoint
				near, density, shift, stretch = mid, precision, mid, mid*mid-1
			}
			logLike[k][i] += log(density) - 0.5*near*near - lnSqrt2Pi
			byCenter[k][i], byScale[k][i] = side*shift*precision, stretch
		}
	}
}

// LaplaceCell scores the cell [low, high] under the Laplace kernel.
func LaplaceCell(logLike, byCenter, byScale, center, scale []Vec, low, high *Vec) {
	for k := range logLike {
		for i := range Lanes {
			precision := 1 / scale[k][i]
			a, b, side := standardCell(low[i], high[i], center[k][i], precision)
			width := min((high[i]-low[i])*precision, far)
			near := max(a, 0)
			atA, atB := decay(min(a, 0)), decay(-min(width, b))
			mass := 2 - atA - atB
			shift, stretch := (atA-atB)/mass, (a*atA-b*atB)/mass
			density := mass / cellUnit(high[i]-low[i])
			if mid := 0.5 * (a + b); width < 0.005 { // the tails would cancel: take the midpoint
				near, density, shift, stretch = mid, precision, sign(mid), mid-1
			}
			logLike[k][i] += log(density) - near - math.Ln2
			byCenter[k][i], byScale[k][i] = side*shift*precision, stretch
		}
	}
}

// Whiten scores one target of a full covariance, given the residual and the
// variance that the earlier targets leave. It standardises residual and sets
// precision to 1/√variance, or zeroes both where known is 0.
func Whiten(logLike, residual, precision, variance []Vec, known *Vec) {
	for k := range logLike {
		for i := range Lanes {
			p := 1 / sqrt(variance[k][i])
			e := residual[k][i] * p * known[i]
			logLike[k][i] += known[i] * (log(p) - 0.5*e*e - lnSqrt2Pi)
			residual[k][i], precision[k][i] = e, p*known[i]
		}
	}
}

// CellPoint sets y to a point of the cell [low, high], drawn from a stretch of at
// most spread around its middle. The middle of a half-open cell lies one unit
// inside it. Where the cell is the whole line, y and known are 0.
func CellPoint(y, known, low, high []Vec, noise *Noise, spread float32) {
	for k := range y {
		for i := range Lanes {
			noise[i] += weyl
			a, b, seen := max(low[k][i], -far), min(high[k][i], far), float32(1)
			if b-a > 1.5*far {
				seen = 0
			}
			if a == -far {
				a = b - 2
			}
			if b == far {
				b = a + 2
			}
			point := 0.5*(a+b) + (uniform(noise[i])-0.5)*min(b-a, spread)
			y[k][i], known[k][i] = point*seen, seen
		}
	}
}

// NearestTurn sets dst to each centre, moved by whole periods to lie as near as it can to y.
func NearestTurn(dst, center []Vec, y *Vec, period float32) {
	for k := range dst {
		for i := range Lanes {
			turns := clamp((y[i]-center[k][i])/period, 1e6) + wholeAbove
			dst[k][i] = center[k][i] + (turns-wholeAbove)*period
		}
	}
}

// wholeAbove is so large that adding it rounds a float32 to a whole number.
const wholeAbove = 3 << 22
