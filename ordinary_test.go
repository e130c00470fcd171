package mixden_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// This file holds ordinary tables on which a model that is chosen by likelihood alone prints absurd numbers.

// withNetworks is a config whose pool has no regression to hide behind.
func withNetworks() mixden.Config { return mixden.Config{Members: 3, Effort: 0.3} }

func TestNoFarSpeckInflatesTheSpread(t *testing.T) {
	trains(t)
	for _, config := range []mixden.Config{{}, withNetworks()} {
		model := fit(t, generate("x y", 1000, 1, line), config)
		for x := -0.9; x < 1; x += 0.2 {
			about(t, "the sd", one(model, x).StdDev(), 0.1, 0.02)
		}
	}
}

func TestSpecksAreTrimmedAndARareSecondModeStays(t *testing.T) {
	trains(t)
	for _, rare := range []float64{0, 0.02} {
		model := fit(t, generate("a b y", 2000, 1, func(r *rand.Rand) []float64 {
			a, b := r.Float64(), r.Float64()
			y := math.Sin(5*a*b) + 0.03*r.NormFloat64()
			if r.Float64() < rare {
				y += 4
			}
			return []float64{a, b, y}
		}), mixden.Config{})
		var sd, far float64
		for a := 0.05; a < 1; a += 0.1 {
			d := one(model, a, 0.5)
			sd += d.StdDev() / 10
			far += d.Survival(2.5) / 10
		}
		truth := math.Sqrt(0.03*0.03 + 16*rare*(1-rare))
		about(t, "the sd", sd, truth, 0.3*truth)
		about(t, "the chance of the far mode", far, rare, 1e-6+rare/2)
	}
}

func TestTwentyRowsNeverGetASpike(t *testing.T) {
	trains(t)
	for seed := range uint64(8) {
		model := fit(t, generate("a b c d y", 20, seed, func(r *rand.Rand) []float64 {
			a, b, c, d := r.NormFloat64(), r.NormFloat64(), r.NormFloat64(), r.NormFloat64()
			return []float64{a, b, c, d, 10*a + 8*b - 6*c + 4*d + r.NormFloat64()}
		}), mixden.Config{})
		between(t, "the sd", one(model, 0, 0, 0, 0).StdDev(), 0.5, 2)
	}
}

func TestRareClaimsAddUp(t *testing.T) {
	trains(t)
	for seed := range uint64(3) {
		data := generate("x y", 1500, seed, func(r *rand.Rand) []float64 {
			x := r.Float64()
			if r.Float64() > 0.03+0.1*x {
				return []float64{x, 0}
			}
			return []float64{x, math.Exp(7 + 1.3*r.NormFloat64())}
		})
		about(t, "the balance", ok(fit(t, data, mixden.Config{}).Evaluate(t.Context(), data)).Balance, 1, 0.12)
	}
}

func TestASentinelIsAPointMass(t *testing.T) {
	trains(t)
	model := fit(t, generate("x y", 800, 1, func(r *rand.Rand) []float64 {
		x := 10 * r.Float64()
		if r.Float64() < 0.03 {
			return []float64{x, -999}
		}
		return []float64{x, 15 + x + 2*r.NormFloat64()}
	}), mixden.Config{})
	about(t, "P(y = -999)", one(model, 5).CDF(-999), 0.03, 0.015)
	about(t, "P(-999 < y < 0)", one(model, 5).CDF(0)-one(model, 5).CDF(-999), 0, 1e-4)
	about(t, "the mean", one(model, 5).Mean(), 0.97*20-0.03*999, 15)
}

func TestALimitThatNoValueLiesOnHoldsNoMass(t *testing.T) {
	trains(t)
	data := generate("x y", 600, 1, func(r *rand.Rand) []float64 {
		y := 2 + 3*r.Float64()
		return []float64{y + r.NormFloat64(), y}
	})
	given := fit(t, data, mixden.Config{Rules: map[string]mixden.Rules{"y": {Min: new(2.0), Max: new(5.0)}}})
	about(t, "the mass on a given limit", one(given, 1).CDF(2), 0, 1e-9)
	found := fit(t, data, mixden.Config{})
	about(t, "the mass well past a sharp edge", one(found, 1).CDF(1.9)+one(found, 6).Survival(5.1), 0, 0.002)
}

func TestAPercentageEndsAt100AndAnAgeDoesNot(t *testing.T) {
	rules := func(y func(r *rand.Rand) float64) string {
		data := generate("x y", 400, 1, func(r *rand.Rand) []float64 { return []float64{r.Float64(), y(r)} })
		return fit(t, data, mixden.Config{Epochs: 1, Effort: 0.01, Members: 1}).Info().Targets[0].Rules
	}
	percentage := rules(func(r *rand.Rand) float64 { return 100 * distuv.Beta{Alpha: 12, Beta: 1.2, Src: r}.Rand() })
	age := rules(func(r *rand.Rand) float64 { return math.Round(min(58+12*r.NormFloat64(), 98)) })
	if !strings.Contains(percentage, "at most 100") || strings.Contains(age, "at most") {
		t.Errorf("a percentage is %q, and an age %q", percentage, age)
	}
}

