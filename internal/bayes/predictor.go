package bayes

import (
	"math"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// A Predictor adds a posterior's doubt to a network's predictions. It belongs to one goroutine.
type Predictor struct {
	layout     *layout
	covariance covariance
	weights    []float32
	results    []kernel.Vec // for each centre, or each class
}

// NewPredictor allocates the buffers for one goroutine.
func (p *Posterior) NewPredictor(net *nn.Network, weights []float32) *Predictor {
	l := newLayout(net, p.Structure, p.CentersOnly)
	return &Predictor{
		layout:     l,
		covariance: structures[p.Structure].newCovariance(l, p.stored),
		weights:    weights,
		results:    kernel.NewVecs(net.Head.Targets * net.Head.Components),
	}
}

// Apply completes the tile that pass has just predicted. It returns the variance of each centre, [target][component],
// which is valid until the next call. Classes have no centres to doubt, so it moderates their chances and returns nil.
func (q *Predictor) Apply(pass *nn.Pass) []kernel.Vec {
	q.covariance.prepare(pass)
	if q.layout.net.Head.Classifies() {
		q.moderate(pass)
		return nil
	}
	first, _ := q.layout.net.Head.Centers()
	for i := range q.results {
		pass.SeedOutput(first + i)
		q.variance(&q.results[i], pass, first+i)
	}
	return q.results
}

// variance sets dst to gᵀA⁻¹g, for the gradient g that has been seeded.
func (q *Predictor) variance(dst *kernel.Vec, pass *nn.Pass, output int) {
	clear(dst[:])
	q.layout.backward(pass, q.weights)
	q.covariance.addVariance(dst, pass, output)
}

// moderate replaces each chance by its mean over the posterior. If the log odds of a class are a ± s, that mean is
// close to the logistic function of a/√(1 + πs²/8) (MacKay 1992). Those of over two classes are scaled to sum to 1.
func (q *Predictor) moderate(pass *nn.Pass) {
	first, end := q.layout.net.Head.Logits()
	var odds, variance, total kernel.Vec
	for class := first; class < end; class++ {
		pass.SeedOdds(class, &odds)
		q.variance(&variance, pass, class)
		for lane := range pass.Lanes() {
			against := math.Exp(-float64(odds[lane]) / math.Sqrt(1+math.Pi/8*float64(variance[lane])))
			q.results[class][lane] = float32(1 / (1 + against))
			if first > 0 {
				q.results[0][lane] = float32(against / (1 + against))
			}
		}
	}
	chances := pass.Mixture().Weight()
	copy(chances, q.results)
	kernel.RowSum(chances, &total)
	kernel.RowDiv(chances, &total)
}
