package train

import (
	"math"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/mixden/mixden/internal/kernel"
)

// An orthogonalizer does Gram-Schmidt on the rows of a matrix, a block of them at a time,
// so that nearly all its work is matrix products.
type orthogonalizer struct {
	negated  []float32 // minus the transpose of the rows that are done
	overlaps []float32
}

const blockRows = kernel.Width

// newOrthogonalizer returns one for matrices of up to side rows and columns.
func newOrthogonalizer(side int) orthogonalizer {
	return orthogonalizer{
		negated:  kernel.Floats(kernel.NewVecs(side * side / kernel.Lanes)),
		overlaps: kernel.Floats(kernel.NewVecs(blockRows * side / kernel.Lanes)),
	}
}

// normalize makes the n rows of a padded square matrix orthonormal.
func (o *orthogonalizer) normalize(m kernel.Matrix, n int) {
	side := m.Row
	negated := kernel.Matrix{Data: o.negated, Row: side, Col: 1}
	overlaps := kernel.Matrix{Data: o.overlaps, Row: side, Col: 1}
	for first := 0; first < n; first += blockRows {
		block := m.From(first, 0)
		rows := min(blockRows, n-first)
		for range 2 { // Gram-Schmidt needs a second pass in float32
			if first > 0 {
				kernel.MatMul(overlaps, block, negated, rows, n, first)
				kernel.MatMulAdd(block, overlaps, m, rows, first, side)
			}
			normalizeBlock(block, rows, n)
		}
		minus := kernel.Vecs(o.overlaps)[:blockRows*side/kernel.Lanes]
		kernel.Scale(minus, kernel.Vecs(block.Data), -1, 0)
		kernel.Transpose(negated.From(0, first), overlaps, blockRows, side)
	}
}

// normalizeBlock is modified Gram-Schmidt.
func normalizeBlock(m kernel.Matrix, rows, cols int) {
	row := func(i int) blas32.Vector { return blas32.Vector{N: cols, Inc: 1, Data: m.Data[i*m.Row:][:cols]} }
	for i := range rows {
		x := row(i)
		blas32.Scal(float32(1/math.Sqrt(float64(blas32.Dot(x, x))+1e-36)), x)
		for j := i + 1; j < rows; j++ {
			blas32.Axpy(-blas32.Dot(x, row(j)), x, row(j))
		}
	}
}
