package bayes

import (
	"context"
	"fmt"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// The structures of a posterior.
const (
	Full      = "full"       // every pair of weights
	Kronecker = "kronecker"  // each layer, as a product of two small matrices
	LastLayer = "last-layer" // the weights that feed the centres
	None      = "none"
	Auto      = "auto" // one of the first three, by size
)

// A collector sums over the gradients whose outer products make F.
type collector interface {
	// reset sets the sum to 0.
	reset()
	// collect takes one tile's gradients, seeded for an output. Separate tiles may be collected at once.
	collect(pass *nn.Pass, output, tile int)
	// add adds the tiles collected to the sum.
	add(output, tiles int)
}

// A precision holds A = F + diag(α) while a posterior is fitted. Its vectors are laid out like the parameters.
type precision interface {
	collector
	// factor must come before the methods below.
	factor(ctx context.Context, alpha []float64) error
	// solve replaces x by A⁻¹x.
	solve(x []float64)
	// invert stores what a covariance needs, sets the diagonal of A⁻¹, and returns ln det A.
	invert(ctx context.Context, stored tensors, variances []float64) float64
}

// A covariance holds A⁻¹, and one goroutine's buffers for predicting with it.
type covariance interface {
	// prepare does the work that a tile's outputs share.
	prepare(pass *nn.Pass)
	// addVariance adds gᵀA⁻¹g for the output whose gradient g the pass holds.
	addVariance(variance *kernel.Vec, pass *nn.Pass, output int)
}

type structure struct {
	shapes        func(*layout) []shape
	bytes         func(*layout) float64 // to fit it
	newPrecision  func(*layout, *workerPool) precision
	newCovariance func(*layout, tensors) covariance
}

var structures = map[string]structure{
	Full:      {denseShapes, denseBytes, newDense, newDenseCovariance},
	Kronecker: {kroneckerShapes, kroneckerBytes, newKronecker, newKroneckerCovariance},
	LastLayer: {denseShapes, denseBytes, newDense, newDenseCovariance},
}

// maxBytes bounds the memory for one posterior. It is the same on every
// machine, so that a fit that works on one works on another.
const maxBytes = 4 << 30

// checkSize refuses a posterior that would take too much memory, and names those that wouldn't.
func checkSize(net *nn.Network, name string, centersOnly bool) error {
	l := newLayout(net, name, centersOnly)
	bytes := structures[name].bytes(l)
	if bytes <= maxBytes {
		return nil
	}
	advice := "a smaller network"
	for _, other := range []string{LastLayer, Kronecker} {
		if structures[other].bytes(newLayout(net, other, centersOnly)) <= maxBytes {
			advice = "the posterior " + other + ", or " + advice
		}
	}
	return fmt.Errorf("a %s posterior over %d weights needs %.1f GiB, and the limit is %d GiB; choose %s",
		name, l.size, bytes/(1<<30), maxBytes>>30, advice)
}

// quickInFull reports whether a full posterior is quick to fit to so many rows, and to predict with.
func quickInFull(net *nn.Network, centersOnly bool, rows int) bool {
	const (
		maxSize = 2000 // parameters
		maxWork = 3e11 // operations: a few seconds
	)
	l := newLayout(net, Full, centersOnly)
	return l.size <= maxSize && l.denseWork(rows) <= maxWork
}
