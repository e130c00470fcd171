package predict

import (
	"context"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/team"
)

// Workers predict with one model on several threads, and keep their buffers
// between calls. They are safe for concurrent use, and a copy shares the buffers.
type Workers struct {
	*Model
	// Threads is the most to use; 0 is one for each core.
	Threads int
	pool    *team.Pool[Worker]
}

// NewWorkers returns Workers for a model, which must not change from now on.
func NewWorkers(m *Model, threads int) Workers { return Workers{m, threads, team.NewPool(m.NewWorker)} }

// EachTile calls job for each run of 64 among n rows, on all the threads.
func (ws Workers) EachTile(ctx context.Context, n int, job func(w *Worker, tile, from, to int)) error {
	return ws.pool.Each(ctx, ws.Threads, rowset.Tiles(n), func(w *Worker, tile int) {
		job(w, tile, tile*kernel.Lanes, min((tile+1)*kernel.Lanes, n))
	})
}

// EachRow calls job with the distribution of each of the first n rows of the raw columns, which is
// valid during the call. Calls for one tile come from one goroutine, in an order that never varies.
func (ws Workers) EachRow(
	ctx context.Context, columns [][]float64, n int, job func(w *Worker, tile, row int, j dist.Joint),
) error {
	return ws.EachTile(ctx, n, func(w *Worker, tile, from, to int) {
		var rows [kernel.Lanes]int
		w.Predict(columns, span(rows[:0], from, to), func(i int, a Answer) { job(w, tile, from+i, w.Joint(a)) })
	})
}

// span appends the rows from one up to another.
func span(rows []int, from, to int) []int {
	for row := from; row < to; row++ {
		rows = append(rows, row)
	}
	return rows
}
