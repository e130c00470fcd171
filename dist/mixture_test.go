package dist_test

import (
	"math"
	"slices"
	"testing"

	"github.com/mixden/mixden/dist"
)

func TestNormalTails(t *testing.T) {
	m := gaussians(nil, 1, 0, 1)
	near(t, "Survival(9)", m.Survival(9), 1.1285884059538324e-19, 1e-30)
	for x := 0.0; x < 37; x += 0.0071 {
		want := math.Erfc(x/math.Sqrt2) / 2
		near(t, "Survival", m.Survival(x), want, min(1e-11*want, 3e-16))
	}
	near(t, "LogProb(1000)", m.LogProb(1000), -500000.9189385332, 1e-9)
	near(t, "ln P(Y > 100)", m.LogProbBetween(100, inf), -5005.524208694205, 1e-10)
	near(t, "E[Y | Y > 20]", m.MeanBetween(20, inf), 20.04975306852785, 1e-10)
	near(t, "UpperShortfall(0.975)", m.UpperShortfall(0.975), 2.3378027922, 1e-9)
	near(t, "Entropy", m.Entropy(), math.Log(2*math.Pi*math.E)/2, 1e-8)
	m.Transform = &dist.Transform{Spread: 1, Step: 1}
	near(t, "LogProb of a far cell", m.LogProb(-100), m.LogProbBetween(100, inf), 1e-10)
}

func TestDistantNarrowModes(t *testing.T) {
	for _, kernel := range kernels {
		m := gaussians(nil, 0.4, -50, 0.01, 0.6, 50, 0.01)
		m.Kernel = kernel
		for p := 0.001; p < 1; p += 0.001 {
			near(t, "CDF(Quantile(p))", m.CDF(m.Quantile(p)), p, 1e-9)
		}
		near(t, "CDF(Quantile(0.4))", m.CDF(m.Quantile(0.4)), 0.4, 1e-9)
		checkPeaks(t, m, 1e-7, dist.Mode{Value: 50, Mass: 0.6}, dist.Mode{Value: -50, Mass: 0.4})
		if region := m.HighestDensity(0.9); len(region) != 2 || !region[0].Contains(-50) || region[1].Width() > 0.1 {
			t.Errorf("the densest 90%% is %v", region)
		}
	}
}

func TestAnswersFollowTheUnits(t *testing.T) {
	for _, kernel := range kernels {
		build := func(offset, unit float64) dist.Mixture {
			return randomMixture(seeded(3), kernel,
				&dist.Transform{Center: offset, Spread: unit, Warp: warp, Min: new(offset - unit)}, 6)
		}
		base := build(0, 1)
		for _, c := range [][2]float64{{0, 1e9}, {0, 1e-9}, {1e9, 1}} {
			offset, unit := c[0], c[1]
			m := build(offset, unit)
			near(t, "StdDev", m.StdDev()/unit, base.StdDev(), 1e-12)
			near(t, "ModelSD", m.ModelSD()/unit, base.ModelSD(), 1e-12)
			near(t, "Mean", (m.Mean()-offset)/unit, base.Mean(), 1e-6)
			near(t, "Quantile", (m.Quantile(0.9)-offset)/unit, base.Quantile(0.9), 1e-6)
			near(t, "Mode", (m.Mode()-offset)/unit, base.Mode(), 1e-5)
			near(t, "Skewness", m.Skewness(), base.Skewness(), 1e-5)
			near(t, "LogProb", m.LogProb(offset+unit/2)+math.Log(unit), base.LogProb(0.5), 1e-9)
		}
	}
	near(t, "StdDev at 1e9", gaussians(nil, 0.5, 1e9-1, 1, 0.5, 1e9+1, 1).StdDev(), math.Sqrt2, 1e-12)
}

func TestExtremeScalesUnderAWarp(t *testing.T) {
	transform := &dist.Transform{Spread: 1, Warp: &dist.Warp{Gain: 1, Low: -10, High: 10}}
	for _, kernel := range kernels {
		mixture := func(triples ...float64) dist.Mixture {
			m := gaussians(transform, triples...)
			m.Kernel = kernel
			return m
		}
		unit := dist.Mixture{Kernel: kernel, Components: []dist.Component{{Weight: 1, Scale: 1}}}.StdDev()
		slope := math.Sqrt(101)
		for _, center := range []float64{math.Asinh(10) - 1e-4, math.Asinh(10), 800} {
			near(t, "StdDev of a spike", mixture(1, center, 1e-8).StdDev(), 1e-8*unit*slope, 2e-11)
		}
		near(t, "StdDev of a very wide component", mixture(1, 0, 1e6).StdDev(), 1e6*unit*slope, 100)
		near(t, "Mean with a wide component of tiny weight", mixture(1-1e-6, 0, 0.1, 1e-6, 3, 30).Mean(), 0, 1e-4)
	}
}

