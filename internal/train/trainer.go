package train

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/team"
)

// A Job is one network to train.
type Job struct {
	Options
	Net  *nn.Network
	Seed uint64
	// Start, if set, holds weights to go on from, in place of random ones.
	Start []float32

	Data *nn.Data
	Rows []int32
	// Spool, if set, deals the batches. Rows are then only a sample of its rows.
	Spool *Spool
	Held  []int32 // with none, the last weights are kept
}

// size returns the number of rows in an epoch.
func (j *Job) size() int {
	if j.Spool != nil {
		return j.Spool.Len()
	}
	return len(j.Rows)
}

// A Point is the mean negative log-likelihood after one round, in the target's units.
type Point struct {
	Step       int      `json:"step"`
	Epoch      float64  `json:"epoch"`
	Training   float64  `json:"training"` // over the round's batches, noise included
	Validation *float64 `json:"validation,omitempty"`
}

// State is all that training changes. Its vectors are saved as tensors and the rest as JSON.
type State struct {
	Step      int     `json:"step"`
	Updates   int     `json:"updates"`    // two for each step of Twice
	RoundLoss float64 `json:"round_loss"` // summed over this round's steps so far
	History   []Point `json:"history"`    // from before the first step
	BestPoint int     `json:"best_point"` // in History
	Done      bool    `json:"done"`

	Best     []float32   `json:"-"`
	Weights  []float32   `json:"-"` // this and the rest are nil once Done
	Averaged []float32   `json:"-"`
	Bases    []float32   `json:"-"`
	Moments  [][]float32 `json:"-"`
}

// A Trainer takes a Job from its start to Done, a round at a time.
type Trainer struct {
	Job
	State
	// OnRound is called after each round, on the goroutine that trained it.
	OnRound func(*Trainer) error
	// OnStep, if set, is called there before each step of a round, when the State could be resumed.
	OnStep func(*Trainer)

	optimizer optimizer
	engine    *engine
}

// New returns a Trainer for a job whose options are valid.
func New(job Job) *Trainer {
	if job.Batch > job.size() || FullBatch(job.Optimizer) {
		job.Batch = job.size()
	}
	return &Trainer{Job: job, OnRound: func(*Trainer) error { return nil }, optimizer: optimizers[job.Optimizer]}
}

// allocate gives the state zeroed vectors, for training to start or for a checkpoint to fill.
func (t *Trainer) allocate() {
	t.Best = t.Net.NewVector()
	if t.Done {
		return
	}
	t.Weights, t.Moments = t.Net.NewVector(), nil
	for range t.optimizer.moments {
		t.Moments = append(t.Moments, t.Net.NewVector())
	}
	if size := soapSize(t.Net); t.optimizer.rotates && size > 0 {
		t.Bases = kernel.Floats(kernel.NewVecs(size / kernel.Lanes))
	}
	if t.Average > 0 && t.optimizer.step != nil {
		t.Averaged = t.Net.NewVector()
	}
}

// vectors lists the state's vectors, always in the same order.
func (s *State) vectors() [][]float32 {
	return slices.DeleteFunc(append([][]float32{s.Best, s.Weights, s.Averaged, s.Bases}, s.Moments...), func(v []float32) bool { return v == nil })
}

// Advance trains for one round, or with a full-batch optimiser to the end. If
// ctx ends first, it returns ctx's error and leaves a State that can be resumed.
func (t *Trainer) Advance(ctx context.Context, workers *team.Team) error {
	if t.engine == nil {
		t.engine = newEngine(t)
	}
	if t.Weights == nil {
		t.allocate()
		if copy(t.Weights, t.Start); t.Start == nil {
			copy(t.Weights, t.Net.NewWeights(rand.New(rand.NewPCG(t.Seed, streamWeights)), t.Data, t.Rows))
		}
		copy(t.Averaged, t.Weights)
		t.record(workers, t.engine.evaluate(workers, t.Weights, t.sample()))
	}
	advance := t.round
	if t.optimizer.method != nil {
		advance = t.minimize
	}
	if err := advance(ctx, workers); err != nil {
		return err
	}
	if t.Done {
		// Far worse than a random start, with nothing better on the way. At a usual rate, one wild row can do that.
		if last := len(t.History) - 1; t.Rate > 10*t.optimizer.rate && t.Start == nil && last > 0 &&
			t.History[last].Training > t.History[0].Training+1 && t.BestPoint%last == 0 {
			return t.diverged()
		}
		t.Weights, t.Averaged, t.Bases, t.Moments, t.engine = nil, nil, nil, nil, nil
	}
	return t.OnRound(t)
}

func (t *Trainer) diverged() error {
	return fmt.Errorf("training diverged by step %d with a learning rate of %g; try a lower one, such as %g",
		t.Step, t.Rate, min(t.Rate/10, t.optimizer.rate))
}

func (t *Trainer) round(ctx context.Context, workers *team.Team) error {
	start := t.History[len(t.History)-1].Step
	for t.Step < min(start+t.Round, t.Steps) {
		if t.OnStep != nil {
			t.OnStep(t)
		}
		if err := t.step(ctx, workers); err != nil {
			return err
		}
	}
	t.record(workers, t.RoundLoss/float64(t.Step-start))
	t.RoundLoss = 0
	return nil
}

func (t *Trainer) step(ctx context.Context, workers *team.Team) error {
	e := t.engine
	rows, err := e.deal()
	if err != nil {
		return err
	}
	loss, norm := e.differentiate(ctx, workers, rows)
	if err := ctx.Err(); err != nil {
		return err
	}
	if !finite(loss + norm) {
		return t.diverged()
	}
	e.update(workers, norm)
	if t.Adversarial == Twice {
		e.second = true
		_, norm = e.differentiate(context.Background(), workers, rows) // half a step couldn't be resumed
		e.second = false
		if !finite(norm) {
			return t.diverged()
		}
		e.update(workers, norm)
	}
	t.Step++
	t.RoundLoss += loss
	return nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat32 }

// sample returns up to 2,048 of the training rows, in random order.
func (t *Trainer) sample() []int32 {
	if t.Spool == nil {
		t.engine.batches.at(t.Step)
	} else {
		t.engine.batches.at(0)
	}
	order := t.engine.batches.order
	return order[:min(len(order), 32*kernel.Lanes)]
}

// record validates the weights, keeps them if they are the best, and decides whether to stop.
func (t *Trainer) record(workers *team.Team, trainingLoss float64) {
	weights := t.Weights
	if t.Averaged != nil {
		weights = t.Averaged
	}
	if t.Net.BatchNorm {
		t.engine.pass(0).Settle(weights, t.Data, t.sample())
	}
	point := Point{Step: t.Step, Epoch: float64(t.Step) * float64(t.Batch) / float64(t.size()), Training: trainingLoss + t.engine.offset}
	better := true
	if len(t.Held) > 0 {
		loss := t.engine.evaluate(workers, weights, t.Held) + t.engine.heldOffset
		if !finite(loss) {
			loss = math.MaxFloat32
		}
		point.Validation = &loss
		better = t.Step == 0 || t.KeepLast || loss < *t.History[t.BestPoint].Validation
	}
	if better && !slices.ContainsFunc(weights, func(w float32) bool { return !finite(float64(w)) }) {
		t.BestPoint = len(t.History)
		copy(t.Best, weights)
	}
	t.History = append(t.History, point)
	t.Done = t.Step >= t.Steps || t.Patience > 0 && len(t.History)-1-t.BestPoint >= t.Patience
}
