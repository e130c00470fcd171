package predict

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

// A Drift says what happens outside the period that a time input covered in
// training. The trend stops at its ends, and the spread grows as fast as the
// prediction moved within it: the model can't know whether the trend goes on.
type Drift struct {
	Input int     `json:"input"`
	From  float64 `json:"from"` // Unix seconds
	To    float64 `json:"to"`
	Rate  float64 `json:"rate"` // latent units a second
}

// FitDrifts measures each time input's rate, over the whole period and over its later half, and keeps the greater.
// It leaves out the input whose Wander is known.
func (m *Model) FitDrifts(data *nn.Data, rows []int32) {
	probe := m.newProbe(data, rows)
	for i, in := range m.Encoder.Inputs {
		measured := m.Dependence.Time != nil && m.Dependence.Time.Input == i
		if !m.Widen || measured || in.Idle || in.Kind != table.Time || in.Time.Last == in.Time.First {
			continue
		}
		span := in.Time
		trend := slices.Index(m.Encoder.Sources(), i)
		rate := func(from float64) float64 {
			return probe.move(setTo(trend, span.Trend(from)), setTo(trend, span.Trend(span.Last))) / (span.Last - from)
		}
		fastest := max(rate(span.First), rate((span.First+span.Last)/2))
		m.Drifts = append(m.Drifts, Drift{i, span.First, span.Last, fastest})
	}
}

// driftVariance returns the latent variance that a raw row's times call for.
func (m *Model) driftVariance(raw []float64) (variance float64) {
	const most = 10 // standard deviations
	for _, d := range m.Drifts {
		if beyond := max(raw[d.Input]-d.To, d.From-raw[d.Input]); beyond > 0 {
			variance += math.Pow(min(d.Rate*beyond, most), 2)
		}
	}
	return variance
}

// EndTimesAt changes the model to what it would be had its times ended with those
// of the given rows, so that later rows are scored as the future will be.
// It changes nothing that a copy of the model shares.
func (m *Model) EndTimesAt(columns [][]float64, rows []int32) {
	m.Drifts = slices.Clone(m.Drifts)
	for i := range m.Drifts {
		drift := &m.Drifts[i]
		drift.To = drift.From
		for _, row := range rows {
			if at := columns[drift.Input][row]; at > drift.To {
				drift.To = at
			}
		}
		m.Encoder = *m.Encoder.Stopping(drift.Input, schema.StopNothing, drift.To)
	}
}
