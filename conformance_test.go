package mixden_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// mixedRows has every kind of input, some blanks, and two correlated targets.
func mixedRows() *table.Table {
	return rows("x,kind,day,a,b", 150, func(i int, r *rand.Rand) string {
		x, e := r.Float64(), r.NormFloat64()
		cell := fmt.Sprint(x)
		if i%20 == 0 {
			cell = ""
		}
		return fmt.Sprintf("%s,%c,2024-%02d-%02d,%g,%g", cell, 'a'+i%3, 1+i%12, 1+i%28, x+e, e+0.5*r.NormFloat64())
	})
}

// kinds lists every kind of model, each small enough to fit at once.
func kinds() map[string]mixden.Config {
	all := map[string]mixden.Config{
		"default":   {Effort: 0.02},
		"linear":    {Hidden: []int{0}, Epochs: 5},
		"bayes":     {Model: "bayes", Hidden: []int{3}, Epochs: 3},
		"posterior": {Hidden: []int{6}, Epochs: 5, Members: 2, Posterior: "full"},
		"lbfgs":     {Hidden: []int{6}, Epochs: 10, Optimizer: "lbfgs", L2: 0.01},
		"bfloat16":  {Hidden: []int{48, 45}, Epochs: 5, Bfloat16: true},
		"options": {
			Hidden:      []int{9, 7},
			Epochs:      5,
			Members:     2,
			Embeddings:  "periodic",
			BatchNorm:   true,
			Dropout:     []float64{0.1, 0.2},
			Transform:   "asinh",
			WeightFloor: 0.02,
			L2:          1e-3,
			ScaleL2:     new(0.1),
			Adversarial: "blend",
			Optimizer:   "rmsprop",
			Validation:  new(0.0),
		},
	}
	for _, head := range [][2]string{
		{"gaussian", "spherical"},
		{"gaussian", "diagonal"},
		{"gaussian", "full"},
		{"laplace", "spherical"},
		{"laplace", "diagonal"},
	} {
		for _, scale := range []string{"exp", "elu", "softplus"} {
			all[head[0]+" "+head[1]+" "+scale] = mixden.Config{
				Hidden:     []int{8},
				Components: 3,
				Epochs:     10,
				Kernel:     head[0],
				Covariance: head[1],
				Scale:      scale,
			}
		}
	}
	return all
}

func TestEveryKindOfModelConforms(t *testing.T) {
	data := mixedRows()
	for name, config := range kinds() {
		t.Run(name, func(t *testing.T) {
			config.Targets, config.Threads = []string{"a", "b"}, 1
			model := fit(t, data, config)
			config.Threads = 8
			if !bytes.Equal(saved(model), saved(fit(t, data, config))) {
				t.Error("8 threads give other bytes than 1")
			}
			cells := func(data *table.Table) string { return fmt.Sprint(values(data, "x"), values(data, "a")) }
			if cells(data) != cells(mixedRows()) {
				t.Error("fitting changed the table")
			}
			all := ok(model.Predict(t.Context(), data))
			isADistribution(t, all.Joint(1))

			isTheSameFromItsFile(t, model, data, all)
			// The loss that training reports is that of the distribution that prediction gives.
			if info := model.Info(); len(info.Members) == 1 && info.HeldOut != nil {
				about(t, "the validation loss", *info.Members[0].History[info.Members[0].Best].Validation, info.HeldOut.NLL, 1e-4)
			}
		})
	}
}

func isTheSameFromItsFile(t *testing.T, model *mixden.Model, data *table.Table, all *mixden.Prediction) {
	t.Helper()
	loaded := reloaded(model)
	if !bytes.Equal(saved(loaded), saved(model)) {
		t.Error("saving a loaded model gives other bytes")
	}
	for _, rows := range [][]int{{0}, {77}, {149, 3, 20}} {
		some := ok(loaded.WithThreads(1).Predict(t.Context(), data.Take(rows)))
		for i, row := range rows {
			if !reflect.DeepEqual(some.Joint(i), all.Joint(row)) {
				t.Errorf("row %d differs once saved and taken with %v", row, rows)
			}
		}
	}
}

func isADistribution(t *testing.T, j dist.Joint) {
	t.Helper()
	if err := j.Validate(); err != nil {
		t.Fatal(err)
	}
	var xs, areas []float64
	sample, second := draws(j, 20_000), j.Marginal(1)
	for pair := range slices.Chunk(sample, 2) {
		xs = append(xs, pair[1])
	}
	grid := floats.Span(make([]float64, 4001), second.Quantile(1e-7), second.Quantile(1-1e-7))
	about(t, "the density's integral", integrate.Simpsons(grid, second.Probs(nil, grid)), 1, 1e-3)
	grid = floats.Span(grid, j.Marginal(0).Quantile(1e-7), j.Marginal(0).Quantile(1-1e-7))
	for _, a := range grid {
		areas = append(areas, math.Exp(j.LogProb([]float64{a, 0.3})))
	}
	about(t, "the joint density's integral over one target", integrate.Simpsons(grid, areas), second.Prob(0.3), 1e-3)
	for _, p := range []float64{0.001, 0.2, 0.5, 0.93} {
		q := second.Quantile(p)
		about(t, "CDF(Quantile(p))", second.CDF(q), p, 1e-9)
		about(t, "the share of draws below it", shareOf(xs, func(x float64) bool { return x <= q }), p, 0.012)
	}
	mean, sd := stat.MeanStdDev(xs, nil)
	about(t, "the draws' mean", mean, second.Mean(), 0.03*sd)
	about(t, "their sd", sd, second.StdDev(), 0.04*sd)
}
