package predict

import (
	"context"
	"slices"
	"sync"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
)

// A Batch holds the predictions for some rows. It is safe for concurrent use.
type Batch struct {
	workers Workers
	format  ensemble.Format
	*storage
}

// storage is a Batch's memory, which a later one may take over.
type storage struct {
	rows  []kept
	tiles []ensemble.Pool // each holds the pools of a tile's rows
}

var released = sync.Pool{New: func() any { return new(storage) }}

// kept is one row of a Batch. A row with an unknown value has a pool for each
// imputation, so it keeps only its raw values, and is predicted when it is asked for.
type kept struct {
	Answer
	raw        []float64
	surprising bool
}

// Batch predicts for the rows of the raw columns from one up to another.
func (ws Workers) Batch(ctx context.Context, columns [][]float64, first, end int) (*Batch, error) {
	n := end - first
	b := &Batch{ws, ws.Ensemble.Format(), new(storage)}
	if n >= kernel.Lanes { // a few rows must not pin the memory of thousands
		b.storage = released.Get().(*storage)
	}
	b.rows = slices.Grow(b.rows[:0], n)[:n]
	b.tiles = slices.Grow(b.tiles[:0], rowset.Tiles(n))[:rowset.Tiles(n)]
	return b, ws.EachTile(ctx, n, func(w *Worker, tile, from, to int) {
		var rows [kernel.Lanes]int
		b.tiles[tile] = w.keep(b.rows[from:to], b.tiles[tile][:0], columns, span(rows[:0], first+from, first+to))
	})
}

// Release lets a later Batch use this one's memory. It is the last call.
func (b *Batch) Release() {
	if b.storage != nil && len(b.rows) >= kernel.Lanes {
		released.Put(b.storage)
	}
	b.storage = nil
}

// keep fills dst with the predictions for up to 64 rows, and appends their pools to room.
func (w *Worker) keep(dst []kept, room ensemble.Pool, columns [][]float64, rows []int) ensemble.Pool {
	clear(dst)
	unknown := w.predictKnown(columns, rows, func(i int, a Answer) {
		start := len(room)
		room = append(slices.Grow(room, (len(rows)-i)*len(a.Pool)), a.Pool...)
		dst[i].Answer = Answer{room[start:], a.Novelty}
	})
	for i, row := range rows {
		raw := schema.Row(w.raw, columns, row)
		dst[i].surprising = w.model.Encoder.Surprising(raw)
		if unknown[i] {
			w.encodeImputations(raw)
			dst[i].Novelty = w.imputedNovelty()
			dst[i].raw = slices.Clone(raw)
		}
	}
	return room
}

// Len returns the number of rows.
func (b *Batch) Len() int { return len(b.rows) }

// Novelty returns a row's distance from the training rows.
func (b *Batch) Novelty(row int) float64 { return b.rows[row].Novelty }

// Surprising reports whether a row has a value that the model never met.
func (b *Batch) Surprising(row int) bool { return b.rows[row].surprising }

// JointInto sets dst to a row's distribution, and reuses its arrays.
func (b *Batch) JointInto(dst *dist.Joint, row int) {
	dst.Transforms = b.workers.Transforms
	if b.rows[row].raw == nil {
		b.format.Unpack(dst, b.rows[row].Pool)
		return
	}
	w := b.workers.pool.Get()
	defer b.workers.pool.Put(w)
	b.format.Unpack(dst, w.impute(b.rows[row].raw).Pool)
}
