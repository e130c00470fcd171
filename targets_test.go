package mixden_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

func shareOf(xs []float64, is func(float64) bool) (share float64) {
	for _, x := range xs {
		if is(x) {
			share += 1 / float64(len(xs))
		}
	}
	return share
}

func TestAMassAtZero(t *testing.T) {
	trains(t)
	for _, zeros := range []float64{0.7, 0.95} {
		model := fit(t, generate("x y", 2000, 1, func(r *rand.Rand) []float64 {
			x := r.Float64()
			if r.Float64() < zeros {
				return []float64{x, 0}
			}
			return []float64{x, math.Exp(3 + x + r.NormFloat64())}
		}), mixden.Config{})
		ys := draws(at(model, 0.5), 4000)
		about(t, "P(y = 0)", one(model, 0.5).CDF(0), zeros, 0.03)
		about(t, "the share of draws at 0", shareOf(ys, func(y float64) bool { return y == 0 }), zeros, 0.04)
		between(t, "the least draw", slices.Min(ys), 0, 0)
		between(t, "the score of a negative value", one(model, 0.5).LogProb(-3), -200, -5)
	}
}

func TestHeavyTailedClaims(t *testing.T) {
	trains(t)
	for name, claims := range map[string]interface {
		Quantile(float64) float64
		Mean() float64
	}{"log-normal": distuv.LogNormal{Mu: 7, Sigma: 1.3}, "Pareto": distuv.Pareto{Xm: 1000, Alpha: 2.5}} {
		data := generate("x y", 25_000, 1, func(r *rand.Rand) []float64 {
			x := r.Float64()
			return []float64{x, (1 + x) * claims.Quantile(r.Float64())}
		})
		model, total := fit(t, data, mixden.Config{}), 0.0
		for x := 0.025; x < 1; x += 0.05 {
			total += one(model, x).Mean() / 20
		}
		about(t, name+": the total over the truth", total/(1.5*claims.Mean()), 1, 0.03)
		about(
			t,
			name+": the 99.5% quantile over the truth",
			one(model, 0.5).Quantile(0.995)/(1.5*claims.Quantile(0.995)),
			1,
			0.15,
		)
		between(t, name+": the chance of a record", one(model, 0.9).Survival(slices.Max(values(data, "y"))), 1e-12, 1e-3)
	}
}

func TestPredictionsStayWithinLimits(t *testing.T) {
	trains(t)
	for name, c := range map[string]struct {
		y         func(x float64, r *rand.Rand) float64
		high, top float64 // the upper limit, and its mass at x = 0.9
	}{
		"prices": {func(x float64, r *rand.Rand) float64 { return x * r.ExpFloat64() }, math.Inf(1), 0},
		"shares": {func(x float64, r *rand.Rand) float64 { return min(max(x+0.2*r.NormFloat64(), 0), 1) }, 1, 0.31},
		"capped": {func(x float64, r *rand.Rand) float64 {
			return min(math.Exp(4+x+0.3*r.NormFloat64()), 150.5)
		}, 150.5, 0.35},
	} {
		model := fit(t, generate("x y", 1000, 1, func(r *rand.Rand) []float64 {
			x := r.Float64()
			return []float64{x, c.y(x, r)}
		}), mixden.Config{})
		for _, x := range []float64{0.01, 0.9, 3} {
			ys := append(draws(at(model, x), 1000), one(model, x).Quantile(1e-9), one(model, x).Quantile(1-1e-9))
			between(t, name+": the least value", slices.Min(ys), 0, c.high)
			between(t, name+": the greatest", slices.Max(ys), 0, c.high)
		}
		about(
			t,
			name+": the mass at the top",
			shareOf(draws(at(model, 0.9), 4000), func(y float64) bool { return y == c.high }),
			c.top,
			0.08,
		)
	}
}

