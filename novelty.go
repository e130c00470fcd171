package mixden

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/novelty"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/table"
)

// fitNovelty indexes the training rows, which are in random order, by their numeric inputs.
// Times are left out: every new row is later than the training rows, and that is no novelty.
func (m *Model) fitNovelty(data *nn.Data, rows []int32) {
	probe, slopes, sources := m.newProbe(data, rows), make([]float64, m.layout().Numbers), m.saved.Encoder.Sources()
	for j := range slopes {
		if slopes[j] = -1; m.saved.Encoder.Inputs[sources[j]].Kind == table.Number {
			slopes[j] = probe.move(j, func(x float32) (from, to float32) { return x - 0.5, x + 0.5 })
		}
	}
	if slices.ContainsFunc(slopes, func(slope float64) bool { return slope >= 0 }) {
		m.saved.Novelty = novelty.Fit(data, rows, slopes)
	}
}

func (m *Model) noveltyTensors() ([]store.Slot, error) {
	if m.saved.Novelty == nil {
		return nil, nil
	}
	return m.saved.Novelty.Tensors(m.layout().Numbers)
}

// A probe finds how the first member's prediction depends on an input, on a tile of rows.
type probe struct {
	*ensemble.Predictor
	data, tile *nn.Data
	rows       []int32
}

func (m *Model) newProbe(data *nn.Data, rows []int32) probe {
	first := *m.saved.Ensemble.Members[0]
	first.Posterior, rows = nil, rows[:min(len(rows), kernel.Lanes)]
	return probe{(&ensemble.Ensemble{Members: []*ensemble.Member{&first}}).NewPredictor(), data, nn.NewData(len(rows), m.layout().Width(), 0, false), rows}
}

// move returns how far the latent means move, in root mean square, as an input goes between two values.
func (p probe) move(input int, ends func(x float32) (from, to float32)) float64 {
	targets := p.data.Targets()
	moves := make([]float32, len(p.rows)*targets)
	for _, sign := range []float32{-1, 1} {
		for lane, row := range p.rows {
			x := p.tile.Inputs(lane)
			copy(x, p.data.Inputs(int(row)))
			if from, to := ends(x[input]); sign < 0 {
				x[input] = from
			} else {
				x[input] = to
			}
		}
		p.Forward(p.tile, p.tile.Rows())
		for i := range moves {
			moves[i] += sign * p.Mean(p.Pool(i/targets), i%targets)
		}
	}
	var squares float64
	for _, move := range moves {
		squares += min(float64(move*move), 16) // a component far beyond a limit moves freely
	}
	return math.Sqrt(squares / float64(len(moves)))
}
