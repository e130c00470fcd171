package nn

import (
	"slices"

	"github.com/mixden/mixden/internal/kernel"
)

// widestExact is the most inputs or outputs with which a layer gains nothing by
// bfloat16, and so stays exact. The first and last layers are often such.
const widestExact = 40

// Rounded holds a network's wide layers as bfloat16s, by the offsets of their blocks.
type Rounded map[int]*roundedLayer

type roundedLayer struct {
	Block
	recurrent         bool // its block has a row for each output, and not for each input
	forward, backward kernel.Rounded
}

// NewRounded returns room for Set to fill. It is empty if the CPU has no bfloat16, or the network no wide layer.
func (n *Network) NewRounded() Rounded {
	r := Rounded{}
	for i, block := range slices.Concat(n.recurrent, n.Dense) {
		if kernel.HasBfloat16() && min(block.Rows, block.Cols) > widestExact {
			r[block.Offset] = &roundedLayer{Block: block, recurrent: i < len(n.recurrent)}
		}
	}
	return r
}

// Set rounds the weights for Forward, and in Training for Backward too. They must not change while it is in use.
func (r Rounded) Set(weights []float32, mode Mode) {
	for _, l := range r {
		a, outputs, inputs := l.Matrix(weights).T(), l.Cols, l.Rows
		if l.recurrent {
			a, outputs, inputs = a.T(), inputs, outputs
		}
		l.forward.Set(a, outputs, inputs)
		if mode == Training {
			l.backward.Set(a.T(), inputs, outputs)
		}
	}
}

// Use has the pass take the wide layers from r, whatever weights it is given. With nil it is exact again.
func (p *Pass) Use(r Rounded) {
	p.rounded = r
	for _, l := range r {
		if longest := kernel.RoundUp(max(l.Rows, l.Cols), kernel.Width); len(p.pairs) < longest {
			p.pairs = kernel.NewVecs(longest)
		}
	}
}

// multiply sets out to a times in, where a views the block's weights with a row for each output.
func (p *Pass) multiply(out []kernel.Vec, block Block, a kernel.Matrix, in []kernel.Vec) {
	if l := p.rounded[block.Offset]; l != nil {
		l.forward.MatMul(out, in, p.tile.lanes, p.pairs)
		return
	}
	kernel.MatMul(kernel.Tile(out), a, kernel.Tile(in), len(out), len(in), p.tile.lanes)
}

// multiplyBack takes a gradient back through multiply, to the first len(byIn) inputs.
func (p *Pass) multiplyBack(byIn []kernel.Vec, block Block, a kernel.Matrix, byOut []kernel.Vec) {
	if l := p.rounded[block.Offset]; l != nil && p.mode == Training {
		l.backward.MatMul(byIn, byOut, p.tile.lanes, p.pairs)
		return
	}
	kernel.MatMul(kernel.Tile(byIn), a.T(), kernel.Tile(byOut), len(byIn), len(byOut), p.tile.lanes)
}

// addOuter adds to a block of the gradient the sum over the tile of each of a
// times each of b, which is padded with zeros to a multiple of kernel.Width.
func (p *Pass) addOuter(block Block, gradient []float32, a, b []kernel.Vec) {
	sum := block.Matrix(gradient)
	if p.rounded[block.Offset] != nil {
		kernel.AddOuterRounded(sum, a, b, block.Rows, block.Cols, p.tile.lanes, p.staging.Data, p.pairs)
		return
	}
	kernel.AddOuter(sum, a, b, block.Rows, block.Cols, p.tile.lanes, p.staging.Data)
}
