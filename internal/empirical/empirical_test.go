package empirical_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/internal/empirical"
	"github.com/mixden/mixden/internal/expect"
)

func sortedDraws(n int, draw func() float64) []float64 {
	draws := make([]float64, n)
	for i := range draws {
		draws[i] = draw()
	}
	slices.Sort(draws)
	return draws
}

var positive = empirical.Support{Max: math.Inf(1)}

func TestQuantilesOfASkewedLaw(t *testing.T) {
	law := distuv.LogNormal{Sigma: 1, Src: rand.NewPCG(1, 0)}
	m := empirical.Mixture(sortedDraws(10_000, law.Rand), positive)
	empirical.Tilt(m, law.Mean(), law.StdDev())
	expect.Near(t, "mean", m.Mean(), law.Mean(), 1e-6)
	expect.Near(t, "sd", m.StdDev(), law.StdDev(), 1e-6)
	for _, p := range []float64{0.01, 0.05, 0.5, 0.95, 0.995} {
		expect.Near(t, "quantile", m.Quantile(p), law.Quantile(p), 0.06*law.Quantile(p))
	}
}

func TestCountsKeepTheirMasses(t *testing.T) {
	counts := empirical.Support{Step: 1, Max: math.Inf(1)}
	for _, rate := range []float64{0.01, 2, 40} {
		law := distuv.Poisson{Lambda: rate, Src: rand.NewPCG(2, 0)}
		m := empirical.Mixture(sortedDraws(10_000, law.Rand), counts)
		empirical.Tilt(m, law.Mean(), law.StdDev())
		expect.Near(t, "mean", m.Mean(), rate, 0.01*rate)
		for count := range 60 {
			expect.Near(t, "CDF", m.CDF(float64(count)), law.CDF(float64(count)), 0.01)
		}
	}
}

func TestAMassOnTheLimit(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	draws := sortedDraws(2000, func() float64 { return max(rng.NormFloat64()-1, 0) })
	zeros := slices.IndexFunc(draws, func(y float64) bool { return y > 0 })
	expect.Near(t, "P(0)", empirical.Mixture(draws, positive).CDF(0), float64(zeros)/2000, 0.001)
}

func TestAConstant(t *testing.T) {
	m := empirical.Mixture([]float64{0, 0, 0}, positive)
	empirical.Tilt(m, 1e-6, 1e-3)
	if err := m.Validate(); err != nil {
		t.Fatal(err)
	}
	expect.Near(t, "quantile", m.Quantile(0.99), 0, 0)
}
