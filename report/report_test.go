package report

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/example"
	"github.com/mixden/mixden/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// line returns rows of y = f(x, group, e), with x uniform and e standard normal.
func line(rows int, seed uint64, f func(x float64, group string, e float64) float64) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	xs, groups, ys := make([]float64, rows), make([]string, rows), make([]float64, rows)
	for i := range rows {
		xs[i], groups[i] = rng.Float64(), string(rune('a'+rng.IntN(8)))
		ys[i] = f(xs[i], groups[i], rng.NormFloat64())
	}
	return must(table.New(table.Numbers("x", xs), table.Categories("group", groups), table.Numbers("y", ys)))
}

func truth(x float64, _ string, e float64) float64 { return 10*x + e }

var linear = sync.OnceValue(func() *mixden.Model {
	return must(mixden.Fit(context.Background(), line(4000, 0, truth), mixden.Config{Model: "bayes", Hidden: []int{0}}))
})

func quick(targets ...string) mixden.Config {
	return mixden.Config{Targets: targets, Hidden: []int{8}, Components: 2, Epochs: 8}
}

// render checks what must hold of every report, and returns its page.
func render(t *testing.T, r *Report) string {
	t.Helper()
	var page strings.Builder
	if err := r.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	text := regexp.MustCompile(`base64,[^"]*`).ReplaceAllString(page.String(), "")
	if fault := regexp.MustCompile(`.{0,60}(NaN|Inf\b|%!).{0,30}`).FindString(text); fault != "" {
		t.Errorf("the page says %s", fault)
	}
	for _, svg := range regexp.MustCompile(`(?s)<svg.*?</svg>`).FindAllString(text, -1) {
		if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil {
			t.Errorf("a figure is not XML: %v", err)
		}
	}
	return page.String()
}

func expectFigures(t *testing.T, r *Report, names string) {
	t.Helper()
	render(t, r)
	for name := range strings.FieldsSeq(names) {
		if _, err := r.Figure(name); err != nil {
			t.Error(err)
		}
	}
}

func TestVerdictFollowsTheTruth(t *testing.T) {
	for name, c := range map[string]struct {
		f       func(x float64, group string, e float64) float64
		answers [3]string
	}{
		"the same law": {truth, [3]string{"Yes", "Yes", "No weak spot"}},
		"more noise":   {func(x float64, _ string, e float64) float64 { return 10*x + 1.5*e }, [3]string{"Yes", "No, too narrow", "In "}},
		"less noise":   {func(x float64, _ string, e float64) float64 { return 10*x + 0.5*e }, [3]string{"Yes", "Wider", "No weak spot"}},
		"another law":  {func(x float64, _ string, e float64) float64 { return 10 - 10*x + e }, [3]string{"No", "No, too narrow", "In "}},
		"one noisy group": {func(x float64, group string, e float64) float64 {
			return 10*x + e*map[bool]float64{true: 1.6, false: 0.93}[group == "c"]
		}, [3]string{"Yes", "Yes", "In 1 of 18 slices [With group = c"}},
	} {
		r := must(OfTable(t.Context(), linear(), line(3000, 1, c.f), 0))
		for i, f := range r.Verdict {
			if got := fmt.Sprint(f.Answer, " ", f.Evidence); !strings.HasPrefix(got, c.answers[i]) || len(r.Warnings) > 0 {
				t.Errorf("%s: %s got %s %v, want %s", name, f.Question, got, r.Warnings, c.answers[i])
			}
		}
	}
}

func TestItSaysWhenTheDataIsTheTrainingData(t *testing.T) {
	if page := render(t, must(OfTable(t.Context(), linear(), line(4000, 0, truth), 0))); !strings.Contains(page, "data that the model was trained on") {
		t.Error("there is no warning")
	}
}

