package bayes

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// kronecker is a precision that treats the layers as independent, and each
// layer's inputs a as independent of the direction of its deltas δ:
//
//	F = Σ aaᵀ ⊗ δδᵀ ≈ (Σ ‖δ‖²aaᵀ) ⊗ (Σ δδᵀ) / Σ ‖δ‖²
//
// It is the approximation of Martens and Grosse (2015), with rows weighted by
// ‖δ‖² since a mixture knows some rows far more precisely than others. The prior
// is added exactly, in the factors' eigenvectors.
type kronecker struct {
	*layout
	workers *workerPool
	layers  []kroneckerLayer
	// gain multiplies F. See calibrate.
	gain float64
}

type kroneckerLayer struct {
	span
	in, out  *axes
	strength [chunkTiles]kernel.Vec // each row's ‖δ‖², summed over the outputs
	weighted [chunkTiles][]kernel.Vec

	variance  kernel.Matrix64 // along each pair of eigenvectors
	x, turned kernel.Matrix64 // scratch
}

func newKronecker(l *layout, workers *workerPool) precision {
	k := &kronecker{layout: l, workers: workers, gain: 1}
	for _, s := range l.spans {
		layer := kroneckerLayer{span: s, in: newAxes(s.rows), out: newAxes(s.cols),
			variance: newMatrix(s.rows, s.cols), x: newMatrix(s.rows, s.cols), turned: newMatrix(s.cols, s.rows)}
		for i := range layer.weighted {
			layer.weighted[i] = kernel.NewVecs(s.rows)
		}
		k.layers = append(k.layers, layer)
	}
	return k
}

// kroneckerBytes counts a few matrices for each layer and each factor.
func kroneckerBytes(l *layout) (bytes float64) {
	for _, s := range l.spans {
		bytes += 64 * float64(pad(s.rows)) * float64(pad(s.cols))
		for _, size := range []int{s.rows, s.cols} {
			bytes += float64(size) * (36*float64(min(size, maxRotated)) + 16*chunkRows)
		}
	}
	return bytes
}

// tensor names one of the layer's tensors.
func (s span) tensor(name string) string { return fmt.Sprintf("dense.%d.%s", s.layer, name) }

func kroneckerShapes(l *layout) (shapes []shape) {
	for _, s := range l.spans {
		shapes = append(shapes, shape{s.tensor("input_scale"), []int{s.rows}})
		shapes = append(shapes, shape{s.tensor("variance"), []int{s.rows, s.cols}})
		if s.rows <= maxRotated {
			shapes = append(shapes, shape{s.tensor("input_axes"), []int{s.rows, s.rows}})
		}
		if s.cols <= maxRotated {
			shapes = append(shapes, shape{s.tensor("output_axes"), []int{s.cols, s.cols}})
		}
	}
	return shapes
}

func (k *kronecker) reset() {
	for i := range k.layers {
		k.layers[i].in.reset()
		k.layers[i].out.reset()
	}
}

func (k *kronecker) collect(pass *nn.Pass, output, tile int) {
	for i := range k.layers {
		l := &k.layers[i]
		in, delta := l.factors(pass)
		strength := &l.strength[tile]
		if output == k.first {
			clear(strength[:])
		}
		kernel.RowDot(delta, delta, strength)
		l.out.set(tile, delta)
		if output == k.end-1 {
			for lane, square := range strength {
				strength[lane] = float32(math.Sqrt(float64(square)))
			}
			kernel.RowMul(l.weighted[tile], strength, in)
			l.in.set(tile, l.weighted[tile])
		}
	}
}

func (k *kronecker) add(output, tiles int) {
	for i := range k.layers {
		k.layers[i].out.add(k.workers, tiles)
		if output == k.end-1 {
			k.layers[i].in.add(k.workers, tiles)
		}
	}
}

// factor takes α to be the same along each row of a layer. Scaling the inputs
// then makes it the same throughout, so that it commutes with the eigenvectors.
func (k *kronecker) factor(ctx context.Context, alpha []float64) error {
	for n := range k.layers {
		l := &k.layers[n]
		prior := l.of(alpha)
		scale := make([]float64, l.rows)
		common := prior[len(prior)-1]
		for i := range scale {
			scale[i] = math.Sqrt(common / prior[i*l.cols])
		}
		unscaled := slices.Repeat([]float64{1}, l.cols)
		if err := cmp.Or(l.in.decompose(ctx, scale), l.out.decompose(ctx, unscaled)); err != nil {
			return err
		}
		strength := max(floats.Sum(l.out.diagonal), math.SmallestNonzeroFloat64)
		for i, lambda := range l.in.values {
			for j, mu := range l.out.values {
				l.variance.Data[i*l.variance.Row+j] = 1 / (k.gain*lambda*mu/strength + common)
			}
		}
	}
	return nil
}

