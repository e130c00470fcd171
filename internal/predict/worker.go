package predict

import (
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/novelty"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
)

// A Worker turns raw rows into pools, on one goroutine. Every prediction goes through one.
type Worker struct {
	model   *Model
	members *ensemble.Predictor
	meter   *novelty.Meter
	widens  bool // by novelty

	tile    *nn.Data
	lanes   []int32 // 0, 1, 2, ...
	raw     []float64
	imputed ensemble.Pool

	joint      dist.Joint
	components []dist.Component
}

// NewWorker allocates the buffers for one goroutine.
func (m *Model) NewWorker() *Worker {
	w := &Worker{
		model:   m,
		members: m.Ensemble.NewPredictor(),
		tile:    nn.NewData(kernel.Lanes, m.Encoder.Layout().Width(), 0, false),
		widens:  m.Widen && !m.Ensemble.Straight(),
		lanes:   rowset.Upto(kernel.Lanes),
		raw:     make([]float64, len(m.Encoder.Inputs)),
		joint:   dist.Joint{Transforms: m.Transforms},
	}
	if m.Novelty != nil {
		w.meter = m.Novelty.NewMeter()
	}
	return w
}

// An Answer is one row's prediction. Its pool is valid until the worker goes on.
type Answer struct {
	Pool    ensemble.Pool
	Novelty float64
}

// Predict calls yield for each of up to 64 rows of the raw columns, with its place among them, in any order.
func (w *Worker) Predict(columns [][]float64, rows []int, yield func(i int, a Answer)) {
	unknown := w.predictKnown(columns, rows, yield)
	for lane, row := range rows {
		if unknown[lane] {
			yield(lane, w.impute(schema.Row(w.raw, columns, row)))
		}
	}
}

// predictKnown is Predict for the rows that have no unknown value. It returns which were left out.
func (w *Worker) predictKnown(columns [][]float64, rows []int, yield func(int, Answer)) (unknown [kernel.Lanes]bool) {
	for lane, row := range rows {
		raw := schema.Row(w.raw, columns, row)
		unknown[lane] = w.model.Encoder.Encode(w.tile.Inputs(lane), raw, 0)
	}
	w.members.Forward(w.tile, w.lanes[:len(rows)])
	for lane, row := range rows {
		if !unknown[lane] {
			a := w.finish(w.tile.Inputs(lane), lane)
			if w.model.Drifts != nil || w.model.Dependence != (Dependence{}) {
				w.widenBeyond(a, schema.Row(w.raw, columns, row))
			}
			yield(lane, a)
		}
	}
	return unknown
}

// PredictEncoded is Predict for up to 64 rows that are already encoded. It leaves out the drift of times.
func (w *Worker) PredictEncoded(data *nn.Data, rows []int32, yield func(i int, a Answer)) {
	w.members.Forward(data, rows)
	for lane, row := range rows {
		yield(lane, w.finish(data.Inputs(int(row)), lane))
	}
}

// Attack moves the numeric inputs of up to 64 rows by epsilon, in the direction that makes their targets less likely.
func (w *Worker) Attack(data *nn.Data, rows []int32, epsilon float32) {
	w.members.Attack(data, rows, epsilon)
}

// finish completes one lane of the last Forward, which had the given inputs.
func (w *Worker) finish(inputs []float32, lane int) Answer {
	pool := w.members.Pool(lane)
	if w.meter == nil {
		return Answer{Pool: pool}
	}
	novelty, variance := w.meter.Measure(inputs)
	if w.model.Widen && novelty > 1 {
		w.members.Narrow(pool, w.widest(pool))
	}
	if w.widens {
		w.widen(pool, variance)
	}
	return Answer{pool, novelty}
}

// widest returns the greatest latent scale that means anything away from the data, where a network's grow fast.
func (w *Worker) widest(pool ensemble.Pool) float32 {
	const noise = 3
	if w.model.Ensemble.Extrapolation == nil {
		return noise
	}
	return noise + 2*w.members.Doubt(pool)
}

// widen adds a latent variance to every target.
func (w *Worker) widen(pool ensemble.Pool, variance float64) {
	for target := range w.model.Transforms {
		w.members.Widen(pool, target, float32(variance))
	}
}

// encodeImputations fills the tile's first lanes with a row, under each imputation of its unknown values.
func (w *Worker) encodeImputations(raw []float64) {
	for turn := range schema.Imputations {
		w.model.Encoder.Encode(w.tile.Inputs(turn), raw, turn)
	}
}

// imputedNovelty returns the least novelty among the rows that encodeImputations left in the tile.
func (w *Worker) imputedNovelty() float64 {
	if w.meter == nil {
		return 0
	}
	least := math.Inf(1)
	for turn := range schema.Imputations {
		novelty, _ := w.meter.Measure(w.tile.Inputs(turn))
		least = min(least, novelty)
	}
	return least
}

// impute predicts for a row with values that the model can't read, by pooling
// its predictions for typical values in their place. Each is smoothed by a share
// of their spread, since the true value lies between the typical ones.
func (w *Worker) impute(raw []float64) Answer {
	const smoothing = 0.1
	w.encodeImputations(raw)
	w.members.Forward(w.tile, w.lanes[:schema.Imputations])
	a := Answer{Pool: w.imputed[:0], Novelty: math.Inf(1)}
	for turn := range schema.Imputations {
		one := w.finish(w.tile.Inputs(turn), turn)
		a.Pool = w.members.Join(a.Pool, one.Pool)
		a.Novelty = min(a.Novelty, one.Novelty)
	}
	for target := range w.model.Transforms {
		var variance float32
		mean := w.members.Mean(a.Pool, target)
		for turn := range schema.Imputations {
			gap := w.members.Mean(w.members.Pool(turn), target) - mean
			variance += gap * gap / schema.Imputations
		}
		w.members.Widen(a.Pool, target, smoothing*variance)
	}
	w.widenBeyond(a, raw)
	w.imputed = a.Pool
	return a
}

// Joint returns an answer's distribution, which is valid until the next call.
func (w *Worker) Joint(a Answer) dist.Joint {
	w.members.Unpack(&w.joint, a.Pool)
	return w.joint
}

// Marginal returns one target of j, which is valid until the next call.
func (w *Worker) Marginal(j dist.Joint, target int) dist.Mixture {
	mixture := j.MarginalInto(w.components, target)
	w.components = mixture.Components
	return mixture
}
