package nn

import (
	"math"

	"github.com/mixden/mixden/internal/kernel"
)

type activation struct {
	apply func(x, slope []kernel.Vec)
	gain  float64 // on the starting weights, so that variance survives the layer
}

var activations = map[string]activation{
	"relu": {kernel.ReLU, math.Sqrt2},
	"silu": {kernel.SiLU, math.Sqrt2},
	"tanh": {kernel.Tanh, 1},
}

// A layer is a dense product. A hidden one goes on to batch normalisation, the
// activation and dropout.
type layer struct {
	Block
	norm     *batchNorm
	activate func(x, slope []kernel.Vec) // nil in the output layer
	dropout  float32

	in      []kernel.Vec // [Rows]: the inputs, then ones for the biases
	out     []kernel.Vec // [Cols]
	slope   []kernel.Vec // [Cols]: the derivative of the activation and dropout
	delta   []kernel.Vec // [Cols]: the gradient by out; after backward, by the product
	inDelta []kernel.Vec // the layer below's delta
}

// withOnes returns room for the given features, followed by a feature of ones.
func withOnes(features int) []kernel.Vec {
	vecs := kernel.NewVecs(features + 1)
	kernel.Fill(vecs[features:], 1)
	return vecs
}

func newLayers(n *Network, in, inDelta []kernel.Vec) []layer {
	layers := make([]layer, len(n.Dense))
	for i, block := range n.Dense {
		out := withOnes(block.Cols)
		delta := kernel.NewVecs(kernel.RoundUp(block.Cols, kernel.Width))[:block.Cols]
		l := layer{Block: block, in: in, inDelta: inDelta, out: out[:block.Cols], delta: delta}
		if i < len(n.Hidden) {
			l.activate = activations[n.Activation].apply
			l.slope = kernel.NewVecs(block.Cols)
		}
		if i < len(n.Dropout) {
			l.dropout = float32(n.Dropout[i])
		}
		if i < len(n.norms) {
			l.norm = newBatchNorm(n.norms[i])
		}
		layers[i] = l
		in = out
		inDelta = delta
	}
	return layers
}

func (p *Pass) forward(l *layer, weights []float32) {
	p.multiply(l.out, l.Block, l.Matrix(weights).T(), l.in[:l.Rows])
	if l.norm != nil {
		l.norm.forward(l.out, weights, p.mode)
	}
	if l.activate != nil {
		l.activate(l.out, l.slope)
	}
	if l.dropout > 0 && p.mode == Training {
		kernel.Dropout(l.out, l.slope, &p.noise, l.dropout, 1/(1-l.dropout))
	}
}

// backward turns l.delta into the gradient by the layer's weights, and by as
// many of its inputs as are wanted.
func (p *Pass) backward(l *layer, inputs int, weights, gradient []float32) {
	if l.activate != nil {
		kernel.Mul(l.delta, l.delta, l.slope)
	}
	if l.norm != nil {
		l.norm.backward(l.delta, weights, gradient, p.mode)
	}
	if inputs > 0 {
		p.multiplyBack(l.inDelta[:inputs], l.Block, l.Matrix(weights).T(), l.delta)
	}
	if gradient != nil {
		p.addOuter(l.Block, gradient, l.in, l.delta)
	}
}
