package nn

import (
	"math"

	"github.com/mixden/mixden/internal/kernel"
)

// leastChance keeps the odds of a class finite.
const leastChance = 1e-30

// Classifies reports whether every component is a point mass, so that the weights are the chances of classes.
func (h *Head) Classifies() bool { return h.Smooth() == 0 }

// Logits returns the range of outputs that decide the chances of classes. Of two classes, the second's is enough.
func (h *Head) Logits() (from, to int) {
	if h.Components == 2 {
		return 1, 2
	}
	return 0, h.Components
}

// SeedClasses starts the gradient of the cross-entropy, and returns its weighted sum over the tile.
func (p *Pass) SeedClasses() (sum float64) {
	h := &p.head
	clear(h.delta.all)
	for lane, weight := range p.tile.weight {
		for k, z := range h.Masses {
			miss := h.softmax[k][lane]
			if float64(p.tile.low[0][lane]) < z && z < float64(p.tile.high[0][lane]) {
				miss--
				sum -= float64(weight) * float64(h.logWeight[k][lane])
			}
			h.delta.logit[k][lane] = weight * miss
		}
	}
	return sum
}

// seedTwoClasses is SeedFisher for the second logit of two, whose information is π(1-π).
func (p *Pass) seedTwoClasses(gain float32) {
	h := &p.head
	for lane, weight := range p.tile.weight {
		if information := gain * weight * h.softmax[0][lane] * h.softmax[1][lane]; information > leastInformation {
			h.delta.logit[1][lane] = float32(math.Sqrt(float64(information)))
		}
	}
}

// SeedOdds starts the gradient of the log odds of one class against all the others, and sets odds to them.
func (p *Pass) SeedOdds(class int, odds *kernel.Vec) {
	h := &p.head
	clear(h.delta.all)
	kernel.Scale(h.delta.logit, h.weight, -1, -leastChance)
	clear(h.delta.logit[class][:])
	var others kernel.Vec
	kernel.RowSum(h.delta.logit, &others)
	for lane, sum := range others {
		others[lane] = -sum
		odds[lane] = float32(math.Log(float64(h.weight[class][lane]+leastChance) / float64(-sum)))
	}
	kernel.RowDiv(h.delta.logit, &others)
	kernel.Fill(h.delta.logit[class:][:1], 1)
}
