package mixden_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/example"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/table"
)

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// trains marks a test that trains for real, which takes minutes without vector kernels or under the race detector.
func trains(t *testing.T) {
	t.Helper()
	if testing.Short() || kernel.InstructionSet() == "plain Go" {
		t.Skip("trains for real")
	}
	t.Parallel()
}

// generate returns a table of the named numeric columns, with rows drawn by row.
func generate(names string, n int, seed uint64, row func(r *rand.Rand) []float64) *table.Table {
	rng, rows := rand.New(rand.NewPCG(seed, 99)), make([][]float64, n)
	for i := range rows {
		rows[i] = row(rng)
	}
	return ok(table.FromRows(strings.Fields(names), rows))
}

func problem(name string, rows int, seed uint64) *table.Table {
	return ok(ok(example.Named(name)).Table(rows, seed))
}

func csv(text string) *table.Table { return ok(table.Read(strings.NewReader(text))) }

func values(t *table.Table, name string) []float64 { return ok(t.Column(name)).Floats() }

// with returns t with more columns, or with new values for those that it has.
func with(t *table.Table, columns ...*table.Column) *table.Table {
	all := t.Columns()
next:
	for _, column := range columns {
		for i := range all {
			if all[i].Name() == column.Name() {
				all[i] = column
				continue next
			}
		}
		all = append(all, column)
	}
	return ok(table.New(all...))
}

// mapped returns a column of t with f applied to each value.
func mapped(t *table.Table, name string, f func(float64) float64) *table.Column {
	out := make([]float64, t.Len())
	for i, x := range values(t, name) {
		out[i] = f(x)
	}
	return table.Numbers(name, out)
}

// fit fits the column y unless the config names its targets.
func fit(t *testing.T, data *table.Table, config mixden.Config) *mixden.Model {
	t.Helper()
	if config.Targets == nil {
		config.Targets = []string{"y"}
	}
	model, err := mixden.Fit(t.Context(), data, config)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// quick is a config that fits in a few milliseconds.
func quick() mixden.Config { return mixden.Config{Hidden: []int{8}, Components: 2, Epochs: 3} }

// at predicts for one row of the model's numeric inputs.
func at(model *mixden.Model, inputs ...float64) dist.Joint {
	p := model.NewPredictor()
	for i, spec := range model.Inputs() {
		p.SetNumber(spec.Name, inputs[i])
	}
	return ok(p.PredictJoint())
}

func one(model *mixden.Model, inputs ...float64) dist.Mixture {
	return at(model, inputs...).Marginal(0)
}

func draws(d dist.Joint, n int) []float64 {
	out := make([]float64, n*d.Dim())
	d.Sample(out, rand.New(rand.NewPCG(1, 1)))
	return out
}

func saved(model *mixden.Model) []byte {
	var buffer bytes.Buffer
	if err := model.Write(&buffer); err != nil {
		panic(err)
	}
	return buffer.Bytes()
}

func between(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if !(got >= low && got <= high) {
		t.Errorf("%s is %.6g, want %.6g to %.6g", what, got, low, high)
	}
}

func about(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	between(t, what, got, want-tolerance, want+tolerance)
}

func refused(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// line is y = 2x plus noise of sd 0.1, whose NLL is lineNLL.
func line(r *rand.Rand) []float64 {
	x := 2*r.Float64() - 1
	return []float64{x, 2*x + 0.1*r.NormFloat64()}
}

var lineNLL = math.Log(0.1 * math.Sqrt(2*math.Pi*math.E))

// sortedBy returns the rows of t in order of a column.
func sortedBy(t *table.Table, name string) []int {
	order := make([]int, t.Len())
	floats.Argsort(slices.Clone(values(t, name)), order)
	return order
}
