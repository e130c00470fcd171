package dist_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
)

var degrees = &dist.Transform{Center: 180, Spread: 100, Period: 360}

func TestDueNorthIsAWrappedGaussian(t *testing.T) {
	m := gaussians(degrees, 0.5, -1.78, 0.12, 0.5, 1.82, 0.12) // 2° twice, a turn apart
	line := distuv.Normal{Mu: 2, Sigma: 12}
	near(t, "Mean", m.Mean(), 2, 1e-9)
	near(t, "StdDev", m.StdDev(), 12, 1e-9)
	near(t, "NoiseSD", m.NoiseSD(), 12, 1e-9)
	near(t, "LogProb", m.LogProb(350), line.LogProb(-10), 1e-9)
	near(t, "CDF", m.CDF(10), line.CDF(10)-line.CDF(0), 1e-9)
	near(t, "Survival", m.Survival(350), line.CDF(0)-line.CDF(-10), 1e-9)
	near(t, "PIT", m.PIT(350, 0.5), line.CDF(-10), 1e-9)
	near(t, "Quantile", m.Quantile(0.05), 360+line.Quantile(0.05), 1e-6)
	near(t, "mass between", math.Exp(m.LogProbBetween(350, 370)), line.CDF(10)-line.CDF(-10), 1e-9)
	for _, in := range append(m.HighestDensity(0.9), m.Central(0.9)) {
		near(t, "an interval's start", in.Low, 360+line.Quantile(0.05), 1e-5)
		near(t, "its end", in.High, 360+line.Quantile(0.95), 1e-5)
	}
	if modes := m.Modes(); len(modes) != 1 || math.Abs(modes[0].Value-2) > 1e-4 {
		t.Errorf("the modes are %v", modes)
	}
}

func TestCircularAnswersMatchDraws(t *testing.T) {
	whole := &dist.Transform{Spread: 100, Step: 1, Period: 360, PeriodStart: -180}
	for _, kernel := range kernels {
		for _, transform := range []*dist.Transform{degrees, whole} {
			m := gaussians(transform, 0.55, 1.7, 0.3, 0.35, -0.2, 0.2, 0.1, 0, 2)
			m.Kernel = kernel
			draws := make([]float64, 40_000)
			m.Sample(draws, seeded(1))
			region := m.HighestDensity(0.8)
			var below, inRegion, distance, spread float64
			radians := make([]float64, len(draws))
			for i, y := range draws {
				if y < transform.PeriodStart || y >= transform.PeriodStart+360 {
					t.Fatalf("%v is outside the period", y)
				}
				radians[i] = y * math.Pi / 180
				distance += math.Abs(transform.Gap(y, 100))
				spread += math.Abs(transform.Gap(y, draws[(i+1)%len(draws)]))
				if y <= 170 {
					below++
				}
				for _, in := range region {
					if in.Contains(y) || in.Contains(y+360) {
						inRegion++
					}
				}
			}
			n := float64(len(draws))
			near(t, "Mean", transform.Gap(m.Mean(), stat.CircularMean(radians, nil)*180/math.Pi), 0, 3)
			near(t, "CDF", m.CDF(170), below/n, 0.008)
			near(t, "the densest region", inRegion/n, 0.8, 0.01)
			near(t, "CircularCRPS", m.CircularCRPS(100), (distance-spread/2)/n, 0.6)
			near(t, "the number of modes", float64(len(m.Modes())), 2, 0)
		}
	}
}
