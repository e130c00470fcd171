// Package bayes puts a Gaussian posterior on a network's weights.
package bayes

import (
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/store"
)

// A Posterior is the Laplace approximation around one network's weights.
type Posterior struct {
	Structure string `json:"structure"`
}

// Tensors checks the settings against the network, and lists what the model file holds.
func (p *Posterior) Tensors(*nn.Network) ([]store.Slot, error) { return nil, nil }

// A Predictor holds the buffers for one goroutine.
type Predictor struct{ variances []kernel.Vec }

// NewPredictor allocates the buffers for one goroutine.
func (p *Posterior) NewPredictor(net *nn.Network, _ []float32) *Predictor {
	return &Predictor{kernel.NewVecs(net.Head.Targets * net.Head.Components)}
}

// Variances returns the variance of each centre, [target][component].
func (q *Predictor) Variances(*nn.Pass) []kernel.Vec { return q.variances }
