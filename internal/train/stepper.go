package train

import (
	"math"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// A stepper holds the mathematics of a step. An engine shares it among threads.
type stepper struct {
	*Trainer
	batches  *batches
	spooled  *spoolBatches // nil without a spool
	soap     *soap         // nil for the other optimisers
	gradient []float32     // of the batch's mean loss
	lambda   []float32     // L2 coefficients; nil with no penalty
	perRow   float64       // 1 over the total weight of an average batch
}

func newStepper(t *Trainer) *stepper {
	s := &stepper{
		Trainer:  t,
		batches:  newBatches(t.Rows, t.Batch, t.Seed),
		gradient: t.Net.NewVector(),
		perRow:   float64(len(t.Rows)) / float64(t.Batch) / totalWeight(t.Data, t.Rows),
	}
	if t.Spool != nil {
		s.spooled = newSpoolBatches(t.Spool, t.Batch, t.Seed)
	}
	if t.optimizer.rotates {
		s.soap = newSOAP(t.Net, t.Bases)
	}
	if t.L2 > 0 || t.ScaleL2 > 0 {
		s.lambda = t.Net.Penalties(t.L2, t.ScaleL2)
	}
	return s
}

// deal returns the rows of the next step.
func (s *stepper) deal() (*nn.Data, []int32, error) {
	if s.spooled != nil {
		return s.spooled.at(s.Step)
	}
	return s.Data, s.batches.at(s.Step), nil
}

// A tileWork is one tile's part in a gradient.
type tileWork struct {
	pass     *nn.Pass  // has loaded the tile
	gradient []float32 // is added to

	// Twice keeps the tile's moved inputs in attacked, for its second update.
	attacked []kernel.Vec
	second   bool
}

// differentiate adds a tile's gradient, and returns the weighted sum of its clean losses.
// The attack is the fast gradient sign method of Goodfellow et al. (2015).
func (s *stepper) differentiate(w tileWork) float64 {
	p := w.pass
	x := p.Numbers()
	if w.second {
		copy(x, w.attacked)
	}
	p.Forward(s.Weights, nn.Training)
	if s.Adversarial == "" || w.second {
		loss := p.Loss(float32(s.perRow))
		p.Backward(s.Weights, w.gradient)
		return loss
	}

	share := 1.0
	clean := w.gradient
	if s.Adversarial == Blend && s.AdversarialWeight < 1 {
		share = 1 - s.AdversarialWeight
	} else if s.Adversarial == Blend {
		clean = nil // the clean pass only finds the attack
	}
	loss := p.Loss(float32(share * s.perRow))
	kernel.AddSign(x, p.BackwardToInputs(s.Weights, clean), float32(s.Epsilon))
	if s.Adversarial == Twice {
		copy(w.attacked, x)
	} else if s.AdversarialWeight > 0 {
		p.Forward(s.Weights, nn.Training)
		p.Loss(float32(s.AdversarialWeight * s.perRow))
		p.Backward(s.Weights, w.gradient)
	}
	return loss
}

// A part picks the same stretch of any vector that is laid out like the weights: the index-th of count.
type part struct{ index, count int }

var whole = part{0, 1}

func (p part) of(vector []float32) []kernel.Vec {
	vecs := kernel.Vecs(vector)
	return vecs[p.index*len(vecs)/p.count : (p.index+1)*len(vecs)/p.count]
}

// penalize adds the L2 penalty's gradient: ∂(λw²)/∂w = 2λw.
func (s *stepper) penalize(p part) {
	if s.lambda == nil {
		return
	}
	for range 2 {
		kernel.AddMul(p.of(s.gradient), p.of(s.lambda), p.of(s.Weights))
	}
}

// update steps on gain times the gradient. Updates must already count it. SOAP takes only the whole.
func (s *stepper) update(p part, gain float32) {
	u := update{
		Options: &s.Options,
		weight:  p.of(s.Weights),
		grad:    p.of(s.gradient),
		gain:    gain,
		rate:    float32(s.rateAt(s.Step)),
		count:   s.Updates,
	}
	for i, moment := range s.Moments {
		u.moment[i] = p.of(moment)
	}
	if s.soap != nil {
		s.soap.update(u)
	} else {
		s.optimizer.step(u)
	}
	if s.Averaged != nil {
		// A plain mean at first, so that the random start doesn't linger.
		kernel.Follow(p.of(s.Averaged), u.weight, float32(max(1-s.Average, 1/float64(s.Updates))))
	}
}

// sparsify follows an update. It is the proximal step of a group lasso on the first layer:
// an input whose gradient is mostly noise loses its weights faster than it gains them.
func (s *stepper) sparsify() {
	layer := s.Net.Dense[0]
	if s.Sparsity == 0 || layer.Rows == 1 {
		return
	}
	cut := s.rateAt(s.Step) * s.Sparsity * math.Sqrt(float64(layer.Cols))
	kernel.ShrinkRows(layer.Of(s.Weights)[:(layer.Rows-1)*layer.Cols], layer.Cols, float32(cut))
}
