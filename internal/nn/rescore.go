package nn

import (
	"math"

	"github.com/mixden/mixden/internal/kernel"
)

// NewScorer returns a Pass for scoring mixtures that come from elsewhere, such as
// a pool of several networks' components. Load data without inputs, fill in its
// Mixture, and call Rescore.
func NewScorer(head Head) *Pass {
	n := &Network{Spec: Spec{Head: head}}
	n.Dense = []Block{n.add("outputs", 1, head.Outputs())}
	return n.NewPass()
}

// Rescore is Loss for a Mixture that the caller has filled in.
func (p *Pass) Rescore() float64 {
	kernel.Log(p.head.logWeight, p.head.weight)
	return p.Loss(0)
}

// Range returns the least and the greatest finite end of a target's cells.
func (d *Data) Range(target int) [2]float64 {
	least, greatest := float32(0), float32(0) // the targets are standardised
	for row := range d.Len() {
		low, high := d.Cell(row, target)
		for _, end := range []float32{low, high} {
			if !math.IsInf(float64(end), 0) {
				least, greatest = min(least, end), max(greatest, end)
			}
		}
	}
	return [2]float64{float64(least), float64(greatest)}
}
