package nn

import "github.com/mixden/mixden/internal/kernel"

// cellSpread bounds the stretch of a cell from which training draws a target.
// A correlated Gaussian has no closed form for a cell's probability, so it is
// trained on points drawn afresh at each step. The bound gathers the draws for
// a point mass, whose cell is wide, where one component can hold them.
const cellSpread = 0.7

// fullCovariance scores y under N(μ, LLᵀ), where any of the targets may be missing.
//
// The rows of L that belong to known targets are factored as RQ by Gram-Schmidt,
// with R lower triangular and the rows of Q orthonormal. R is then the Cholesky
// factor of the known targets' covariance, and with e = R⁻¹(y-μ),
//
//	∂ln φ/∂μ = R⁻ᵀe,   ∂ln φ/∂L = R⁻ᵀ(e·(Qᵀe)ᵀ - Q).
//
// A missing target's row of Q, its e and its 1/R are 0. With none missing, R = L and Q = I.
type fullCovariance struct {
	y, known            []kernel.Vec // [target]
	residual, precision blocks       // e, and the inverse of R's diagonal
	r                   blocks       // below the diagonal
	q, byFactor         blocks       // on and below the diagonal
	scratch             []kernel.Vec
}

// entry indexes a lower triangle, diagonal included, at row t and column s ≤ t.
func entry(t, s int) int { return pair(t+1, s) }

func newFullCovariance(c, m int) *fullCovariance {
	return &fullCovariance{kernel.NewVecs(c), kernel.NewVecs(c), newBlocks(c, m), newBlocks(c, m),
		newBlocks(pair(c, 0), m), newBlocks(entry(c, 0), m), newBlocks(entry(c, 0), m), kernel.NewVecs(m)}
}

// couple sets L_ts = coupling_ts·scale_s. A coupling is thus a regression
// coefficient, which stays put while the scales shrink.
func (h *head) couple() {
	for t := range h.Targets {
		for s := range t {
			kernel.Mul(h.Factor(t, s), h.out.coupling.at(pair(t, s)), h.Factor(s, s))
		}
	}
}

func (h *head) scoreFull(rows *tile, noise *kernel.Noise, spread float32) {
	f := h.full
	kernel.CellPoint(f.y, f.known, rows.low, rows.high, noise, spread)
	for t := range h.Targets {
		e := f.residual.at(t)
		variance := f.scratch
		kernel.RowSub(e, &f.y[t], h.Center(t))
		for j := range t + 1 {
			copy(f.q.at(entry(t, j)), h.Factor(t, j))
		}
		for s := range t {
			r := f.r.at(pair(t, s))
			clear(r)
			for j := range s + 1 {
				kernel.AddMul(r, f.q.at(entry(t, j)), f.q.at(entry(s, j)))
			}
			for j := range s + 1 {
				kernel.SubMul(f.q.at(entry(t, j)), r, f.q.at(entry(s, j)))
			}
			kernel.SubMul(e, r, f.residual.at(s))
		}
		clear(variance)
		for j := range t + 1 {
			kernel.AddMul(variance, f.q.at(entry(t, j)), f.q.at(entry(t, j)))
		}
		kernel.Whiten(h.logLike, e, f.precision.at(t), variance, &f.known[t])
		for j := range t + 1 {
			kernel.Mul(f.q.at(entry(t, j)), f.q.at(entry(t, j)), f.precision.at(t))
		}
	}
}

// differentiateFull sets byCenter and byScale, and adds to the couplings' delta.
func (h *head) differentiateFull() {
	f, c := h.full, h.Targets
	copy(h.byCenter.all, f.residual.all)
	f.solve(0, c, h.byCenter.at)
	clear(h.byScale.all)
	for s := range c {
		column := func(t int) []kernel.Vec { return f.byFactor.at(entry(t, s)) }
		clear(f.scratch)
		for t := s; t < c; t++ {
			kernel.AddMul(f.scratch, f.q.at(entry(t, s)), f.residual.at(t))
		}
		for t := s; t < c; t++ {
			kernel.Mul(column(t), f.residual.at(t), f.scratch)
			kernel.AddScaled(column(t), f.q.at(entry(t, s)), -1)
		}
		f.solve(s, c, column)
		kernel.Mul(f.scratch, h.responsibility, h.Factor(s, s))
		for t := s; t < c; t++ {
			kernel.AddMul(h.byScale.at(s), column(t), h.Factor(t, s))
			if t > s {
				kernel.AddMul(h.delta.coupling.at(pair(t, s)), column(t), f.scratch)
			}
		}
	}
}

// solve replaces the entries of x from first up to end by those of R⁻ᵀx.
func (f *fullCovariance) solve(first, end int, x func(t int) []kernel.Vec) {
	for t := end - 1; t >= first; t-- {
		for u := t + 1; u < end; u++ {
			kernel.SubMul(x(t), f.r.at(pair(u, t)), x(u))
		}
		kernel.Mul(x(t), x(t), f.precision.at(t))
	}
}
