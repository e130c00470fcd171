package report

import (
	"context"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A law gives y from a uniform x, a group from a to h, and a standard normal e.
type law func(x float64, group string, e float64) float64

func truth(x float64, _ string, e float64) float64 { return 5 + 10*x + e }

func generate(rows int, seed uint64, y law) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	var xs, ys []float64
	var groups []string
	for i := range rows {
		xs = append(xs, rng.Float64())
		groups = append(groups, string(rune('a'+rng.IntN(8))))
		ys = append(ys, y(xs[i], groups[i], rng.NormFloat64()))
	}
	return must(table.New(table.Numbers("x", xs), table.Categories("group", groups), table.Numbers("y", ys)))
}

// linear is fitted to the truth.
var linear = sync.OnceValue(func() *mixden.Model {
	config := mixden.Config{Model: "bayes", Hidden: []int{0}}
	return must(mixden.Fit(context.Background(), generate(4000, 0, truth), config))
})

func quick(targets ...string) mixden.Config {
	return mixden.Config{Targets: targets, Hidden: []int{8}, Components: 2, Epochs: 8}
}

func reportOn(t *testing.T, model Model, data *table.Table) *Report {
	return must(New(t.Context(), model, data, Options{}))
}

// verdictOn skips the figures, which take most of a report's time.
func verdictOn(t *testing.T, model *mixden.Model, data *table.Table) []Finding {
	return must(analyse(t.Context(), model, data, Options{})).verdict()
}

func (f Finding) text() string { return fmt.Sprint(f.Answer, ": ", strings.Join(f.Evidence, " ")) }

func expectMatch(t *testing.T, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("%.1000q doesn't match %q", got, pattern)
	}
}

// render checks what must hold of every report, and returns its page.
func render(t *testing.T, r *Report) string {
	t.Helper()
	var builder strings.Builder
	must(0, r.WriteHTML(&builder))
	page := builder.String()
	for _, fault := range []string{"NaN", "Inf", "%!"} {
		if i := strings.Index(page, fault); i >= 0 {
			t.Errorf("the page says %s", page[max(i-80, 0):i+20])
		}
	}
	for line := range strings.Lines(page) {
		if i := strings.Index(line, "<svg"); i >= 0 && xml.Unmarshal([]byte(line[i:]), new(struct{})) != nil {
			t.Errorf("a figure is not XML: %.200s", line)
		}
	}
	return page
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

func fit(t *testing.T, data *table.Table, config mixden.Config) *mixden.Model {
	return must(mixden.Fit(t.Context(), data, config))
}
