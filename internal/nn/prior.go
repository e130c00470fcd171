package nn

import "github.com/mixden/mixden/internal/kernel"

// spreadPrior holds the buffers of Head.SpreadPrior.
//
// A component that no row supports gets no gradient from the likelihood. It keeps a tiny weight, stays far away and
// wide, and can carry most of the variance V of the smooth components. The penalty ε·ln V acts on each component by
// its share of V, so it removes such a component, and is as nothing beside the rows that support a real one. With
// p_k the share of the weight, d_k the distance from the mean, and f_k = p_k(d_k² + σ_k²)/V the share of V,
//
//	∂ln V/∂ln π_k = f_k - p_k,   ∂ln V/∂μ_k = 2p_k·d_k/V,   ∂ln V/∂ln σ_k = 2p_k·σ_k²/V.
type spreadPrior struct {
	share, distance, square, pull []kernel.Vec // a Vec for each smooth component
	strength, sum                 []kernel.Vec // one Vec each
}

func newSpreadPrior(components int) *spreadPrior {
	return &spreadPrior{
		share:    kernel.NewVecs(components),
		distance: kernel.NewVecs(components),
		square:   kernel.NewVecs(components),
		pull:     kernel.NewVecs(components),
		strength: kernel.NewVecs(1),
		sum:      kernel.NewVecs(1),
	}
}

// addPrior adds the prior's gradient to delta. The prior is no part of the loss that is reported.
func (h *head) addPrior(rowWeight *kernel.Vec, factor float32) {
	p := h.prior
	smooth := len(p.share)
	kernel.Scale(p.strength, kernel.Vecs(rowWeight[:]), factor*float32(h.SpreadPrior), 0)

	const leastWeight = 1e-20 // a row may be all point mass
	kernel.Scale(p.share, h.weight[:smooth], 1, leastWeight)
	clear(p.sum)
	kernel.RowSum(p.share, &p.sum[0])
	kernel.RowDiv(p.share, &p.sum[0])

	for t := range h.Targets {
		center := h.Center(t)[:smooth]
		scale := h.Mixture.Scale(t)[:smooth]
		clear(p.sum)
		kernel.RowDot(p.share, center, &p.sum[0])
		kernel.RowSub(p.distance, &p.sum[0], center) // -d
		kernel.Mul(p.square, scale, scale)
		kernel.AddMul(p.square, p.distance, p.distance)
		clear(p.sum)
		kernel.RowDot(p.share, p.square, &p.sum[0])

		kernel.RowMul(p.pull, &p.strength[0], p.share)
		kernel.AddScaled(h.delta.logit[:smooth], p.pull, -1)
		kernel.RowDiv(p.pull, &p.sum[0])
		kernel.AddMul(h.delta.logit[:smooth], p.pull, p.square)
		kernel.Scale(p.pull, p.pull, 2, 0)
		kernel.SubMul(h.delta.center.at(t)[:smooth], p.pull, p.distance)
		kernel.Mul(p.square, scale, scale)
		kernel.AddMul(h.delta.scale.at(h.scaleOf(t))[:smooth], p.pull, p.square)
	}
}
