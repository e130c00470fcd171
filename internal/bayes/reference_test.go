package bayes

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/mixden/mixden/internal/nn"
)

// reference is what testdata/reference.py wrote. Its matrices are flat, row by row.
type reference struct {
	X, Query    []float32
	Y           [][]*float32
	RowWeights  []float32 `json:"row_weights"`
	Alpha, Beta []float64

	MacKay struct {
		Weights, Curvature, Variances []float64
		GroupGamma                    []float64 `json:"group_gamma"`
		TargetGamma                   []float64 `json:"target_gamma"`
		LogEvidence                   float64   `json:"log_evidence"`
	}
	Mixtures []struct {
		Kernel, Covariance string
		Weights            []float32
		LogDet             float64 `json:"log_det"`
		Variances          []float64
		LastLayerVariances []float64 `json:"last_layer_variances"`
	}
	Ridge struct {
		Y                []float32
		Alpha, Beta      float64
		LogEvidence      float64 `json:"log_evidence"`
		Means, Variances []float64
	}
}

var referenceInputs = nn.Inputs{Numbers: 3}

func readReference(t *testing.T) (r reference, data, query *nn.Data) {
	t.Helper()
	text, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	data = r.rows(r.X, 2)
	for row, ys := range r.Y {
		for target, y := range ys {
			if data.SetCell(row, target, float32(math.Inf(-1)), float32(math.Inf(1))); y != nil {
				data.SetCell(row, target, *y, *y)
			}
		}
	}
	return r, data, r.rows(r.Query, 0)
}

