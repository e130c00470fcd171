package answer_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/answer"
	"github.com/mixden/mixden/table"
)

// copies is a Source whose rows all have the same distribution.
type copies struct {
	joint       dist.Joint
	start, rows int
}

func (c copies) Start() int                       { return c.start }
func (c copies) Len() int                         { return c.rows }
func (c copies) JointInto(dst *dist.Joint, _ int) { *dst = c.joint }

var (
	// normal has the means 1 and 10, the sds 2 and 5, and the correlation 0.6.
	normal = dist.Joint{Transforms: make([]*dist.Transform, 2), Weights: []float64{1}, Centers: []float64{1, 10}, Scales: []float64{2, 4}, Lower: []float64{3}}
	// peaks has 70% of its mass at (50, -50), and the rest at (-50, 50).
	peaks = dist.Joint{Transforms: make([]*dist.Transform, 2), Weights: []float64{0.3, 0.7}, Centers: []float64{-50, 50, 50, -50}, Scales: []float64{1, 1, 1, 1}}
	blank = math.NaN()
)

func plan(t *testing.T, q answer.Query) *answer.Plan {
	t.Helper()
	data, err := table.FromRows([]string{"a", "b"}, [][]float64{{0, 0}, {3, 10}, {blank, blank}})
	if err != nil {
		t.Fatal(err)
	}
	p, err := q.Plan([]string{"a", "b"}, data)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func floats(t *testing.T, result *table.Table, name string) []float64 {
	t.Helper()
	column, err := result.Column(name)
	if err != nil {
		t.Fatal(err)
	}
	return column.Floats()
}

func TestColumnsMatchClosedForms(t *testing.T) {
	unit, a := distuv.UnitNormal, distuv.Normal{Mu: 1, Sigma: 2}
	z := unit.Quantile(0.9)
	for name, test := range map[string]struct {
		joint dist.Joint
		query answer.Query
		want  map[string][2]float64 // for the table's second and third rows
	}{
		"statistics": {normal, answer.Query{Stats: answer.Stats()}, map[string][2]float64{
			"a_mean": {1, 1}, "b_sd": {5, 5}, "b_variance": {25, 25}, "a_median": {1, 1}, "b_mode": {10, 10}, "b_heaviest": {10, 10},
			"a_noise_sd": {2, 2}, "a_model_sd": {0, 0}, "a_skewness": {0, 0}, "a_entropy": {a.Entropy(), a.Entropy()},
			"a_log_density": {a.LogProb(3), blank}, "a_pit": {a.CDF(3), blank}, "a_b_covariance": {6, 6}, "a_b_correlation": {0.6, 0.6},
			"joint_log_density": {a.LogProb(3) + distuv.Normal{Mu: 13, Sigma: 4}.LogProb(10), blank}, "novelty": {blank, blank},
		}},
		"values and levels": {normal, answer.Query{
			Quantiles: []float64{0.9}, CDF: []string{"a"}, Survival: []string{"3.0"}, Grid: answer.Grid{Low: -1, High: 1, Points: 3},
			UpperShortfall: []float64{0.9}, LowerShortfall: []float64{0.1}, MeanBetween: []answer.Limits{{Low: "1"}, {High: "a"}},
		}, map[string][2]float64{
			"a_q0.9": {1 + 2*z, 1 + 2*z}, "a_cdf_a": {a.CDF(3), blank}, "a_survival_3": {a.Survival(3), a.Survival(3)}, "a_density_-1": {a.Prob(-1), a.Prob(-1)},
			"a_upper_shortfall0.9": {1 + 20*unit.Prob(z), 1 + 20*unit.Prob(z)}, "a_lower_shortfall0.1": {1 - 20*unit.Prob(z), 1 - 20*unit.Prob(z)},
			"a_mean_1_Inf": {1 + 4*unit.Prob(0), 1 + 4*unit.Prob(0)}, "a_mean_-Inf_a": {1 - 2*unit.Prob(1)/unit.CDF(1), blank},
		}},
		"a blank condition is not applied": {normal, answer.Query{Given: []answer.Condition{{Target: "A", Value: "a"}}, Modes: 1}, map[string][2]float64{
			"b_mean": {13, 10}, "b_sd": {4, 5}, "b_mode1": {13, 10},
		}},
		"peaks": {peaks, answer.Query{Modes: 3, Densest: []float64{0.9}, Intervals: 1}, map[string][2]float64{
			"modes": {2, 2}, "a_mode1": {50, 50}, "b_mode1": {-50, -50}, "mode1_mass": {0.7, 0.7}, "b_mode2": {50, 50},
			"a_mode3": {blank, blank}, "mode3_mass": {blank, blank}, "a_densest0.9_intervals": {2, 2},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := plan(t, test.query).Columns(copies{test.joint, 1, 2})
			if err != nil {
				t.Fatal(err)
			}
			for column, want := range test.want {
				near := func(x, y float64) bool { return math.Abs(x-y) < 1e-5 || math.IsNaN(x) && math.IsNaN(y) }
				if got := floats(t, result, column); !slices.EqualFunc(got, want[:], near) {
					t.Errorf("%s is %v, want %v", column, got, want)
				}
			}
		})
	}
}

// draws returns a column of a sample, and the size of its largest part.
func draws(t *testing.T, p *answer.Plan, source answer.Source, n int, name string) (values []float64, largest int) {
	t.Helper()
	for part, err := range p.Sample(source, answer.Sampling{Draws: n, WeightTemperature: 1, ScaleTemperature: 1}) {
		if err != nil {
			t.Fatal(err)
		}
		values, largest = append(values, floats(t, part, name)...), max(largest, part.Len())
	}
	return values, largest
}

func TestSample(t *testing.T) {
	const n = 100_000
	p := plan(t, answer.Query{})
	a, largest := draws(t, p, copies{normal, 0, 2}, n, "a")
	b, _ := draws(t, p, copies{normal, 0, 2}, n, "b")
	if len(a) != 2*n || largest >= n {
		t.Fatalf("got %d draws, %d of them at once", len(a), largest)
	}
	if r := stat.Correlation(a, b, nil); math.Abs(r-0.6) > 0.01 {
		t.Errorf("the targets have the correlation %v, want 0.6", r)
	}
	if r := stat.Correlation(a[:n], a[n:], nil); math.Abs(r) > 0.02 {
		t.Errorf("equal rows have the correlation %v, want 0", r)
	}
	if alone, _ := draws(t, p, copies{normal, 1, 1}, 1000, "a"); !slices.Equal(alone, a[n:n+1000]) {
		t.Error("a row's draws depend on the rows beside it, or on how many are asked for")
	}
	if given, _ := draws(t, plan(t, answer.Query{Given: []answer.Condition{{Target: "a", Value: "3"}}}), copies{normal, 0, 1}, n, "b"); math.Abs(stat.Mean(given, nil)-13) > 0.1 {
		t.Errorf("given a = 3, the mean of b is %v, want 13", stat.Mean(given, nil))
	}
}

func TestMixturesReadBackAsJoints(t *testing.T) {
	lines, err := plan(t, answer.Query{Keep: []string{"a"}}).Mixtures(copies{normal, 1, 1})
	if err != nil {
		t.Fatal(err)
	}
	var m answer.Mixture
	if err := json.Unmarshal(lines[0], &m); err != nil {
		t.Fatal(err)
	}
	y := []float64{2, 7}
	if m.Row != 1 || m.Keep["a"] != 3.0 || m.LogProb(y) != normal.LogProb(y) || m.Components["b"][0].StdDev != 5 {
		t.Errorf("got %s", lines[0])
	}
}
