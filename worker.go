package mixden

import (
	"context"
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/feature"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/novelty"
	"github.com/mixden/mixden/internal/team"
)

// A worker turns raw rows into pools, on one goroutine. Every prediction goes through one.
type worker struct {
	model   *Model
	members *ensemble.Predictor
	meter   *novelty.Meter

	tile  *nn.Data
	lanes []int32 // 0, 1, 2, ...
	raw   []float64
	mixed ensemble.Pool // of the donors

	joint      dist.Joint
	components []dist.Component
	values     []float64
}

func (m *Model) newWorker() *worker {
	w := &worker{model: m, members: m.saved.Ensemble.NewPredictor(), tile: nn.NewData(kernel.Lanes, m.layout().Width(), 0, false),
		raw: make([]float64, len(m.saved.Encoder.Inputs)), joint: dist.Joint{Transforms: m.saved.Transforms}}
	w.lanes = w.tile.Rows()
	if m.saved.Novelty != nil {
		w.meter = m.saved.Novelty.NewMeter()
	}
	return w
}

// An answer is one row's prediction. Its pool is valid until the worker goes on.
type answer struct {
	pool    ensemble.Pool
	novelty float64
}

// predict calls yield for each of up to 64 rows of the columns, with its place among them, in any order.
func (w *worker) predict(columns [][]float64, rows []int, yield func(i int, a answer)) {
	var unknown [kernel.Lanes]bool
	var drift [kernel.Lanes]float64
	for lane, row := range rows {
		unknown[lane] = w.model.saved.Encoder.Encode(w.tile.Inputs(lane), gather(w.raw, columns, row), 0)
		drift[lane] = w.model.driftDoubt(w.raw)
	}
	w.members.Forward(w.tile, w.lanes[:len(rows)])
	for lane := range rows {
		if !unknown[lane] {
			yield(lane, w.widen(w.finish(w.tile.Inputs(lane), lane), drift[lane]))
		}
	}
	for lane, row := range rows {
		if unknown[lane] {
			yield(lane, w.widen(w.overDonors(gather(w.raw, columns, row)), drift[lane]))
		}
	}
}

// finish completes one lane of the last Forward, which had the given inputs.
func (w *worker) finish(inputs []float32, lane int) answer {
	a := answer{pool: w.members.Pool(lane)}
	if w.meter == nil {
		return a
	}
	var doubt float64
	if a.novelty, doubt = w.meter.Measure(inputs); w.model.saved.Widen {
		if a.novelty > 1 {
			const widest = 3 // away from the data a scale grows exponentially, and means nothing
			w.members.Narrow(a.pool, widest)
		}
		return w.widen(a, doubt)
	}
	return a
}

// widen adds a latent variance to every target.
func (w *worker) widen(a answer, doubt float64) answer {
	for target := range w.model.saved.Transforms {
		w.members.Widen(a.pool, target, float32(doubt))
	}
	return a
}

// overDonors predicts for a row with values that the model can't read, by
// pooling its predictions for typical values in their place. Each is smoothed
// by a share of their spread, since the true value lies between the donors.
func (w *worker) overDonors(raw []float64) answer {
	const smoothing = 0.1
	for turn := range feature.Donors {
		w.model.saved.Encoder.Encode(w.tile.Inputs(turn), raw, turn)
	}
	w.members.Forward(w.tile, w.lanes[:feature.Donors])
	a := answer{pool: w.mixed[:0], novelty: math.Inf(1)}
	for turn := range feature.Donors {
		one := w.finish(w.tile.Inputs(turn), turn)
		a.pool, a.novelty = w.members.Join(a.pool, one.pool), min(a.novelty, one.novelty)
	}
	for target := range w.model.saved.Transforms {
		var variance float32
		mean := w.members.Mean(a.pool, target)
		for turn := range feature.Donors {
			gap := w.members.Mean(w.members.Pool(turn), target) - mean
			variance += gap * gap / feature.Donors
		}
		w.members.Widen(a.pool, target, smoothing*variance)
	}
	w.mixed = a.pool
	return a
}

// unpack returns a pool's distribution, which is valid until the next call.
func (w *worker) unpack(pool ensemble.Pool) dist.Joint {
	w.members.Unpack(&w.joint, pool)
	return w.joint
}

// marginal returns one target of j, which is valid until the next call.
func (w *worker) marginal(j dist.Joint, target int) dist.Mixture {
	mixture := j.MarginalInto(w.components, target)
	w.components = mixture.Components
	return mixture
}

// A crew is a worker for each of a model's threads, made when first needed.
type crew struct {
	model   *Model
	workers []*worker
}

func (m *Model) newCrew() *crew { return &crew{m, make([]*worker, team.Threads(m.threads))} }

// eachTile calls job for each run of 64 among n rows, on all the crew's threads.
func (c *crew) eachTile(ctx context.Context, n int, job func(w *worker, tile, from, to int)) error {
	team.Each(len(c.workers), tiles(n), func(i, tile int) {
		if ctx.Err() != nil {
			return
		}
		if c.workers[i] == nil {
			c.workers[i] = c.model.newWorker()
		}
		job(c.workers[i], tile, tile*kernel.Lanes, min((tile+1)*kernel.Lanes, n))
	})
	return ctx.Err()
}

func tiles(rows int) int { return (rows + kernel.Lanes - 1) / kernel.Lanes }
