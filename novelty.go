package mixden

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/novelty"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/table"
)

// fitNovelty indexes the training rows by their numeric inputs. Times are left
// out: every new row is later than the training rows, and that is no novelty.
func (m *Model) fitNovelty(data *nn.Data, rows []int32) {
	rows = slices.Clone(rows)
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	heaviest := *slices.MaxFunc(m.saved.Ensemble.Members, func(a, b *ensemble.Member) int { return cmp.Compare(a.Share, b.Share) })
	heaviest.Posterior = nil
	predictor := (&ensemble.Ensemble{Members: []*ensemble.Member{&heaviest}}).NewPredictor()

	slopes, sources := make([]float64, m.layout().Numbers), m.saved.Encoder.Sources()
	for j := range slopes {
		if slopes[j] = -1; m.saved.Encoder.Inputs[sources[j]].Kind == table.Number {
			slopes[j] = slope(predictor, data, rows[:min(len(rows), kernel.Lanes)], j)
		}
	}
	if slices.ContainsFunc(slopes, func(slope float64) bool { return slope >= 0 }) {
		m.saved.Novelty = novelty.Fit(data, rows, slopes)
	}
}

// slope returns how far the latent means move, in root mean square, as one input moves by a unit.
func slope(p *ensemble.Predictor, data *nn.Data, rows []int32, input int) float64 {
	tile := nn.NewData(len(rows), len(data.Inputs(0)), 0, false)
	moves := make([]float32, len(rows)*data.Targets())
	for _, side := range []float32{-1, 1} {
		for lane, row := range rows {
			copy(tile.Inputs(lane), data.Inputs(int(row)))
			tile.Inputs(lane)[input] += side / 2
		}
		p.Forward(tile, tile.Rows())
		for i := range moves {
			moves[i] += side * p.Mean(p.Pool(i/data.Targets()), i%data.Targets())
		}
	}
	var squares float64
	for _, move := range moves {
		squares += min(float64(move*move), 9) // a component far beyond a limit moves freely
	}
	return math.Sqrt(squares / float64(len(moves)))
}

func (m *Model) noveltyTensors() ([]store.Slot, error) {
	if m.saved.Novelty == nil {
		return nil, nil
	}
	return m.saved.Novelty.Tensors(m.layout().Numbers)
}