func (r *reference) rows(x []float32, targets int) *nn.Data {
	data := nn.NewData(len(x)/3, 3, targets, false)
	for row := range data.Len() {
		copy(data.Inputs(row), x[3*row:])
		data.SetWeight(row, r.RowWeights[row])
	}
	return data
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testPool(t *testing.T) *workerPool {
	workers := newWorkerPool(1)
	t.Cleanup(workers.Close)
	return workers
}

// near checks each value to within tolerance times the largest.
func near(t *testing.T, what string, tolerance float64, got []float64, want ...float64) {
	t.Helper()
	var worst, largest float64
	for i := range min(len(got), len(want)) {
		worst, largest = max(worst, math.Abs(got[i]-want[i])), max(largest, math.Abs(want[i]))
	}
	if t.Logf("%s: off by %.1e", what, worst/largest); len(got) != len(want) || !(worst <= tolerance*largest) {
		t.Errorf("%s:\n got %.7g\nwant %.7g", what, got[:min(len(got), 20)], want[:min(len(want), 20)])
	}
}

// predict returns each centre and its variance, row by row.
func predict(net *nn.Network, weights []float32, p *Posterior, query *nn.Data) (centers, variances []float64) {
	pass, predictor := net.NewPass(), p.NewPredictor(net, weights)
	for _, row := range query.Rows() {
		pass.Load(query, []int32{row})
		pass.Forward(weights, nn.Predicting)
		for i, variance := range predictor.Apply(pass) {
			m := net.Head.Components
			centers, variances = append(
				centers,
				float64(pass.Mixture().Center(i / m)[i%m][0]),
			), append(
				variances,
				float64(variance[0]),
			)
		}
	}
	return centers, variances
}

func TestTanhNetworkMatchesPyTorch(t *testing.T) {
	r, data, query := readReference(t)
	job := &Job{Inputs: referenceInputs, Data: data, Rows: data.Rows(), Targets: []Target{{"a", 1}, {"b", 1}}}
	m := newMacKay(job, must(job.network([]int{4, 3}, "tanh")), testPool(t), 0)
	for g, alpha := range r.Alpha {
		m.prior.groups[g].Alpha = alpha
	}
	for target, beta := range r.Beta {
		m.likelihood.(*gaussian).setBeta(target, beta)
	}
	m.at, m.report = m.evaluate(t.Context(), r.MacKay.Weights), func(float64) {}
	if err := m.weigh(t.Context(), job.Rows); err != nil {
		t.Fatal(err)
	}
	var curvature, gamma []float64
	for i := range m.size * m.size {
		row, col := i/m.size, i%m.size
		curvature = append(curvature, m.precision.(*dense).parts[0].fisher.sum.From(min(row, col), max(row, col)).Data[0])
	}
	for _, group := range m.prior.groups {
		gamma = append(gamma, group.Gamma)
	}
	_, variances := predict(m.net, m.weights, m.result(), query)
	near(t, "βH", 1e-6, curvature, r.MacKay.Curvature...)
	near(t, "each layer's γ", 1e-5, gamma, r.MacKay.GroupGamma...)
	near(t, "each target's γ", 1e-5, m.gamma, r.MacKay.TargetGamma...)
	near(t, "log evidence", 1e-6, []float64{m.last().LogEvidence}, r.MacKay.LogEvidence)
	near(t, "variances", 1e-5, variances, r.MacKay.Variances...)
}

// posteriorAt returns the posterior with a given α for each layer, and ln det A.
func posteriorAt(
	t *testing.T,
	net *nn.Network,
	weights []float32,
	data *nn.Data,
	structure string,
	alpha []float64,
) (*laplace, float64) {
	t.Helper()
	l := newLaplace(net, weights, data, structure, false, &Options{}, testPool(t))
	for g, alpha := range alpha[len(alpha)-len(l.prior.groups):] {
		l.prior.groups[g].Alpha = alpha
	}
	if err := l.curvature(t.Context(), l.precision, data.Rows(), 1); err != nil {
		t.Fatal(err)
	}
	return l, must(l.invert(t.Context()))
}

func TestFisherInformationMatchesPyTorch(t *testing.T) {
	r, data, query := readReference(t)
	for _, want := range r.Mixtures {
		net := must(
			nn.New(
				nn.Spec{Inputs: referenceInputs, Hidden: []int{4, 3}, Activation: "tanh", Head: nn.Head{Targets: 2, Components: 2,
					Kernel: want.Kernel, Covariance: want.Covariance, Scale: "softplus", ScaleFloor: 0.1, WeightFloor: 0.05}},
			),
		)
		weights := slices.Concat(want.Weights, net.NewVector())
		full, logDet := posteriorAt(t, net, weights, data, Full, r.Alpha)
		_, variances := predict(net, weights, full.result(), query)
		near(t, want.Kernel+" ln det A", 1e-5, []float64{logDet}, want.LogDet)
		near(t, want.Kernel+" variances", 1e-5, variances, want.Variances...)

		last, _ := posteriorAt(t, net, weights, data, LastLayer, r.Alpha)
		_, variances = predict(net, weights, last.result(), query)
		near(t, want.Kernel+" last-layer variances", 1e-5, variances, want.LastLayerVariances...)
	}
}

// Every structure is exact for a linear model.
func TestLinearModelMatchesBayesianRidge(t *testing.T) {
	r, _, query := readReference(t)
	data := r.rows(r.X, 1)
	for row, y := range r.Ridge.Y {
		data.SetCell(row, 0, y, y)
	}
	for _, structure := range []string{Full, Kronecker, LastLayer} {
		m := must(Train(t.Context(), Job{Options: Options{Structure: structure}, Inputs: referenceInputs, Hidden: []int{},
			Data: data, Rows: data.Rows(), Targets: []Target{{"y", 1}}}))[0]
		means, variances := predict(m.Net, m.Weights, m.Posterior, query)
		near(t, "α", 1e-5, []float64{m.Evidence.Alpha}, r.Ridge.Alpha)
		near(t, "β", 1e-5, []float64{m.Evidence.Beta}, r.Ridge.Beta)
		near(t, "log evidence", 1e-6, []float64{m.Evidence.LogEvidence}, r.Ridge.LogEvidence)
		near(t, "means", 1e-5, means, r.Ridge.Means...)
		near(t, structure+" variances", 1e-5, variances, r.Ridge.Variances...)
	}
}
