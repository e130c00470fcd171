package glm

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// A root is the upper triangular R for which RRᵀ is the inverse of a precision matrix.
type root struct {
	blas64.Triangular
	logDet float64 // of the precision
}

// newRoot factors the symmetric matrix with the given entries. Where rounding leaves that short of positive
// definite, as data without noise can, it raises the diagonal. A matrix that isn't finite gives the identity.
func newRoot(size int, entry func(i, j int) float64) root {
	a := blas64.Symmetric{Uplo: blas.Upper, N: size, Stride: size, Data: make([]float64, size*size)}
	for jitter := 0.0; jitter < 1; jitter = max(100*jitter, 1e-13) {
		for i := range size {
			for j := i; j < size; j++ {
				a.Data[i*size+j] = entry(i, j)
			}
			a.Data[i*size+i] *= 1 + jitter
		}
		if factor, ok := lapack64.Potrf(a); ok && lapack64.Trtri(factor) {
			r := root{Triangular: factor}
			for i := range size {
				r.logDet -= 2 * math.Log(r.row(i)[i])
			}
			return r
		}
	}
	return newRoot(size, func(i, j int) float64 { return float64(1 - min(j-i, 1)) })
}

func (r root) row(i int) []float64 { return r.Data[i*r.Stride:][:r.N] }

// covariance returns an entry of RRᵀ.
func (r root) covariance(i, j int) float64 {
	from := max(i, j)
	return floats.Dot(r.row(i)[from:], r.row(j)[from:])
}

// apply replaces x by Rx, or by Rᵀx.
func (r root) apply(transpose blas.Transpose, x []float64) {
	blas64.Trmv(transpose, r.Triangular, blas64.Vector{N: r.N, Inc: 1, Data: x})
}

// solve replaces x by RRᵀx.
func (r root) solve(x []float64) {
	r.apply(blas.Trans, x)
	r.apply(blas.NoTrans, x)
}

// packed returns the columns of R, each down to the diagonal, one after another.
func (r root) packed() []float32 {
	var packed []float32
	for j := range r.N {
		for i := range j + 1 {
			packed = append(packed, float32(r.row(i)[j]))
		}
	}
	return packed
}
