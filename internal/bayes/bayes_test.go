package bayes

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// randomRows returns rows whose targets are the sum of the first two inputs, plus noise of sd 0.5.
func randomRows(rows int, inputs nn.Inputs, targets int) *nn.Data {
	rng, data := rand.New(rand.NewPCG(1, 2)), nn.NewData(rows, inputs.Width(), targets, false)
	for row := range rows {
		x := data.Inputs(row)
		for i := range x {
			if x[i] = float32(rng.NormFloat64()); i >= inputs.Numbers {
				x[i] = float32(rng.IntN(inputs.Levels[i-inputs.Numbers]))
			}
		}
		for t := range targets {
			y := x[0] + x[1] + float32(rng.NormFloat64()/2)
			data.SetCell(row, t, y, y)
		}
	}
	return data
}

func randomNetwork(spec nn.Spec, targets, components int) (*nn.Network, []float32) {
	spec.Activation = "silu"
	spec.Head = nn.Head{
		Targets:    targets,
		Components: components,
		Kernel:     "gaussian",
		Covariance: nn.Full,
		Scale:      "exp",
		ScaleFloor: 1e-3,
	}
	net, data := must(nn.New(spec)), randomRows(10, spec.Inputs, targets)
	return net, net.NewWeights(rand.New(rand.NewPCG(3, 4)), data, data.Rows())
}

// trainOne trains a job on all the rows of one target, and returns its best member.
func trainOne(t *testing.T, job Job, data *nn.Data) *Member {
	job.Data = data
	job.Rows = data.Rows()
	job.Targets = []Target{{"y", 1}}
	return must(Train(t.Context(), job))[0]
}

// design returns a row for each of the data's: its inputs and a 1, and its first target.
func design(data *nn.Data) (*mat.Dense, []float64) {
	phi, y := mat.NewDense(data.Len(), len(data.Inputs(0))+1, nil), make([]float64, data.Len())
	for row := range y {
		for j, x := range append(slices.Clone(data.Inputs(row)), 1) {
			phi.Set(row, j, float64(x))
		}
		y[row] = float64(data.Middle(int32(row), 0))
	}
	return phi, y
}

// The closed form here is that of the Gaussian process y ~ N(0, C), with
// C = I/β + ΦΦᵀ/α, which shares no step with the weight-space formulas.
func TestLinearModelMatchesItsClosedForm(t *testing.T) {
	inputs := nn.Inputs{Numbers: 60}
	data := randomRows(90, inputs, 1)
	phi, y := design(data)
	marginal := func(alpha, beta float64) *distmv.Normal {
		var c mat.SymDense
		c.SymOuterK(1/alpha, phi)
		for i := range y {
			c.SetSym(i, i, c.At(i, i)+1/beta)
		}
		normal, _ := distmv.NewNormal(make([]float64, len(y)), &c, nil)
		return normal
	}
	m := trainOne(t, Job{Inputs: inputs, Hidden: []int{}}, data)
	e := m.Evidence
	near(t, "log evidence", 1e-6, []float64{e.LogEvidence}, marginal(e.Alpha, e.Beta).LogProb(y))
	for _, factor := range []float64{0.999, 1.001} {
		if best := marginal(
			e.Alpha,
			e.Beta,
		).LogProb(y); !e.Settled ||
			max(marginal(factor*e.Alpha, e.Beta).LogProb(y), marginal(e.Alpha, factor*e.Beta).LogProb(y)) > best {
			t.Errorf("α = %g and β = %g aren't at the evidence's maximum", e.Alpha, e.Beta)
		}
	}
	// At the training rows, the noise has posterior mean C⁻¹y/β and covariance I/β - C⁻¹/β².
	var c mat.SymDense
	var inverse mat.Dense
	marginal(e.Alpha, e.Beta).CovarianceMatrix(&c)
	if err := inverse.Inverse(&c); err != nil {
		t.Fatal(err)
	}
	var wantMeans, wantVariances []float64
	for i := range y {
		wantMeans = append(wantMeans, y[i]-floats.Dot(inverse.RawRowView(i), y)/e.Beta)
		wantVariances = append(wantVariances, (1-inverse.At(i, i)/e.Beta)/e.Beta)
	}
	means, variances := predict(m.Net, m.Weights, m.Posterior, data)
	near(t, "means", 1e-5, means, wantMeans...)
	near(t, "variances", 1e-5, variances, wantVariances...)
	near(t, "γ", 1e-6, []float64{e.Gamma}, e.Beta*floats.Sum(wantVariances))
}

