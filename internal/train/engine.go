package train

import (
	"gonum.org/v1/gonum/blas/blas32"

	"context"
	"math"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/team"
)

// An engine holds the buffers of a job in training, and does the work of a
// step: the gradient over shards of the batch, their sum, and the update. Each
// is a job for the team, bound once so that a step allocates nothing.
type engine struct {
	*Trainer
	batches  *batches
	reel     *reel      // nil without a spool
	passes   []*nn.Pass // for each worker, made when first needed
	shards   []shard
	soap     *soap
	lambda   []float32    // L2 coefficients; nil with no penalty
	attacked []kernel.Vec // the batch's moved inputs, between the two steps of Twice
	perRow   float64      // 1 over the total weight of an average batch

	offset, heldOffset float64

	differentiateJob, gatherJob, updateJob func(worker, task int)

	// The arguments of the job in hand.
	ctx        context.Context
	dealt      *nn.Data
	rows       []int32 // of dealt
	second     bool    // this is the attacked step of Twice
	gain, rate float32
}

// A shard is a fixed part of each batch, with a gradient of its own. Gathering
// and updating divide the weights into as many stretches.
type shard struct {
	gradient []float32
	loss     float64
	squares  kernel.Vec // of its stretch of the whole gradient
}

// shardCount depends on the job alone, never on the threads at hand. Each shard
// costs a gradient to clear and add, so it must bring enough work with it.
func shardCount(batch, weights int) int {
	const (
		worthAThread = 1 << 15 // tiles × weights, about 40 µs
		memory       = 1 << 26 // floats, for all the gradients
	)
	tiles := tileCount(batch)
	shards := 1
	for next := 2; next <= 64 && next*weights <= memory && tiles/next*weights >= worthAThread; next *= 2 {
		if next > 2 && tiles < 6*next {
			break
		}
		shards = next
	}
	return shards
}

func tileCount(rows int) int { return (rows + kernel.Lanes - 1) / kernel.Lanes }

func tileOf(rows []int32, tile int) []int32 {
	return rows[tile*kernel.Lanes : min(len(rows), (tile+1)*kernel.Lanes)]
}

func newEngine(t *Trainer) *engine {
	e := &engine{Trainer: t, batches: newBatches(t.Rows, t.Batch, t.Seed)}
	e.differentiateJob, e.gatherJob, e.updateJob = e.differentiateShard, e.gatherStretch, e.updateStretch
	batch := t.Batch
	if e.dealt = t.Data; t.Spool != nil {
		e.reel = newReel(t.Spool, batch, t.Seed)
	}
	e.shards = make([]shard, shardCount(batch, t.Net.Count()))
	for i := range e.shards {
		e.shards[i].gradient = t.Net.NewVector()
	}
	if t.L2 > 0 || t.ScaleL2 > 0 {
		e.lambda = t.Net.Penalties(t.L2, t.ScaleL2)
	}
	if t.Adversarial == Twice {
		e.attacked = kernel.NewVecs(len(e.shards) * e.tilesInShard() * t.Net.Inputs.Continuous())
	}
	e.perRow = float64(len(t.Rows)) / float64(batch) / totalWeight(t.Data, t.Rows)
	e.offset, e.heldOffset = meanOffset(t.Data, t.Rows), meanOffset(t.Data, t.Held)
	return e
}

func totalWeight(data *nn.Data, rows []int32) (total float64) {
	for _, row := range rows {
		total += float64(data.Weight(int(row)))
	}
	return total
}

// meanOffset returns what turns the mean latent loss on rows into the target's units.
func meanOffset(data *nn.Data, rows []int32) (sum float64) {
	for _, row := range rows {
		sum += float64(data.Weight(int(row)) * data.Offset(int(row)))
	}
	return sum / totalWeight(data, rows)
}

// run gives the team a job, with room for a Pass for each worker.
func (e *engine) run(workers *team.Team, tasks int, job func(worker, task int)) {
	for len(e.passes) < workers.Size() {
		e.passes = append(e.passes, nil)
	}
	workers.Run(tasks, job)
}

func (e *engine) pass(worker int) *nn.Pass {
	if e.passes[worker] == nil {
		e.passes[worker] = e.Net.NewPass()
	}
	return e.passes[worker]
}

// deal returns the rows of the next step.
func (e *engine) deal() (rows []int32, err error) {
	if e.reel == nil {
		return e.batches.at(e.Step), nil
	}
	e.dealt, rows, err = e.reel.at(e.Step)
	return rows, err
}

// differentiate leaves the gradient of the batch's mean loss, penalty included,
// in the first shard. It returns the mean clean loss and the gradient's norm.
func (e *engine) differentiate(ctx context.Context, workers *team.Team, rows []int32) (loss, norm float64) {
	e.ctx, e.rows = ctx, rows
	e.run(workers, len(e.shards), e.differentiateJob)
	e.run(workers, len(e.shards), e.gatherJob)
	for i := range e.shards {
		loss += e.shards[i].loss
		for _, square := range &e.shards[i].squares {
			norm += float64(square)
		}
	}
	return loss * e.perRow, math.Sqrt(norm)
}

// shardStart returns where a shard's rows start in a batch. Shards are even to within a register's width.
func (e *engine) shardStart(index int) int {
	return min(index*(kernel.RoundUp(e.Batch, kernel.Width)/kernel.Width)/len(e.shards)*kernel.Width, e.Batch)
}

// tilesInShard returns the number of tiles in the largest shard.
func (e *engine) tilesInShard() int { return (tileCount(e.Batch) + len(e.shards) - 1) / len(e.shards) }

