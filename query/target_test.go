package query

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// grades returns a distribution with the chances 0.2, 0.3 and 0.5 of low, mid and high.
func grades(ordered bool) dist.Mixture {
	classes := []string{"low", "mid", "high"}
	m := dist.Mixture{
		Transform: &dist.Transform{Spread: 1, Step: 1, Min: new(0.0), Max: new(2.0), Classes: classes, Ordered: ordered},
	}
	for class, chance := range []float64{0.2, 0.3, 0.5} {
		m.Components = append(m.Components, dist.Component{Weight: chance, Center: float64(class), Scale: 1e-3})
	}
	return m
}

// twice returns two rows with the same distribution of y, and with the given cells in the column y.
func twice(m dist.Mixture, cells ...string) *Source {
	return fromMixtures("y", []dist.Mixture{m, m}, must(table.New(table.Categories("y", cells))))
}

func text(result *table.Table, name string) string { return must(result.Column(name)).Text(0) }

func TestAClassTargetGetsItsClassAndEachChance(t *testing.T) {
	result := must(Query{}.Answer(t.Context(), twice(grades(false), "", "")))
	if got := columnNames(result); !slices.Equal(got, []string{"y_class", "y_p_low", "y_p_mid", "y_p_high"}) {
		t.Fatalf("got the columns %v", got)
	}
	expect(t, result, map[string][]float64{"y_p_low": {0.2}, "y_p_mid": {0.3}, "y_p_high": {0.5}})
	if got := text(result, "y_class"); got != "high" {
		t.Errorf("the class is %q", got)
	}
}

func TestOrderedClassesAreReadAndWrittenByName(t *testing.T) {
	q := Query{Stats: []string{"log_density"}, Quantiles: Values(0.4), CDF: []Value{"MID"}, Survival: []Value{"y"}}
	result := must(q.Answer(t.Context(), twice(grades(true), "Low", "")))
	expect(t, result, map[string][]float64{
		"y_log_density": {math.Log(0.2), blank},
		"y_cdf_MID":     {0.5},
		"y_survival_y":  {0.8, blank},
	})
	if got := text(result, "y_q0.4"); got != "mid" {
		t.Errorf("the quantile is %q", got)
	}
	draws := must(Collect(Query{}.Sample(t.Context(), twice(grades(true), "", ""), Sampling{Draws: 100})))
	got := slices.Sorted(slices.Values(must(draws.Column("y")).Levels()))
	if !slices.Equal(got, []string{"high", "low", "mid"}) {
		t.Errorf("the draws are %q", got)
	}
}

func TestAQuestionWithNoMeaningIsRefused(t *testing.T) {
	angle := dist.Mixture{
		Components: []dist.Component{{Weight: 1, Scale: 1}},
		Transform:  &dist.Transform{Spread: 10, Period: 360},
	}
	for _, test := range []struct {
		mixture dist.Mixture
		query   Query
		want    string
	}{
		{grades(true), Query{Stats: []string{"mean"}}, `"mean" has no meaning for "y", which is a class`},
		{grades(false), Query{Quantiles: Values(0.5)}, "a class with no order"},
		{grades(false), Query{Modes: 1}, "--modes has no meaning"},
		{grades(false), Query{Density: []Value{"y"}}, `row 2: column "y": "top" is none of the classes`},
		{angle, Query{Excess: Values(1)}, `--excess has no meaning for "y", which is periodic`},
		{normal.Marginal(0), Query{Stats: []string{"class"}}, "which is a number"},
	} {
		_, err := test.query.Answer(t.Context(), twice(test.mixture, "low", "top"))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}
