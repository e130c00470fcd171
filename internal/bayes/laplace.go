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

func newLaplace(
	net *nn.Network, weights []float32, data *nn.Data, structure string, centersOnly bool, o *Options, workers *workerPool,
) *laplace {
	l := newLayout(net, structure, centersOnly)
	kind := structures[structure]
	result := laplaceOf(newSweep(l, workers, data, weights), kind.newPrecision(l, workers), o)
	result.posterior = Posterior{Structure: structure, CentersOnly: centersOnly, stored: newTensors(kind.shapes(l))}
	return result
}

// laplaceOf returns a laplace that stores no posterior.
func laplaceOf(s *sweep, a precision, o *Options) *laplace {
	return &laplace{
		sweep:     s,
		prior:     newPrior(s.layout, o),
		precision: a,
		alpha:     make([]float64, s.size),
		variances: make([]float64, s.size),
	}
}

// invert brings the posterior up to date with F and the prior, and returns ln det A.
func (l *laplace) invert(ctx context.Context) (float64, error) {
	l.prior.expand(l.alpha)
	if err := l.precision.factor(ctx, l.alpha); err != nil {
		return 0, err
	}
	return l.precision.invert(ctx, l.posterior.stored, l.variances), ctx.Err()
}

// finish returns the posterior to predict with, after invert. One layer of centres has an exact Kronecker form.
func (l *laplace) finish(ctx context.Context, rows []int32) (*Posterior, error) {
	k, ok := l.precision.(*kronecker)
	if !ok || len(l.net.Hidden) == 0 {
		return l.result(), nil
	}
	if err := l.calibrate(ctx, k, rows); err != nil {
		return nil, err
	}
	_, err := l.invert(ctx)
	return l.result(), err
}

// result returns the posterior, free of the buffers that made it.
func (l *laplace) result() *Posterior {
	p := l.posterior
	p.Groups = slices.Clone(l.prior.groups)
	return &p
}
