package bayes

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/mixden/mixden/internal/kernel"
)

// maxRotated is the size of the largest Kronecker factor whose eigenvectors are
// found. A larger one, such as that of a category with thousands of levels,
// keeps only its diagonal. It is part of the model file's format.
const maxRotated = 640

// axes is one Kronecker factor: a sum M of outer products, and the
// eigendecomposition diag(scale)·M·diag(scale) = QΛQᵀ.
type axes struct {
	size          int
	scale, values []float64
	decomposed    bool

	gram             *gram           // nil if only the diagonal is kept, and Q = I
	q, qT, qTSquared kernel.Matrix64 // the last element by element
	diagonal         []float64
	tileSquares      [chunkTiles][]float32
}

func newAxes(size int) *axes {
	a := &axes{size: size, scale: make([]float64, size), values: make([]float64, size), diagonal: make([]float64, size)}
	if size <= maxRotated {
		a.gram = newGram(size)
		a.q = newMatrix(size, size)
		a.qT = newMatrix(size, size)
		a.qTSquared = newMatrix(size, size)
		return a
	}
	for i := range a.tileSquares {
		a.tileSquares[i] = make([]float32, size)
	}
	return a
}

func (a *axes) reset() {
	a.decomposed = false
	clear(a.diagonal)
	if a.gram != nil {
		clear(a.gram.sum.Data)
	}
}

// set makes x one tile of the next chunk.
func (a *axes) set(tile int, x []kernel.Vec) {
	if a.gram != nil {
		a.gram.set(tile, func(dst []kernel.Vec) { copy(dst, x) })
		return
	}
	clear(a.tileSquares[tile])
	kernel.Dot(x, x, a.tileSquares[tile])
}

// add adds a chunk of the given number of tiles to M.
func (a *axes) add(workers *workerPool, tiles int) {
	if a.gram != nil {
		a.gram.add(workers, tiles)
		for i := range a.diagonal {
			a.diagonal[i] = a.gram.sum.From(i, i).Data[0]
		}
		return
	}
	for _, squares := range a.tileSquares[:tiles] {
		for i, square := range squares {
			a.diagonal[i] += float64(square)
		}
	}
}

// decompose finds Q and Λ, unless it already has for this scale.
func (a *axes) decompose(ctx context.Context, scale []float64) error {
	if err := ctx.Err(); err != nil || a.decomposed && slices.Equal(scale, a.scale) {
		return err
	}
	if !(floats.Sum(a.diagonal) <= math.MaxFloat64) {
		return errNotFinite
	}
	a.decomposed = true
	copy(a.scale, scale)
	if a.gram == nil {
		floats.Mul(floats.MulTo(a.values, scale, scale), a.diagonal)
		return nil
	}
	for i := range a.size {
		row := floats.MulTo(a.q.From(i, i).Data[:a.size-i], a.gram.sum.From(i, i).Data[:a.size-i], scale[i:])
		floats.Scale(scale[i], row)
	}
	m := blas64.Symmetric{N: a.size, Stride: a.q.Row, Data: a.q.Data, Uplo: blas.Upper}
	work := make([]float64, 66*a.size)
	if !lapack64.Syev(lapack.EVCompute, m, a.values, work, len(work)) {
		return errNotFinite
	}
	for i := range a.size {
		a.values[i] = max(a.values[i], 0)
		for j, x := range a.q.From(i, 0).Data[:a.size] {
			a.qT.Data[j*a.qT.Row+i] = x
			a.qTSquared.Data[j*a.qT.Row+i] = x * x
		}
	}
	return nil
}

// turn sets dst = xᵀ·by, where x has a.size rows and by is one of a's matrices.
// Turning by one factor and then the other multiplies x on both sides.
func (a *axes) turn(dst, x, by kernel.Matrix64, cols int) {
	if a.gram != nil {
		kernel.MatMul64(dst, x.T(), by, cols, a.size, pad(a.size))
		return
	}
	for i := range a.size {
		for j, value := range x.From(i, 0).Data[:cols] {
			dst.Data[j*dst.Row+i] = value
		}
	}
}
