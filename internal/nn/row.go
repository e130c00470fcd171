package nn

import "github.com/mixden/mixden/internal/kernel"

// PredictRow is Load and Forward for one row, and leaves its mixture in the first
// lane. The dense layers lay their units across the lanes, so none is idle, and
// take each sum in the same order as a tile does, so the bits are the same.
// Nothing but the Mixture may be used afterwards, and the weights must be the same at each call.
func (p *Pass) PredictRow(weights []float32, data *Data, row int32) {
	if p.net.BatchNorm || len(p.rounded) > 0 {
		p.Load(data, []int32{row})
		p.Forward(weights, Predicting)
		return
	}
	data.copyRow(p.staging.Data, int(row))
	for j, x := range p.staging.Data[:p.net.Inputs.Width()] {
		p.tile.all[j][0] = x
	}
	p.mode = Predicting
	p.tile.lanes = kernel.Width
	p.embed(weights)
	p.recurRow(weights)

	x := kernel.Tile(p.layers[0].in).T()
	for i := range p.layers {
		l := &p.layers[i]
		units := l.delta[:l.Cols/kernel.Lanes+1] // idle in prediction
		y := kernel.Matrix{Data: kernel.Floats(units), Col: 1}
		kernel.MatMul(y, x, l.Matrix(weights), 1, l.Rows, kernel.RoundUp(l.Cols, kernel.Width))
		if l.activate != nil {
			l.activate(units, l.slope)
		}
		x, y.Data[l.Cols] = y, 1
	}
	outputs := p.layers[len(p.layers)-1].out
	for j := range outputs {
		outputs[j][0] = x.Data[j]
	}
	p.addRamps()
	p.head.forward()
}

// A rowLSTM is one layer of an LSTM, laid out for a single row.
type rowLSTM struct {
	weights kernel.Matrix // transposed, with each gate padded to whole Vecs
	in      []float32     // the inputs, the hidden state and a one
	gates   blocks
	cell    []kernel.Vec
	hidden  blocks // after each step
}

func newRowLSTM(l *lstmLayer, steps int, weights []float32) rowLSTM {
	vecs := kernel.RoundUp(l.units, kernel.Lanes) / kernel.Lanes
	stride := kernel.PaddedRow(gates * vecs * kernel.Lanes)
	r := rowLSTM{kernel.Matrix{Data: kernel.Floats(kernel.NewVecs(l.Cols*stride/kernel.Lanes + 1)), Row: stride, Col: 1},
		make([]float32, l.Cols), newBlocks(gates, vecs), kernel.NewVecs(vecs), newBlocks(steps, vecs)}
	for i := range l.Rows {
		for j, w := range l.Row(weights, i) {
			r.weights.Data[j*stride+i/l.units*vecs*kernel.Lanes+i%l.units] = w
		}
	}
	r.in[l.Cols-1] = 1
	return r
}

// recurRow is recur for the row in staging.
func (p *Pass) recurRow(weights []float32) {
	s, steps := &p.lstm, p.net.Inputs.Steps
	below := kernel.Matrix{Data: p.staging.Data, Row: p.net.Inputs.Channels} // [step][input]
	for i := range s.layers {
		if len(s.row) == i {
			s.row = append(s.row, newRowLSTM(&s.layers[i], steps, weights))
		}
		l, r := &s.layers[i], &s.row[i]
		state := r.in[l.inputs:][:l.units]
		products := kernel.Floats(r.gates.all)
		clear(state)
		clear(r.cell)
		for step := range steps {
			copy(r.in[:l.inputs], below.Data[step*below.Row:])
			kernel.MatMul(kernel.Matrix{Data: products, Col: 1}, kernel.Matrix{Data: r.in, Col: 1}, r.weights, 1, l.Cols,
				len(products))
			kernel.LSTM(r.hidden.at(step), r.cell, r.cell, r.gates.at(0), r.gates.at(1), r.gates.at(2), r.gates.at(3))
			copy(state, kernel.Floats(r.hidden.at(step)))
		}
		below = kernel.Matrix{Data: kernel.Floats(r.hidden.all), Row: r.hidden.size * kernel.Lanes}
	}
	for unit := range s.out {
		s.out[unit][0] = below.Data[(steps-1)*below.Row+unit]
	}
}
