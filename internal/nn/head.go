package nn

import (
	"math"

	"github.com/mixden/mixden/internal/kernel"
)

// A density scores one target under every component: at a point, or within a cell.
type density struct {
	point func(logLike, byCenter, byScale, center, scale []kernel.Vec, y *kernel.Vec)
	cell  func(logLike, byCenter, byScale, center, scale []kernel.Vec, low, high *kernel.Vec)
}

var densities = map[string]density{
	"gaussian": {kernel.Gaussian, kernel.GaussianCell},
	"laplace":  {kernel.Laplace, kernel.LaplaceCell},
}

// A link turns outputs into scales. Its inverse need only hold up to 1.
type link struct {
	apply   func(scale, slope, z []kernel.Vec, floor float32)
	inverse func(scale float64) float64
}

var scales = map[string]link{
	"exp":      {kernel.ExpScale, math.Log},
	"elu":      {kernel.ELUScale, math.Log},
	"softplus": {kernel.SoftplusScale, func(s float64) float64 { return math.Log(math.Expm1(s)) }},
}

// A Mixture is the prediction for a tile. Each method returns a Vec for each component.
type Mixture struct {
	weight                []kernel.Vec
	center, scale, lower  blocks
	spherical, correlated bool
}

// Weight returns the mixing weights.
func (m *Mixture) Weight() []kernel.Vec { return m.weight }

// Center returns a target's centres.
func (m *Mixture) Center(target int) []kernel.Vec { return m.center.at(target) }

// Scale returns a target's scales: the diagonal of the covariance's Cholesky factor.
func (m *Mixture) Scale(target int) []kernel.Vec { return m.scale.at(m.scaleOf(target)) }

// Correlated reports whether the Cholesky factor has entries below its diagonal.
func (m *Mixture) Correlated() bool { return m.correlated }

// Factor returns the Cholesky factor's entry at row t and column s ≤ t.
func (m *Mixture) Factor(t, s int) []kernel.Vec {
	if s == t {
		return m.Scale(t)
	}
	return m.lower.at(pair(t, s))
}

func (m *Mixture) scaleOf(target int) int {
	if m.spherical {
		return 0
	}
	return target
}

// outputs names the parts of the last layer's outputs, or of the gradient by them.
type outputs struct {
	all, logit              []kernel.Vec
	center, scale, coupling blocks
}

func (h *Head) split(all []kernel.Vec) outputs {
	m := h.Components
	scale := (1 + h.Targets) * m
	coupling := scale + h.scaleBlocks()*m
	return outputs{all, all[:m], blocks{all[m:scale], m}, blocks{all[scale:coupling], m}, blocks{all[coupling:], m}}
}

// head turns outputs into a mixture, and scores it. For components k,
//
//	E = -ln Σ π_k φ_k(y),   ∂E/∂θ = -Σ r_k ∂ln(π_k φ_k)/∂θ,
//
// where r_k = π_k φ_k / Σ π_j φ_j is the responsibility.
type head struct {
	Head
	Mixture
	density density
	link    link
	full    *fullCovariance
	prior   *spreadPrior

	out, delta outputs
	softmax    []kernel.Vec // the weights before their floor
	logWeight  []kernel.Vec
	slope      blocks // ∂ ln scale / ∂ output

	logLike, responsibility []kernel.Vec
	byCenter, byScale       blocks // ∂ ln φ by each target's centre and log-scale

	// One Vec each:
	rowLoss, logSum, top, total []kernel.Vec
}

func newHead(spec Head, out, delta []kernel.Vec) head {
	m := spec.Components
	h := head{
		Head:           spec,
		density:        densities[spec.Kernel],
		link:           scales[spec.Scale],
		out:            spec.split(out),
		delta:          spec.split(delta),
		softmax:        kernel.NewVecs(m),
		logWeight:      kernel.NewVecs(m),
		slope:          newBlocks(spec.scaleBlocks(), m),
		logLike:        kernel.NewVecs(m),
		responsibility: kernel.NewVecs(m),
		byCenter:       newBlocks(spec.Targets, m),
		byScale:        newBlocks(spec.Targets, m),
		rowLoss:        kernel.NewVecs(1),
		logSum:         kernel.NewVecs(1),
		top:            kernel.NewVecs(1),
		total:          kernel.NewVecs(1),
	}
	h.Mixture = Mixture{
		weight:     h.softmax,
		center:     h.out.center,
		scale:      newBlocks(spec.scaleBlocks(), m),
		lower:      newBlocks(spec.couplingBlocks(), m),
		spherical:  spec.Covariance == Spherical,
		correlated: spec.Correlated(),
	}
	if spec.WeightFloor > 0 {
		h.weight = kernel.NewVecs(m)
	}
	if h.correlated {
		h.full = newFullCovariance(spec.Targets, m)
	}
	if spec.SpreadPrior > 0 && spec.Smooth() > 1 {
		h.prior = newSpreadPrior(spec.Smooth())
	}
	return h
}

