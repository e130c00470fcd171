package plain

import "math"

const (
	signBit   = 1 << 31
	sqrt2Pi   = 2.5066282746310002
	lnSqrt2Pi = 0.9189385332046728

	// Adding shifter rounds a float32 to a whole number, left in its low bits.
	shifter = 3 << 22

	// ln 2 in two parts; the first times any exponent is exact.
	ln2High = 0.693359375
	ln2Low  = math.Ln2 - ln2High

	// negligible is the logarithm below which a probability counts as 0. It keeps
	// denormals, which are slow, out of every product that follows.
	negligible = -40
)

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ signBit) }

func clamp(x, bound float32) float32 { return min(max(x, -bound), bound) }

func sign(x float32) float32 {
	s := math.Float32frombits(math.Float32bits(x)&signBit | 0x3f800000)
	if x == 0 {
		s = 0
	}
	return s
}

// flush returns x, or 0 where x is on its way to becoming a denormal.
func flush(x float32) float32 {
	if abs(x) < 1e-30 {
		x = 0
	}
	return x
}

// exp returns eˣ for |x| ≤ 87, as 2ⁿ·eʳ with |r| ≤ ln2/2.
func exp(x float32) float32 {
	shifted := x*math.Log2E + shifter
	n := shifted - shifter
	r := x - n*ln2High - n*ln2Low
	series := 1 + r*(1+r*(1./2+r*(1./6+r*(1./24+r*(1./120+r*(1./720))))))
	return math.Float32frombits(math.Float32bits(series) + math.Float32bits(shifted)<<23)
}

// decay returns eˣ for any x ≤ 0, and 0 where that is negligible.
func decay(x float32) float32 {
	e := exp(max(x, negligible))
	if x < negligible {
		e = 0
	}
	return e
}

// log1p returns ln(1+x) for -½ ≤ x ≤ 1, as 2·atanh(x/(2+x)).
func log1p(x float32) float32 {
	s := x / (2 + x)
	q := s * s
	return s * (2 + q*(2./3+q*(2./5+q*(2./7+q*(2./9+q*(2./11))))))
}

// log returns ln x for a positive, normal x, as ln(2ⁿ·m) with √½ ≤ m < √2.
func log(x float32) float32 {
	const sqrtHalf, one = 0x3f3504f3, 0x3f800000
	bits := math.Float32bits(x) + (one - sqrtHalf)
	n := float32(int32(bits>>23 - 127))
	m := math.Float32frombits(bits&(1<<23-1) + sqrtHalf)
	return n*math.Ln2 + log1p(m-1)
}

func sigmoid(x float32) float32 { return 1 / (1 + exp(clamp(-x, -negligible))) }

// sinCos returns the sine and cosine of an angle in turns, from those of its half.
func sinCos(turns float32) (sin, cos float32) {
	h := (turns - (turns + shifter - shifter)) * math.Pi
	q := h * h
	s := h * (1 + q*(-1./6+q*(1./120+q*(-1./5040+q*(1./362880+q*(-1./39916800))))))
	c := 1 + q*(-1./2+q*(1./24+q*(-1./720+q*(1./40320+q*(-1./3628800)))))
	return (s + s) * c, 1 - (s+s)*s
}

// mills returns the normal tail over the normal density, Q(x)/φ(x), for x ≥ 0.
// The polynomial is a least-squares fit with a relative error of 4e-8.
func mills(x float32) float32 {
	t := 1 / (1 + 0.25*x)
	return t * (0.24999999 + t*(0.250002431+t*(0.234276463+t*(0.204659386+t*(0.14715705+
		t*(0.161917665+t*(-0.0838541041+t*(0.244468584+t*(-0.205603135+t*0.0502898183)))))))))
}

// weyl is the step of a Noise stream: 2³² over the golden ratio.
const weyl = 0x9e3779b9

// uniform hashes a stream's state to a number in [0, 1). The multipliers are
// those of MurmurHash3's finaliser.
func uniform(state uint32) float32 {
	h := (state ^ state>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return float32(int32(h>>8)) * (1. / (1 << 24))
}
