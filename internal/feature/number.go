package feature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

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

// fitNumber fits a Number to sorted values, of which at least two differ.
func fitNumber(sorted []float64, soft bool) *Number {
	lowest, highest := sorted[0], sorted[len(sorted)-1]
	n := &Number{SD: 1, Binary: !slices.ContainsFunc(sorted, func(x float64) bool { return x != lowest && x != highest })}
	if soft && !n.Binary {
		n.Median, n.Soft = quantile(sorted, 0.5), softness*spread(sorted)
	}
	compressed := make([]float64, len(sorted))
	for i, x := range sorted {
		compressed[i] = n.compress(x)
	}
	n.Mean, n.SD = meanSD(compressed)
	return n
}

// softness is the distance from the median, in interquartile ranges, at which compression sets in.
const softness = 2

func (n *Number) compress(x float64) float64 {
	if n.Soft == 0 {
		return x
	}
	return math.Asinh((x - n.Median) / n.Soft)
}

func (n *Number) encode(x float64) float32 {
	const bound = 1e6 // keeps a network's sums finite
	return float32(min(max((n.compress(x)-n.Mean)/n.SD, -bound), bound))
}

func quantile(sorted []float64, p float64) float64 {
	return sorted[min(int(p*float64(len(sorted))), len(sorted)-1)]
}

// spread returns the interquartile range or, where ties make that 0, the median
// distance of the other values from the tie. It is 0 only if all are equal.
func spread(sorted []float64) float64 {
	if iqr := quantile(sorted, 0.75) - quantile(sorted, 0.25); iqr > 0 {
		return iqr
	}
	var distances []float64
	for _, x := range sorted {
		if d := math.Abs(x - quantile(sorted, 0.5)); d > 0 {
			distances = append(distances, d)
		}
	}
	if len(distances) == 0 {
		return 0
	}
	slices.Sort(distances)
	return quantile(distances, 0.5)
}

// meanSD returns the moments of sorted values, with an sd of 1 if they are all
// equal. It works relative to their range, so that no square overflows or vanishes.
func meanSD(sorted []float64) (mean, sd float64) {
	low, width := sorted[0], sorted[len(sorted)-1]-sorted[0]
	if width == 0 {
		return low, 1
	}
	shares := make([]float64, len(sorted))
	for i, x := range sorted {
		shares[i] = (x - low) / width
	}
	mean, sd = stat.PopMeanStdDev(shares, nil)
	return low + width*mean, width * sd
}

// sortedKnown returns the values that aren't NaN, in order.
func sortedKnown(values []float64) []float64 {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(sorted)
	return sorted
}
