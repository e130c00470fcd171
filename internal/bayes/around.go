package bayes

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/nn"
)

// Around returns a posterior around weights that were trained on the given rows,
// or nil for the structure None.
//
// Early stopping, dropout and decoupled decay leave the weights w off the mode,
// and still holding much of their random start, so ‖w‖² says little about α.
// The evidence is therefore that of the linearised network, whose own mode is
// w - A⁻¹(∇E + αw) (Antorán et al. 2022). Predictions stay centred on w.
func Around(
	ctx context.Context, net *nn.Network, weights []float32, data *nn.Data, rows []int32, o Options,
) (*Posterior, error) {
	const (
		rounds    = 30
		tolerance = 0.05 // in α, which moves a standard deviation by half as much at most
	)
	if err := o.Check(net); err != nil || o.Structure == None {
		return nil, err
	}
	workers := newWorkerPool(o.Threads)
	defer workers.Close()
	l := newLaplace(net, weights, data, o.structure(net, len(rows)), false, &o, workers)
	if err := l.curvature(ctx, l.precision, rows, 1); err != nil {
		return nil, err
	}
	w := l.gather(weights)
	gradient := make([]float64, l.size)
	mode := make([]float64, l.size)
	l.gradient(ctx, gradient, nil, rows, func(pass *nn.Pass, _ []float64) { pass.Loss(1) })
	for round, change := 0, math.Inf(1); ; round++ {
		if _, err := l.invert(ctx); err != nil {
			return nil, err
		}
		floats.Add(floats.MulTo(mode, l.alpha, w), gradient)
		l.precision.solve(mode)
		l.prior.count(floats.SubTo(mode, w, mode), l.variances)
		if change < tolerance || round == rounds {
			return l.finish(ctx, rows)
		}
		change = l.prior.reestimate(math.Inf(1))
	}
}
