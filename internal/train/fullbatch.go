package train

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/mixden/mixden/internal/team"
)

// minimize trains to the end with one of gonum's methods. A step is one of its iterations.
func (t *Trainer) minimize(ctx context.Context, workers *team.Team) error {
	o := &objective{engine: t.engine, ctx: ctx, workers: workers, rows: t.engine.batches.at(0)}
	start := make([]float64, t.Net.Count())
	for i := range start {
		start[i] = float64(t.Weights[i])
	}
	problem := optimize.Problem{
		Func:   o.value,
		Grad:   o.gradient,
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	// A line search fails once float32 can't tell its points apart, or at a kink.
	// Starting afresh from the best point usually finds more, until it doesn't.
	for last := -1; !t.Done && t.Step > last && ctx.Err() == nil; {
		last = t.Step
		settings := &optimize.Settings{Recorder: o, Converger: optimize.NeverTerminate{}}
		_, _ = optimize.Minimize(problem, start, settings, t.optimizer.method())
		if o.reached != nil {
			start = o.reached
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if t.Step > t.History[len(t.History)-1].Step || len(t.History) == 1 {
		o.value(start)
		t.record(workers, o.loss)
	}
	t.Done = true
	return nil
}

// objective presents the penalised loss on all the rows to gonum, and records its progress.
type objective struct {
	engine  *engine
	ctx     context.Context
	workers *team.Team
	rows    []int32

	at            []float64 // where the engine's gradient was taken
	loss, penalty float64
	reached       []float64 // the best iterate
	reachedValue  float64
}

func (o *objective) value(x []float64) float64 {
	if floats.Equal(x, o.at) {
		return o.loss + o.penalty
	}
	e := o.engine
	o.at = append(o.at[:0], x...)
	o.penalty = 0
	for i, w := range x {
		e.Weights[i] = float32(w)
		if e.lambda != nil {
			o.penalty += float64(e.lambda[i]) * w * w
		}
	}
	o.loss, _ = e.differentiateBatch(o.ctx, o.workers, e.Data, o.rows)
	return o.loss + o.penalty
}

func (o *objective) gradient(dst, x []float64) {
	o.value(x)
	for i := range dst {
		dst[i] = float64(o.engine.gradient[i])
	}
}

var errDone = errors.New("done")

// Init is part of optimize.Recorder.
func (o *objective) Init() error { return nil }

// Record is part of optimize.Recorder.
func (o *objective) Record(at *optimize.Location, op optimize.Operation, _ *optimize.Stats) error {
	if op != optimize.MajorIteration || o.ctx.Err() != nil || o.reached != nil && !(at.F < o.reachedValue) {
		return nil
	}
	o.reached = slices.Clone(at.X)
	o.reachedValue = at.F
	t := o.engine.Trainer
	t.Step++
	if t.Step%t.Round != 0 && t.Step != t.Steps {
		return nil
	}
	o.value(at.X)
	t.record(o.workers, o.loss)
	if t.Done {
		return errDone
	}
	return t.OnRound(t)
}