func TestTiesDontMakeHonestIntervalsLookWide(t *testing.T) {
	coin := each(upTo(100), func(i int) outcome {
		o := outcome{weight: 1}
		o.pit.Low, o.pit.High = 0.5*float64(i%2), 0.5+0.5*float64(i%2)
		return o
	})
	if got := coverageOf(coin, 0.9); math.Abs(got.share-0.9) > 1e-12 || got.rows != 100 {
		t.Errorf("a fair coin's 90%% interval covers %+v", got)
	}
}

func TestFiguresSuitTheModel(t *testing.T) {
	fit := func(name string, config mixden.Config) *Report {
		problem := must(example.Named(name))
		config.Targets = problem.Targets
		return must(OfTable(t.Context(), must(mixden.Fit(t.Context(), must(problem.Table(300, 0)), config)), must(problem.Table(200, 1)), 0))
	}
	expectFigures(t, fit("inverted-sine", quick()), "density row row-3 pit coverage observed slices uncertainty-2 weights centres heaviest stress-2 loss")
	expectFigures(t, fit("robot-arm", quick()), "density-4 joint pit-2 importance")
	expectFigures(t, fit("saddle", quick()), "joint surface surface-2")
	expectFigures(t, fit("cubic-gap", mixden.Config{Model: "bayes", Hidden: []int{4}}), "bands evidence-4")
}

func TestManyRowsGiveASmallPageAndThreadsDontMatter(t *testing.T) {
	data := line(100_000, 1, truth)
	page := render(t, must(OfTable(t.Context(), linear(), data, 1)))
	if len(page) > 1<<20 || !strings.Contains(page, "a random 20,000 of the 100,000 rows") || page != render(t, must(OfTable(t.Context(), linear(), data, 3))) {
		t.Errorf("the page has %d bytes, or doesn't say that it is a sample, or changed", len(page))
	}
}

func TestAwkwardData(t *testing.T) {
	const n = 120
	rng := rand.New(rand.NewPCG(3, 0))
	numbers := func(name string, f func(i float64) float64) *table.Column {
		return table.Numbers(name, each(upTo(n), func(i int) float64 { return f(float64(i)) }))
	}
	x, y := numbers("x", math.Sin), numbers("y", func(i float64) float64 { return math.Sin(i) + rng.NormFloat64() })
	flag := numbers("flag", func(i float64) float64 { return math.Mod(i, 2) })
	censored, weighted, automatic := quick("y"), quick("y"), mixden.Config{Targets: []string{"y"}, Effort: 0.01}
	censored.Censoring.Event, weighted.Weight = "flag", "flag"
	for name, c := range map[string]struct {
		config  mixden.Config
		columns []*table.Column
	}{
		"a constant target": {automatic, []*table.Column{x, numbers("y", func(float64) float64 { return 7 })}},
		"counts":            {automatic, []*table.Column{x, numbers("y", func(float64) float64 { return float64(rng.IntN(3)) })}},
		"mostly zeros":      {automatic, []*table.Column{x, numbers("y", func(float64) float64 { return max(rng.NormFloat64()-0.5, 0) })}},
		"a huge offset":     {quick("y"), []*table.Column{numbers("x", func(i float64) float64 { return 1e15 + i }), numbers("y", func(i float64) float64 { return 1e9 + math.Sin(i)/1e3 })}},
		"tiny units":        {quick("y"), []*table.Column{x, numbers("y", func(i float64) float64 { return 1e-12 * math.Cos(i) })}},
		"only categories":   {quick("y"), []*table.Column{table.Categories("c", each(upTo(n), func(i int) string { return fmt.Sprint("c\x00\n", i%20) })), y}},
		"a time":            {quick("y"), []*table.Column{table.Times("t", each(upTo(n), func(i int) time.Time { return time.Unix(1.7e9+int64(i)*86400, 0) })), y}},
		"blanks":            {quick("y", "z"), []*table.Column{numbers("x", func(i float64) float64 { return math.Sqrt(math.Sin(i)) }), y, numbers("z", func(i float64) float64 { return math.Sqrt(-math.Cos(i)) })}},
		"censoring":         {censored, []*table.Column{x, y, flag}},
		"weights":           {weighted, []*table.Column{x, y, flag}},
	} {
		t.Run(name, func(t *testing.T) {
			data := must(table.New(c.columns...))
			model := must(mixden.Fit(t.Context(), data, c.config))
			r := must(OfTable(t.Context(), model, data, 0))
			if render(t, r); (r.Verdict[1].Grade == unknown) != (name == "censoring") {
				t.Errorf("the intervals are judged so: %v", r.Verdict[1])
			}
			render(t, must(OfTable(t.Context(), model, data.Take([]int{5}), 0)))
			if _, err := OfTable(t.Context(), model, data.Take(nil), 0); err == nil {
				t.Error("no rows gave no error")
			}
		})
	}
}

func TestItStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := OfTable(ctx, linear(), line(100, 1, truth), 0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// seasonal has two series of a weekly wave, latest first.
func seasonal(name string, steps int, timeOf func(steps []int) *table.Column) *table.Table {
	var shops []string
	var times []int
	var values []float64
	rng := rand.New(rand.NewPCG(4, 0))
	for step := range steps {
		for _, shop := range []string{name, "south"} {
			shops, times, values = append(shops, shop), append(times, step), append(values, 20+5*math.Sin(2*math.Pi*float64(step)/7)+rng.NormFloat64())
		}
	}
	rows := upTo(len(shops))
	slices.Reverse(rows)
	return must(table.New(table.Categories("shop", shops), timeOf(times), table.Numbers("sold", values))).Take(rows)
}

func TestForecaster(t *testing.T) {
	for name, timeOf := range map[string]func([]int) *table.Column{
		"days": func(steps []int) *table.Column {
			return table.Times("at", each(steps, func(step int) time.Time { return time.Date(2024, 1, 1+step, 0, 0, 0, 0, time.UTC) }))
		},
		"years": func(steps []int) *table.Column {
			return table.Times("at", each(steps, func(step int) time.Time { return time.Date(1800+step, 1, 1, 0, 0, 0, 0, time.UTC) }))
		},
		"numbers": func(steps []int) *table.Column {
			return table.Numbers("at", each(steps, func(step int) float64 { return float64(step) }))
		},
	} {
		t.Run(name, func(t *testing.T) {
			past := seasonal("north", 150, timeOf)
			model := must(forecast.Fit(t.Context(), past, forecast.Config{Time: []string{"at"}, Series: "shop", Horizon: 7, Options: mixden.Config{Hidden: []int{8}, Epochs: 5, Members: 1}}))
			r := must(OfSeries(t.Context(), model, seasonal("north", 220, timeOf), 0))
			if expectFigures(t, r, "fan fan-2 paths next steps coverage pit"); r.Verdict[0].Answer != "Yes" || r.Warnings != nil {
				t.Errorf("on later rows: %v %v", r.Verdict[0], r.Warnings)
			}
			r = must(OfSeries(t.Context(), model, past, 0))
			if expectFigures(t, r, "fan paths next"); r.Verdict[0].Grade != unknown || r.Warnings == nil {
				t.Errorf("on the training rows: %v %v", r.Verdict[0], r.Warnings)
			}
			render(t, must(OfSeries(t.Context(), must(model.WithHorizon(1)), past.Take([]int{0}), 0)))
		})
	}
}

func TestAFigureCanBeSavedAlone(t *testing.T) {
	r := must(OfTable(t.Context(), linear(), line(100, 1, truth), 0))
	var file bytes.Buffer
	must(0, must(r.Figure("density")).WritePNG(&file))
	if picture, err := png.Decode(&file); err != nil || picture.Bounds().Dx() < 700 {
		t.Errorf("the PNG is unreadable or small: %v", err)
	}
	if _, err := r.Figure("nothing"); err == nil || !strings.Contains(err.Error(), "density, density-2") {
		t.Errorf("an unknown name gave %v", err)
	}
}
