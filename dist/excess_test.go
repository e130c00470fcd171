package dist_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
)

func checkExcess(t *testing.T, m dist.Mixture, v, excess, limited, tolerance float64) {
	t.Helper()
	agrees := func(got, want float64) bool { return got == want || math.Abs(got-want) <= tolerance*math.Abs(want) }
	if got := m.Excess(v); !agrees(got, excess) {
		t.Errorf("Excess(%v) is %v, want %v", v, got, excess)
	}
	if got := m.Limited(v); !agrees(got, limited) {
		t.Errorf("Limited(%v) is %v, want %v", v, got, limited)
	}
}

// normalExcess is the closed form of E[max(Y - v, 0)] for a Gaussian.
func normalExcess(mean, sd, v float64) float64 {
	z := (v - mean) / sd
	return sd * (distuv.UnitNormal.Prob(z) - z*distuv.UnitNormal.CDF(-z))
}

func TestExcessOfGaussians(t *testing.T) {
	m := dist.Mixture{Components: []dist.Component{
		{Weight: 0.3, Center: -4, Scale: 1},
		{Weight: 0.7, Center: 6, Scale: 2},
	}}
	for _, v := range []float64{-1000, -5, 0.5, 3, 7, 26, 1000} {
		excess := 0.3*normalExcess(-4, 1, v) + 0.7*normalExcess(6, 2, v)
		checkExcess(t, m, v, excess, 3-excess, 1e-6)
	}
	checkExcess(t, m, math.Inf(1), 0, 3, 1e-9)
	checkExcess(t, m, math.Inf(-1), math.Inf(1), math.Inf(-1), 0)
	if !math.IsNaN(m.Excess(math.NaN())) || !math.IsNaN(dist.Mixture{}.Limited(1)) {
		t.Error("want NaN for no value, and for no distribution")
	}
}

func TestExcessOfALaplace(t *testing.T) {
	m := dist.Mixture{Kernel: dist.Laplace, Components: []dist.Component{{Weight: 1, Center: 1, Scale: 2}}}
	for _, v := range []float64{-3, 1.5, 2, 40} {
		excess := max(1-v, 0) + math.Exp(-math.Abs(v-1)/2)
		checkExcess(t, m, v, excess, 1-excess, 1e-6)
	}
}

func TestExcessOfATargetWithALimit(t *testing.T) {
	m := dist.Mixture{
		Components: []dist.Component{{Weight: 1, Center: -1, Scale: 2}},
		Transform:  &dist.Transform{Spread: 1, Min: new(0.0)},
	}
	mean := normalExcess(-1, 2, 0)
	checkExcess(t, m, -2, mean+2, -2, 1e-6)
	checkExcess(t, m, 0, mean, 0, 1e-6)
	checkExcess(t, m, 1.5, normalExcess(-1, 2, 1.5), mean-normalExcess(-1, 2, 1.5), 1e-6)
}

func TestExcessOfCountsIsASumOverCells(t *testing.T) {
	latent := distuv.Normal{Mu: 5, Sigma: 2}
	m := dist.Mixture{
		Components: []dist.Component{{Weight: 1, Center: latent.Mu, Scale: latent.Sigma}},
		Transform:  &dist.Transform{Spread: 1, Step: 1, Min: new(0.0)},
	}
	for _, v := range []float64{0.5, 3, 5, 6.25, 12} {
		var excess, limited float64
		for y := 1.0; y < 40; y++ {
			chance := latent.Survival(y-0.5) - latent.Survival(y+0.5)
			excess += chance * max(y-v, 0)
			limited += chance * min(y, v)
		}
		checkExcess(t, m, v, excess, limited, 1e-3)
	}
}
