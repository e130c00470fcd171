package plain

import "math"

const (
	signBit64 = 1 << 63
	one64     = 1023 << 52 // the bits of 1

	// Adding shifter64 rounds a float64 to a whole number, left in its low bits.
	shifter64 = 3 << 51

	// ln 2 in two parts; the first times any exponent is exact.
	ln2High64 = 0x1.62e42feep-1
	ln2Low64  = math.Ln2 - ln2High64

	// The exponential of anything between ±expLimit is a normal float64.
	expLimit = 708
)

func abs64(x float64) float64 { return math.Float64frombits(math.Float64bits(x) &^ signBit64) }

// timesSign returns y, negated if x has its sign bit set.
func timesSign(y, x float64) float64 {
	return math.Float64frombits(math.Float64bits(y) ^ math.Float64bits(x)&signBit64)
}

// clamp64 lets a NaN through.
func clamp64(x, bound float64) float64 { return min(bound, max(-bound, x)) }

// splitExp returns 2ⁿ and eʳ-1, where x = n·ln2 + r and |r| ≤ ln2/2, for |x| ≤ expLimit. The polynomial
// is a Chebyshev fit. Its even and odd terms are summed apart, which halves the wait for the result.
func splitExp(x float64) (power, rest float64) {
	shifted := x*math.Log2E + shifter64
	n := shifted - shifter64
	r := x - n*ln2High64 - n*ln2Low64
	q := r * r
	even := 0.5000000000000001 + q*(0.041666666666624164+q*(0.0013888888917196719+
		q*(2.4801521322368692e-05+q*2.7620075879983367e-07)))
	odd := 0.16666666666666669 + q*(0.008333333333330065+q*(0.00019841269863040545+
		q*(2.7557268480310024e-06+q*2.5100375832561234e-08)))
	return math.Float64frombits(math.Float64bits(shifted)<<52 + one64), r + q*(even+r*odd)
}

// exp64 returns eˣ for x ≤ expLimit, and 0 where that would be a denormal.
func exp64(x float64) float64 {
	power, rest := splitExp(max(-expLimit, x))
	if x < -expLimit {
		power = 0
	}
	return power + power*rest
}

// expm1 returns eˣ-1, with x held within ±expLimit.
func expm1(x float64) float64 {
	power, rest := splitExp(clamp64(x, expLimit))
	return (power - 1) + power*rest
}

func sinh(x float64) float64 {
	e := expm1(abs64(x))
	return timesSign(0.5*(e+e/(e+1)), x)
}

// log1p64 returns ln(1+x) for x ≥ 0, as n·ln2 + 2·atanh s, where 1+x = 2ⁿ·m with √½ ≤ m < √2, and s = (m-1)/(m+1).
func log1p64(x float64) float64 {
	const sqrtHalf, twoTo52 = 0x3fe6a09e667f3bcd, 0x433 << 52
	exponent := (math.Float64bits(1+x) + (one64 - sqrtHalf)) >> 52
	n := math.Float64frombits(exponent|twoTo52) - (1<<52 + 1023)
	power := math.Float64frombits(exponent << 52)
	s := (x + (1 - power)) / (x + (1 + power))
	q := s * s
	r := q * q
	even := 2./3 + r*(2./7+r*(2./11+r*(2./15+r*(2./19))))
	odd := 2./5 + r*(2./9+r*(2./13+r*(2./17+r*(2./21))))
	return n*math.Ln2 + s*(2+q*(even+q*odd))
}

func asinh(x float64) float64 { return timesSign(log1p64(abs64(x)+x*x/(1+math.Sqrt(1+x*x))), x) }

// scaledTail returns P(X > x)·exp(x²/2) for a standard normal X and 0 ≤ x ≤ 1e30. It is a minimax
// rational function, with a relative error of 5e-17 near 0 and of 2e-15 in the tail.
func scaledTail(x float64) float64 {
	p := 0.5 + x*(0.7895027958153191+x*(0.6151642601683321+x*(0.3043573782361184+x*(0.104412527343901+
		x*(0.0256622917767966+x*(0.0045196700237793526+x*(0.0005521173696176117+x*(4.279316071958532e-05+
			x*1.628101053821695e-06))))))))
	q := 1 + x*(2.3768901524334978+x*(2.6268124756879576+x*(1.7821243189954867+x*(0.8245096148767301+
		x*(0.2728379903822796+x*(0.06570161713542512+x*(0.011436399219492634+x*(0.0013880340537390779+
			x*(0.00010726654662052642+x*4.081044135465998e-06)))))))))
	return p / q
}

// Sinh sets dst = sinh x, with x held within ±708.
func Sinh(dst, x []Vec64) {
	for k := range dst {
		for i := range Lanes64 {
			dst[k][i] = sinh(x[k][i])
		}
	}
}

// Asinh sets dst = asinh x, where x² is finite.
func Asinh(dst, x []Vec64) {
	for k := range dst {
		for i := range Lanes64 {
			dst[k][i] = asinh(x[k][i])
		}
	}
}
