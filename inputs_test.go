package mixden_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// rows returns a CSV table of n generated lines.
func rows(header string, n int, row func(i int, r *rand.Rand) string) *table.Table {
	text, rng := []string{header}, rand.New(rand.NewPCG(1, 2))
	for i := range n {
		text = append(text, row(i, rng))
	}
	return csv(strings.Join(text, "\n") + "\n")
}

func TestUnknownValuesAreNoMoreConfidentThanTheyShouldBe(t *testing.T) {
	trains(t)
	model := fit(t, rows("x,kind,y", 600, func(i int, r *rand.Rand) string {
		x := 2*r.Float64() - 1
		return fmt.Sprintf("%g,%c,%g", x, 'a'+i%3, 2*x+3*float64(i%3)+0.1*r.NormFloat64())
	}), mixden.Config{})
	pred := ok(model.Predict(t.Context(), csv("x,kind\n0,b\n,b\n0,z\n0, B \n,b\n")))
	about(t, "the sd of a whole row", pred.At(0).StdDev(), 0.1, 0.03)
	about(t, "the sd without x", pred.At(1).StdDev(), 2/math.Sqrt(3), 0.2)
	about(t, "the sd of a new category", pred.At(2).StdDev(), math.Sqrt(6), 0.4)
	about(t, "the mean under another spelling", pred.At(3).Mean(), pred.At(0).Mean(), 0)
	if notes := pred.Notes(); len(notes) != 2 || !strings.Contains(notes[0], `"x": 2 of 5`) ||
		!strings.Contains(notes[1], `"kind": 1 of 5`) {
		t.Errorf("the notes are %q", notes)
	}
}

func TestBlanksInTrainingAreLearned(t *testing.T) {
	trains(t)
	model := fit(t, generate("x y", 400, 1, func(r *rand.Rand) []float64 {
		if r.IntN(4) == 0 {
			return []float64{math.NaN(), 5 + 0.1*r.NormFloat64()}
		}
		return line(r)
	}), mixden.Config{})
	about(t, "the median for a blank", one(model, math.NaN()).Median(), 5, 0.1)
}

func TestIdsAndFreeTextAreLeftOut(t *testing.T) {
	data := rows("n,customer_id,comment,same,none,price_index,y", 60, func(i int, r *rand.Rand) string {
		return fmt.Sprintf("%d,%d,remark number %d,5,,%d,%g", i+1+i/20, r.IntN(1e9), r.Int(), r.IntN(1e6), r.Float64())
	})
	info := fit(t, data, quick()).Info()
	var left []string
	for _, omission := range info.LeftOut {
		left = append(left, omission.Name)
	}
	if len(info.Inputs) != 1 || !slices.Equal(left, []string{"n", "customer_id", "comment", "same", "none"}) {
		t.Errorf("the inputs are %v, leaving out %v", info.Inputs, info.LeftOut)
	}
	config := quick()
	config.Features = []string{"N", "price_index"}
	if inputs := fit(t, data, config).Inputs(); len(inputs) != 2 {
		t.Errorf("asked for two inputs, and got %v", inputs)
	}
}

func TestThousandsOfCategoriesAreUsed(t *testing.T) {
	trains(t)
	data := rows("shop,y", 20_000, func(i int, r *rand.Rand) string {
		return fmt.Sprintf("s%d,%g", i%5000, math.Sin(float64(i%5000))+0.1*r.NormFloat64())
	})
	model := fit(t, data, mixden.Config{Effort: 0.3})
	between(t, "held-out RMSE", model.Info().HeldOut.RMSE, 0.1, 0.25)
	between(t, "a member's weights", float64(model.Info().Members[0].Weights), 5000, 100_000)
}

func TestAStrayWordIsNamed(t *testing.T) {
	data := rows("x,y", 40, func(i int, r *rand.Rand) string {
		if i == 20 {
			return "twelve,1"
		}
		return fmt.Sprintf("%g,%g", r.Float64(), r.Float64())
	})
	_, err := mixden.Fit(t.Context(), data, quick())
	refused(t, err, ":22", `"x"`, `"twelve"`)
}

func TestALaterDateIsNoNovelty(t *testing.T) {
	trains(t)
	day := func(i int) time.Time { return time.Date(2020, 1, 1+i, 0, 0, 0, 0, time.UTC) }
	truth := func(at time.Time) float64 {
		return 2*math.Sin(2*math.Pi*float64(at.YearDay())/365) + map[time.Weekday]float64{time.Sunday: -3}[at.Weekday()]
	}
	model := fit(t, rows("day,x,y", 1100, func(i int, r *rand.Rand) string {
		x := r.Float64()
		return fmt.Sprintf("%s,%g,%g", day(i).Format(time.DateOnly), x, truth(day(i))+x+0.3*r.NormFloat64())
	}), mixden.Config{ValidateBy: "day"})
	p := model.NewPredictor()
	p.SetNumber("x", 0.5)
	for later := 1200; later < 2000; later += 100 {
		p.SetTime("day", day(later))
		d := ok(p.Predict())
		about(t, fmt.Sprint("the mean on day ", later), d.Mean(), truth(day(later))+0.5, 0.45)
		between(t, "its sd", d.StdDev(), 0.2, 0.7)
		between(t, "its novelty", p.Novelty(), 0, 1)
	}
}

func TestSpellingsMergeUnlessTheDataUsesBoth(t *testing.T) {
	codes := []string{"NA", "DE", "FR", "ZA", "mw", "MW", "Lund", "Lund", "Malmö", "Malmo\u0308"}
	data := rows("code,y", 200, func(i int, r *rand.Rand) string {
		if i == 6 {
			return "LUND,1"
		}
		return fmt.Sprintf("%s,%g", codes[i%len(codes)], r.Float64())
	})
	levels := fit(t, data, quick()).Info().Inputs[0].Levels
	slices.Sort(
		levels,
	)
	if len(levels) != 8 || !slices.Equal(levels[:4], []string{"DE", "FR", "Lund", "MW"}) ||
		!slices.Contains(levels, "NA") {
		t.Errorf("the levels are %q", levels)
	}
}

func TestASortedFileFitsAsWell(t *testing.T) {
	trains(t)
	data, fresh := generate("x y", 600, 1, sineAroundAGap), generate("x y", 2000, 2, sineAroundAGap)
	nll := func(data *table.Table) float64 {
		return ok(fit(t, data, mixden.Config{}).Evaluate(t.Context(), fresh)).NLL
	}
	about(t, "NLL when sorted", nll(data.Take(sortedBy(data, "y"))), nll(data), 0.05)
}

func TestATrendWidensTheFuture(t *testing.T) {
	trains(t)
	days := func(first int) *table.Table {
		return rows("day,y", 300, func(i int, r *rand.Rand) string {
			return fmt.Sprintf(
				"%s,%g",
				time.Date(2020, 1, first+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly),
				0.1*float64(first+i)+r.NormFloat64(),
			)
		})
	}
	between(t, "coverage over the next 300 days", coverage(t, fit(t, days(1), mixden.Config{}), days(301)), 0.85, 1)
}

func TestColumnsMayComeInAnyOrder(t *testing.T) {
	data, config := mixedRows(), quick()
	columns := data.Columns()
	slices.Reverse(columns)
	config.Targets = []string{"a"}
	sameModel(t, "reversed", fit(t, ok(table.New(columns...)), config), fit(t, data, config), data)
}