// row returns one row of a matrix that is shaped like the layer.
func (l *kroneckerLayer) row(m kernel.Matrix64, i int) []float64 { return m.From(i, 0).Data[:l.cols] }

// sandwich sets l.x = inᵀ·x·out.
func (l *kroneckerLayer) sandwich(in, x, out kernel.Matrix64) {
	l.in.turn(l.turned, x, in, l.cols)
	l.out.turn(l.x, l.turned, out, l.rows)
}

func (k *kronecker) solve(x []float64) {
	for n := range k.layers {
		l := &k.layers[n]
		flat := kernel.Matrix64{Data: l.of(x), Row: l.cols, Col: 1}
		for i, scale := range l.in.scale {
			floats.Scale(scale, l.row(flat, i))
		}
		l.sandwich(l.in.q, flat, l.out.q)
		floats.Mul(l.x.Data, l.variance.Data)
		l.sandwich(l.in.qT, l.x, l.out.qT)
		for i, scale := range l.in.scale {
			floats.ScaleTo(l.row(flat, i), scale, l.row(l.x, i))
		}
	}
}

func (k *kronecker) invert(_ context.Context, stored tensors, variances []float64) (logDet float64) {
	for n := range k.layers {
		l := &k.layers[n]
		l.sandwich(l.in.qTSquared, l.variance, l.out.qTSquared)
		for i, scale := range l.in.scale {
			floats.ScaleTo(l.of(variances)[i*l.cols:][:l.cols], scale*scale, l.row(l.x, i))
			for _, variance := range l.row(l.variance, i) {
				logDet -= math.Log(variance * scale * scale)
			}
		}
		stored.set(l.tensor("input_scale"), kernel.Matrix64{Data: l.in.scale}, l.rows)
		stored.set(l.tensor("variance"), l.variance, l.cols)
		stored.set(l.tensor("input_axes"), l.in.qT, l.rows)
		stored.set(l.tensor("output_axes"), l.out.qT, l.cols)
	}
	return logDet
}

// kroneckerCovariance sums Σ_ij variance_ij·ã_i²·δ̃_j² over the layers, where ã
// and δ̃ are in the eigenvectors. The sum over i is the same for every output.
type kroneckerCovariance struct {
	layers          []storedLayer
	scaled, squares []kernel.Vec
	zeros           []float32
}

type storedLayer struct {
	span
	scale, in, out, variance []float32
	byDelta                  []kernel.Vec
}

func newKroneckerCovariance(l *layout, stored tensors) covariance {
	c := &kroneckerCovariance{}
	widest := 0
	for _, s := range l.spans {
		c.layers = append(c.layers, storedLayer{
			span:     s,
			scale:    stored.get(s.tensor("input_scale")),
			in:       stored.get(s.tensor("input_axes")),
			out:      stored.get(s.tensor("output_axes")),
			variance: stored.get(s.tensor("variance")),
			byDelta:  kernel.NewVecs(s.cols),
		})
		widest = max(widest, s.rows, s.cols)
	}
	c.scaled = kernel.NewVecs(widest)
	c.squares = kernel.NewVecs(widest)
	c.zeros = make([]float32, widest)
	return c
}

// squaresAlong returns the square of x along each of the axes, which are x's own if nil.
func (c *kroneckerCovariance) squaresAlong(axes []float32, x []kernel.Vec, lanes int) []kernel.Vec {
	squares := c.squares[:len(x)]
	if axes != nil {
		rotation := kernel.Matrix{Data: axes, Row: len(x), Col: 1}
		kernel.MatMul(kernel.Tile(squares), rotation, kernel.Tile(x), len(x), len(x), lanes)
		x = squares
	}
	kernel.Mul(squares, x, x)
	return squares
}

func (c *kroneckerCovariance) prepare(pass *nn.Pass) {
	for _, l := range c.layers {
		in, _ := l.factors(pass)
		kernel.Affine(c.scaled[:l.rows], in, l.scale, c.zeros)
		squares := c.squaresAlong(l.in, c.scaled[:l.rows], pass.Lanes())
		transposed := kernel.Matrix{Data: l.variance, Row: 1, Col: l.cols}
		kernel.MatMul(kernel.Tile(l.byDelta), transposed, kernel.Tile(squares), l.cols, l.rows, pass.Lanes())
	}
}

func (c *kroneckerCovariance) addVariance(variance *kernel.Vec, pass *nn.Pass, _ int) {
	for _, l := range c.layers {
		_, delta := l.factors(pass)
		kernel.RowDot(c.squaresAlong(l.out, delta, pass.Lanes()), l.byDelta, variance)
	}
}
