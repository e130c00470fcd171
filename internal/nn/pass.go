package nn

import (
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
)

// A Mode says what a forward pass is for.
type Mode int

const (
	// Predicting is free of noise, and each row's result depends on that row alone.
	Predicting Mode = iota
	// Training adds dropout and noise, and normalises over the tile.
	Training
	// settling is free of noise and normalises over the tile.
	settling
)

// A Pass takes tiles through a network. It allocates nothing once it is made.
type Pass struct {
	net   *Network
	mode  Mode
	noise kernel.Noise
	noisy bool // training draws on noise

	tile    tile
	staging kernel.Matrix // a tile or a layer's deltas, with a row for each lane

	rounded Rounded
	pairs   []kernel.Vec // scratch for its products

	embedding embedding
	lstm      lstm
	layers    []layer
	ramps     ramps
	head      head
}

// A tile is up to 64 rows of Data, feature by feature.
type tile struct {
	all              []kernel.Vec
	inputs           []kernel.Vec // after the window
	low, high        []kernel.Vec
	weight           *kernel.Vec
	from, to         []kernel.Vec
	cells, truncated bool
	lanes            int // that the products must compute
}

// NewPass allocates the buffers for one goroutine.
func (n *Network) NewPass() *Pass {
	inputs := n.Inputs.Width()
	c := n.Head.Targets
	all := kernel.NewVecs(kernel.RoundUp(inputs+4*c+1, 8))
	targets := all[inputs:]
	p := &Pass{
		net: n,
		tile: tile{all: all, inputs: all[n.Inputs.window():inputs], low: targets[:c], high: targets[c : 2*c],
			weight: &targets[2*c], from: targets[2*c+1:][:c], to: targets[3*c+1:][:c]},
	}
	p.noisy = n.InputNoise > 0 || len(n.Dropout) > 0 || n.LSTMDropout > 0 || n.Head.Correlated()
	p.embedding = newEmbedding(n)
	features := p.embedding.features
	delta := p.embedding.delta
	if len(n.LSTM) > 0 {
		p.lstm, features, delta = newLSTM(n, &p.embedding)
	}
	p.layers = newLayers(n, features, delta)

	widest := len(all)
	for _, layer := range slices.Concat(n.recurrent, n.Dense) {
		widest = max(widest, layer.Cols)
	}
	p.staging = kernel.Matrix{Data: kernel.Floats(kernel.NewVecs(kernel.PaddedRow(widest))), Col: 1}
	last := &p.layers[len(n.Hidden)]
	outputs := n.Head.Outputs()
	p.head = newHead(n.Head, last.out[:outputs], last.delta[:outputs])
	p.ramps = newRamps(n, last.out[outputs:], last.delta[outputs:])
	return p
}

// Seed restarts the random numbers that training draws.
func (p *Pass) Seed(seed, stream uint64) {
	if !p.noisy {
		return
	}
	var source rand.PCG
	source.Seed(seed, stream)
	for i := 0; i < kernel.Lanes; i += 2 {
		bits := source.Uint64()
		p.noise[i] = uint32(bits)
		p.noise[i+1] = uint32(bits >> 32)
	}
}

// Load makes 1 to 64 rows of data the current tile. Spare lanes repeat those
// rows at weight 0, so they hold ordinary numbers and count for nothing.
func (p *Pass) Load(data *Data, rows []int32) {
	width := kernel.RoundUp(data.lazy+data.width, 8)
	p.staging.Row = width
	for lane, row := range rows {
		data.copyRow(p.staging.Data[lane*width:], int(row))
	}
	for filled := len(rows); filled < kernel.Lanes; filled *= 2 {
		copy(p.staging.Data[filled*width:kernel.Lanes*width], p.staging.Data[:filled*width])
	}
	kernel.Transpose(kernel.Tile(p.tile.all), p.staging, kernel.Lanes, width)
	clear(p.tile.weight[len(rows):])
	p.tile.cells = data.cells
	p.tile.truncated = data.truncated
	p.tile.lanes = kernel.RoundUp(len(rows), kernel.Width)
}

// Forward computes the mixture for each row of the tile.
func (p *Pass) Forward(weights []float32, mode Mode) {
	p.mode = mode
	if n := p.net; mode != Predicting && (n.BatchNorm || n.embedding.learned > 0 || len(n.LSTM) > 0) {
		p.tile.lanes = kernel.Lanes // their gradients and statistics sum over every lane
	}
	p.embed(weights)
	p.recur(weights)
	for i := range p.layers {
		p.forward(&p.layers[i], weights)
	}
	p.addRamps()
	p.head.forward()
}

// Mixture returns what the last Forward predicted. It is valid until the next.
func (p *Pass) Mixture() *Mixture { return &p.head.Mixture }

// Loss returns the weighted sum of the rows' negative log-likelihoods. Unless
// factor is 0, it also starts Backward on factor times that sum.
func (p *Pass) Loss(factor float32) float64 {
	spread := float32(0)
	if p.mode == Training {
		spread = cellSpread
	}
	p.head.loss(&p.tile, &p.noise, spread, factor)
	if factor != 0 {
		p.rampsBackward()
	}
	var sum float64
	for i, weight := range p.tile.weight {
		if weight != 0 {
			sum += float64(weight * p.RowLosses()[i])
		}
	}
	return sum
}

// RowLosses returns each row's negative log-likelihood, as Loss last found it.
func (p *Pass) RowLosses() *kernel.Vec { return &p.head.rowLoss[0] }

// Backward adds the gradient by the weights to gradient.
func (p *Pass) Backward(weights, gradient []float32) {
	p.backwardTo(p.net.embedding.learned, weights, gradient)
}

// BackwardToInputs is Backward, and also returns the gradient by the
// Numbers. With a nil gradient it does only that.
func (p *Pass) BackwardToInputs(weights, gradient []float32) []kernel.Vec {
	p.backwardTo(p.net.embedding.learned+p.net.Inputs.Numbers, weights, gradient)
	if p.lstm.layers == nil {
		return p.embedding.byNumbers
	}
	copy(p.lstm.byInputs[p.net.Inputs.window():], p.embedding.byNumbers)
	return p.lstm.byInputs
}

// Numbers returns the tile's window and numeric inputs, which the caller may move.
func (p *Pass) Numbers() []kernel.Vec { return p.tile.all[:p.net.Inputs.Continuous()] }

// backwardTo goes back as far as the given number of the embedding's features.
func (p *Pass) backwardTo(features int, weights, gradient []float32) {
	for i := len(p.layers) - 1; i > 0; i-- {
		p.backward(&p.layers[i], p.layers[i].Rows-1, weights, gradient)
	}
	p.backward(&p.layers[0], len(p.lstm.out)+features, weights, gradient)
	p.recurBackward(weights, gradient)
	p.embedBackward(features > p.net.embedding.learned, weights, gradient)
}
