package bayes

import (
	"context"
	"slices"

	"github.com/mixden/mixden/internal/nn"
)

// A laplace is a posterior in the making: a prior, and a precision that a sweep can fill.
type laplace struct {
	*sweep
	prior     *prior
	precision precision
	posterior Posterior

	alpha, variances []float64 // for each parameter
}

func newLaplace(net *nn.Network, weights []float32, data *nn.Data, structure string, centersOnly bool, o *Options, workers *crew) *laplace {
	l, kind := newLayout(net, structure, centersOnly), structures[structure]
	return &laplace{sweep: newSweep(l, workers, data, weights), prior: newPrior(l, o), precision: kind.newPrecision(l, workers),
		posterior: Posterior{Structure: structure, CentersOnly: centersOnly, stored: newTensors(kind.shapes(l))},
		alpha:     make([]float64, l.size), variances: make([]float64, l.size)}
}

// invert brings the posterior up to date with F and the prior, and returns ln det A.
func (l *laplace) invert(ctx context.Context) (float64, error) {
	l.prior.expand(l.alpha)
	if err := l.precision.factor(ctx, l.alpha); err != nil {
		return 0, err
	}
	return l.precision.invert(ctx, l.posterior.stored, l.variances), ctx.Err()
}

// result returns the posterior, free of the buffers that made it.
func (l *laplace) result() *Posterior {
	p := l.posterior
	p.Groups = slices.Clone(l.prior.groups)
	return &p
}
