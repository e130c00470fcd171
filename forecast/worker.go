package forecast

import (
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/pool"
	"github.com/mixden/mixden/internal/series"
)

// A worker makes a model's forecasts on one goroutine.
type worker struct {
	*Model
	// These are the fitted member's buffers, if there is one.
	predictor *ensemble.Predictor
	tile      *nn.Data
	row       []float32
}

func (m *Model) newWorker() *worker {
	w := &worker{Model: m}
	if s := &m.saved; s.hasFitted() {
		w.predictor = s.Ensemble.NewPredictor()
		w.tile = nn.NewData(kernel.Lanes, s.Ensemble.Inputs().Width(), 0, false)
		w.row = make([]float32, s.Design.Inputs(false).Width())
	}
	return w
}

// ask returns the fitted member's answer for each step after an origin.
func (w *worker) ask(t *series.Track, origin int) []answer {
	design := &w.saved.Design
	answers := make([]answer, w.Horizon())
	for from := 0; from < len(answers); from += kernel.Lanes {
		rows := w.tile.Rows()[:min(kernel.Lanes, len(answers)-from)]
		for lane := range rows {
			anchors := make([]series.Anchor, len(w.saved.Transforms))
			design.Encode(w.row, anchors, series.Question{Track: t, Origin: origin, Lead: from + lane + 1}, w.path)
			copy(w.tile.Inputs(lane), w.row)
			answers[from+lane].anchors = anchors
		}
		w.predictor.Forward(w.tile, rows)
		for lane := range rows {
			answers[from+lane].pool = slices.Clone(w.predictor.Pool(lane))
		}
	}
	return answers
}

// quantiles returns the fitted member's quantiles after an origin, with no step or limit: [target][step][level].
// It returns nil if the series is too young for it.
func (w *worker) quantiles(t *series.Track, origin int, grid pool.Grid) [][]float64 {
	s := &w.saved
	if t.Age(origin) < max(s.Design.Mature, 1) {
		return nil
	}
	scopes := make([]scope, len(s.Transforms))
	quantiles := make([][]float64, len(s.Transforms))
	for target, transform := range s.Transforms {
		scopes[target] = scope{Transform: *withoutRules(transform), near: everywhere}
		quantiles[target] = make([]float64, w.Horizon()*len(grid.Levels))
	}
	var j dist.Joint
	var m dist.Mixture
	for step, a := range w.ask(s.Design.Until(t, origin), origin) {
		w.unpack(&j, a, scopes)
		for target := range quantiles {
			m = j.MarginalInto(m.Components, target)
			m.Quantiles(quantiles[target][step*len(grid.Levels):], grid.Levels)
		}
	}
	return quantiles
}