func TestCountsStayWhole(t *testing.T) {
	trains(t)
	count := func(r *rand.Rand) []float64 {
		x := r.Float64()
		return []float64{x, distuv.Poisson{Lambda: 1 + 4*x, Src: r}.Rand()}
	}
	model, fresh := fit(t, generate("x y", 1000, 1, count), mixden.Config{}), generate("x y", 2000, 2, count)
	if ys := append(
		draws(at(model, 0.5), 500),
		one(model, 0.5).Quantile(0.37),
	); slices.ContainsFunc(
		ys,
		func(y float64) bool { return y != math.Round(y) || y < 0 },
	) {
		t.Errorf("not all counts: %v", ys)
	}
	var truth float64
	for row, y := range values(fresh, "y") {
		truth -= distuv.Poisson{Lambda: 1 + 4*values(fresh, "x")[row]}.LogProb(y) / 2000
	}
	between(t, "NLL", ok(model.Evaluate(t.Context(), fresh)).NLL, truth-0.005, truth+0.03)
	between(t, "the score of a fraction", one(model, 0.5).LogProb(2.5), -100, -9.2)
}

func TestRulesCanBeOverridden(t *testing.T) {
	data := generate("x y", 100, 1, func(r *rand.Rand) []float64 { return []float64{r.Float64(), float64(r.IntN(20))} })
	config := mixden.Config{Epochs: 1, Effort: 0.01, Members: 1}
	if rules := fit(t, data, config).Info().Targets[0].Rules; rules != "whole numbers, at least 0" {
		t.Errorf("inferred %q", rules)
	}
	config.Rules = map[string]mixden.Rules{
		"y": {Step: new(0.0), Min: new(math.Inf(-1)), Max: new(30.0), Masses: []float64{7}},
	}
	if rules := fit(t, data, config).Info().Targets[0].Rules; rules != "at most 30, often exactly 7" {
		t.Errorf("given rules became %q", rules)
	}
	_, err := mixden.Fit(t.Context(), data, mixden.Config{Rules: map[string]mixden.Rules{"y": {Max: new(10.0)}}})
	refused(t, err, "above the given maximum of 10")
}

func TestCensoredAndTruncatedTargets(t *testing.T) {
	trains(t)
	flag := map[bool]float64{true: 1}
	for name, c := range map[string]struct {
		censoring mixden.Censoring
		record    func(y, u float64) []float64 // the columns y, a and b, or nil for a row that is never seen
	}{
		"left": {mixden.Censoring{Left: "a"}, func(y, _ float64) []float64 {
			return []float64{max(y, -0.5), flag[y < -0.5], 0}
		}},
		"right": {mixden.Censoring{Event: "a"}, func(y, u float64) []float64 {
			return []float64{min(y, 4*u-1), flag[y < 4*u-1], 0}
		}},
		"interval": {mixden.Censoring{Lower: "a", Upper: "b"}, func(y, u float64) []float64 {
			return []float64{math.NaN(), math.Floor(y+u) - u, math.Floor(y+u) - u + 1}
		}},
		"truncated": {mixden.Censoring{TruncatedBelow: "a"}, func(y, u float64) []float64 {
			if y < 5*u-4 {
				return nil
			}
			return []float64{y, 5*u - 4, 0}
		}},
	} {
		d := one(fit(t, generate("x y a b", 2000, 1, func(r *rand.Rand) []float64 {
			for {
				x := 2*r.Float64() - 1
				if row := c.record(x+r.NormFloat64(), r.Float64()); row != nil {
					return append([]float64{x}, row...)
				}
			}
		}), mixden.Config{Censoring: c.censoring}), 0)
		for _, y := range []float64{-1.3, -0.5, 0, 1.3} {
			about(t, fmt.Sprint(name, ": the CDF at ", y), d.CDF(y), distuv.UnitNormal.CDF(y), 0.06)
		}
	}
}