func TestConstantTarget(t *testing.T) {
	m := gaussians(&dist.Transform{Center: 7, Spread: 1, Min: new(7.0), Max: new(7.0)}, 0.5, 0, 1, 0.5, 3, 2)
	got := []float64{m.Mean(), m.Median(), m.Quantile(0), m.Quantile(1), m.Mode(), m.Rand(nil), m.UpperShortfall(0.9),
		m.StdDev(), m.LogProb(7), m.Entropy(), m.CDF(6.9), m.Survival(7), m.CDF(7)}
	if want := []float64{7, 7, 7, 7, 7, 7, 7, 0, 0, 0, 0, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if region := m.HighestDensity(0.9); !slices.Equal(region, []dist.Interval{{7, 7}}) {
		t.Errorf("the densest region is %v", region)
	}
}

func TestNoiseAndModelSD(t *testing.T) {
	m := dist.Mixture{Transform: &dist.Transform{Center: 1e9, Spread: 2}, Components: []dist.Component{
		{Weight: 0.25, Center: -1, Scale: 1, Doubt: 0.5}, {Weight: 0.25, Center: 1, Scale: 1, Doubt: 0.5},
		{Weight: 0.5, Center: 4, Scale: 2, Doubt: 1, Member: 1},
	}}
	near(t, "NoiseSD", m.NoiseSD(), 2*math.Sqrt((1.5+3)/2), 1e-12)
	near(t, "ModelSD", m.ModelSD(), 2*math.Sqrt(4+0.75), 1e-12)
	for _, kernel := range kernels {
		m = dist.Mixture{Kernel: kernel, Components: []dist.Component{{Weight: 1, Scale: 1, Doubt: 1e-20}}}
		near(t, "a tiny ModelSD", m.ModelSD(), 1e-10, 1e-18)
		m.Components[0].Doubt = m.Variance()
		near(t, "NoiseSD when all is doubt", m.NoiseSD(), 0, 1e-8)
	}
}

func checkPeaks(t *testing.T, m dist.Mixture, tolerance float64, want ...dist.Mode) {
	t.Helper()
	got := m.Modes()
	if len(got) != len(want) {
		t.Fatalf("the modes are %v, want %v", got, want)
	}
	for i := range want {
		near(t, "mode", got[i].Value, want[i].Value, tolerance)
		near(t, "its mass", got[i].Mass, want[i].Mass, tolerance)
	}
}

func TestModes(t *testing.T) {
	t.Run("between two centres", func(t *testing.T) {
		checkPeaks(t, gaussians(nil, 0.5, -0.8, 1, 0.5, 0.8, 1), 1e-6, dist.Mode{Value: 0, Mass: 1})
	})
	t.Run("ripples", func(t *testing.T) {
		checkPeaks(t, gaussians(nil, 0.3, -2.4, 1, 0.4, 0, 1, 0.3, 2.4, 1), 1e-6, dist.Mode{Value: 0, Mass: 1})
	})
	t.Run("a light spike", func(t *testing.T) {
		checkPeaks(t, gaussians(nil, 0.999, 0, 1, 0.001, 5, 1e-5), 1e-6, dist.Mode{Value: 0, Mass: 1})
	})
	t.Run("in the target's units", func(t *testing.T) {
		logNormal := &dist.Transform{Spread: 1 / math.Sinh(20), Warp: &dist.Warp{Shift: 20, Gain: 1, High: 1e20}}
		checkPeaks(t, gaussians(logNormal, 1, 0.3, 0.9), 1e-6, dist.Mode{Value: math.Exp(0.3 - 0.81), Mass: 1})
	})
	t.Run("zeros", func(t *testing.T) {
		m := gaussians(&dist.Transform{Spread: 1, Min: new(0.0)}, 0.7, -9, 1, 0.3, 9, 1)
		checkPeaks(t, m, 1e-6, dist.Mode{Value: 0, Mass: 0.7}, dist.Mode{Value: 9, Mass: 0.3})
		if region := m.HighestDensity(0.9); len(region) != 2 || region[0] != (dist.Interval{}) {
			t.Errorf("the densest 90%% is %v", region)
		}
	})
	t.Run("an empty limit", func(t *testing.T) {
		m := gaussians(&dist.Transform{Spread: 1, Min: new(0.0)}, 1, 4, 1)
		checkPeaks(t, m, 1e-6, dist.Mode{Value: 4, Mass: 1})
		if region := m.HighestDensity(0.9); len(region) != 1 {
			t.Errorf("the densest 90%% is %v", region)
		}
	})
	t.Run("spikes on neighbouring whole numbers", func(t *testing.T) {
		m := gaussians(&dist.Transform{Spread: 1, Step: 1}, 0.2, 4, 0.01, 0.5, 5, 0.01, 0.2, 6, 0.01, 0.1, 9, 0.01)
		checkPeaks(t, m, 1e-12, dist.Mode{Value: 5, Mass: 0.9}, dist.Mode{Value: 9, Mass: 0.1})
	})
}

func TestHeaviest(t *testing.T) {
	m := gaussians(&dist.Transform{Center: 10, Spread: 2}, 0.3, 0, 1, 0.7, 1, 3)
	want := dist.Part{Weight: 0.7, Median: 12, Mean: 12, StdDev: 6}
	if m.Heaviest() != want || m.Parts(nil)[1] != want {
		t.Errorf("got %+v of %+v", m.Heaviest(), m.Parts(nil))
	}
}

func TestTemper(t *testing.T) {
	m := gaussians(nil, 0.1, 0, 1, 0.3, 1, 1, 0.6, 2, 1)
	m.Components[2].Member = 1
	weights := map[float64][]float64{1: {0.1, 0.3, 0.6}, 0.5: {0.04, 0.36, 0.6}, 0: {0, 0.4, 0.6}, inf: {0.2, 0.2, 0.6}}
	for temperature, want := range weights {
		for i, c := range m.Temper(temperature, 2).Components {
			near(t, "weight", c.Weight, want[i], 1e-15)
			near(t, "scale", c.Scale, 2, 0)
		}
	}
	if y := m.Temper(0, 0).Rand(seeded(1)); y != 1 && y != 2 {
		t.Errorf("a draw at temperature 0 is %v", y)
	}
	if y := m.Temper(-1, 1).Rand(nil); !math.IsNaN(y) {
		t.Errorf("a draw at a negative temperature is %v", y)
	}
}

// answers asks m every question, with x as the argument where there is one.
func answers(m dist.Mixture, x float64) (withArgument, without []float64) {
	m.HighestDensity(x)
	m.Parts(nil)
	m.Heaviest()
	m.Temper(x, x).Sample(make([]float64, 3), nil)
	return []float64{
			m.LogProb(x),
			m.CDF(x),
			m.Survival(x),
			m.Quantile(x),
			m.Quantiles(nil, []float64{x})[0],
			m.PIT(x, 0.5),
			m.UpperShortfall(x),
			m.MeanBetween(x, inf),
			m.LogProbBetween(x, inf),
			m.Central(x).Low,
			m.TailIntegral(x, math.Sqrt),
		}, []float64{
			m.Mean(), m.StdDev(), m.NoiseSD(), m.ModelSD(), m.Skewness(), m.Entropy(), m.Mode(), m.Rand(nil),
		}
}

func TestBadInputGivesNaN(t *testing.T) {
	allNaN := func(what string, values []float64) {
		if slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) }) {
			t.Errorf("%s: got %v", what, values)
		}
	}
	for _, transform := range transforms {
		got, _ := answers(gaussians(transform.Transform, 1, 0, 1), nan)
		allNaN(transform.name, got)
	}
	unknown := gaussians(nil, 1, 0, 1)
	unknown.Kernel = 5
	for _, m := range []dist.Mixture{
		{}, unknown, gaussians(nil, nan, 0, 1), gaussians(nil, 1, nan, 1), gaussians(nil, 1, 0, nan),
	} {
		a, b := answers(m, 0.5)
		allNaN("a broken mixture", append(a, b...))
	}
}

