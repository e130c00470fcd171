package mixden_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

func reloaded(model *mixden.Model) *mixden.Model {
	return ok(mixden.Read(bytes.NewReader(saved(model))))
}

// With one input of two values, the rate that a Poisson regression finds for each is its events over its exposure.
func TestExposureGivesThePoissonRegressionsRates(t *testing.T) {
	var events, years [2]float64
	data := generate("urban years y", 3000, 1, func(r *rand.Rand) []float64 {
		urban, exposure := r.IntN(2), 2*r.Float64()
		count := distuv.Poisson{Lambda: exposure * (0.5 + float64(urban)), Src: r}.Rand()
		events[urban] += count
		years[urban] += exposure
		return []float64{float64(urban), exposure, count}
	})
	model := reloaded(fit(t, data, mixden.Config{Exposure: "years"}))
	for urban := range 2 {
		rate := events[urban] / years[urban]
		for _, exposure := range []float64{0, 0.02, 1, 3} {
			got := one(model, float64(urban), exposure)
			about(t, "mean", got.Mean(), rate*exposure, 0.003*rate*exposure)
			about(t, "chance of none", got.CDF(0), math.Exp(-rate*exposure), 0.002)
		}
	}
}

func TestMonotoneInputsMoveEveryQuantileOneWay(t *testing.T) {
	trains(t)
	rate := func(a, b float64) float64 { return math.Exp(math.Tanh(6*a) - b/2 + 0.15*math.Sin(9*a)) }
	counts := func(r *rand.Rand, mean float64) float64 { return distuv.Poisson{Lambda: mean, Src: r}.Rand() }
	amounts := func(r *rand.Rand, mean float64) (sum float64) {
		for range int(counts(r, mean)) {
			sum += r.ExpFloat64()
		}
		return sum
	}
	for name, c := range map[string]struct {
		draw     func(*rand.Rand, float64) float64
		exposure string
	}{"networks": {amounts, ""}, "counts": {counts, "e"}, "amounts": {amounts, "e"}} {
		data := generate("a b e y", 2000, 1, func(r *rand.Rand) []float64 {
			a, b, e := 2*r.Float64()-1, r.NormFloat64(), 0.5+r.Float64()
			return []float64{a, b, e, c.draw(r, e*rate(a, b))}
		})
		config := mixden.Config{Exposure: c.exposure, Increasing: []string{"a"}, Decreasing: []string{"b"}, Effort: 0.3}
		model := reloaded(fit(t, data, config))
		var before [4]float64
		for x := -4.0; x < 4; x += 0.02 {
			m := one(model, x, -x/3, 1)
			now := [4]float64{m.Mean(), m.Quantile(0.1), m.Quantile(0.5), m.Quantile(0.99)}
			for i := range now {
				between(t, fmt.Sprint(name, ": the rise at ", x), now[i]-before[i], -1e-5*now[i], math.Inf(1))
			}
			before = now
		}
		for _, a := range []float64{-0.7, 0.7} {
			about(t, name+": mean", one(model, a, 0, 1).Mean(), rate(a, 0), 0.25*rate(a, 0))
		}
	}
}

func TestAPeriodicTargetIsAWrappedNormal(t *testing.T) {
	trains(t)
	data := generate("x y", 1500, 1, func(r *rand.Rand) []float64 {
		x := r.Float64()
		return []float64{x, math.Mod(22+4*x+0.7*r.NormFloat64(), 24)}
	})
	midnight := one(reloaded(fit(t, data, mixden.Config{Period: 24})), 0.5)
	about(t, "the mean's distance from midnight", math.Remainder(midnight.Mean(), 24), 0, 0.1)
	about(t, "sd", midnight.StdDev(), 0.7, 0.05)
	central := midnight.Central(0.9)
	about(t, "the interval's start", math.Remainder(central.Low, 24), -1.645*0.7, 0.15)
	about(t, "its width", central.Width(), 2*1.645*0.7, 0.2)
}

// grades are low, mid and high as x plus standard normal noise passes -0.5 and 1.
func grades(rows int) *table.Table {
	rng := rand.New(rand.NewPCG(1, 2))
	xs, labels := make([]float64, rows), make([]string, rows)
	for i := range rows {
		xs[i] = rng.NormFloat64()
		switch z := xs[i] + rng.NormFloat64(); {
		case z < -0.5:
			labels[i] = "low"
		case z < 1:
			labels[i] = "mid"
		default:
			labels[i] = "high"
		}
	}
	return ok(table.New(table.Numbers("x", xs), table.Categories("y", labels)))
}

func TestClassesMatchAnOrderedProbit(t *testing.T) {
	trains(t)
	for _, order := range [][]string{nil, {"low", "mid", "high"}} {
		model := reloaded(fit(t, grades(2000), mixden.Config{Ordered: order, Effort: 0.3}))
		for _, x := range []float64{-1, 0, 1} {
			low, high := distuv.UnitNormal.CDF(-0.5-x), distuv.UnitNormal.Survival(1-x)
			want := map[string]float64{"low": low, "mid": 1 - low - high, "high": high}
			got := one(model, x)
			for class, name := range got.Transform.Classes {
				about(t, fmt.Sprint(order, name), got.Prob(float64(class)), want[name], 0.05)
			}
		}
	}
}

func TestAClassOfOneRowSurvivesCrossValidation(t *testing.T) {
	data := csv("x,y\n" + strings.Repeat("1,a\n2,a\n3,b\n4,b\n5,a\n6,b\n", 5) + "7,c\n")
	result := ok(mixden.CrossValidate(t.Context(), data, mixden.Config{Effort: 0.1}, 3))
	about(t, "rows", float64(result.Rows), 31, 0)
	between(t, "log loss", result.LogLoss, 0.1, 10)
}

func TestBadKindsOfTarget(t *testing.T) {
	rows := strings.Repeat("1,a,2,yes\n2,b,0.5,no\n", 10)
	ids := "x,y\n"
	for i := range 30 {
		ids += fmt.Sprintf("%d,id%c%c\n", i%7, 'a'+i/6, 'a'+i%6)
	}
	for _, c := range []struct {
		data   string
		config mixden.Config
		want   string
	}{
		{"y,g,e,c\n" + rows + "1,a,-1,no\n", mixden.Config{Targets: []string{"y"}, Exposure: "e"}, "can't be negative"},
		{"y,g,e,c\n" + rows + "1,a,0,no\n", mixden.Config{Targets: []string{"y"}, Exposure: "e"}, `exposure "e" is 0`},
		{"y,g,e,c\n" + rows, mixden.Config{Targets: []string{"y"}, Increasing: []string{"g"}}, "holds no numbers"},
		{"y,g,e,c\n" + rows, mixden.Config{Ordered: []string{"no", "maybe"}}, `"yes" is none of the classes`},
		{"y,g,e,c\n" + rows, mixden.Config{Period: 360}, "holds classes"},
		{ids, mixden.Config{}, "a value of their own"},
	} {
		_, err := mixden.Fit(t.Context(), csv(c.data), c.config)
		refused(t, err, c.want)
	}
	model := ok(mixden.Fit(t.Context(), csv("y,g,e,c\n"+rows), mixden.Config{Hidden: []int{4}, Epochs: 3}))
	_, err := model.Evaluate(t.Context(), csv("y,g,e,c\n1,a,2,never\n"))
	refused(t, err, `"never" is none of the classes no, yes`)
}