// Around must find the linear model's own α from weights far off its mode.
func TestAroundDoesNotAssumeTheMode(t *testing.T) {
	inputs := nn.Inputs{Numbers: 20}
	data := randomRows(200, inputs, 1)
	m := trainOne(t, Job{Inputs: inputs, Hidden: []int{}}, data)
	layer := m.Net.Dense[0]
	for row := range layer.Rows {
		layer.Row(m.Weights, row)[1] += 3
	}
	p := must(Around(t.Context(), m.Net, m.Weights, data, data.Rows(), Options{Structure: LastLayer}))
	near(t, "α", 0.01, []float64{p.Groups[0].Alpha}, m.Evidence.Alpha)
}

func TestCholeskyMatchesGonum(t *testing.T) {
	for _, size := range []int{2, 17, 47, 48, 49, 97, 210} {
		phi, _ := design(randomRows(size/2+1, nn.Inputs{Numbers: size}, 1))
		var a, inverse mat.SymDense
		a.SymOuterK(1, phi.Slice(0, size/2+1, 0, size).T())
		f, alpha := newMatrix(size, size), floats.Span(make([]float64, size), 0.01, 2)
		for i := range size {
			copy(f.From(i, i).Data, a.RawSymmetric().Data[i*size+i:(i+1)*size])
			a.SetSym(i, i, a.At(i, i)+alpha[i])
		}
		var want mat.Cholesky
		c, workers := newCholesky(size), testPool(t)
		if !want.Factorize(&a) || want.InverseTo(&inverse) != nil || c.factor(t.Context(), workers, f, alpha) != nil {
			t.Fatal("no factor")
		}
		r, variances, column := root{size, make([]float32, rootLength(size))}, make([]float64, size), make([]float64, size)
		c.storeRoot(t.Context(), workers, r, variances)
		column[1] = 1
		c.solve(column)
		diagonal, product := make([]float64, size), make([]float64, size)
		for i := range size {
			diagonal[i] = inverse.At(i, i)
			for j, x := range r.row(i) {
				product[j] += float64(x) * float64(r.row(i)[1])
			}
		}
		near(t, "ln det A", 1e-10, []float64{c.logDet()}, want.LogDet())
		near(t, "diagonal of A⁻¹", 1e-10, variances, diagonal...)
		near(t, "solution", 1e-10, column, mat.Col(nil, 1, &inverse)...)
		near(t, "RᵀR", 1e-6, product, column...)
	}
}

func TestCholeskySurvivesRoundingAndRefusesNaN(t *testing.T) {
	const size = 60
	f, alpha := newMatrix(size, size), slices.Repeat([]float64{minAlpha}, size)
	for i := range size * size {
		f.From(i/size, i%size).Data[0] = 1e18 * math.Sqrt(float64((1+i/size)*(1+i%size)))
	}
	if err := newCholesky(size).factor(t.Context(), testPool(t), f, alpha); err != nil {
		t.Error(err)
	}
	f.Data[5] = math.NaN()
	if err := newCholesky(size).factor(t.Context(), testPool(t), f, alpha); !errors.Is(err, errNotFinite) {
		t.Errorf("got %v", err)
	}
}

// Kronecker is exact for one layer whose rows have the same noise, whatever the
// prior on each input. So is its diagonal form, where the inputs are one-hot
// and the bias is held at 0.
func TestKroneckerMatchesDenseOnOneLayer(t *testing.T) {
	for name, inputs := range map[string]nn.Inputs{"rotated": {Numbers: 3}, "diagonal": {Levels: []int{maxRotated + 1}}} {
		data := nn.NewData(2000, inputs.Width(), 2, false)
		source := randomRows(data.Len(), nn.Inputs{Numbers: 3, Levels: inputs.Levels}, 0)
		for row := range data.Len() {
			copy(data.Inputs(row), source.Inputs(row)[3-inputs.Numbers:])
		}
		job := Job{
			Options: Options{Prior: ARD, Columns: []string{"a", "b", "c"}, Sources: []int{0, 1, 2}},
			Inputs:  inputs,
			Targets: make([]Target, 2),
		}
		net := must(job.network([]int{}, "tanh"))
		weights := net.NewVector()
		net.SetNoise(weights, 0, 0.1)
		net.SetNoise(weights, 1, 2)
		var results [2][][]float64
		for i, structure := range []string{Full, Kronecker} {
			l := newLaplace(net, weights, data, structure, true, &job.Options, testPool(t))
			for g, alpha := range []float64{0.1, 30, 2000, maxAlpha} {
				l.prior.groups[g].Alpha = alpha
			}
			if err := l.curvature(t.Context(), l.precision, data.Rows(), 1); err != nil {
				t.Fatal(err)
			}
			logDet, solution := must(l.invert(t.Context())), floats.Span(make([]float64, l.size), -1, 3)
			l.precision.solve(solution)
			query := nn.NewData(1, inputs.Width(), 0, false)
			copy(query.Inputs(0), data.Inputs(0))
			_, variances := predict(net, weights, l.result(), query)
			results[i] = [][]float64{{logDet}, l.variances, solution, variances}
		}
		for i, what := range []string{"ln det A", "diagonal of A⁻¹", "solution", "variances"} {
			near(t, name+" "+what, 1e-4, results[1][i], results[0][i]...)
		}
	}
}

