package nn

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
)

// A posterior needs each row's own gradient, where training needs only their
// sum. A dense layer's is the outer product of its inputs and its deltas, so
// these methods seed the deltas of the outputs, send them back, and show both.

// leastInformation is the least that a row counts with. The products of less would be denormal.
const leastInformation = 1e-20

// Centers returns the range of outputs that are centres, [target][component].
func (h *Head) Centers() (from, to int) { return h.Components, (1 + h.Targets) * h.Components }

// Informative returns the range of outputs that SeedFisher accepts: all but the
// couplings, and the logit of a lone component.
func (h *Head) Informative() (from, to int) {
	if h.Components == 1 {
		from = 1
	}
	return from, (1 + h.Targets + h.scaleBlocks()) * h.Components
}

// FeatureSources returns the place in a row of inputs that each of the first layer's features comes from.
func (n *Network) FeatureSources() []int {
	var learned, direct, hot []int
	for i := range n.embedding.mix.Rows {
		learned = append(learned, i/waveFeatures)
	}
	for i := range n.Inputs.Numbers + n.Inputs.Flags {
		direct = append(direct, i)
	}
	for i, table := range n.embedding.tables {
		place := []int{len(direct) + i}
		if table.Rows > 0 {
			learned = append(learned, slices.Repeat(place, lookupWidth)...)
		} else {
			hot = append(hot, slices.Repeat(place, n.Inputs.Levels[i])...)
		}
	}
	return slices.Concat(learned, direct, hot)
}

// SetNoise gives a lone component the same scale for a target on every row.
// The link must be exp, and sd must lie above the floor.
func (n *Network) SetNoise(weights []float32, target int, sd float64) {
	last := n.Dense[len(n.Hidden)]
	_, scales := n.Head.Centers()
	for row := range last.Rows {
		last.Row(weights, row)[scales+target] = 0
	}
	last.Row(weights, last.Rows-1)[scales+target] = float32(math.Log(sd - n.Head.ScaleFloor))
}

// Known reports whether anything is known of a target on a row.
func (d *Data) Known(row, target int) bool { return bounded(d.Cell(row, target)) }

func bounded(low, high float32) bool { return low >= -math.MaxFloat32 || high <= math.MaxFloat32 }

// Lanes returns the number of lanes that the last Forward computed.
func (p *Pass) Lanes() int { return p.tile.lanes }

// ForwardAll is Forward in Predicting mode on every lane, as a sum over the tile needs.
func (p *Pass) ForwardAll(weights []float32) {
	p.tile.lanes = kernel.Lanes
	p.Forward(weights, Predicting)
}

// Layer returns a dense layer's inputs, ones last, and the deltas of its product.
func (p *Pass) Layer(i int) (in, delta []kernel.Vec) { return p.layers[i].in, p.layers[i].delta }

// BackwardDeltas takes the seeded deltas back as far as the given layer. It
// leaves the layers' inputs and the Mixture as they are.
func (p *Pass) BackwardDeltas(first int, weights []float32) {
	for i := len(p.layers) - 1; i > first; i-- {
		p.backward(&p.layers[i], p.layers[i].Rows-1, weights, nil)
	}
	p.backward(&p.layers[first], 0, weights, nil)
}

// SeedOutput starts the gradient of one output.
func (p *Pass) SeedOutput(output int) {
	clear(p.head.delta.all)
	kernel.Fill(p.head.delta.all[output:][:1], 1)
}

// SeedErrors starts the gradient of Σ β_t·SSE_t/2 for a lone component, and adds
// each target's weighted sum of squared errors to sse.
func (p *Pass) SeedErrors(beta, sse []float64) {
	clear(p.head.delta.all)
	for t := range p.head.Targets {
		center := &p.head.Center(t)[0]
		delta := &p.head.delta.center.at(t)[0]
		low, high := &p.tile.low[t], &p.tile.high[t]
		var sum float64
		for lane, weight := range p.tile.weight {
			if bounded(low[lane], high[lane]) {
				e := float64(center[lane] - (low[lane]+high[lane])/2)
				sum += float64(weight) * e * e
				delta[lane] = float32(beta[t] * float64(weight) * e)
			}
		}
		sse[t] += sum
	}
}

// SeedFisher starts the gradient of one column of a square root of each row's
// Fisher information, times gain and the row's weight. Summing the outer products
// of these gradients over the Informative outputs gives the information in the
// target together with the component that drew it:
//
//	diag(π) - ππᵀ for the logits,  π_k/σ² for a centre,  2π_k for a log-scale
//
// or π_k for a Laplace kernel's log-scale. Correlated targets each count with
// their marginal variance, which is exact where they share all their regressors.
func (p *Pass) SeedFisher(output int, gain float32) {
	h, m := &p.head, p.head.Components
	clear(h.delta.all)
	if h.Classifies() && m == 2 {
		p.seedTwoClasses(gain)
		return
	}
	block := output / m
	k := output % m
	delta := &h.delta.all[output]
	if block > 0 && k >= h.Smooth() {
		return // a point mass has only its weight to learn
	}
	targets := [2]int{0, h.Targets} // those that inform this output
	if block > 0 && (block <= h.Targets || !h.spherical) {
		t := (block - 1) % h.Targets
		targets = [2]int{t, t + 1}
	}
	byScale := float32(2)
	if h.Kernel == "laplace" {
		byScale = 1
	}
	for lane, weight := range p.tile.weight {
		var known float32
		for t := targets[0]; t < targets[1]; t++ {
			if bounded(p.tile.low[t][lane], p.tile.high[t][lane]) {
				known++
			}
		}
		share := h.weight[k][lane]
		information := gain * weight * known * share
		switch {
		case information < leastInformation:
			continue
		case block == 0:
			slope := 1 - float32(h.WeightFloor)/share
			information *= slope * slope / known
		case block <= h.Targets:
			information /= h.variance(targets[0], k, lane)
		default:
			slope := h.slope.at(block - 1 - h.Targets)[k][lane]
			information *= byScale * slope * slope
		}
		delta[lane] = float32(math.Sqrt(float64(information)))
	}
	if block == 0 { // ∂ ln π_k/∂logit_j = δ_jk - π_j
		h.total[0] = *delta
		kernel.RowMul(h.responsibility, &h.total[0], h.softmax)
		kernel.AddScaled(h.delta.logit, h.responsibility, -1)
	}
}

// variance returns the square of a component's marginal scale for a target.
func (m *Mixture) variance(target, component, lane int) (sum float32) {
	first := target
	if m.correlated {
		first = 0
	}
	for s := first; s <= target; s++ {
		entry := m.Factor(target, s)[component][lane]
		sum += entry * entry
	}
	return sum
}
