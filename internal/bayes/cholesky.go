package bayes

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/kernel"
)

// band is the number of rows that are eliminated together, and that are stored
// together in a root. It is part of the model file's format.
const band = 48

var errNotFinite = errors.New("the network's curvature isn't finite")

// A cholesky is the factor U of A = UᵀU. Nearly all its work is in kernel's
// products, which are an order of magnitude faster than those under gonum's Potrf.
type cholesky struct {
	size int
	u    kernel.Matrix64
}

func newCholesky(size int) *cholesky { return &cholesky{size, newMatrix(size, size)} }

func (c *cholesky) row(i int) []float64 { return c.u.From(i, 0).Data[:c.size] }

// factor factors A = F + diag(α). Data without noise can make F so large that
// its rounding errors outweigh α; its diagonal is then raised to cover them.
func (c *cholesky) factor(ctx context.Context, workers *workerPool, f kernel.Matrix64, alpha []float64) error {
	for jitter := 0.0; jitter < 1; jitter = max(100*jitter, 1e-14) {
		if c.eliminate(ctx, workers, f, alpha, jitter) || ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return errNotFinite
}

// eliminate finds U row by row, from U_rr·U_rj = A_rj - Σ_{s<r} U_sr·U_sj.
func (c *cholesky) eliminate(
	ctx context.Context, workers *workerPool, f kernel.Matrix64, alpha []float64, jitter float64,
) bool {
	const stretch = 4 * panel // of columns, for one task
	for top := 0; top < c.size && ctx.Err() == nil; top += band {
		end, cols := min(top+band, c.size), pad(c.size)-top
		workers.Run((cols+stretch-1)/stretch, func(_, task int) {
			c.startBand(c.u.From(0, top+task*stretch), 0, top, end, min(stretch, cols-task*stretch))
		})
		for r := top; r < end; r++ {
			c.addRows(c.u.From(0, top), top, r, r, 1, cols)
			u, a := c.row(r)[r:], f.From(r, r).Data[:c.size-r]
			pivot := a[0]*(1+jitter) + alpha[r] - u[0]
			if !(pivot > alpha[r]/2 && pivot <= math.MaxFloat64) { // exact arithmetic leaves at least α
				return false
			}
			clear(c.row(r)[top:r])
			root := math.Sqrt(pivot)
			floats.SubTo(u, a, u)
			floats.Scale(1/root, u)
			u[0] = root
		}
	}
	return true
}

// addRows adds Σ U_sr·x_s, over s from first up to end, to the given number of rows x_r from top.
func (c *cholesky) addRows(x kernel.Matrix64, first, end, top, rows, cols int) {
	const depth = 96 // rows of x that stay in the fastest cache
	for s := first; s < end; s += depth {
		kernel.MatMulAdd64(x.From(top, 0), c.u.From(s, top).T(), x.From(s, 0), rows, min(depth, end-s), cols)
	}
}

// startBand sets the rows of x from top up to end to their sums over the rows from first up to top.
func (c *cholesky) startBand(x kernel.Matrix64, first, top, end, cols int) {
	for r := top; r < end; r++ {
		clear(x.From(r, 0).Data[:cols])
	}
	c.addRows(x, first, top, top, end-top, cols)
}

// logDet returns ln det A.
func (c *cholesky) logDet() (sum float64) {
	for i := range c.size {
		sum += 2 * math.Log(c.row(i)[i])
	}
	return sum
}

// solve replaces x by A⁻¹x.
func (c *cholesky) solve(x []float64) {
	for i := range x {
		x[i] /= c.row(i)[i]
		floats.AddScaled(x[i+1:], -x[i], c.row(i)[i+1:])
	}
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = (x[i] - floats.Dot(x[i+1:], c.row(i)[i+1:])) / c.row(i)[i]
	}
}

// invert solves UᵀR = I, so that A⁻¹ = RᵀR. It works on separate panels of columns at once, and calls visit with the
// part of each row that lies in a panel, from column first up to the diagonal at most.
func (c *cholesky) invert(ctx context.Context, workers *workerPool, visit func(row, first int, values []float64)) {
	scratch := make([]kernel.Matrix64, workers.Size())
	workers.Run(panels(c.size), func(worker, task int) {
		if scratch[worker].Data == nil {
			scratch[worker] = kernel.Matrix64{Data: kernel.NewFloats64(c.size * panel), Row: panel, Col: 1}
		}
		x, first := scratch[worker], task*panel
		for top := first; top < c.size && ctx.Err() == nil; top += band {
			end := min(top+band, c.size)
			c.startBand(x, first, top, end, panel)
			for i := top; i < end; i++ {
				c.addRows(x, top, i, i, 1, panel)
				row := x.From(i, 0).Data[:min(panel, i+1-first)]
				if i < first+panel {
					row[i-first] = -1
				}
				floats.Scale(-1/c.row(i)[i], row)
				visit(i, first, row)
			}
		}
	})
}

// storeRoot stores R, and the diagonal of A⁻¹.
func (c *cholesky) storeRoot(ctx context.Context, workers *workerPool, r root, variances []float64) {
	clear(variances)
	c.invert(ctx, workers, func(row, first int, values []float64) {
		stored := r.row(row)[first:]
		for j, x := range values {
			stored[j] = float32(x)
			variances[first+j] += x * x
		}
	})
}

// A root is the lower triangular R with RᵀR = A⁻¹. Its rows come in bands, and
// each is filled with zeros to the length of its band's last row.
type root struct {
	size   int
	values []float32
}

// rootLength returns the number of values in a root of the given size.
func rootLength(size int) int {
	whole := size / band
	return band*band*whole*(whole+1)/2 + size%band*size
}

// bandAt returns the band that starts at the given row, and its shape.
func (r root) bandAt(top int) (m kernel.Matrix, rows, cols int) {
	cols = min(top+band, r.size)
	return kernel.Matrix{Data: r.values[rootLength(top):], Row: cols, Col: 1}, cols - top, cols
}

func (r root) row(i int) []float32 {
	m, _, cols := r.bandAt(i - i%band)
	return m.From(i%band, 0).Data[:cols]
}
