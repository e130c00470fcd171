package score_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/expect"
	"github.com/mixden/mixden/score"
)

var (
	warp    = &dist.Warp{Gain: 0.8, Low: -2, High: 6}
	ratings = &dist.Transform{Center: 3, Spread: 1, Step: 1, Min: new(1.0), Max: new(5.0)}
)

func normal(center, scale float64, transform *dist.Transform) dist.Mixture {
	return dist.Mixture{Components: []dist.Component{{Weight: 1, Center: center, Scale: scale}}, Transform: transform}
}

func randomMixture(rng *rand.Rand, kernel dist.Kernel, transform *dist.Transform, size int) dist.Mixture {
	m := dist.Mixture{Kernel: kernel, Transform: transform}
	for range size {
		scale := 0.1 * math.Exp(2*rng.Float64())
		m.Components = append(
			m.Components,
			dist.Component{Weight: 1 / float64(size), Center: scale * rng.NormFloat64(), Scale: scale},
		)
	}
	return m
}

func readJSON(t *testing.T, name string, value any) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, value); err != nil {
		t.Fatal(err)
	}
}

func TestCRPSAgainstScoringrules(t *testing.T) {
	var cases []struct {
		Name    string
		Mixture dist.Mixture
		Y, CRPS float64
	}
	readJSON(t, "reference.json", &cases)
	for _, c := range cases {
		expect.Near(t, fmt.Sprint(c.Name, " at ", c.Y), score.CRPS(c.Mixture, c.Y), c.CRPS, 1e-6*c.CRPS)
	}
}

// The sum is exact for a CDF that steps only at multiples of its width, and else good to the square of that width.
func TestCRPSIsTheIntegral(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, kernel := range []dist.Kernel{dist.Gaussian, dist.Laplace} {
		for _, transform := range []*dist.Transform{
			ratings,
			{Center: 3, Spread: 2, Warp: warp, Step: 1.0 / 128, Min: new(0.0)},
			{Center: 3, Spread: 2, Warp: warp, Step: 0.5, Max: new(5.125), Masses: []float64{2.25}},
			{Center: 3, Spread: 2, Warp: warp, Min: new(2.0), Masses: []float64{3.5}},
		} {
			m := randomMixture(rng, kernel, transform, 5)
			for _, y := range []float64{-4, 2, 3.25, 9} {
				const width = 1.0 / 1024
				var want float64
				for x := -30 + width/2; x < 50; x += width {
					miss := m.CDF(x)
					if x > y {
						miss--
					}
					want += miss * miss * width
				}
				expect.Near(t, fmt.Sprintf("CRPS at %v of %v under %+v", y, kernel, transform), score.CRPS(m, y), want, 1e-6*want)
			}
		}
	}
}

func TestCRPSAtTheExtremes(t *testing.T) {
	constant := normal(0, 1, &dist.Transform{Spread: 1, Min: new(7.0), Max: new(7.0)})
	expect.Near(t, "a constant", score.CRPS(constant, 4), 3, 0)
	m := dist.Mixture{
		Kernel:     dist.Laplace,
		Components: []dist.Component{{Weight: 0.5, Center: -50, Scale: 1e-9}, {Weight: 0.5, Center: 50, Scale: 1e-9}},
	}
	expect.Near(t, "two spikes", score.CRPS(m, 0), 25, 1e-7)
	expect.Near(t, "far from zero", score.CRPS(normal(0, 1, &dist.Transform{Center: 1e9, Spread: 1, Warp: warp}), 1e9+1),
		score.CRPS(normal(0, 1, &dist.Transform{Spread: 1, Warp: warp}), 1), 1e-6)
	for _, bad := range []float64{
		score.CRPS(dist.Mixture{}, 0), score.CRPS(normal(0, -1, nil), 0), score.CRPS(m, math.NaN()),
	} {
		if !math.IsNaN(bad) {
			t.Errorf("bad input scored %v", bad)
		}
	}
}

func TestCoversCountsTies(t *testing.T) {
	m := normal(0, 0.5, ratings)
	for y, want := range map[float64]bool{1: false, 1.5: false, 2: true, 4: true, 4.0000001: true, 5: false} {
		if score.Covers(m, y, 0.9) != want {
			t.Errorf("Covers(%v) = %v for %v", y, !want, m.Central(0.9))
		}
	}
}

func TestSummaryOfATrueForecast(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	var continuous, tied score.Accumulator
	for range 20000 {
		m := normal(rng.NormFloat64(), 1, nil)
		continuous.Add(m, m.Rand(rng), 1)
		m.Transform = ratings
		tied.Add(m, m.Rand(rng), 1)
	}
	s := continuous.Summary()
	expect.Near(t, "NLL", s.NLL, math.Log(2*math.Pi*math.E)/2, 0.02)
	expect.Near(t, "CRPS", s.CRPS, 1/math.SqrtPi, 0.01)
	expect.Near(t, "RMSE", s.RMSE, 1, 0.02)
	expect.Near(t, "MAE", s.MAE, math.Sqrt(2/math.Pi), 0.02)
	expect.Near(t, "Coverage90", s.Coverage90, 0.9, 0.01)
	expect.Near(t, "Width90", s.Width90, 2*1.644853626951472, 1e-9)
	expect.Near(t, "Coverage90 with ties", tied.Summary().Coverage90, 0.9, 0.01)
	expect.Near(t, "BiasError", s.BiasError, 1/math.Sqrt(20000), 2e-4)
	expect.Near(t, "Balance of values that cancel", s.Balance, 0, 0)
	for bin, share := range tied.Summary().PIT {
		expect.Near(t, "share of a PIT bin", s.PIT[bin], 0.1, 0.01)
		expect.Near(t, "share of a PIT bin with ties", share, 0.1, 0.01)
	}
}

