package bayes

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/nn"
)

func TestDualMatchesDense(t *testing.T) {
	inputs := nn.Inputs{Numbers: 3, Levels: []int{4}}
	net, weights := randomNetwork(nn.Spec{Inputs: inputs, Hidden: []int{9, 7}}, 1, 2)
	data := randomRows(chunkRows+10, inputs, 1)
	o := &Options{Prior: ARD, Columns: []string{"a", "b", "c", "d"}, Sources: []int{0, 1, 2, 3}}
	workers := testPool(t)
	dense := newLaplace(net, weights, data, Full, true, o, workers)
	var results [2][][]float64
	for i, l := range []*laplace{dense, laplaceOf(dense.sweep, newDual(dense.layout, workers, data.Len()), o)} {
		for g := range l.prior.groups {
			l.prior.groups[g].Alpha = math.Pow(5, float64(g-4))
		}
		if err := l.curvature(t.Context(), l.precision, data.Rows(), 1); err != nil {
			t.Fatal(err)
		}
		logDet := must(l.invert(t.Context()))
		solution := floats.Span(make([]float64, l.size), -1, 3)
		l.precision.solve(solution)
		l.prior.count(solution, l.variances)
		var gamma []float64
		for _, group := range l.prior.groups {
			gamma = append(gamma, group.Gamma)
		}
		results[i] = [][]float64{{logDet}, solution, gamma}
	}
	for i, what := range []string{"ln det A", "solution", "each group's γ"} {
		near(t, what, 1e-5, results[1][i], results[0][i]...)
	}
}

// curvedRows returns rows whose target is a curved function of three inputs, with noise of sd 0.1.
func curvedRows(rows int) *nn.Data {
	data := randomRows(rows, referenceInputs, 1)
	for row := range rows {
		x := data.Inputs(row)
		noise := (data.Middle(int32(row), 0) - x[0] - x[1]) / 5
		y := float32(math.Sin(2*float64(x[0]))+math.Tanh(float64(x[1]*x[2]))) + noise
		data.SetCell(row, 0, y, y)
	}
	return data
}

func TestKroneckerHasTheFullPosteriorsSDAtTheRows(t *testing.T) {
	for _, size := range []struct {
		rows   int
		hidden []int
	}{{150, []int{10}}, {600, []int{10, 10}}, {20_000, []int{8}}} {
		data := curvedRows(size.rows)
		job := &Job{Inputs: referenceInputs, Rounds: 15, Data: data, Rows: data.Rows(), Targets: []Target{{"y", 1}}}
		m := newMacKay(job, must(job.network(size.hidden, "tanh")), testPool(t), 0)
		m.report = func(float64) {}
		if err := m.train(t.Context()); err != nil {
			t.Fatal(err)
		}
		var sds []float64
		for _, structure := range []string{Kronecker, Full} {
			_, variances := predict(m.net, m.weights, must(m.restructure(t.Context(), structure)), curvedRows(150))
			sds = append(sds, math.Sqrt(floats.Sum(variances)))
		}
		near(t, "sd", 0.2, sds[:1], sds[1])
	}
}