// normalise sets shares to the softmax of x, and logSum to ln Σ exp(x).
func (h *head) normalise(shares, x []kernel.Vec) {
	copy(h.top, x)
	clear(h.total)
	kernel.RowMax(x[1:], &h.top[0])
	kernel.ExpSum(shares, x, &h.top[0], &h.total[0])
	kernel.RowDiv(shares, &h.total[0])
	kernel.Log(h.logSum, h.total)
	kernel.Add(h.logSum, h.logSum, h.top)
}

func (h *head) forward() {
	h.normalise(h.softmax, h.out.logit)
	if floor := float32(h.WeightFloor); floor > 0 {
		kernel.Scale(h.weight, h.softmax, 1-floor*float32(h.Components), floor)
		kernel.Log(h.logWeight, h.weight)
	} else {
		kernel.RowSub(h.logWeight, &h.logSum[0], h.out.logit)
		kernel.Scale(h.logWeight, h.logWeight, -1, 0)
	}
	h.link.apply(h.scale.all, h.slope.all, h.out.scale.all, float32(h.ScaleFloor))
	h.fixMasses()
	if h.correlated {
		h.couple()
	}
}

// loss sets rowLoss and, unless factor is 0, delta. A truncated row's likelihood
// is divided by the probability that it would be recorded at all.
func (h *head) loss(t *tile, noise *kernel.Noise, spread, factor float32) {
	clear(h.rowLoss)
	if factor != 0 {
		clear(h.delta.all)
	}
	copy(h.logLike, h.logWeight)
	if h.correlated {
		h.scoreFull(t, noise, spread)
	} else {
		h.scoreIndependent(t.low, t.high, t.cells)
	}
	h.addTerm(-1, t.weight, factor)
	if t.truncated {
		copy(h.logLike, h.logWeight)
		h.scoreIndependent(t.from, t.to, true)
		h.addTerm(+1, t.weight, factor)
	}
	if factor == 0 {
		return
	}
	if h.prior != nil {
		h.addPrior(t.weight, factor)
	}
	h.backward()
}

func (h *head) scoreIndependent(low, high []kernel.Vec, cells bool) {
	for t := range h.Targets {
		center := h.Center(t)
		if h.Period > 0 {
			// The other turns of a wrapped component add next to nothing unless it is nearly flat.
			kernel.NearestTurn(h.responsibility, center, &low[t], float32(h.Period))
			center = h.responsibility
		}
		if cells {
			h.density.cell(h.logLike, h.byCenter.at(t), h.byScale.at(t), center, h.Mixture.Scale(t), &low[t], &high[t])
		} else {
			h.density.point(h.logLike, h.byCenter.at(t), h.byScale.at(t), center, h.Mixture.Scale(t), &low[t])
		}
	}
}

// addTerm adds sign·ln Σ exp(logLike) to the loss, and its gradient by the
// log-weights, the centres, the log-scales and the couplings to delta.
func (h *head) addTerm(sign float32, rowWeight *kernel.Vec, factor float32) {
	r := h.responsibility
	h.normalise(r, h.logLike)
	kernel.AddScaled(h.rowLoss, h.logSum, sign)
	if factor == 0 {
		return
	}
	kernel.Scale(h.total, kernel.Vecs(rowWeight[:]), sign*factor, 0)
	kernel.RowMul(r, &h.total[0], r)
	if h.correlated {
		h.differentiateFull()
	}
	kernel.Add(h.delta.logit, h.delta.logit, r)
	for t := range h.Targets {
		kernel.AddMul(h.delta.center.at(t), r, h.byCenter.at(t))
		kernel.AddMul(h.delta.scale.at(h.scaleOf(t)), r, h.byScale.at(t))
	}
}

// backward takes delta through the scales' link, the weights' floor and the softmax.
func (h *head) backward() {
	kernel.Mul(h.delta.scale.all, h.delta.scale.all, h.slope.all)
	if len(h.Masses) > 0 {
		clear(h.delta.center.all[h.Smooth():])
	}
	byLog := h.delta.logit
	scratch := h.responsibility
	if floor := float32(h.WeightFloor); floor > 0 {
		kernel.Div(scratch, byLog, h.weight)
		kernel.AddScaled(byLog, scratch, -floor)
	}
	clear(h.total)
	kernel.RowSum(byLog, &h.total[0])
	kernel.RowMul(scratch, &h.total[0], h.softmax)
	kernel.AddScaled(byLog, scratch, -1)
}