func TestSurvivalGoesOnPastTheEndOfAStudy(t *testing.T) {
	trains(t)
	truth := func(x float64) distuv.Weibull { return distuv.Weibull{K: 1.5, Lambda: 600 * math.Exp(0.5*x)} }
	model := fit(t, generate("x y died", 1200, 1, func(r *rand.Rand) []float64 {
		x := 2*r.Float64() - 1
		if days := truth(x).Quantile(r.Float64()); days <= 365 {
			return []float64{x, math.Ceil(days), 1}
		}
		return []float64{x, 365, 0}
	}), mixden.Config{Censoring: mixden.Censoring{Event: "died"}})
	about(t, "survival of day 0", one(model, 0).Survival(0), 1, 0)
	about(t, "survival of day 700", one(model, 0).Survival(700), truth(0).Survival(700), 0.12)
}

func TestALineGoesOnBeyondTheDataWithDoubt(t *testing.T) {
	trains(t)
	for _, config := range []mixden.Config{{}, withNetworks()} {
		model := fit(t, generate("x y", 300, 1, line), config)
		for _, x := range []float64{-1000, -3, 2, 50} {
			between(t, fmt.Sprint("the level of the truth at ", x), one(model, x).CDF(2*x), 0.05, 0.95)
			between(t, "the sd", one(model, x).StdDev(), 0.11+0.05*(math.Abs(x)-2), 2*math.Abs(x))
		}
	}
}

func TestAFewRowsOrManyColumnsGetTheTextbookAnswer(t *testing.T) {
	trains(t)
	for _, c := range []struct{ rows, columns int }{{20, 3}, {100, 300}} {
		names := "y"
		for j := range c.columns {
			names += fmt.Sprint(" x", j)
		}
		row := func(r *rand.Rand) []float64 {
			cells := make([]float64, 1+c.columns)
			for j := range cells {
				cells[j] = r.NormFloat64()
			}
			cells[0] += 6*cells[1] - 4*cells[2] + 3*cells[3]
			return cells
		}
		model := fit(t, generate(names, c.rows, 1, row), mixden.Config{})
		between(t, "the RMSE", rootMeanSquare(t, model, generate(names, 300, 2, row)), 0.85, 1.4)
	}
}

func rootMeanSquare(t *testing.T, model *mixden.Model, data *table.Table) float64 {
	prediction := ok(model.Predict(t.Context(), data))
	var squares []float64
	for row, y := range values(data, "y") {
		squares = append(squares, math.Pow(y-prediction.At(row).Mean(), 2))
	}
	return math.Sqrt(stat.Mean(squares, nil))
}

func TestNegativeAmountsAreLikePositiveOnes(t *testing.T) {
	trains(t)
	const noise = 0.5
	model := fit(t, generate("x y", 200, 1, func(r *rand.Rand) []float64 {
		x := 10 * r.Float64()
		return []float64{x, -math.Exp(3 + 0.3*x + noise*r.NormFloat64())}
	}), mixden.Config{})
	for _, x := range []float64{0.5, 5, 9.5} {
		size := distuv.LogNormal{Mu: 3 + 0.3*x, Sigma: noise}
		about(t, "the mean over the true one", -one(model, x).Mean()/size.Mean(), 1, 0.15)
		about(t, "the sd over the true one", one(model, x).StdDev()/size.StdDev(), 1, 0.3)
	}
}

func TestAStrayLeavesTheOtherRowsTheirScores(t *testing.T) {
	trains(t)
	row := 0
	data := generate("x y", 100, 1, func(r *rand.Rand) []float64 {
		row++
		x := r.Float64()
		if row == 50 {
			return []float64{x, 1500}
		}
		return []float64{x, x + r.NormFloat64()}
	})
	scores := fit(t, data, mixden.Config{}).Info().HeldOut
	about(t, "the strays among the held-out rows", float64(scores.Censored), 1, 0)
	about(t, "the RMSE", scores.RMSE, 1, 0.3)
}

func TestAPercentageThatNears100StaysBelowIt(t *testing.T) {
	trains(t)
	percentage := fit(t, generate("x y", 200, 1, func(r *rand.Rand) []float64 {
		x := 5 * r.Float64()
		return []float64{x, 100 / (1 + math.Exp(-x-0.5*r.NormFloat64()))}
	}), mixden.Config{})
	about(t, "the chance of over 100%", one(percentage, 7).Survival(100), 0, 0)
}

func TestRowsOfOneClassHaveNoAUC(t *testing.T) {
	trains(t)
	model := fit(t, csv("x,y\n"+strings.Repeat("1,ok\n2,ok\n3,fraud\n", 10)), mixden.Config{Hidden: []int{4}, Epochs: 3})
	for rows, ranked := range map[string]bool{"1,ok\n2,ok\n": false, "1,ok\n3,fraud\n": true} {
		summary := ok(model.Evaluate(t.Context(), csv("x,y\n"+rows))).Summary("row")
		if strings.Contains(summary, "AUC") != ranked || strings.Contains(summary, "same y") == ranked {
			t.Errorf("the summary of %q is\n%s", rows, summary)
		}
	}
}
