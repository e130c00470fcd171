package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/example"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/table"
)

func TestFiguresSuitTheModel(t *testing.T) {
	expect := func(name string, config mixden.Config, figures string) {
		problem := must(example.Named(name))
		config.Targets = problem.Targets
		model := fit(t, must(problem.Table(300, 0)), config)
		expectFigures(t, reportOn(t, model, must(problem.Table(200, 1))), figures)
	}
	expect("inverted-sine", quick(),
		"density row row-3 pit coverage observed slices balance uncertainty-2 weights centres heaviest stress-2 loss")
	expect("robot-arm", quick(), "density-4 joint pit-2 importance")
	expect("saddle", quick(), "joint surface surface-2")
	expect("cubic-gap", mixden.Config{Model: "bayes", Hidden: []int{4}}, "bands evidence-4")
}

func TestManyRowsGiveASmallPageAndThreadsDontMatter(t *testing.T) {
	data := generate(30_000, 1, truth)
	page := render(t, must(New(t.Context(), linear(), data, Options{Threads: 1})))
	expectMatch(t, page, "a random 20,000 of the 30,000 rows")
	if len(page) > 1<<20 {
		t.Errorf("the page has %d bytes", len(page))
	}
	if page != render(t, must(New(t.Context(), linear(), data, Options{Threads: 3}))) {
		t.Error("the page depends on the number of threads")
	}
}

func TestChosenRowsAreDrawnAndChangeNoScore(t *testing.T) {
	data := generate(100, 1, truth)
	chosen := must(New(t.Context(), linear(), data, Options{Rows: []int{41, 7}}))
	if got := must(chosen.Figure("row-2")).Title; got != "row 7" {
		t.Errorf("the second row is %s", got)
	}
	expectMatch(t, chosen.Sections[0].Intro, "held at those of the first chosen row: row 41, with x.=."+
		number(data.Columns()[0].Floats()[40]))
	if got, want := fmt.Sprint(chosen.Scores), fmt.Sprint(reportOn(t, linear(), data).Scores); got != want {
		t.Errorf("the scores are %s, want %s", got, want)
	}
	if _, err := New(t.Context(), linear(), data, Options{Rows: []int{101}}); err == nil {
		t.Error("a row past the end gave no error")
	}
}

func TestAwkwardData(t *testing.T) {
	const n = 120
	rng := rand.New(rand.NewPCG(3, 0))
	numbers := func(name string, f func(i float64) float64) *table.Column {
		return table.Numbers(name, lists.Map(upTo(n), func(i int) float64 { return f(float64(i)) }))
	}
	x := numbers("x", math.Sin)
	y := numbers("y", func(i float64) float64 { return math.Sin(i) + rng.NormFloat64() })
	flag := numbers("flag", func(i float64) float64 { return math.Mod(i, 2) })
	labels := lists.Map(upTo(n), func(i int) string { return fmt.Sprint("c\x00\n", i%20) })
	days := lists.Map(upTo(n), func(i int) time.Time { return time.Unix(1.7e9+int64(i)*secondsPerDay, 0) })
	check := func(name string, config mixden.Config, columns ...*table.Column) {
		t.Run(name, func(t *testing.T) {
			data := must(table.New(columns...))
			model := fit(t, data, config)
			render(t, reportOn(t, model, data))
			render(t, reportOn(t, model, data.Take([]int{5})))
			if _, err := New(t.Context(), model, data.Take(nil), Options{}); err == nil {
				t.Error("no rows gave no error")
			}
		})
	}
	automatic := mixden.Config{Targets: []string{"y"}, Effort: 0.01}
	check("a constant target", automatic, x, numbers("y", func(float64) float64 { return 7 }))
	check("counts", automatic, x, numbers("y", func(float64) float64 { return float64(rng.IntN(3)) }))
	check("mostly zeros", automatic, x, numbers("y", func(float64) float64 { return max(rng.NormFloat64()-0.5, 0) }))
	check("a huge offset", quick("y"),
		numbers("x", func(i float64) float64 { return 1e15 + i }),
		numbers("y", func(i float64) float64 { return 1e9 + math.Sin(i)/1e3 }))
	check("tiny units", quick("y"), x, numbers("y", func(i float64) float64 { return 1e-12 * math.Cos(i) }))
	check("only categories", quick("y"), table.Categories("c", labels), y)
	check("a time", quick("y"), table.Times("t", days), y)
	check("blanks", quick("y", "z"), y,
		numbers("x", func(i float64) float64 { return math.Sqrt(math.Sin(i)) }),
		numbers("z", func(i float64) float64 { return math.Sqrt(-math.Cos(i)) }))
	censored := quick("y")
	censored.Censoring.Event = "flag"
	check("censoring", censored, x, y, flag)
	weighted := quick("y")
	weighted.Weight = "flag"
	check("weights", weighted, x, y, flag)
}

func TestItStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(ctx, linear(), generate(100, 1, truth), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAFileGetsTheFormatOfItsName(t *testing.T) {
	r := reportOn(t, linear(), generate(100, 1, truth))
	write := func(path, figure string) (*bytes.Buffer, error) {
		writer, err := WriterFor(path, figure)
		if err != nil {
			return nil, err
		}
		file := new(bytes.Buffer)
		return file, writer(r, file)
	}
	expectMatch(t, must(write("-", "")).String(), "^<!doctype html>")
	expectMatch(t, must(write("a.SVG", "density")).String(), `^<svg .*>y along x</text>`)
	if picture, err := png.Decode(must(write("a.png", "density"))); err != nil || picture.Bounds().Dx() < 700 {
		t.Errorf("the PNG is unreadable or small: %v", err)
	}
	for want, name := range map[string][2]string{
		"density, density-2": {"a.png", "nothing"}, "written as .html": {"a.pdf", ""}, "go together": {"a.png", ""},
	} {
		if _, err := write(name[0], name[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", name, err)
		}
	}
}

func TestATinyPointMassIsNotShadedAsAPeak(t *testing.T) {
	for centre, want := range map[float64]int{3.3: 1, 1.3: 2} { // the floor at 0 then holds 0.05% and 10%
		m := dist.Mixture{
			Components: []dist.Component{{Weight: 1, Center: centre, Scale: 1}},
			Transform:  &dist.Transform{Spread: 1, Min: new(0.0)},
		}
		if got := new(target).densest(m, 0.5); len(got) != want {
			t.Errorf("around %v, the darkest shade covers %v", centre, got)
		}
	}
}
