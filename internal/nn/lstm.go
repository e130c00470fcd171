package nn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/kernel"
)

// gates counts an LSTM's gates. They lie in PyTorch's order: input, forget, candidate, output.
const gates = 4

// maxUnrolled bounds the steps times the units and channels of an LSTM, for each of which a Pass keeps about 2 kB.
const maxUnrolled = 1 << 18

func (s *Spec) validateLSTM() error {
	in := s.Inputs
	if len(s.LSTM) == 0 {
		if in.Steps != 0 || in.Channels != 0 {
			return errors.New("a window of steps needs an LSTM to read it")
		}
		return nil
	}
	errs := []error{
		check.Within("the number of LSTM layers", len(s.LSTM), 1, MaxLayers),
		check.Within("the number of steps in the window", in.Steps, 1, MaxWidth),
		check.Within("the number of values at each step", in.Channels, 1, MaxWidth),
		check.Within("the LSTM's dropout", s.LSTMDropout, 0, 0.99),
	}
	width := in.Channels
	for _, units := range s.LSTM {
		errs = append(errs, check.Within("an LSTM layer's width", units, 1, 4096))
		width += units
	}
	return cmp.Or(append(errs, check.Within("the window times the LSTM's width", in.Steps*width, 1, maxUnrolled))...)
}

// layOutLSTM gives each layer a matrix with a row for each gate of each unit,
// and a column for each input, each unit and the bias. It returns the last layer's width.
func (n *Network) layOutLSTM() (units int) {
	inputs := n.Inputs.Channels
	for i := range n.LSTM {
		units = n.LSTM[i]
		n.recurrent = append(n.recurrent, n.add(fmt.Sprint("lstm.", i), gates*units, inputs+units+1))
		inputs = units
	}
	return units
}

// initLSTM opens the forget gates at the start, so that gradients reach the early steps (Gers et al. 2000).
func (n *Network) initLSTM(w []float32, rng *rand.Rand) {
	for _, block := range n.recurrent {
		units := block.Rows / gates
		inputs := block.Cols - units - 1
		for i := range block.Rows {
			row := block.Row(w, i)
			fillNormal(row[:inputs], rng, 1/math.Sqrt(float64(inputs)))
			fillNormal(row[inputs:][:units], rng, 0.5/math.Sqrt(float64(units)))
			if i/units == 1 {
				row[inputs+units] = 1
			}
		}
	}
}

// An lstm is a stack of layers that reads the window, oldest step first. Its
// last hidden state joins the other features at the first dense layer.
type lstm struct {
	layers     []lstmLayer
	row        []rowLSTM    // made by the first PredictRow
	out, delta []kernel.Vec // the last hidden state, and the gradient by it
	byInputs   []kernel.Vec // the gradient by the window, then by the numbers
}

// An lstmLayer keeps every step of its forward pass, for the backward one.
type lstmLayer struct {
	Block
	inputs, units int
	dropout       float32 // on its inputs

	in    blocks // [steps+1]: a step's inputs, the hidden state before it, a one, and zeros up to kernel.Width
	gates blocks // [steps][gates·units]: activations; after backward, the gradient by the products
	cell  blocks // [steps+1][units]: the cell before each step
	mask  blocks // [steps][inputs]: what dropout multiplied by

	byInput      blocks       // [steps][inputs]
	byIn, byCell []kernel.Vec // of the step in hand
}

func (l *lstmLayer) input(step int) []kernel.Vec { return l.in.at(step)[:l.inputs] }

// hidden returns the state that a step leaves, which is part of what the next one reads.
func (l *lstmLayer) hidden(step int) []kernel.Vec { return l.in.at(step + 1)[l.inputs:][:l.units] }

func (l *lstmLayer) gate(step, gate int) []kernel.Vec {
	return l.gates.at(step)[gate*l.units:][:l.units]
}

