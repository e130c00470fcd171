package bayes

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// dual is the full precision, for training on fewer rows than there are parameters. With F = JᵀJ and D = diag(1/α),
//
//	A⁻¹ = D - DJᵀK⁻¹JD,   K = I + JDJᵀ,
//
// so only a matrix over the rows is factored. A row's gradient is the outer product of a layer's inputs a and its
// deltas δ, which makes K a sum over the layers of (aᵀDa')(δᵀδ'), and J is never formed.
//
// It takes α to be the same along each row of a layer, and it stores nothing to predict with.
type dual struct {
	*layout
	workers *workerPool
	layers  []dualLayer
	// A gradient is that of one row for one output. There is room for n.
	n, collected int

	k                *cholesky
	sum, root, inner kernel.Matrix64 // n×n
}

type dualLayer struct {
	span
	in, delta kernel.Matrix64 // a column for each gradient
	deltas    kernel.Matrix64 // δᵀδ' for each two
	scratch   kernel.Matrix64 // shaped like in
	prior     []float64       // the variance 1/α of each row
}

func (l *layout) gradientCount(rows int) int { return kernel.RoundUp(rows, kernel.Lanes) * l.outputs() }

// dualWork counts the operations of a round in the dual form.
func (l *layout) dualWork(rows int) float64 {
	n := float64(l.gradientCount(rows))
	work := 3 * n * n * n
	for _, s := range l.spans {
		work += n * n * float64(6*s.rows+2*s.cols+100)
	}
	return work
}

func newDual(l *layout, workers *workerPool, rows int) *dual {
	n := l.gradientCount(rows)
	d := &dual{layout: l, workers: workers, n: n, k: newCholesky(n)}
	d.sum = newMatrix(n, n)
	d.root = newMatrix(n, n)
	d.inner = newMatrix(n, n)
	for _, s := range l.spans {
		d.layers = append(d.layers, dualLayer{
			span:    s,
			in:      newMatrix(s.rows, n),
			delta:   newMatrix(s.cols, n),
			deltas:  newMatrix(n, n),
			scratch: newMatrix(s.rows, n),
			prior:   make([]float64, s.rows),
		})
	}
	return d
}

func (d *dual) row(m kernel.Matrix64, i int) []float64 { return m.From(i, 0).Data[:d.n] }

// multiply sets c = a·b, where a is rows×depth and b has a column for each gradient.
func (d *dual) multiply(c, a, b kernel.Matrix64, rows, depth int) {
	d.workers.Run(d.n/panel, func(_, task int) {
		kernel.MatMul64(c.From(0, task*panel), a, b.From(0, task*panel), rows, depth, panel)
	})
}

func (d *dual) reset() { d.collected = 0 }

func (d *dual) collect(pass *nn.Pass, _, tile int) {
	column := d.collected + tile*kernel.Lanes
	for _, l := range d.layers {
		in, delta := l.factors(pass)
		kernel.Widen(l.in.From(0, column), kernel.Tile(in), l.rows, kernel.Lanes)
		kernel.Widen(l.delta.From(0, column), kernel.Tile(delta), l.cols, kernel.Lanes)
	}
}

func (d *dual) add(_, tiles int) {
	d.collected += tiles * kernel.Lanes
	if d.collected < d.n {
		return
	}
	for _, l := range d.layers {
		d.multiply(l.deltas, l.delta.T(), l.delta, d.n, l.cols)
	}
}

func (d *dual) factor(ctx context.Context, alpha []float64) error {
	clear(d.sum.Data)
	for _, l := range d.layers {
		for i := range l.prior {
			l.prior[i] = 1 / l.of(alpha)[i*l.cols]
			floats.ScaleTo(d.row(l.scratch, i), l.prior[i], d.row(l.in, i))
		}
		d.multiply(d.inner, l.in.T(), l.scratch, d.n, l.rows)
		for i, x := range l.deltas.Data {
			d.sum.Data[i] += x * d.inner.Data[i]
		}
	}
	return d.k.factor(ctx, d.workers, d.sum, slices.Repeat([]float64{1}, d.n))
}

func (d *dual) solve(x []float64) {
	u := make([]float64, d.n)
	column := make([]float64, d.n)
	for _, l := range d.layers {
		w := l.of(x)
		for j := range l.cols {
			clear(column)
			for i, prior := range l.prior {
				floats.AddScaled(column, prior*w[i*l.cols+j], d.row(l.in, i))
			}
			floats.Mul(column, d.row(l.delta, j))
			floats.Add(u, column)
		}
	}
	d.k.solve(u)
	for _, l := range d.layers {
		w := l.of(x)
		for j := range l.cols {
			floats.MulTo(column, u, d.row(l.delta, j))
			for i, prior := range l.prior {
				w[i*l.cols+j] = prior * (w[i*l.cols+j] - floats.Dot(column, d.row(l.in, i)))
			}
		}
	}
}

// invert gives the parameters in each row of a layer the mean of their variances, which is all that γ depends on.
func (d *dual) invert(ctx context.Context, _ tensors, variances []float64) float64 {
	d.k.invert(ctx, d.workers, func(row, first int, values []float64) { copy(d.row(d.root, row)[first:], values) })
	inverse := d.sum
	d.multiply(inverse, d.root.T(), d.root, d.n, d.n)
	logDet := d.k.logDet()
	for _, l := range d.layers {
		floats.MulTo(d.inner.Data, inverse.Data, l.deltas.Data)
		d.multiply(l.scratch, l.in, d.inner, l.rows, d.n)
		for i, prior := range l.prior {
			gamma := prior * floats.Dot(d.row(l.scratch, i), d.row(l.in, i))
			for j := range l.cols {
				l.of(variances)[i*l.cols+j] = prior * (1 - gamma/float64(l.cols))
			}
			logDet -= float64(l.cols) * math.Log(prior)
		}
	}
	return logDet
}
