package mixden_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

func TestAnOutlierLeavesTheOtherRowsAlone(t *testing.T) {
	trains(t)
	data := generate("x y", 500, 1, line)
	for _, c := range []struct {
		column string
		value  float64
	}{{"y", 120}, {"y", -1e6}, {"x", 1e9}} {
		wild := slices.Clone(values(data, c.column))
		wild[7] = c.value
		model := fit(t, with(data, table.Numbers(c.column, wild)), mixden.Config{})
		scores := ok(model.Evaluate(t.Context(), generate("x y", 2000, 2, line)))
		about(t, "NLL", scores.NLL, lineNLL, 0.08)
		about(t, "RMSE", scores.RMSE, 0.1, 0.015)
		if notes := model.Info().Notes; (len(notes) == 1) != (c.column == "y") {
			t.Errorf("the notes are %q", notes)
		}
	}
}

func TestCauchyNoise(t *testing.T) {
	trains(t)
	cauchy := func(r *rand.Rand) []float64 {
		x := 2*r.Float64() - 1
		return []float64{x, 2*x + 0.1*math.Tan(math.Pi*(r.Float64()-0.5))}
	}
	model := fit(t, generate("x y", 1500, 1, cauchy), mixden.Config{})
	about(t, "the median", one(model, 0.5).Median(), 1, 0.03)
	about(t, "the upper quartile", one(model, 0.5).Quantile(0.75), 1.1, 0.04)
}

func TestUnitsDontMatter(t *testing.T) {
	trains(t)
	data := generate("x y", 300, 1, line)
	config := mixden.Config{Effort: 0.1}
	want := one(fit(t, data, config), 0.5)
	for _, c := range []struct{ gain, shift float64 }{{1e9, 0}, {1e-9, 0}, {1, 1e9}} {
		epoch := func(x float64) float64 { return 1.7e9 + 3600*x }
		got := one(
			fit(
				t,
				with(data, mapped(data, "x", epoch), mapped(data, "y", func(y float64) float64 { return c.gain*y + c.shift })),
				config,
			),
			epoch(0.5),
		)
		about(t, "the mean", (got.Mean()-c.shift)/c.gain, want.Mean(), 0.01)
		about(t, "the sd", got.StdDev()/c.gain, want.StdDev(), 0.01)
	}
}

func TestDataWithNoNoise(t *testing.T) {
	trains(t)
	exact := one(fit(t, generate("x copy constant y", 300, 1, func(r *rand.Rand) []float64 {
		x := r.Float64()
		return []float64{x, x, 5, 2 * x}
	}), mixden.Config{}), 0.4, 0.4)
	about(t, "the mean of 2x", exact.Mean(), 0.8, 0.003)
	between(t, "its 90% interval's width", exact.Quantile(0.95)-exact.Quantile(0.05), 1e-9, 0.005)
	between(t, "its sd", exact.StdDev(), 1e-9, 0.02)

	for _, config := range []mixden.Config{{}, quick()} {
		constant := one(
			fit(t, generate("x y", 50, 1, func(r *rand.Rand) []float64 { return []float64{r.Float64(), 7} }), config),
			0.5,
		)
		about(t, "a constant's mean", constant.Mean(), 7, 1e-4)
		between(t, "its sd", constant.StdDev(), 0, 1e-4)
	}
}

func TestAHugeLearningRateRecoversOrIsNamed(t *testing.T) {
	trains(t)
	for _, config := range []mixden.Config{
		{},
		{Hidden: []int{32, 32}},
		{Hidden: []int{32, 32}, Optimizer: "sgd", Clip: new(0.0)},
	} {
		config.LearningRate = 10
		model, err := mixden.Fit(t.Context(), generate("x y", 200, 1, line), config)
		if err != nil {
			refused(t, err, "learning rate of 10")
			continue
		}
		scores := ok(model.Evaluate(t.Context(), generate("x y", 500, 2, line)))
		between(t, "NLL", scores.NLL, lineNLL-0.1, scores.Baseline.NLL+0.2)
	}
}

func TestNearlyPerfectCorrelation(t *testing.T) {
	trains(t)
	const rho = 0.999999
	model := fit(t, generate("x a b", 1000, 1, func(r *rand.Rand) []float64 {
		x, e := r.Float64(), r.NormFloat64()
		return []float64{x, x + e, x + rho*e + math.Sqrt(1-rho*rho)*r.NormFloat64()}
	}), mixden.Config{Targets: []string{"a", "b"}})
	var a, b []float64
	for pair := range slices.Chunk(draws(at(model, 0.5), 5000), 2) {
		a, b = append(a, pair[0]), append(b, pair[1])
	}
	between(t, "the draws' correlation", stat.Correlation(a, b, nil), 0.9999, 1)
	about(t, "their sd", stat.StdDev(a, nil), 1, 0.1)
}

func TestFarNarrowModes(t *testing.T) {
	trains(t)
	d := one(fit(t, generate("x y", 600, 1, func(r *rand.Rand) []float64 {
		return []float64{r.Float64(), float64(100*r.IntN(2)-50) + 0.01*r.NormFloat64()}
	}), mixden.Config{}), 0.5)
	for _, p := range []float64{0.01, 0.3, 0.8, 0.999} {
		about(t, "CDF(Quantile(p))", d.CDF(d.Quantile(p)), p, 1e-9)
	}
	if modes, region := d.Modes(), d.HighestDensity(
		0.9,
	); len(modes) != 2 || len(region) != 2 ||
		region[1].High-region[1].Low > 0.1 {
		t.Errorf("the modes are %v and the densest region is %v", modes, region)
	}
}