func (e *engine) differentiateShard(worker, index int) {
	s, p, tiles := &e.shards[index], e.pass(worker), e.tilesInShard()
	rows := e.rows[e.shardStart(index):e.shardStart(index+1)]
	clear(s.gradient)
	var loss float64
	for i := 0; i < tileCount(len(rows)) && e.ctx.Err() == nil; i++ {
		tile := index*tiles + i
		p.Load(e.dealt, tileOf(rows, i))
		p.Seed(e.Seed, uint64(e.Updates*tiles*len(e.shards)+tile))
		loss += e.differentiateTile(p, tile, s.gradient)
	}
	s.loss = loss
}

// differentiateTile adds a tile's gradient, and returns its clean loss.
// The attack is the fast gradient sign method of Goodfellow et al. (2015).
func (e *engine) differentiateTile(p *nn.Pass, tile int, gradient []float32) float64 {
	x, w := p.Numbers(), e.Weights
	if e.second {
		copy(x, e.attacked[tile*len(x):])
	}
	p.Forward(w, nn.Training)
	if e.Adversarial == "" || e.second {
		loss := p.Loss(float32(e.perRow))
		p.Backward(w, gradient)
		return loss
	}

	share, clean := 1.0, gradient
	if e.Adversarial == Blend && e.AdversarialWeight < 1 {
		share = 1 - e.AdversarialWeight
	} else if e.Adversarial == Blend {
		clean = nil // the clean pass only finds the attack
	}
	loss := p.Loss(float32(share * e.perRow))
	kernel.AddSign(x, p.BackwardToInputs(w, clean), float32(e.Epsilon))
	if e.Adversarial == Twice {
		copy(e.attacked[tile*len(x):], x)
	} else if e.AdversarialWeight > 0 {
		p.Forward(w, nn.Training)
		p.Loss(float32(e.AdversarialWeight * e.perRow))
		p.Backward(w, gradient)
	}
	return loss
}

// stretch returns one task's part of a vector that is laid out like the weights.
func (e *engine) stretch(vector []float32, index int) []kernel.Vec {
	vecs := kernel.Vecs(vector)
	return vecs[index*len(vecs)/len(e.shards) : (index+1)*len(vecs)/len(e.shards)]
}

func (e *engine) gatherStretch(_, index int) {
	sum := e.stretch(e.shards[0].gradient, index)
	for i := range e.shards[1:] {
		kernel.Add(sum, sum, e.stretch(e.shards[1+i].gradient, index))
	}
	if e.lambda != nil {
		for range 2 { // ∂(λw²)/∂w = 2λw
			kernel.AddMul(sum, e.stretch(e.lambda, index), e.stretch(e.Weights, index))
		}
	}
	var squares kernel.Vec
	kernel.RowDot(sum, sum, &squares)
	e.shards[index].squares = squares
}

// update steps on the gradient that differentiate left, which has the given norm.
func (e *engine) update(workers *team.Team, norm float64) {
	e.Updates++
	e.gain, e.rate = 1, float32(e.rateAt(e.Step))
	if e.Clip > 0 && norm > e.Clip {
		e.gain = float32(e.Clip / norm)
	}
	if e.Sparsity > 0 {
		defer e.sparsify()
	}
	if !e.optimizer.rotates {
		e.run(workers, len(e.shards), e.updateJob)
		return
	}
	if e.soap == nil {
		e.soap = newSOAP(e.Net, e.Bases, e.Updates == 1)
	}
	e.updatePart(kernel.Vecs, e.soap.update)
}

// sparsify is the proximal step of a group lasso on the first layer: an input
// whose gradient is mostly noise loses its weights faster than it gains them.
func (e *engine) sparsify() {
	layer := e.Net.Dense[0]
	cut := float64(e.rate) * e.Sparsity * math.Sqrt(float64(layer.Cols))
	for input := range layer.Rows - 1 {
		weights := blas32.Vector{N: layer.Cols, Inc: 1, Data: layer.Row(e.Weights, input)}
		blas32.Scal(float32(max(1-cut/math.Sqrt(float64(blas32.Dot(weights, weights))+1e-30), 0)), weights)
	}
}

func (e *engine) updateStretch(_, index int) {
	e.updatePart(func(vector []float32) []kernel.Vec { return e.stretch(vector, index) }, e.optimizer.step)
}

func (e *engine) updatePart(part func(vector []float32) []kernel.Vec, step func(update)) {
	u := update{Options: &e.Options, weight: part(e.Weights), grad: part(e.shards[0].gradient), gain: e.gain, rate: e.rate, count: e.Updates}
	for i, moment := range e.Moments {
		u.moment[i] = part(moment)
	}
	step(u)
	if e.Averaged != nil {
		// A plain mean at first, so that the random start doesn't linger.
		kernel.Follow(part(e.Averaged), u.weight, float32(max(1-e.Average, 1/float64(e.Updates))))
	}
}

// evaluate returns the mean loss of the given weights on rows.
func (e *engine) evaluate(workers *team.Team, weights []float32, rows []int32) float64 {
	tiles := tileCount(len(rows))
	sums := make([]float64, min(tiles, 64))
	e.run(workers, len(sums), func(worker, task int) {
		p := e.pass(worker)
		for tile := task; tile < tiles; tile += len(sums) {
			p.Load(e.Data, tileOf(rows, tile))
			p.Forward(weights, nn.Predicting)
			sums[task] += p.Loss(0)
		}
	})
	var sum float64
	for _, s := range sums {
		sum += s
	}
	return sum / totalWeight(e.Data, rows)
}
