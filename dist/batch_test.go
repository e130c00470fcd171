package dist_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/mixden/mixden/dist"
)

// Copies of the components, each with its share of the weight, make the same distribution. Their numbers leave vectors
// and batches full, nearly empty and in between.
func TestCopiesOfComponentsChangeNoAnswer(t *testing.T) {
	rng := seeded(8)
	ask := func(m dist.Mixture, y float64) []float64 {
		return []float64{m.CDF(y), m.LogProb(y), m.Quantile(0.3), m.Mean(), m.StdDev(), m.UpperShortfall(0.8), m.Entropy(),
			m.TailIntegral(y, func(p float64) float64 { return p * p })}
	}
	for _, kernel := range kernels {
		for _, transform := range transforms {
			m := randomMixture(rng, kernel, transform.Transform, 5)
			y, tolerance := m.Rand(rng), 1e-8
			if onGrid(m) {
				tolerance = 1e-5
			}
			want := ask(m, y)
			for _, copies := range []int{8, 13, 64} {
				many := m
				many.Components = slices.Repeat(m.Components, copies)
				for i := range many.Components {
					many.Components[i].Weight /= float64(copies)
				}
				for i, got := range ask(many, y) {
					near(t, fmt.Sprintf("%v, %s, %d copies: answer %d", kernel, transform.name, copies, i), got, want[i],
						tolerance*(1+math.Abs(want[i])))
				}
				if n := testing.AllocsPerRun(1, func() { many.MeanStdDev(); many.Median(); many.LogProb(y) }); n > 0 {
					t.Errorf("%d components: %v allocations", len(many.Components), n)
				}
			}
		}
	}
}

// Scales range from far below a cell to far above, so that components land on both sides of each limit between methods.
func TestMomentsOfCountsMatchTheirSums(t *testing.T) {
	rng := seeded(9)
	for trial := range 3000 {
		transform := &dist.Transform{
			Center: float64(3 * rng.IntN(2)),
			Spread: math.Exp(2.5 * rng.Float64()),
			Step:   1,
			Min:    new(0.0),
			Warp:   &dist.Warp{Shift: 1.5 * rng.Float64(), Gain: 0.2 + 0.8*rng.Float64(), Low: 0.6*rng.Float64() - 0.3, High: 6},
		}
		m := randomMixture(rng, kernels[trial%2], transform, 1+trial%3)
		median := m.Median()
		var first, second float64
		for y, last := 0.0, m.Quantile(1-1e-15); y <= last; y++ {
			p := m.Prob(y)
			first += p * (y - median)
			second += p * (y - median) * (y - median)
		}
		sd := math.Sqrt(second - first*first)
		near(t, fmt.Sprint("Mean ", trial), m.Mean(), median+first, 1e-4*sd+1e-9)
		near(t, fmt.Sprint("StdDev ", trial), m.StdDev(), sd, 1e-4*sd+1e-4*math.Exp(-1e3*sd))
	}
}

func TestQuantilesOfASpikeAmongOutliers(t *testing.T) {
	for _, kernel := range kernels {
		m := gaussians(nil, 0.02, -1, 0.1, 0.45, 0, 1e-3, 0.45, 1e-3, 2e-3, 0.01, 0, 1, 0.07, 2, 0.2)
		m.Kernel = kernel
		checkQuantiles(t, m)
		for p := 0.001; p < 1; p += 0.001 {
			near(t, "CDF(Quantile(p))", m.CDF(m.Quantile(p)), p, 1e-9*p)
		}
	}
}
