package train

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/team"
)

// A Trainer takes a Job from its start to Done, a round at a time.
type Trainer struct {
	Job
	State
	// OnRound is called after each round, on the goroutine that trained it.
	OnRound func(*Trainer) error
	// OnStep, if set, is called there before each step of a round, when the State could be resumed.
	OnStep func(*Trainer)

	optimizer optimizer

	engine *engine // nil until the first Advance, and after Close

	offset, heldOffset float64 // turn latent losses into the target's units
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
	t.Weights = t.Net.NewVector()
	t.Moments = nil
	for range t.optimizer.moments {
		t.Moments = append(t.Moments, t.Net.NewVector())
	}
	if t.optimizer.rotates {
		t.Bases = newBases(t.Net)
	}
	if t.Average > 0 && t.optimizer.step != nil {
		t.Averaged = t.Net.NewVector()
	}
}

// open readies the engine and, unless training is being resumed, the starting weights and their scores.
func (t *Trainer) open(workers *team.Team) {
	if t.Weights == nil {
		t.allocate()
		start := t.Start
		if start == nil {
			start = t.Net.NewWeights(rand.New(rand.NewPCG(t.Seed, streamWeights)), t.Data, t.Rows)
		}
		copy(t.Weights, start)
		copy(t.Averaged, start)
	}
	t.offset = meanOffset(t.Data, t.Rows)
	t.heldOffset = meanOffset(t.Data, t.Held)
	t.engine = newEngine(newStepper(t))
	if len(t.History) == 0 {
		t.record(workers, t.meanLoss(workers, t.sample()))
	}
}

// Close frees the trainer's buffers. Advance calls it once training is Done.
// A later Advance goes on from the State.
func (t *Trainer) Close() { t.engine = nil }

// Advance trains for one round, or with a full-batch optimiser to the end. If
// ctx ends first, it returns ctx's error and leaves a State that can be resumed.
func (t *Trainer) Advance(ctx context.Context, workers *team.Team) error {
	if t.engine == nil {
		t.open(workers)
	}
	advance := t.round
	if t.optimizer.method != nil {
		advance = t.minimize
	}
	if err := advance(ctx, workers); err != nil {
		return err
	}
	if t.Done {
		if t.endedFarWorse() {
			return t.diverged()
		}
		t.Close()
		t.Weights, t.Averaged, t.Bases, t.Moments = nil, nil, nil, nil
	}
	return t.OnRound(t)
}

// endedFarWorse reports whether a high rate left the loss far above that of a random start,
// with nothing better on the way. At a usual rate, one wild row can do that.
func (t *Trainer) endedFarWorse() bool {
	last := len(t.History) - 1
	if t.Rate <= 10*t.optimizer.rate || t.Start != nil || last == 0 {
		return false
	}
	return t.History[last].Training > t.History[0].Training+1 && (t.BestPoint == 0 || t.BestPoint == last)
}

func (t *Trainer) diverged() error {
	return fmt.Errorf("training diverged by step %d with a learning rate of %g; try a lower one, such as %g",
		t.Step, t.Rate, min(t.Rate/10, t.optimizer.rate))
}

func (t *Trainer) round(ctx context.Context, workers *team.Team) error {
	start := t.History[len(t.History)-1].Step
	end := min(start+t.Round, t.Steps)
	for t.Step < end {
		if t.OnStep != nil {
			t.OnStep(t)
		}
		if err := t.engine.advance(ctx, workers); err != nil {
			return err
		}
	}
	loss := t.RoundLoss / float64(t.Step-start)
	t.RoundLoss = 0
	t.record(workers, loss)
	return nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat32 }

// sampleSize is the most training rows that the first loss and batch normalisation's statistics are taken on.
const sampleSize = 32 * kernel.Lanes

// sample returns some of the training rows, in random order.
func (t *Trainer) sample() []int32 {
	batches := t.engine.batches
	if t.Spool == nil {
		batches.at(t.Step)
	} else {
		batches.at(0)
	}
	return batches.order[:min(len(batches.order), sampleSize)]
}

func (t *Trainer) meanLoss(workers *team.Team, rows []int32) float64 {
	return t.engine.evaluate(workers, rows) / totalWeight(t.Data, rows)
}

// record validates the weights, keeps them if they are the best, and decides whether to stop.
func (t *Trainer) record(workers *team.Team, trainingLoss float64) {
	weights := t.validated()
	if t.Net.BatchNorm {
		t.Net.NewPass().Settle(weights, t.Data, t.sample())
	}
	epoch := float64(t.Step) * float64(t.Batch) / float64(t.size())
	point := Point{Step: t.Step, Epoch: epoch, Training: trainingLoss + t.offset}
	better := true
	if len(t.Held) > 0 {
		loss := t.meanLoss(workers, t.Held) + t.heldOffset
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