// With one row, each layer's block of F is a Kronecker product.
func TestKroneckerMatchesEachLayersBlockOnOneRow(t *testing.T) {
	inputs, alpha := nn.Inputs{Numbers: 3}, []float64{0.001, 0.002, 0.3}
	net, weights := randomNetwork(nn.Spec{Inputs: inputs, Hidden: []int{5, 4}}, 2, 3)
	data, query := randomRows(1, inputs, 2), randomRows(4, inputs, 2)
	full, _ := posteriorAt(t, net, weights, data, Full, alpha)
	for _, s := range full.spans {
		for i := range s.size() {
			clear(full.precision.(*dense).parts[0].fisher.sum.From(s.offset+i, 0).Data[s.offset+s.size() : full.size])
		}
	}
	wantLogDet := must(full.invert(t.Context()))
	_, want := predict(net, weights, full.result(), query)
	l, logDet := posteriorAt(t, net, weights, data, Kronecker, alpha)
	_, got := predict(net, weights, l.result(), query)
	near(t, "ln det A", 1e-6, []float64{logDet}, wantLogDet)
	near(t, "variances", 1e-5, got, want...)
}

func TestKroneckerTrainsALargeNetwork(t *testing.T) {
	inputs := nn.Inputs{Numbers: 3}
	data := randomRows(1500, inputs, 1)
	m := trainOne(t, Job{Inputs: inputs, Hidden: []int{48, 48}, Rounds: 30}, data)
	if near(t, "noise", 0.2, []float64{m.Evidence.NoiseSD}, 0.5); m.Posterior.Structure != Kronecker {
		t.Errorf("the structure is %s", m.Posterior.Structure)
	}
}

func TestVariancesDependOnTheRowAlone(t *testing.T) {
	inputs := nn.Inputs{Numbers: 2, Levels: []int{3, 70}}
	net, weights := randomNetwork(
		nn.Spec{Inputs: inputs, Waves: 4, Frequency: 0.3, Lookup: true, BatchNorm: true, Hidden: []int{7, 5}},
		2,
		3,
	)
	data := randomRows(kernel.Lanes, inputs, 2)
	for structure := range structures {
		o := Options{Structure: structure, Prior: ARD, Columns: []string{"a", "b", "c", "d"}, Sources: []int{0, 1, 2, 3}}
		if structure == LastLayer {
			o.Prior = Single
		}
		p := must(Around(t.Context(), net, weights, data, data.Rows(), o))
		wantCenters, want := predict(net, weights, p, data)
		pass, predictor := net.NewPass(), p.NewPredictor(net, weights)
		pass.Load(data, data.Rows())
		pass.Forward(weights, nn.Predicting)
		if allocations := testing.AllocsPerRun(2, func() { predictor.Apply(pass) }); allocations > 0 {
			t.Errorf("%s: %g allocations", structure, allocations)
		}
		for i, variances := range predictor.Apply(pass) {
			for lane, variance := range variances {
				if at := 6*lane + i; !(variance > 0) || float64(variance) != want[at] ||
					float64(pass.Mixture().Center(i / 3)[i%3][lane]) != wantCenters[at] {
					t.Fatalf("%s: row %d has variance %g in a tile and %g alone", structure, lane, variance, want[at])
				}
			}
		}
	}
}

func TestMemoryDoesNotGrowWithTheRows(t *testing.T) {
	inputs := nn.Inputs{Numbers: 3}
	net, weights := randomNetwork(nn.Spec{Inputs: inputs, Hidden: []int{10}}, 1, 1)
	for structure := range structures {
		var bytes []float64
		for _, n := range []int{10_000, 100_000} {
			data := randomRows(n, inputs, 1)
			rows := data.Rows()
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			must(Around(t.Context(), net, weights, data, rows, Options{Structure: structure}))
			runtime.ReadMemStats(&after)
			bytes = append(bytes, float64(after.TotalAlloc-before.TotalAlloc))
		}
		near(t, structure+" bytes allocated", 0.1, bytes[1:], bytes[0])
	}
}

func TestAroundStopsWhenCancelled(t *testing.T) {
	net, weights := randomNetwork(nn.Spec{Inputs: referenceInputs}, 1, 2)
	data := randomRows(10, referenceInputs, 1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Around(ctx, net, weights, data, data.Rows(), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTensorsChecksItsSettings(t *testing.T) {
	net, _ := randomNetwork(nn.Spec{Inputs: referenceInputs, Hidden: []int{300, 300}}, 1, 1)
	for _, structure := range []string{"", None, Auto, Full} {
		if _, err := (&Posterior{Structure: structure}).Tensors(net); err == nil {
			t.Errorf("%q was accepted", structure)
		}
	}
}
