package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// withTargets returns a table of a uniform x and z, and of the columns that a function spells for each x.
func withTargets(names string, rows int, seed uint64, cells func(x float64, rng *rand.Rand) string) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	lines := []string{"x,z," + names}
	for range rows {
		x := rng.Float64()
		lines = append(lines, fmt.Sprint(x, ",", rng.Float64(), ",", cells(x, rng)))
	}
	return must(table.Read(strings.NewReader(strings.Join(lines, "\n"))))
}

func trained(targets ...string) mixden.Config {
	return mixden.Config{Targets: targets, Hidden: []int{8}, Members: 1, Epochs: 60}
}

func TestClassesAreJudgedByTheirChances(t *testing.T) {
	withSlope := func(slope float64) func(float64, *rand.Rand) string {
		return func(x float64, rng *rand.Rand) string {
			if rng.Float64() < 1/(1+math.Exp(-slope*(x-0.5))) {
				return "won"
			}
			return "lost"
		}
	}
	model := fit(t, withTargets("bid", 4000, 0, withSlope(6)), trained("bid"))
	for slope, want := range map[float64]string{6: "^Yes", 2: "^No, too sure", 30: "^No, too timid"} {
		expectMatch(t, verdictOn(t, model, withTargets("bid", 1000, 1, withSlope(slope)))[1].text(), want)
	}
	r := reportOn(t, model, withTargets("bid", 500, 1, withSlope(6)))
	expectFigures(t, r, "density row why reliability sureness balance total importance")
	expectMatch(t, r.Verdict[0].text(), `^Yes.*relies most on x\.`)
}

func TestLifetimesAreJudgedByTheirEvents(t *testing.T) {
	scaled := func(scale float64) func(float64, *rand.Rand) string {
		return func(x float64, rng *rand.Rand) string {
			lifetime := scale * math.Exp(2*x+0.5*rng.NormFloat64())
			followed := 800 * rng.Float64()
			return fmt.Sprint(min(lifetime, followed), ",", lifetime < followed)
		}
	}
	config := trained("days")
	config.Censoring.Event = "died"
	model := fit(t, withTargets("days,died", 4000, 0, scaled(100)), config)
	r := reportOn(t, model, withTargets("days,died", 500, 1, scaled(100)))
	expectFigures(t, r, "survival survival-4 density row why balance")
	expectMatch(t, r.Verdict[0].text(), "^Yes.*concordance")
	expectMatch(t, r.Verdict[1].text(), "^Yes")
	if _, err := r.Figure("total"); err == nil {
		t.Error("censored values were added up")
	}
	shorter := verdictOn(t, model, withTargets("days,died", 500, 1, scaled(60)))
	expectMatch(t, shorter[1].text(), "^No")
	expectMatch(t, shorter[2].text(), `^In its total.*expects \d+ events`)
}

func TestWrongDependenceFailsThoughEachTargetIsRight(t *testing.T) {
	correlated := func(r float64) func(float64, *rand.Rand) string {
		return func(x float64, rng *rand.Rand) string {
			e := rng.NormFloat64()
			return fmt.Sprint(5*x+e, ",", 5*x+r*e+math.Sqrt(1-r*r)*rng.NormFloat64())
		}
	}
	config := trained("a", "b")
	config.Components = 1
	model := fit(t, withTargets("a,b", 3000, 0, correlated(0.9)), config)
	expectMatch(t, verdictOn(t, model, withTargets("a,b", 500, 1, correlated(0.9)))[1].text(), "^Yes")
	expectMatch(t, verdictOn(t, model, withTargets("a,b", 500, 1, correlated(0)))[1].text(),
		`^No, too narrow.*for a hold (8[6-9]|9[0-4]).*together, its 90% regions hold [3-6]\d`)
}

func TestOtherKindsOfTargetGetTheirFigures(t *testing.T) {
	check := func(names string, config mixden.Config, figures string, cells func(float64, *rand.Rand) string) {
		t.Run(names, func(t *testing.T) {
			r := reportOn(t, fit(t, withTargets(names, 1500, 0, cells), config), withTargets(names, 300, 1, cells))
			expectFigures(t, r, figures)
			expectMatch(t, r.Verdict[0].text()+r.Verdict[1].text(), `^Yes.*\.Yes`)
		})
	}
	periodic := trained("bearing")
	periodic.Period = 360
	check("bearing", periodic, "density row why pit balance", func(x float64, rng *rand.Rand) string {
		return fmt.Sprint(math.Mod(300+120*x+15*rng.NormFloat64(), 360))
	})
	grades := []string{"low", "middle", "high"}
	ordered := trained("grade")
	ordered.Ordered = grades
	check("grade", ordered, "density row why reliability balance-3", func(x float64, rng *rand.Rand) string {
		return grades[int(min(max(3*x+0.5*rng.NormFloat64(), 0), 2))]
	})
	exposed := mixden.Config{Targets: []string{"claims"}, Exposure: "years"}
	check("years,claims", exposed, "density row why total", func(x float64, rng *rand.Rand) string {
		years := 0.1 + rng.Float64()
		claims := 0
		for wait := rng.ExpFloat64(); wait < years*(1+4*x); wait += rng.ExpFloat64() {
			claims++
		}
		return fmt.Sprint(years, ",", claims)
	})
}

// numberAfter reads the number that follows some words.
func numberAfter(text, words string) float64 {
	_, rest, _ := strings.Cut(text, words)
	digits := strings.TrimRight(strings.Fields(rest)[0], ".,")
	return must(strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64))
}

func TestTotalAndExplanationAgreeWithTheLaw(t *testing.T) {
	data := generate(400, 1, truth)
	xs := data.Columns()[0].Floats()
	r := must(New(t.Context(), linear(), data, Options{Rows: []int{1}}))
	sum := 0.0
	for _, x := range xs {
		sum += truth(x, "", 0)
	}
	total, why := must(r.Figure("total")).Caption, must(r.Figure("why")).Caption
	for _, c := range []struct {
		text, words     string
		want, tolerance float64
	}{
		{total, "Predicted: ", sum, 20},
		{total, "standard deviation is ", math.Sqrt(400), 1},
		{why, "mean y is ", truth(xs[0], "", 0), 0.15},
		{why, "typical inputs it is ", truth(0.5, "", 0), 0.15},
	} {
		if got := numberAfter(c.text, c.words); math.Abs(got-c.want) > c.tolerance {
			t.Errorf("%q has %v after %q, want %.4g", c.text, got, c.words, c.want)
		}
	}
}

func TestItSaysWhenNoInputMovesThePredictions(t *testing.T) {
	columns := generate(100, 1, truth).Columns()
	columns[0] = table.Numbers("x", slices.Repeat([]float64{0.5}, 100))
	columns[1] = table.Categories("group", slices.Repeat([]string{"new", "newer"}, 50))
	r := reportOn(t, linear(), must(table.New(columns...)))
	expectMatch(t, r.Verdict[0].text(), "all these rows the same prediction")
	if _, err := r.Figure("why"); err == nil {
		t.Error("parts that are all 0 are drawn")
	}
}
