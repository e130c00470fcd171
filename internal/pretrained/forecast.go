package pretrained

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/team"
)

// A History is the past of one series.
type History struct {
	// Values has a value for each step, the oldest first, and NaN for a gap. The forecast starts after the last.
	Values []float64
	// Seasons lists the lengths, in steps, of the seasons that the series may have. The two shortest are read.
	Seasons []int
	// PerYear is the number of steps in a year, or 0 if that is unknown.
	PerYear float64
}

func (h History) usable() bool {
	return slices.ContainsFunc(h.Values, func(y float64) bool { return !math.IsNaN(y) }) &&
		!slices.ContainsFunc(h.Values, func(y float64) bool { return math.IsInf(y, 0) })
}

// A Prediction holds a distribution for each step after one history.
type Prediction struct {
	scale scale
	steps []stepMixture
}

// A stepMixture is the network's output for one step: the distribution of the guess's error, in its unit.
type stepMixture struct {
	guess, unit           float64
	weight, center, scale [components]float32
}

// At returns the distribution of a step, counted from 0. It keeps the rules that the history never broke: no value
// below 0, no fall in a running total, and whole numbers.
func (p Prediction) At(step int) dist.Mixture {
	m := &p.steps[step]
	var total float64
	for _, weight := range m.weight {
		total += float64(weight)
	}
	parts := make([]dist.Component, components)
	for k := range parts {
		parts[k] = dist.Component{
			Weight: float64(m.weight[k]) / total,
			Center: m.guess + m.unit*float64(m.center[k]),
			Scale:  m.unit * float64(m.scale[k]),
		}
	}
	return dist.Mixture{Kernel: dist.Gaussian, Components: parts, Transform: p.scale.transform(m.guess + m.unit)}
}

// Forecast predicts so many steps after each history. A step's distribution depends on its own history alone: not on
// the others, the horizon or the number of threads. With 0 threads it uses all.
func (n *Network) Forecast(ctx context.Context, histories []History, horizon, threads int) ([]Prediction, error) {
	const rowsInTask = 16 * kernel.Lanes
	if horizon < 1 {
		return nil, fmt.Errorf("the horizon is %d; it must be at least 1", horizon)
	}
	if i := slices.IndexFunc(histories, func(h History) bool { return !h.usable() }); i >= 0 {
		return nil, fmt.Errorf("history %d has no value, or an infinite one", i)
	}
	predictions := make([]Prediction, len(histories))
	perTask := max(rowsInTask/horizon, 1)
	tasks := (len(histories) + perTask - 1) / perTask
	workers := make([]*worker, team.Threads(threads))
	team.Each(len(workers), tasks, func(index, task int) {
		if ctx.Err() != nil {
			return
		}
		if workers[index] == nil {
			workers[index] = n.newWorker()
		}
		for i := task * perTask; i < min((task+1)*perTask, len(histories)); i++ {
			predictions[i] = workers[index].ask(histories[i], horizon)
		}
		workers[index].flush()
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return predictions, nil
}

// A worker gathers the steps of one history after another into whole tiles for the network.
type worker struct {
	weights []float32
	pass    *nn.Pass
	tile    *nn.Data
	rows    []int32
	waiting []*stepMixture // one for each row of the tile so far
	summary summary
}

func (n *Network) newWorker() *worker {
	tile := nn.NewData(kernel.Lanes, inputCount(), 0, false)
	return &worker{weights: n.weights, pass: n.net.NewPass(), tile: tile, rows: tile.Rows()}
}

// ask returns a history's prediction, which is complete after the next flush.
func (w *worker) ask(h History, horizon int) Prediction {
	w.summary.read(h)
	p := Prediction{scale: w.summary.scale, steps: make([]stepMixture, horizon)}
	for step := range p.steps {
		g := w.summary.guess(step)
		w.summary.inputs(w.tile.Inputs(len(w.waiting))[:0], &g)
		p.steps[step] = stepMixture{guess: g.center, unit: g.unit}
		w.waiting = append(w.waiting, &p.steps[step])
		if len(w.waiting) == kernel.Lanes {
			w.flush()
		}
	}
	return p
}

func (w *worker) flush() {
	if len(w.waiting) == 0 {
		return
	}
	w.pass.Load(w.tile, w.rows[:len(w.waiting)])
	w.pass.Forward(w.weights, nn.Predicting)
	mixture := w.pass.Mixture()
	for lane, m := range w.waiting {
		for k := range components {
			m.weight[k] = mixture.Weight()[k][lane]
			m.center[k] = mixture.Center(0)[k][lane]
			m.scale[k] = mixture.Scale(0)[k][lane]
		}
	}
	w.waiting = w.waiting[:0]
}
