package mixden_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

func date(day int) time.Time { return time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC) }

// daily returns two rows for each of so many days, around a level.
func daily(days int, level func(day int, r *rand.Rand) float64) *table.Table {
	var today float64
	return rows("day,y", 2*days, func(i int, r *rand.Rand) string {
		if i%2 == 0 {
			today = level(i/2, r)
		}
		return fmt.Sprintf("%s,%g", date(i/2).Format(time.DateOnly), today+r.NormFloat64())
	})
}

// onDay returns the mean and the sd of a model of daily rows.
func onDay(model *mixden.Model, day int) (mean, sd float64) {
	p := model.NewPredictor()
	p.SetTime("day", date(day))
	d := ok(p.Predict())
	return d.Mean(), d.StdDev()
}

func TestARandomWalkWidensOnlyTheFuture(t *testing.T) {
	trains(t)
	var level float64
	model := reloaded(fit(t, daily(600, func(_ int, r *rand.Rand) float64 {
		level += r.NormFloat64()
		return level
	}), mixden.Config{}))
	_, inside := onDay(model, 300)
	between(t, "the sd inside the period", inside, 1, 3.5)
	for _, ahead := range []int{30, 100} {
		mean, sd := onDay(model, 599+ahead)
		truth := math.Sqrt(float64(1 + ahead))
		between(t, fmt.Sprint("the sd after ", ahead, " days"), sd, 0.6*truth, 2.5*truth)
		about(t, "the mean", mean, level, truth)
	}
}

func TestASteadyTrendAndARealSeasonGoOn(t *testing.T) {
	trains(t)
	truth := func(day int) float64 { return 0.02*float64(day) + 5*math.Sin(2*math.Pi*float64(day)/365.25) }
	model := fit(t, daily(900, func(day int, _ *rand.Rand) float64 { return truth(day) }), mixden.Config{})
	for day := 950; day < 1250; day += 70 {
		mean, sd := onDay(model, day)
		about(t, fmt.Sprint("the mean on day ", day), mean, truth(day), 1)
		between(t, "its sd", sd, 0.9, 2)
	}
}

func TestNewSubjectsGetTheSpreadBetweenSubjects(t *testing.T) {
	trains(t)
	visits := func(subjects, each int, seed uint64) *table.Table {
		var age, weight, level float64
		var row int
		return generate("age weight dose y", subjects*each, seed, func(r *rand.Rand) []float64 {
			if row%each == 0 {
				age = float64(20 + r.IntN(60))
				weight = math.Round(750+120*r.NormFloat64()) / 10
				level = 10 * r.NormFloat64()
			}
			row++
			dose := 10 * r.Float64()
			return []float64{age, weight, dose, level + dose + 2*r.NormFloat64()}
		})
	}
	known := visits(50, 20, 1)
	model := reloaded(fit(t, known, mixden.Config{}))
	between(t, "the coverage of new subjects", coverage(t, model, visits(500, 2, 2)), 0.8, 0.99)
	between(t, "the sd of a known one", ok(model.Predict(t.Context(), known)).At(0).StdDev(), 1.5, 6)
}

func TestWholeNumbersAreCodesOnlyIfTheirEffectsJump(t *testing.T) {
	trains(t)
	row := func(r *rand.Rand) []float64 {
		code, age := float64(10_000+r.IntN(80)*37), float64(r.IntN(80))
		return []float64{code, age, 20*math.Sin(code*code) + 10*math.Sin(age/10) + r.NormFloat64()}
	}
	model := reloaded(fit(t, generate("code age y", 1500, 1, row), mixden.Config{}))
	between(t, "RMSE", ok(model.Evaluate(t.Context(), generate("code age y", 500, 2, row))).RMSE, 0.9, 1.3)
	for _, in := range model.Info().Inputs {
		if strings.Contains(in.Encoding, "code") != (in.Name == "code") {
			t.Errorf("%s is %s", in.Name, in.Encoding)
		}
	}
	between(t, "the sd for a new code", one(model, 10_001, 40).StdDev(), 8, 25)
}

func TestIdleInputsAreScreenedOutAndWeakOnesKept(t *testing.T) {
	trains(t)
	const inputs = 40
	var names strings.Builder
	for i := range inputs {
		fmt.Fprint(&names, "x", i, " ")
	}
	used := func(effect func(x []float64, noise float64) float64) (used []string) {
		data := generate(names.String()+"y", 1500, 1, func(r *rand.Rand) (row []float64) {
			for range inputs {
				row = append(row, r.NormFloat64())
			}
			return append(row, effect(row, 0.3*r.NormFloat64()))
		})
		for _, in := range reloaded(fit(t, data, mixden.Config{Effort: 0.05})).Info().Inputs {
			if !in.Idle {
				used = append(used, in.Name)
			}
		}
		return used
	}
	few := used(func(x []float64, noise float64) float64 {
		return math.Sin(2*x[0]) + x[1]*x[2] + noise*(0.5+math.Abs(x[3])/2)
	})
	if len(few) > 8 || !strings.HasPrefix(strings.Join(few, " "), "x0 x1 x2 x3") {
		t.Errorf("three inputs move the mean and one the spread, and the model uses %v", few)
	}
	weak := used(func(x []float64, noise float64) (sum float64) {
		for _, value := range x {
			sum += 0.1 * value
		}
		return sum + 3*x[0] + noise
	})
	if len(weak) != inputs {
		t.Errorf("every input acts, and the model uses only %v", weak)
	}
}