func TestWeightsActAsRepeatedRows(t *testing.T) {
	m := normal(0, 1, nil)
	var weighted, repeated, other score.Accumulator
	if weighted.Summary() != (score.Summary{}) {
		t.Errorf("no rows gave %+v", weighted.Summary())
	}
	weighted.Add(m, 0.5, 2)
	weighted.Add(m, 3, 1)
	weighted.Add(m, 100, 0)
	weighted.Add(m, math.NaN(), 1)
	repeated.Add(m, 0.5, 1)
	repeated.Add(m, 0.5, 1)
	other.Add(m, 3, 1)
	repeated.Merge(other)
	want := repeated.Summary()
	want.Rows--
	// A heavy row is still one row, so it leaves more to chance than its copies would.
	want.BiasError = weighted.Summary().BiasError
	want.BalanceError = weighted.Summary().BalanceError
	if got := weighted.Summary(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBalance(t *testing.T) {
	var scores score.Accumulator
	for _, y := range []float64{2, 4, 6} {
		scores.Add(normal(5, 1, nil), y, 1)
	}
	s := scores.Summary()
	expect.Near(t, "Balance", s.Balance, 15.0/12, 1e-12)
	expect.Near(t, "BalanceError", s.BalanceError, 2/math.Sqrt(3)/4, 1e-12)
}

func TestConformalCoverage(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for _, c := range []struct {
		name     string
		forecast dist.Mixture
		truth    dist.Mixture
		highest  float64
	}{
		{"overconfident", normal(0, 0.01, nil), normal(1, 1, nil), 0.91},
		{"timid", normal(0, 5, nil), normal(0, 1, nil), 0.91},
		{"ties", normal(0, 0.3, ratings), normal(0, 1, ratings), 1},
		{"certain and wrong", normal(0, 1e-3, ratings), normal(0, 1, ratings), 1},
		{"values past a limit", normal(0, 1, ratings), normal(3, 9, nil), 0.91},
	} {
		// With 19 rows and no ties, the coverage is 18/20 exactly.
		const trials, rows, tests = 1000, 19, 20
		var covered float64
		for range trials {
			conformal, other := score.Conformal{Level: 0.9}, score.Conformal{Level: 0.9}
			for range rows {
				other.Add(c.forecast, c.truth.Rand(rng))
			}
			conformal.Merge(other)
			calibration, err := conformal.Calibrate()
			if err != nil {
				t.Fatal(err)
			}
			for range tests {
				if calibration.Interval(c.forecast).Contains(c.truth.Rand(rng)) {
					covered += 1.0 / (trials * tests)
				}
			}
		}
		if covered < 0.89 || covered > c.highest+1e-9 {
			t.Errorf("%s: coverage is %.3f", c.name, covered)
		}
	}
}

func TestConformalRefusals(t *testing.T) {
	m, c := normal(0, 1, nil), score.Conformal{Level: 0.9}
	for range 9 {
		if _, err := c.Calibrate(); err == nil || !strings.Contains(err.Error(), "at least 9 ") {
			t.Fatalf("too few rows gave the error %v", err)
		}
		c.Add(m, 1)
	}
	if _, err := c.Calibrate(); err != nil {
		t.Error(err)
	}
	c.Add(dist.Mixture{}, 1)
	if _, err := c.Calibrate(); err == nil {
		t.Error("a broken prediction passed")
	}
	if _, err := new(score.Conformal).Calibrate(); err == nil {
		t.Error("level 0 passed")
	}
}

func BenchmarkCRPS(b *testing.B) {
	for _, c := range []struct {
		name      string
		kernel    dist.Kernel
		transform *dist.Transform
	}{
		{"linear", dist.Gaussian, nil},
		{"warp", dist.Gaussian, &dist.Transform{Spread: 1, Warp: warp}},
		{"cents", dist.Gaussian, &dist.Transform{Spread: 20, Warp: warp, Step: 0.01}},
		{"ratings", dist.Gaussian, ratings},
		{"laplace", dist.Laplace, &dist.Transform{Spread: 1, Warp: warp}},
	} {
		for _, size := range []int{5, 45, 100} {
			m := randomMixture(rand.New(rand.NewPCG(4, 0)), c.kernel, c.transform, size)
			b.Run(fmt.Sprintf("%s/%d", c.name, size), func(b *testing.B) {
				for b.Loop() {
					score.CRPS(m, 1)
				}
			})
		}
	}
}
