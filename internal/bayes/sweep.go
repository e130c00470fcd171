package bayes

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
)

// A sweep takes rows through a network, to sum their gradient or their curvature.
// Its memory doesn't grow with the rows.
type sweep struct {
	*layout
	workers *workerPool
	data    *nn.Data
	weights []float32

	passes []*nn.Pass // enough for a chunk's tiles, and for the workers
	shards []shard
}

// A shard is a fixed share of the rows, with sums of its own.
type shard struct {
	gradient []float32
	sums     []float64 // one for each target
}

func newSweep(l *layout, workers *workerPool, data *nn.Data, weights []float32) *sweep {
	s := &sweep{layout: l, workers: workers, data: data, weights: weights}
	for range max(chunkTiles, workers.Size()) {
		s.passes = append(s.passes, l.net.NewPass())
	}
	return s
}

// forward takes one tile of rows through a pass.
func (s *sweep) forward(pass *nn.Pass, rows []int32, tile int) {
	pass.Load(s.data, rowset.Tile(rows, tile))
	pass.ForwardAll(s.weights)
}

// curvature gives a collector the gradients of gain times the rows' Fisher information.
func (s *sweep) curvature(ctx context.Context, a collector, rows []int32, gain float64) error {
	var chunk []int32
	var output int
	collect := func(_, tile int) {
		pass := s.passes[tile]
		if output == s.first {
			s.forward(pass, chunk, tile)
		}
		pass.SeedFisher(output, float32(gain))
		s.backward(pass, s.weights)
		a.collect(pass, output, tile)
	}
	a.reset()
	for chunk = range slices.Chunk(rows, chunkRows) {
		for output = s.first; output < s.end; output++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			s.workers.Run(rowset.Tiles(len(chunk)), collect)
			a.add(output, rowset.Tiles(len(chunk)))
		}
	}
	return nil
}

// gradient sets dst to the gradient of the loss that seed starts for each tile,
// and sums to the total of what seed adds to its own.
func (s *sweep) gradient(ctx context.Context, dst, sums []float64, rows []int32, seed func(*nn.Pass, []float64)) {
	const (
		minTiles  = 8 // for a shard to be worth clearing and adding
		maxShards = 16
		maxFloats = 1 << 26 // in all the shards' gradients
	)
	tiles := rowset.Tiles(len(rows))
	count := max(min(tiles/minTiles, maxShards, maxFloats/s.net.Count()), 1)
	for len(s.shards) < count {
		s.shards = append(s.shards, shard{s.net.NewVector(), make([]float64, len(sums))})
	}
	s.workers.Run(count, func(worker, task int) {
		pass, own := s.passes[worker], s.shards[task]
		clear(own.gradient)
		clear(own.sums)
		for tile := task * tiles / count; tile < (task+1)*tiles/count && ctx.Err() == nil; tile++ {
			s.forward(pass, rows, tile)
			seed(pass, own.sums)
			pass.Backward(s.weights, own.gradient)
		}
	})
	clear(dst)
	clear(sums)
	for _, own := range s.shards[:count] {
		s.each(func(p, w int) { dst[p] += float64(own.gradient[w]) })
		floats.Add(sums, own.sums)
	}
}
