package predict

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/novelty"
	"github.com/mixden/mixden/table"
)

// FitNovelty indexes the training rows, which are in random order, by their numeric inputs.
// Times are left out: every new row is later than the training rows, and that is no novelty.
func (m *Model) FitNovelty(data *nn.Data, rows []int32) {
	probe := m.newProbe(data, rows)
	slopes := make([]float64, m.Encoder.Layout().Numbers)
	for j := range slopes {
		slopes[j] = -1
		if m.Encoder.Inputs[m.Encoder.Sources()[j]].Kind == table.Number {
			slopes[j] = probe.move(j, shift(-0.5), shift(0.5))
		}
	}
	for _, monotone := range m.Ensemble.Members[0].Network.Monotone {
		if monotone.Input < len(slopes) {
			slopes[monotone.Input] = -1 // a spread that changed with it would move some quantile the wrong way
		}
	}
	if slices.ContainsFunc(slopes, func(slope float64) bool { return slope >= 0 }) {
		m.Novelty = novelty.Fit(data, rows, slopes)
	}
}

// A probe finds how the first member's prediction depends on an input, on a tile of rows.
type probe struct {
	*ensemble.Predictor
	data, tile *nn.Data
	rows       []int32
}

func (m *Model) newProbe(data *nn.Data, rows []int32) probe {
	first := *m.Ensemble.Members[0]
	first.Posterior = nil
	alone := ensemble.Ensemble{Members: []*ensemble.Member{&first}}
	rows = rows[:min(len(rows), kernel.Lanes)]
	return probe{alone.NewPredictor(), data, nn.NewData(len(rows), m.Encoder.Layout().Width(), 0, false), rows}
}

// means returns the latent means, [row][target], with one input changed.
func (p probe) means(input int, change func(x float32) float32) []float32 {
	for lane, row := range p.rows {
		x := p.tile.Inputs(lane)
		copy(x, p.data.Inputs(int(row)))
		x[input] = change(x[input])
	}
	p.Forward(p.tile, p.tile.Rows())
	targets := p.data.Targets()
	means := make([]float32, len(p.rows)*targets)
	for i := range means {
		means[i] = p.Mean(p.Pool(i/targets), i%targets)
	}
	return means
}

// move returns how far the latent means move, in root mean square, as an input goes from one value to another.
func (p probe) move(input int, from, to func(x float32) float32) float64 {
	before := p.means(input, from)
	var squares float64
	for i, after := range p.means(input, to) {
		move := float64(after - before[i])
		squares += min(move*move, 16) // a component far beyond a limit moves freely
	}
	return math.Sqrt(squares / float64(len(before)))
}

func shift(by float32) func(float32) float32 { return func(x float32) float32 { return x + by } }

func setTo(value float32) func(float32) float32 { return func(float32) float32 { return value } }
