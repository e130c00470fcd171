package query

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

var (
	// normal has the means 1 and 10, the sds 2 and 5, and the correlation 0.6.
	normal = dist.Joint{
		Transforms: make([]*dist.Transform, 2),
		Weights:    []float64{1},
		Centers:    []float64{1, 10},
		Scales:     []float64{2, 4},
		Lower:      []float64{3},
	}
	// peaks has 70% of its mass at (50, -50), and the rest at (-50, 50).
	peaks = dist.Joint{
		Transforms: make([]*dist.Transform, 2),
		Weights:    []float64{0.3, 0.7},
		Centers:    []float64{-50, 50, 50, -50},
		Scales:     []float64{1, 1, 1, 1},
	}
	blank = math.NaN()
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// copies returns two rows that have the same distribution of a and b. The second row's cells are blank.
func copies(joint dist.Joint) *Source {
	data := must(table.FromRows([]string{"a", "b", "level"}, [][]float64{{3, 10, 0.9}, {blank, blank, blank}}))
	b := block{data: data, rows: 2, joint: func(dst *dist.Joint, _ int) { *dst = joint }}
	return &Source{
		targets: []target{newTarget(0, "a", joint.Transforms[0]), newTarget(1, "b", joint.Transforms[1])},
		blocks: func(context.Context, []string) iter.Seq2[block, error] {
			return func(yield func(block, error) bool) { yield(b, nil) }
		},
	}
}

func numbers(result *table.Table, name string) []float64 { return must(result.Column(name)).Floats() }

// expect compares some columns of a result. A single wanted value stands for every row.
func expect(t *testing.T, result *table.Table, want map[string][]float64) {
	t.Helper()
	near := func(x, y float64) bool { return math.Abs(x-y) < 1e-5 || math.IsNaN(x) && math.IsNaN(y) }
	for name, values := range want {
		if len(values) == 1 {
			values = slices.Repeat(values, result.Len())
		}
		if got := numbers(result, name); !slices.EqualFunc(got, values, near) {
			t.Errorf("%s is %v, want %v", name, got, values)
		}
	}
}

func TestStatsMatchClosedForms(t *testing.T) {
	a := distuv.Normal{Mu: 1, Sigma: 2}
	all := slices.DeleteFunc(Stats(), func(name string) bool { return name == "class" || name == "p" })
	expect(t, must(Query{Stats: all}.Answer(t.Context(), copies(normal))), map[string][]float64{
		"a_mean": {1}, "b_sd": {5}, "b_variance": {25}, "a_median": {1}, "b_mode": {10}, "b_heaviest": {10},
		"a_noise_sd": {2}, "a_model_sd": {0}, "a_skewness": {0}, "a_entropy": {a.Entropy()},
		"a_log_density":     {a.LogProb(3), blank},
		"a_pit":             {a.CDF(3), blank},
		"a_b_covariance":    {6},
		"a_b_correlation":   {0.6},
		"joint_log_density": {a.LogProb(3) + distuv.Normal{Mu: 13, Sigma: 4}.LogProb(10), blank},
		"novelty":           {blank},
	})
}

func TestValuesAndLevelsMatchClosedForms(t *testing.T) {
	unit := distuv.UnitNormal
	a := distuv.Normal{Mu: 1, Sigma: 2}
	z := unit.Quantile(0.9)
	excess := 2 * (unit.Prob(1) - unit.Survival(1))
	q := Query{
		Quantiles:      []Value{"level", "0.9"},
		CDF:            []Value{"a"},
		Survival:       []Value{"3.0"},
		Excess:         []Value{"a"},
		Limited:        Values(3),
		Grid:           Grid{Low: -1, High: 1, Points: 3},
		UpperShortfall: []float64{0.9},
		LowerShortfall: []float64{0.1},
		MeanBetween:    []Limits{{Low: "1"}, {High: "a"}},
	}
	expect(t, must(q.Answer(t.Context(), copies(normal))), map[string][]float64{
		"a_q0.9":               {1 + 2*z},
		"a_qlevel":             {1 + 2*z, blank},
		"a_cdf_a":              {a.CDF(3), blank},
		"a_survival_3":         {a.Survival(3)},
		"a_excess_a":           {excess, blank},
		"a_limited_3":          {1 - excess},
		"a_density_-1":         {a.Prob(-1)},
		"a_upper_shortfall0.9": {1 + 20*unit.Prob(z)},
		"a_lower_shortfall0.1": {1 - 20*unit.Prob(z)},
		"a_mean_1_Inf":         {1 + 4*unit.Prob(0)},
		"a_mean_-Inf_a":        {1 - 2*unit.Prob(1)/unit.CDF(1), blank},
	})
}

func TestABlankConditionIsNotApplied(t *testing.T) {
	q := Query{Given: map[string]Value{"A": "a"}, Modes: 1}
	want := map[string][]float64{"b_mean": {13, 10}, "b_sd": {4, 5}, "b_mode1": {13, 10}}
	expect(t, must(q.Answer(t.Context(), copies(normal))), want)
}

func TestPeaks(t *testing.T) {
	q := Query{Modes: 3, Densest: []float64{0.9}, Intervals: 1}
	expect(t, must(q.Answer(t.Context(), copies(peaks))), map[string][]float64{
		"modes": {2}, "a_mode1": {50}, "b_mode1": {-50}, "mode1_mass": {0.7}, "b_mode2": {50},
		"a_mode3": {blank}, "mode3_mass": {blank}, "a_densest0.9_intervals": {2},
	})
}

func TestBadQueriesSayWhatIsWrong(t *testing.T) {
	for want, q := range map[string]Query{
		`row 1: column "a": a level is a probability`: {Quantiles: []Value{"a"}},
		"between 0 and 1":   {Quantiles: Values(95)},
		`no column "95%"`:   {Quantiles: []Value{"95%"}},
		"it needs --keep":   {KeepAsText: true},
		"given twice":       {Given: map[string]Value{"a": "1", "A": "2"}},
		"nothing left":      {Given: map[string]Value{"a": "1", "b": "2"}},
		"needs two targets": {Given: map[string]Value{"a": "1"}, Stats: []string{"covariance"}},
		"columns clash":     {CDF: []Value{"1", "1.0"}},
	} {
		if _, err := q.Answer(t.Context(), copies(normal)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWorkEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Query{}).Answer(ctx, copies(normal)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestJSONReadsBack(t *testing.T) {
	const text = `{"stats":[],"quantiles":[0.5,"ratio"],"excess":[1e21],"mean_between":[{"low":"-Inf"}],"given":{"a":1}}`
	want := Query{
		Stats:       []string{},
		Quantiles:   []Value{"0.5", "ratio"},
		Excess:      Values(1e21),
		MeanBetween: []Limits{{Low: "-Inf"}},
		Given:       map[string]Value{"a": "1"},
	}
	var got Query
	if err := json.Unmarshal([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if written := must(json.Marshal(want)); string(written) != text {
		t.Errorf("got %s", written)
	}
}

func TestDescribeAnswersForEachName(t *testing.T) {
	data := must(table.FromRows([]string{"id", "level"}, [][]float64{{7, 0.5}}))
	q := Query{Keep: []string{"id"}, Stats: []string{"sd"}, Quantiles: []Value{"level"}}
	mixtures := [][]dist.Mixture{{normal.Marginal(0)}, {normal.Marginal(1)}}
	result := must(q.Describe(t.Context(), data, []string{"x", "y"}, mixtures))
	if got := columnNames(result); !slices.Equal(got, []string{"id", "x_sd", "x_qlevel", "y_sd", "y_qlevel"}) {
		t.Fatalf("got the columns %v", got)
	}
	expect(t, result, map[string][]float64{"id": {7}, "x_sd": {2}, "y_qlevel": {10}})
}

// draws returns a column of a sample, and the size of its largest part.
func draws(t *testing.T, q Query, n int, name string) (values []float64, largest int) {
	for part, err := range q.Sample(t.Context(), copies(normal), Sampling{Draws: n}) {
		values = append(values, numbers(must(part, err), name)...)
		largest = max(largest, part.Len())
	}
	return values, largest
}

func TestSample(t *testing.T) {
	const n = 100_000
	a, largest := draws(t, Query{}, n, "a")
	b, _ := draws(t, Query{}, n, "b")
	if len(a) != 2*n || largest >= n {
		t.Fatalf("got %d draws, %d of them at once", len(a), largest)
	}
	if r := stat.Correlation(a, b, nil); math.Abs(r-0.6) > 0.01 {
		t.Errorf("the targets have the correlation %v, want 0.6", r)
	}
	if r := stat.Correlation(a[:n], a[n:], nil); math.Abs(r) > 0.02 {
		t.Errorf("equal rows have the correlation %v, want 0", r)
	}
	if fewer, _ := draws(t, Query{}, 1000, "a"); !slices.Equal(fewer[1000:], a[n:n+1000]) {
		t.Error("a row's draws depend on how many are asked for")
	}
	given, _ := draws(t, Query{Given: map[string]Value{"a": "3"}}, n, "b")
	if mean := stat.Mean(given, nil); math.Abs(mean-13) > 0.1 {
		t.Errorf("given a = 3, the mean of b is %v, want 13", mean)
	}
}

func TestMixturesReadBackAsJoints(t *testing.T) {
	var lines []json.RawMessage
	for part, err := range (Query{Keep: []string{"a"}}).Mixtures(t.Context(), copies(normal)) {
		lines = append(lines, must(part, err)...)
	}
	var m Mixture
	if err := json.Unmarshal(lines[0], &m); err != nil {
		t.Fatal(err)
	}
	y := []float64{2, 7}
	if m.Row != 0 || m.Keep["a"] != 3.0 || m.LogProb(y) != normal.LogProb(y) || m.Components["b"][0].StdDev != 5 {
		t.Errorf("got %s", lines[0])
	}
}