// newLSTM allocates the stack, and moves the embedding's features to lie after
// its output. It returns the two together, and the gradient by them.
func newLSTM(n *Network, e *embedding) (s lstm, features, delta []kernel.Vec) {
	steps := n.Inputs.Steps
	s.byInputs = kernel.NewVecs(n.Inputs.Continuous())
	for i, block := range n.recurrent {
		l := lstmLayer{Block: block, units: n.LSTM[i], inputs: block.Cols - n.LSTM[i] - 1}
		l.in = newBlocks(steps+1, kernel.RoundUp(l.Cols, kernel.Width))
		l.gates = newBlocks(steps, l.Rows)
		l.cell = newBlocks(steps+1, l.units)
		l.byInput = blocks{s.byInputs, l.inputs}
		l.byIn = kernel.NewVecs(l.inputs + l.units)
		l.byCell = kernel.NewVecs(l.units)
		for step := range steps {
			kernel.Fill(l.in.at(step)[l.Cols-1:][:1], 1)
		}
		if i > 0 {
			l.byInput = newBlocks(steps, l.inputs)
			l.dropout = float32(n.LSTMDropout)
		}
		if l.dropout > 0 {
			l.mask = newBlocks(steps, l.inputs)
		}
		s.layers = append(s.layers, l)
	}
	units := n.LSTM[len(n.LSTM)-1]
	learned := n.embedding.learned
	features = withOnes(units + n.embedding.features)
	delta = kernel.NewVecs(units + len(e.delta))
	s.out, e.features = features[:units], features[units:]
	s.delta, e.delta = delta[:units], delta[units:]
	e.numbers = e.features[learned:][:len(e.numbers)]
	e.byNumbers = e.delta[learned:]
	return s, features, delta
}

// recur takes the window through one layer after another, so that a layer's weights stay in the cache.
func (p *Pass) recur(weights []float32) {
	s, steps := &p.lstm, p.net.Inputs.Steps
	window := blocks{p.tile.all, p.net.Inputs.Channels}
	for i := range s.layers {
		l := &s.layers[i]
		for step := range steps {
			if i > 0 {
				copy(l.input(step), s.layers[i-1].hidden(step))
			} else {
				copy(l.input(step), window.at(step))
			}
			if i == 0 && p.mode == Training && p.net.InputNoise > 0 {
				kernel.Jitter(l.input(step), &p.noise, float32(p.net.InputNoise))
			}
			if l.dropout > 0 && p.mode == Training {
				kernel.Fill(l.mask.at(step), 1)
				kernel.Dropout(l.input(step), l.mask.at(step), &p.noise, l.dropout, 1/(1-l.dropout))
			}
			p.multiply(l.gates.at(step), l.Block, l.Matrix(weights), l.in.at(step)[:l.Cols])
			kernel.LSTM(
				l.hidden(step),
				l.cell.at(step+1),
				l.cell.at(step),
				l.gate(step, 0),
				l.gate(step, 1),
				l.gate(step, 2),
				l.gate(step, 3),
			)
		}
		if i == len(s.layers)-1 {
			copy(s.out, l.hidden(steps-1))
		}
	}
}

// recurBackward is backpropagation through time.
func (p *Pass) recurBackward(weights, gradient []float32) {
	s, steps := &p.lstm, p.net.Inputs.Steps
	for i := len(s.layers) - 1; i >= 0; i-- {
		l := &s.layers[i]
		top := i == len(s.layers)-1
		byHidden := l.byIn[l.inputs:]
		clear(l.byCell)
		clear(byHidden)
		if top {
			copy(byHidden, s.delta)
		}
		for step := steps - 1; step >= 0; step-- {
			if !top {
				kernel.Add(byHidden, byHidden, s.layers[i+1].byInput.at(step))
			}
			kernel.LSTMBackward(byHidden, l.byCell, l.cell.at(step+1), l.cell.at(step), l.gate(step, 0), l.gate(step, 1),
				l.gate(step, 2), l.gate(step, 3))
			p.multiplyBack(l.byIn, l.Block, l.Matrix(weights), l.gates.at(step))
			byInput := l.byInput.at(step)
			if l.dropout > 0 && p.mode == Training {
				kernel.Mul(byInput, l.byIn, l.mask.at(step))
			} else {
				copy(byInput, l.byIn)
			}
		}
		// A loop of its own, since the weights and their gradient don't fit in the cache together.
		for step := 0; step < steps && gradient != nil; step++ {
			p.addOuter(l.Block, gradient, l.gates.at(step), l.in.at(step))
		}
	}
}
