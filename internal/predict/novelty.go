package predict

import (
	"cmp"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/novelty"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/table"
)

// FitNovelty indexes the training rows, which are in random order, by their numeric inputs.
// Times are left out: every new row is later than the training rows, and that is no novelty.
func (m *Model) FitNovelty(data *nn.Data, rows []int32) {
	slopes := slices.Repeat([]float64{-1}, m.Encoder.Layout().Numbers)
	var places []int
	for place := range slopes {
		if m.Encoder.Inputs[m.Encoder.Sources()[place]].Kind == table.Number {
			places = append(places, place)
		}
	}
	m.newProbe(data, rows).findSlopes(slopes, places)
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

// findSlopes sets the slopes at some places in a row. Each probe costs a whole prediction, so very many places are
// probed in groups, and then only those of the steepest groups alone.
func (p probe) findSlopes(slopes []float64, places []int) {
	const mostProbes = 200 // in each of the two rounds
	size := 1 + (len(places)-1)/mostProbes
	groups := slices.Collect(slices.Chunk(places, max(size, 1)))
	for _, group := range groups {
		slope := p.move(shift(group, -0.5), shift(group, 0.5)) / math.Sqrt(float64(len(group)))
		for _, place := range group {
			slopes[place] = slope
		}
	}
	if size > 1 {
		slices.SortStableFunc(groups, func(a, b []int) int { return cmp.Compare(slopes[b[0]], slopes[a[0]]) })
		p.findSlopes(slopes, slices.Concat(groups[:mostProbes/size]...))
	}
}

// A change alters the inputs of one lane of a probe.
type change func(inputs []float32, lane int)

// means returns the latent means, [row][target], with the inputs changed.
func (p probe) means(change change) []float32 {
	for lane, row := range p.rows {
		copy(p.tile.Inputs(lane), p.data.Inputs(int(row)))
		change(p.tile.Inputs(lane), lane)
	}
	p.Forward(p.tile, p.tile.Rows())
	targets := p.data.Targets()
	means := make([]float32, len(p.rows)*targets)
	for i := range means {
		means[i] = p.Mean(p.Pool(i/targets), i%targets)
	}
	return means
}

// move returns how far the latent means move, in root mean square, from one change to another.
func (p probe) move(from, to change) float64 {
	before := p.means(from)
	var squares float64
	for i, after := range p.means(to) {
		move := float64(after - before[i])
		squares += min(move*move, 16) // a component far beyond a limit moves freely
	}
	return math.Sqrt(squares / float64(len(before)))
}

// shift moves some inputs, each in a direction that differs from lane to lane, so that their effects don't cancel.
func shift(places []int, by float32) change {
	return func(inputs []float32, lane int) {
		for _, place := range places {
			inputs[place] += by * float32(1-2*int(rowset.Hash(uint64(place))>>lane&1))
		}
	}
}

func setTo(place int, value float32) change {
	return func(inputs []float32, _ int) { inputs[place] = value }
}
