package schema

import "math"

// softness is the distance from the median, in interquartile ranges, at which compression sets in.
const softness = 2

// A Number standardises a numeric input. With Soft set, it first compresses the
// tails: x becomes asinh((x - Median)/Soft). Unlike clipping, that keeps far
// values apart, so the model can still tell that it is extrapolating.
type Number struct {
	Median float64 `json:"median,omitempty"`
	Soft   float64 `json:"soft,omitempty"`
	Mean   float64 `json:"mean"`
	SD     float64 `json:"sd"`
	// Binary marks a column of two values, which has nothing between them to embed or perturb.
	Binary bool `json:"binary,omitempty"`
}

func fitNumber(values Tally, soft bool) *Number {
	n := &Number{Binary: len(values.Values) <= 2}
	if soft && !n.Binary {
		n.Median = values.Quantile(0.5)
		n.Soft = softness * values.Spread()
	}
	n.Mean, n.SD = values.Map(n.compress).MeanSD()
	return n
}

func (n *Number) compress(x float64) float64 {
	if n.Soft == 0 {
		return x
	}
	return asinh((x - n.Median) / n.Soft)
}

// asinh is three times as fast as math.Asinh, and its error of 2e-16 is absolute near 0.
func asinh(x float64) float64 {
	if !(math.Abs(x) < 1e150) {
		return math.Asinh(x)
	}
	return math.Copysign(math.Log(math.Abs(x)+math.Sqrt(1+x*x)), x)
}

func (n *Number) encode(x float64) float32 {
	const bound = 1e6 // keeps a network's sums finite
	return float32(min(max((n.compress(x)-n.Mean)/n.SD, -bound), bound))
}