func TestWildInputNeverPanicsOrHangs(*testing.T) {
	rng := seeded(4)
	wild := []float64{nan, inf, -inf, 0, -1, 1e-300, 1e-17, 1e17, 1e300, -1e300, 800, 5e-324}
	for range 1500 {
		w := *warp
		transform := dist.Transform{Center: 1, Spread: 2}
		lowest := -1.0
		highest := 9.0
		mass := []float64{3}
		x := 0.5
		for _, set := range []func(){
			func() { transform.Warp = &w }, func() { transform.Step = 0.5 }, func() { transform.Masses = mass },
			func() { transform.Min = &lowest }, func() { transform.Max = &highest },
		} {
			if rng.IntN(2) == 0 {
				set()
			}
		}
		m := randomMixture(rng, kernels[rng.IntN(2)], &transform, 2)
		c := &m.Components[rng.IntN(2)]
		fields := []*float64{
			&c.Weight,
			&c.Center,
			&c.Center,
			&c.Scale,
			&c.Scale,
			&c.Doubt,
			&transform.Center,
			&transform.Spread,
			&transform.Step,
			&transform.Origin,
			&w.Shift,
			&w.Gain,
			&w.Low,
			&w.High,
			&lowest,
			&highest,
			&mass[0],
			&x,
		}
		for range 2 {
			*fields[rng.IntN(len(fields))] = wild[rng.IntN(len(wild))]
		}
		answers(m, x)
	}
}

func TestHotPathDoesNotAllocate(t *testing.T) {
	levels := []float64{0.05, 0.5, 0.95}
	dst := make([]float64, 3)
	rng := seeded(5)
	for _, transform := range transforms {
		m := randomMixture(rng, dist.Gaussian, transform.Transform, 30)
		allocations := testing.AllocsPerRun(3, func() {
			m.MeanStdDev()
			m.ModelSD()
			m.CDF(9)
			m.LogProb(9)
			m.Central(0.9)
			m.Quantiles(dst, levels)
			m.Sample(dst, rng)
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations", transform.name, allocations)
		}
	}
}
