package bayes

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
)

// calibrate sets a Kronecker precision's gain, so that the variances at the training rows add up to the full
// posterior's. As it stands it lets each layer stray alone where the data bind them together, and about doubles the
// standard deviations. Directions that the data say nothing of keep the prior's variance.
//
// If z is the sum of the rows' gradients with random signs, the mean of zᵀA⁻¹z is that sum of variances. Conjugate
// gradients find it for the full A, from products with F alone. A long table is represented by a sample.
func (l *laplace) calibrate(ctx context.Context, k *kronecker, rows []int32) error {
	const (
		mostGradients = 1 << 14
		mostProbes    = 12
		enough        = 200 // the sum at which its relative error is about √(2/200)
		mostGain      = 1e4
	)
	sample := rowset.Thin[int32](rows, max(mostGradients/l.outputs(), kernel.Lanes))
	share := float64(len(sample)) / float64(len(rows))
	k.gain = share
	if err := k.factor(ctx, l.alpha); err != nil {
		return err
	}
	f := newFisher(l.sweep, sample)
	var probes [][]float64
	var full float64
	for len(probes) < mostProbes && full < enough {
		z := f.probe(ctx, uint64(len(probes)))
		probes = append(probes, z)
		full += l.inverseForm(ctx, f, z)
	}
	solved := make([]float64, l.size)
	for turn := 0; turn < 30 && full > 0; turn++ {
		var approximate float64
		for _, z := range probes {
			copy(solved, z)
			k.solve(solved)
			approximate += floats.Dot(z, solved)
		}
		k.gain = min(max(k.gain*approximate/full, share), share*mostGain)
		if err := k.factor(ctx, l.alpha); err != nil {
			return err
		}
	}
	k.gain /= share
	return ctx.Err()
}

// inverseForm returns zᵀA⁻¹z for the full A, by conjugate gradients with the present precision as the preconditioner.
func (l *laplace) inverseForm(ctx context.Context, f *fisher, z []float64) (sum float64) {
	const mostSteps, tolerance = 60, 2e-3
	residual, solved, direction, product := f.work[0], f.work[1], f.work[2], f.work[3]
	copy(residual, z)
	clear(direction)
	previous := 1.0
	for range mostSteps {
		copy(solved, residual)
		l.precision.solve(solved)
		size := floats.Dot(residual, solved)
		floats.AddScaledTo(direction, solved, size/previous, direction)
		previous = size
		floats.MulTo(product, l.alpha, direction)
		f.addProduct(ctx, product, direction)
		length := size / floats.Dot(direction, product)
		if !(length*size > tolerance*sum) {
			break
		}
		sum += length * size
		floats.AddScaled(residual, -length, product)
	}
	return sum
}

// A fisher adds up the gradients g whose outer products make F, each times a coefficient. It never holds F itself.
type fisher struct {
	*sweep
	rows []int32
	// vector, unless signed is set, makes each coefficient gᵀvector.
	vector []float32
	signed bool
	tiles  [chunkTiles]fisherTile
	work   [4][]float64
}

type fisherTile struct {
	signs        *rand.Rand
	sum, staging []float32
	scaled       []kernel.Vec
}

func newFisher(s *sweep, rows []int32) *fisher {
	f := &fisher{sweep: s, rows: rows, vector: make([]float32, s.size)}
	widest := 0
	for _, span := range s.spans {
		widest = max(widest, span.cols)
	}
	for i := range f.tiles {
		f.tiles[i] = fisherTile{
			sum:     make([]float32, s.size+kernel.Width),
			staging: make([]float32, kernel.Lanes*kernel.PaddedRow(widest)),
			scaled:  kernel.NewVecs(pad(widest)),
		}
	}
	for i := range f.work {
		f.work[i] = make([]float64, s.size)
	}
	return f
}

// probe returns the sum of the gradients of the outputs that are in doubt, with random signs.
func (f *fisher) probe(ctx context.Context, seed uint64) []float64 {
	f.signed = true
	for i := range f.tiles {
		f.tiles[i].signs = rand.New(rand.NewPCG(seed, uint64(i)))
	}
	z := make([]float64, f.size)
	f.addTo(ctx, z)
	return z
}

// addProduct adds Fv to dst.
func (f *fisher) addProduct(ctx context.Context, dst, v []float64) {
	f.signed = false
	for i, x := range v {
		f.vector[i] = float32(x)
	}
	f.addTo(ctx, dst)
}

func (f *fisher) addTo(ctx context.Context, dst []float64) {
	_ = f.curvature(ctx, f, f.rows, 1) // which fails only if ctx ends, as calibrate then reports
	for _, tile := range f.tiles {
		for i := range dst {
			dst[i] += float64(tile.sum[i])
		}
	}
}

func (f *fisher) reset() {
	for _, tile := range f.tiles {
		clear(tile.sum)
	}
}

func (f *fisher) collect(pass *nn.Pass, output, tile int) {
	t := &f.tiles[tile]
	var coefficient kernel.Vec
	if f.signed {
		if from, to := doubted(&f.net.Head); output < from || output >= to {
			return
		}
		for lane := range coefficient {
			coefficient[lane] = float32(2*t.signs.IntN(2) - 1)
		}
	} else {
		for _, s := range f.spans {
			in, delta := s.factors(pass)
			transposed := kernel.Matrix{Data: f.vector[s.offset:], Row: 1, Col: s.cols}
			kernel.MatMul(kernel.Tile(t.scaled), transposed, kernel.Tile(in), s.cols, s.rows, kernel.Lanes)
			kernel.RowDot(t.scaled[:s.cols], delta, &coefficient)
		}
	}
	for _, s := range f.spans {
		in, delta := s.factors(pass)
		kernel.RowMul(t.scaled[:s.cols], &coefficient, delta)
		clear(t.scaled[s.cols:pad(s.cols)])
		sum := kernel.Matrix{Data: t.sum[s.offset:], Row: s.cols, Col: 1}
		kernel.AddOuter(sum, in, t.scaled, s.rows, s.cols, kernel.Lanes, t.staging)
	}
}

func (*fisher) add(_, _ int) {}
