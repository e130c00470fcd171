package mixden

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/table"
)

// A drift says what happens outside the period that a time input covered in
// training. The trend stops at its ends, and the spread grows as fast as the
// prediction moved within it: the model can't know whether the trend goes on.
type drift struct {
	Input int     `json:"input"`
	From  float64 `json:"from"` // Unix seconds
	To    float64 `json:"to"`
	Rate  float64 `json:"rate"` // latent units a second
}

// fitDrifts measures each time input's rate, over the whole period and over its later half, and keeps the greater.
func (m *Model) fitDrifts(data *nn.Data, rows []int32) {
	probe, sources := m.newProbe(data, rows), m.saved.Encoder.Sources()
	for i, in := range m.saved.Encoder.Inputs {
		if !m.saved.Widen || in.Kind != table.Time || in.Time.Last == in.Time.First {
			continue
		}
		first, last := in.Time.First, in.Time.Last
		rate := func(from float64) float64 {
			return probe.move(slices.Index(sources, i), func(float32) (a, b float32) { return in.Time.Trend(from), in.Time.Trend(last) }) / (last - from)
		}
		m.saved.Drifts = append(m.saved.Drifts, drift{i, first, last, max(rate(first), rate((first+last)/2))})
	}
}

// driftDoubt returns the latent variance that a raw row's times call for.
func (m *Model) driftDoubt(raw []float64) (doubt float64) {
	const most = 10 // standard deviations
	for _, d := range m.saved.Drifts {
		if beyond := max(raw[d.Input]-d.To, d.From-raw[d.Input]); beyond > 0 {
			doubt += math.Pow(min(d.Rate*beyond, most), 2)
		}
	}
	return doubt
}

// knowing returns the model as it would be had its times ended with those of
// the given rows, so that later rows are scored as the future will be.
func (m Model) knowing(d *dataset, rows []int32) Model {
	m.saved.Drifts, m.saved.Encoder.Inputs = slices.Clone(m.saved.Drifts), slices.Clone(m.saved.Encoder.Inputs)
	for i := range m.saved.Drifts {
		drift := &m.saved.Drifts[i]
		drift.To = drift.From
		for _, row := range rows {
			if at := d.inputs[drift.Input][row]; at > drift.To {
				drift.To = at
			}
		}
		in := &m.saved.Encoder.Inputs[drift.Input]
		in.Time = in.Time.StoppingAt(drift.To)
	}
	return m
}
