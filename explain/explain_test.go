package explain_test

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/explain"
	"github.com/mixden/mixden/internal/expect"
	mt "github.com/mixden/mixden/internal/modeltest"
	"github.com/mixden/mixden/table"
)

var inputs = []string{"a", "b", "c", "d"}

// interacting has a target in which three inputs act together.
func interacting(rows int, seed uint64) *table.Table {
	return mt.Table(rows, seed, append(inputs, "y"), func(rng *rand.Rand) mt.Row {
		a, b, c, d := rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64()
		return mt.Row{"a": a, "b": b, "c": c, "d": d, "y": 8*a*b*c + d + (0.1+0.2*a)*rng.NormFloat64()}
	})
}

// shapley returns the exact Shapley values of a row, from every subset of the inputs.
func shapley(t *testing.T, model *mixden.Model, row, background *table.Table, of func(dist.Mixture) float64) []float64 {
	worths := make([]float64, 1<<len(inputs))
	for subset := range worths {
		var columns []*table.Column
		for i, name := range inputs {
			source := background
			if subset>>i&1 == 1 {
				source = row.Take(make([]int, background.Len()))
			}
			columns = append(columns, mt.Must(source.Column(name)))
		}
		prediction := mt.Must(model.Predict(t.Context(), mt.Must(table.New(columns...))))
		for i := range prediction.Len() {
			worths[subset] += of(prediction.At(i)) / float64(prediction.Len())
		}
	}
	parts := make([]float64, len(inputs))
	for i := range parts {
		for subset, worth := range worths {
			if subset>>i&1 == 0 {
				ways := len(inputs) * combin.Binomial(len(inputs)-1, bits.OnesCount(uint(subset)))
				parts[i] += (worths[subset|1<<i] - worth) / float64(ways)
			}
		}
	}
	return parts
}

func TestPartsAreShapleyValuesAndAddUp(t *testing.T) {
	model := mt.Fit(t, interacting(500, 1), 16)
	background, rows := interacting(10, 2), interacting(3, 3)
	prediction := mt.Must(model.Predict(t.Context(), rows))
	for name, of := range map[string]func(dist.Mixture) float64{
		"mean":       dist.Mixture.Mean,
		"sd":         dist.Mixture.StdDev,
		"q0.9":       func(m dist.Mixture) float64 { return m.Quantile(0.9) },
		"survival_2": func(m dist.Mixture) float64 { return m.Survival(2) },
	} {
		explainer := mt.Must(
			explain.New(t.Context(), model, explain.Options{Of: name, Background: background, Samples: 1000}),
		)
		for row, targets := range mt.Must(explainer.Explain(t.Context(), rows)) {
			got := targets[0]
			expect.Near(t, name+": base and parts", got.Base+floats.Sum(got.Parts), of(prediction.At(row)), 1e-11)
			want := shapley(t, model, rows.Take([]int{row}), background, of)
			expect.Near(t, name+": error of the parts", floats.Distance(got.Parts, want, 1), 0, 0.04*floats.Norm(want, 1))
		}
	}
}

// In a linear model an input's part is its slope times its distance from its mean.
func TestALinearModelFromItsProfile(t *testing.T) {
	names := []string{"skewed", "smoker", "y"}
	model := mt.Fit(t, mt.Table(3000, 1, names, func(rng *rand.Rand) mt.Row {
		skewed, smokes := rng.ExpFloat64(), rng.IntN(5)/4
		y := 3*skewed + 10*float64(smokes) + rng.NormFloat64()
		return mt.Row{"skewed": skewed, "smoker": []string{"no", "yes"}[smokes], "y": y}
	}))
	row := mt.Must(table.Read(strings.NewReader("smoker,skewed\nyes,2\n,\n")))
	explainer := mt.Must(explain.New(t.Context(), model, explain.Options{}))
	got := mt.Must(explainer.Table(t.Context(), row))
	for name, want := range map[string]float64{"y_mean": 16, "y_base": 5, "y_from_skewed": 3, "y_from_smoker": 8} {
		expect.Near(t, name, mt.Floats(got, name)[0], want, 0.3)
	}
	if empty := mt.Must(explainer.Table(t.Context(), row.Take(nil))); len(empty.Columns()) != 4 {
		t.Errorf("no rows gave %d columns", len(empty.Columns()))
	}
}

func TestARowIsExplainedAlikeAnywhere(t *testing.T) {
	model := mt.Fit(t, interacting(100, 1), 4)
	rows := interacting(5, 2)
	all := mt.Must(mt.Must(explain.New(t.Context(), model, explain.Options{Threads: 3})).Explain(t.Context(), rows))
	alone := mt.Must(mt.Must(explain.New(t.Context(), model, explain.Options{})).Explain(t.Context(), rows.Take([]int{3})))
	if !reflect.DeepEqual(all[3], alone[0]) || math.IsNaN(alone[0][0].Base) {
		t.Errorf("got %v among others, and %v alone", all[3], alone[0])
	}
}

func TestBadOptions(t *testing.T) {
	for _, opts := range []explain.Options{{Of: "q1"}, {Of: "cdf_price"}, {Of: "cdf_NaN"}, {Samples: -1}} {
		if opts.Validate() == nil {
			t.Errorf("%+v passed", opts)
		}
	}
}
