package predict

import (
	"context"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/schema"
)

// A Batch holds the predictions for some rows. It is safe for concurrent use.
type Batch struct {
	workers Workers
	format  ensemble.Format
	rows    []kept
}

// kept is one row of a Batch. A row with an unknown value has a pool for each
// imputation, so it keeps only its raw values, and is predicted when it is asked for.
type kept struct {
	Answer
	raw        []float64
	surprising bool
}

// Batch predicts for the rows of the raw columns from one up to another.
func (ws Workers) Batch(ctx context.Context, columns [][]float64, first, end int) (*Batch, error) {
	b := &Batch{ws, ws.Ensemble.Format(), make([]kept, end-first)}
	return b, ws.EachTile(ctx, end-first, func(w *Worker, _, from, to int) {
		var rows [kernel.Lanes]int
		w.keep(b.rows[from:to], columns, span(rows[:0], first+from, first+to))
	})
}

// keep fills dst with the predictions for up to 64 rows.
func (w *Worker) keep(dst []kept, columns [][]float64, rows []int) {
	var room ensemble.Pool // one allocation serves the whole tile
	unknown := w.predictKnown(columns, rows, func(i int, a Answer) {
		room = slices.Grow(room[len(room):], (len(rows)-i)*len(a.Pool))
		room = append(room, a.Pool...)
		dst[i].Answer = Answer{room, a.Novelty}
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
