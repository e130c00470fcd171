package search

import (
	"math"
	"math/rand/v2"
	"testing"
)

// strayed returns rows that were predicted with a variance of 1, and have up to twice some more.
func strayed(more, slope float64, seed uint64) (ms misses) {
	r := rand.New(rand.NewPCG(seed, 0))
	for range 4000 {
		growth := 2 * r.Float64()
		size := math.Abs(r.NormFloat64()) * math.Sqrt(1+growth*more)
		ms = append(ms, miss{size: size, variance: 1, slope: slope, growth: growth, weight: 1})
	}
	return ms
}

func TestTheBestVarianceIsTheOneThatRowsHave(t *testing.T) {
	for _, truth := range []float64{0, 0.5, 4, 300} {
		ms := strayed(truth, 1, 1)
		best := ms.bestVariance()
		if math.Abs(best-truth) > 0.25*truth+0.07 || ms.gainsFrom(best) != (truth > 0) {
			t.Errorf("rows with %g more get %g, which gains: %t", truth, best, ms.gainsFrom(best))
		}
	}
}

func TestSmallTargetsOnALogScaleDoNotWidenLargeOnes(t *testing.T) {
	ms := append(strayed(20, 1, 1), strayed(0, 100, 2)...)
	if best := ms.bestVariance(); best > 0.1 {
		t.Errorf("the rows that matter need no variance, and get %g", best)
	}
}

func TestNoMissesNeedNoVariance(t *testing.T) {
	var ms misses
	if best := ms.bestVariance(); best != 0 || ms.gainsFrom(best) {
		t.Errorf("they get %g", best)
	}
}
