package bayes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/mixden/mixden/internal/nn"
)

// softmaxAt returns the chances of a logistic regression, whose weights are [input][class]. Of two classes, the
// first has none.
func softmaxAt(x, w []float64, classes int) []float64 {
	chances := make([]float64, classes)
	logits := len(w) / len(x)
	for i, weight := range w {
		chances[classes-logits+i%logits] += x[i/logits] * weight
	}
	logSum := floats.LogSumExp(chances)
	for k, logit := range chances {
		chances[k] = math.Exp(logit - logSum)
	}
	return chances
}

func fitClasses(t *testing.T, classes int) (m *Member, phi *mat.Dense, y []float64) {
	data := randomRows(120, referenceInputs, 1)
	rng := rand.New(rand.NewPCG(5, 6))
	for row := range data.Len() {
		class := float32(min(max(int(float64(data.Inputs(row)[0])+rng.NormFloat64()+float64(classes)/2), 0), classes-1))
		data.SetCell(row, 0, class-0.5, class+0.5)
	}
	job := Job{Inputs: referenceInputs, Hidden: []int{}, Data: data, Rows: data.Rows(), Targets: []Target{{"y", 1}}}
	job.Classes = floats.Span(make([]float64, classes), 0, float64(classes-1))
	phi, y = design(data)
	return must(Train(t.Context(), job))[0], phi, y
}

// logisticPosterior returns the gradient of the energy, its Hessian and the log-likelihood, from the textbook's sums.
func logisticPosterior(phi *mat.Dense, y, w []float64, alpha float64, classes int) ([]float64, *mat.SymDense, float64) {
	gradient := floats.ScaleTo(make([]float64, len(w)), alpha, w)
	hessian := mat.NewSymDense(len(w), nil)
	hessian.CopySym(mat.NewDiagDense(len(w), slices.Repeat([]float64{alpha}, len(w))))
	var logLikelihood float64
	for row, class := range y {
		x := phi.RawRowView(row)
		p := softmaxAt(x, w, classes)
		logLikelihood += math.Log(p[int(class)])
		logits := len(w) / len(x)
		is := func(a, b int) float64 { return float64(1 - min(max(a-b, b-a), 1)) }
		for i := range w {
			k := classes - logits + i%logits
			gradient[i] += x[i/logits] * (p[k] - is(k, int(class)))
			for j := range i + 1 {
				l := classes - logits + j%logits
				hessian.SetSym(i, j, hessian.At(i, j)+x[i/logits]*x[j/logits]*p[k]*(is(k, l)-p[l]))
			}
		}
	}
	return gradient, hessian, logLikelihood
}

func TestClassesMatchBayesianLogisticRegression(t *testing.T) {
	for _, classes := range []int{2, 3} {
		m, phi, y := fitClasses(t, classes)
		e := m.Evidence
		w := newLayout(m.Net, Full, true).gather(m.Weights)
		gradient, hessian, logLikelihood := logisticPosterior(phi, y, w, e.Alpha, classes)
		if size := floats.Norm(gradient, 2); size > 0.01 {
			t.Errorf("%d classes: the gradient at the mode has length %g", classes, size)
		}
		posterior, _ := distmv.NewNormalPrecision(w, hessian, rand.NewPCG(1, 1))
		var covariance mat.SymDense
		posterior.CovarianceMatrix(&covariance)
		logDet, _ := mat.LogDet(hessian)
		size := float64(len(w))
		squares := floats.Dot(w, w)
		near(t, "γ", 1e-4, []float64{e.Gamma, e.Alpha * squares}, size-e.Alpha*mat.Trace(&covariance), e.Gamma)
		near(t, "log evidence", 1e-5, []float64{e.LogEvidence},
			logLikelihood+(size*math.Log(e.Alpha)-e.Alpha*squares-logDet)/2)

		// Far from the rows, the moderated chances are those of draws from the posterior, and not those of its mode.
		x := []float64{2, 9, -9, 1}
		const draws = 20_000
		want := make([]float64, classes)
		for range draws {
			floats.AddScaled(want, 1.0/draws, softmaxAt(x, posterior.Rand(nil), classes))
		}
		if gap := floats.Distance(want, softmaxAt(x, w, classes), math.Inf(1)); gap < 0.03 {
			t.Errorf("%d classes: the mode is within %g of the mean, so moderation isn't tested", classes, gap)
		}
		near(t, "chances", 0.025, chancesAt(m, x), want...)
	}
}

func chancesAt(m *Member, x []float64) (chances []float64) {
	query := nn.NewData(1, len(x)-1, 0, false)
	for i := range query.Inputs(0) {
		query.Inputs(0)[i] = float32(x[i])
	}
	pass := m.Net.NewPass()
	pass.Load(query, query.Rows())
	pass.Forward(m.Weights, nn.Predicting)
	m.Posterior.NewPredictor(m.Net, m.Weights).Apply(pass)
	for _, weight := range pass.Mixture().Weight() {
		chances = append(chances, float64(weight[0]))
	}
	return chances
}
