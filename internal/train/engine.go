package train

import (
	"context"
	"math"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/team"
)

// An engine shares the work of a step among threads: the gradient over shards of the batch, their
// sum, and the update. Each is a job for the team, bound once so that a step allocates nothing.
type engine struct {
	*stepper
	passes   []*nn.Pass   // for each worker, made when first needed
	rounded  []nn.Rounded // likewise, with Bfloat16
	shards   []shard
	attacked []kernel.Vec // the batch's moved inputs, between the two updates of Twice

	differentiateJob, gatherJob, updateJob func(worker, task int)

	// The arguments of the job in hand.
	ctx    context.Context
	data   *nn.Data
	rows   []int32
	second bool // this is the attacked update of Twice
	gain   float32
}

// A shard is a fixed part of each batch, with a gradient of its own. Gathering
// and updating divide the weights into as many parts.
type shard struct {
	gradient []float32
	loss     float64
	squares  kernel.Vec // of its part of the whole gradient
}

// shardCount depends on the job alone, never on the threads at hand. Each shard
// costs a gradient to clear and add, so it must bring enough work with it.
func shardCount(batch, weights int) int {
	const (
		worthAThread = 1 << 15 // tiles × weights, about 40 µs
		memory       = 1 << 26 // floats, for all the gradients
	)
	tiles := rowset.Tiles(batch)
	shards := 1
	for next := 2; next <= 64 && next*weights <= memory && tiles/next*weights >= worthAThread; next *= 2 {
		if next > 2 && tiles < 6*next {
			break
		}
		shards = next
	}
	return shards
}

func newEngine(s *stepper) *engine {
	e := &engine{stepper: s, shards: make([]shard, shardCount(s.Batch, s.Net.Count()))}
	e.differentiateJob = e.differentiateShard
	e.gatherJob = e.gatherPart
	e.updateJob = e.updatePart
	e.shards[0].gradient = s.gradient
	for i := range e.shards[1:] {
		e.shards[1+i].gradient = s.Net.NewVector()
	}
	if s.Adversarial == Twice {
		e.attacked = kernel.NewVecs(len(e.shards) * e.tilesInShard() * s.Net.Inputs.Continuous())
	}
	return e
}

// run gives the team a job, with room for a Pass for each worker.
func (e *engine) run(workers *team.Team, tasks int, job func(worker, task int)) {
	for len(e.passes) < workers.Size() {
		e.passes = append(e.passes, nil)
		e.rounded = append(e.rounded, e.Net.NewRounded())
	}
	workers.Run(tasks, job)
}

func (e *engine) pass(worker int) *nn.Pass {
	if e.passes[worker] == nil {
		e.passes[worker] = e.Net.NewPass()
	}
	return e.passes[worker]
}

// advance takes one step.
func (e *engine) advance(ctx context.Context, workers *team.Team) error {
	data, rows, err := e.deal()
	if err != nil {
		return err
	}
	loss, norm := e.differentiateBatch(ctx, workers, data, rows)
	if err := ctx.Err(); err != nil {
		return err
	}
	if !finite(loss + norm) {
		return e.diverged()
	}
	e.updateWeights(workers, norm)
	if e.Adversarial == Twice {
		e.second = true
		_, norm = e.differentiateBatch(context.Background(), workers, data, rows) // half a step couldn't be resumed
		e.second = false
		if !finite(norm) {
			return e.diverged()
		}
		e.updateWeights(workers, norm)
	}
	e.Step++
	e.RoundLoss += loss
	if e.soap != nil && refreshesAt(e.Step) {
		e.soap.refresh(e.Moments[0])
	}
	return nil
}

// differentiateBatch sets the gradient, penalty included. It returns the mean clean loss and the gradient's norm.
func (e *engine) differentiateBatch(
	ctx context.Context, workers *team.Team, data *nn.Data, rows []int32,
) (loss, norm float64) {
	e.ctx = ctx
	e.data = data
	e.rows = rows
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
	registers := kernel.RoundUp(e.Batch, kernel.Width) / kernel.Width
	return min(index*registers/len(e.shards)*kernel.Width, e.Batch)
}

// tilesInShard returns the number of tiles in the largest shard.
func (e *engine) tilesInShard() int {
	return (rowset.Tiles(e.Batch) + len(e.shards) - 1) / len(e.shards)
}

func (e *engine) differentiateShard(worker, index int) {
	s := &e.shards[index]
	work := tileWork{pass: e.pass(worker), gradient: s.gradient, second: e.second}
	if e.Bfloat16 {
		e.rounded[worker].Set(e.Weights, nn.Training)
		work.pass.Use(e.rounded[worker])
		defer work.pass.Use(nil)
	}
	tiles := e.tilesInShard()
	rows := e.rows[e.shardStart(index):e.shardStart(index+1)]
	clear(s.gradient)
	s.loss = 0
	for i := 0; i < rowset.Tiles(len(rows)) && e.ctx.Err() == nil; i++ {
		tile := index*tiles + i
		work.pass.Load(e.data, rowset.Tile(rows, i))
		work.pass.Seed(e.Seed, uint64(e.Updates*tiles*len(e.shards)+tile))
		if e.attacked != nil {
			work.attacked = e.attacked[tile*len(work.pass.Numbers()):]
		}
		s.loss += e.differentiate(work)
	}
}

func (e *engine) gatherPart(_, index int) {
	p := part{index, len(e.shards)}
	sum := p.of(e.gradient)
	for i := range e.shards[1:] {
		kernel.Add(sum, sum, p.of(e.shards[1+i].gradient))
	}
	e.penalize(p)
	squares := &e.shards[index].squares
	clear(squares[:])
	kernel.RowDot(sum, sum, squares)
}

// updateWeights steps on the gradient, which has the given norm.
func (e *engine) updateWeights(workers *team.Team, norm float64) {
	e.Updates++
	e.gain = 1
	if e.Clip > 0 && norm > e.Clip {
		e.gain = float32(e.Clip / norm)
	}
	if e.soap != nil {
		e.update(whole, e.gain)
	} else {
		e.run(workers, len(e.shards), e.updateJob)
	}
	e.sparsify()
}

func (e *engine) updatePart(_, index int) { e.update(part{index, len(e.shards)}, e.gain) }

// evaluate returns the weighted sum of the rows' losses under the validated weights.
func (e *engine) evaluate(workers *team.Team, rows []int32) float64 {
	tiles := rowset.Tiles(len(rows))
	sums := make([]float64, min(tiles, 64))
	e.run(workers, len(sums), func(worker, task int) {
		p := e.pass(worker)
		for tile := task; tile < tiles; tile += len(sums) {
			p.Load(e.Data, rowset.Tile(rows, tile))
			p.Forward(e.validated(), nn.Predicting)
			sums[task] += p.Loss(0)
		}
	})
	var sum float64
	for _, s := range sums {
		sum += s
	}
	return sum
}