func TestRowsWithNoWeightOrNoTargetAreLeftOut(t *testing.T) {
	data := generate("x y w", 100, 1, func(r *rand.Rand) []float64 { return append(line(r), float64(r.IntN(3))) })
	y := slices.Clone(values(data, "y"))
	y[0], y[1] = math.NaN(), math.NaN()
	var kept []int
	for row, weight := range values(data, "w") {
		if weight > 0 && row > 1 {
			kept = append(kept, row)
		}
	}
	config := quick()
	config.Weight = "w"
	all, dropped := fit(t, with(data, table.Numbers("y", y)), config), fit(t, data.Take(kept), config)
	if info := all.Info(); info.Rows != len(kept) || info.SkippedRows != 100-len(kept) ||
		one(all, 0.3).Mean() != one(dropped, 0.3).Mean() {
		t.Errorf(
			"%d rows and %d skipped give a mean of %g; the %d alone give %g",
			info.Rows,
			info.SkippedRows,
			one(all, 0.3).Mean(),
			len(kept),
			one(dropped, 0.3).Mean(),
		)
	}
	if bytes.Equal(saved(all), saved(dropped)) || !all.TrainedOn(data.Take(kept)) || all.TrainedOn(data) {
		t.Error("the model has lost track of its rows")
	}
}

func TestARowTrainsTheTargetsThatItHas(t *testing.T) {
	trains(t)
	model := fit(t, generate("x a b", 1500, 1, func(r *rand.Rand) []float64 {
		x, e := r.Float64(), r.NormFloat64()
		row := []float64{x, x + e, 0.8*e + 0.6*r.NormFloat64() - x}
		if x > 0.3 { // so that most of the range is never seen whole
			row[1+r.IntN(2)] = math.NaN()
		}
		return row
	}), mixden.Config{Targets: []string{"a", "b"}})
	d := at(model, 0.7)
	about(t, "a's mean", d.Marginal(0).Mean(), 0.7, 0.15)
	about(t, "b's mean", d.Marginal(1).Mean(), -0.7, 0.15)
	about(t, "b's sd", d.Marginal(1).StdDev(), 1, 0.12)
	about(t, "b's sd given a", ok(at(model, 0.15).Given([]float64{0, math.NaN()})).Marginal(0).StdDev(), 0.6, 0.1)
}

func TestCensoringAtTheEndOfAStudyIsNoLimit(t *testing.T) {
	trains(t)
	model := fit(t, generate("x y died", 1500, 1, func(r *rand.Rand) []float64 {
		months, end := math.Ceil(4*r.ExpFloat64()), float64(1+r.IntN(6))
		return []float64{r.Float64(), min(months, end), map[bool]float64{true: 1}[months <= end]}
	}), mixden.Config{Censoring: mixden.Censoring{Event: "died"}})
	for _, months := range []float64{2, 4, 6} {
		about(t, fmt.Sprint("survival past ", months), one(model, 0.5).Survival(months), math.Exp(-months/4), 0.05)
	}
}

func TestAPriceListKeepsItsPrices(t *testing.T) {
	trains(t)
	prices := []float64{4.99, 9.99, 19.99, 49.99, 99}
	model := fit(
		t,
		generate("x y", 600, 1, func(r *rand.Rand) []float64 { return []float64{r.Float64(), prices[r.IntN(5)]} }),
		mixden.Config{},
	)
	between(
		t,
		"the share of draws on the list",
		shareOf(draws(at(model, 0.5), 1000), func(y float64) bool { return slices.Contains(prices, y) }),
		0.99,
		1.01,
	)
}

func TestAFrequencyTableIsItsCases(t *testing.T) {
	trains(t)
	var cells [][]float64
	for _, rate := range []float64{0.2, 1, 3} {
		for y := range 9 {
			cells = append(cells, []float64{rate, float64(y), math.Round(3000 * distuv.Poisson{Lambda: rate}.Prob(float64(y)))})
		}
	}
	model := fit(t, ok(table.FromRows([]string{"rate", "y", "n"}, cells)), mixden.Config{Weight: "n"})
	for _, rate := range []float64{0.2, 1, 3} {
		about(t, "the mean", one(model, rate).Mean(), rate, 0.1)
	}
}

func TestSixtiethsAreFoundThroughTheirRounding(t *testing.T) {
	data := generate("x y", 300, 1, func(r *rand.Rand) []float64 {
		return []float64{r.Float64(), math.Round(float64(100+r.IntN(200))/60*1e7) / 1e7}
	})
	about(
		t,
		"the step",
		fit(t, data, mixden.Config{Epochs: 1, Effort: 0.01, Members: 1}).Info().Targets[0].Transform.Step,
		1./60,
		0,
	)
}
