package nn

import "github.com/mixden/mixden/internal/kernel"

// PredictRow is Load and Forward for one row, and leaves its mixture in the first
// lane. The dense layers lay their units across the lanes, so none is idle, and
// take each sum in the same order as a tile does, so the bits are the same.
// Nothing but the Mixture may be used afterwards.
func (p *Pass) PredictRow(weights []float32, data *Data, row int32) {
	if p.net.BatchNorm {
		p.Load(data, []int32{row})
		p.Forward(weights, Predicting)
		return
	}
	data.copyRow(p.staging.Data, int(row))
	for j, x := range p.staging.Data[:p.net.Inputs.Width()] {
		p.tile.all[j][0] = x
	}
	p.mode, p.tile.lanes = Predicting, kernel.Width
	p.embed(weights)
	p.recur(weights)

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
	for j := range p.head.out.all {
		p.head.out.all[j][0] = x.Data[j]
	}
	p.head.forward()
}
