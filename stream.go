package mixden

import (
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/mixden/mixden/internal/feature"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/table"
)

// Surprises counts the values that a model has never met, over the chunks of a
// table. It is not safe for concurrent use.
type Surprises struct {
	model          *Model
	rows           int
	blanks, unseen []sighting // for each input
}

type sighting struct {
	count int
	first string
}

// NewSurprises returns an empty count.
func (m *Model) NewSurprises() *Surprises {
	inputs := len(m.saved.Encoder.Inputs)
	return &Surprises{model: m, blanks: make([]sighting, inputs), unseen: make([]sighting, inputs)}
}

// Add counts the rows of the next chunk.
func (s *Surprises) Add(t *table.Table) error {
	columns, err := s.model.rawInputs(t)
	if err == nil {
		s.add(t, columns)
	}
	return err
}

func (s *Surprises) add(t *table.Table, columns [][]float64) {
	s.rows += t.Len()
	for i, column := range columns {
		in := &s.model.saved.Encoder.Inputs[i]
		for row, raw := range column {
			if math.IsNaN(raw) && !in.Blanks {
				s.blanks[i].see(t, row)
			} else if raw == feature.Unseen && in.Kind == table.Category {
				s.unseen[i].see(t, row)
			}
		}
	}
}

func (s *sighting) see(t *table.Table, row int) {
	if s.count++; s.count == 1 {
		s.first = t.Where(row)
	}
}

// Notes is [Prediction.Notes] for all the rows so far.
func (s *Surprises) Notes() (notes []string) {
	for i, in := range s.model.saved.Encoder.Inputs {
		note := func(seen sighting, what string) {
			if seen.count > 0 {
				notes = append(notes, fmt.Sprintf("column %q: %d of %d rows had %s (first at %s); their predictions allow for that",
					in.Name, seen.count, s.rows, what, seen.first))
			}
		}
		note(s.blanks[i], "a blank, which training had few or none of")
		note(s.unseen[i], "a category that is new, or was rare in training")
	}
	return notes
}

// EvaluateChunks is [Model.Evaluate] for a table that comes in chunks, as from
// [table.Options.Chunks]. The result doesn't depend on where the chunks end.
func (m *Model) EvaluateChunks(ctx context.Context, chunks iter.Seq2[*table.Table, error]) (*Evaluation, error) {
	s, surprises := scoring{model: m}, m.NewSurprises()
	for t, err := range chunks {
		if err != nil {
			return nil, err
		}
		if t == nil {
			return nil, errNoTable
		}
		d, err := m.dataset(t)
		if err != nil {
			return nil, err
		}
		if err := s.add(ctx, t, d); err != nil {
			return nil, err
		}
		surprises.add(t, d.inputs)
	}
	if err := s.flush(ctx); err != nil {
		return nil, err
	}
	if s.sum.model.rows == 0 {
		return nil, errNothingToScore
	}
	e := s.sum.evaluation(m.Targets())
	e.Skipped, e.Notes = surprises.rows-e.Rows, surprises.Notes()
	return e, nil
}

// scoring adds up scores a whole tile at a time, since a sum's last digits depend on its grouping.
type scoring struct {
	model *Model
	sum   comparison
	// The rows that have yet to fill a tile, from one chunk or several.
	waiting []*table.Table
	rows    int
}

func (s *scoring) add(ctx context.Context, t *table.Table, d *dataset) error {
	rows := d.usable()
	if s.rows > 0 {
		n := min(kernel.Lanes-s.rows, len(rows))
		if s.hold(t, rows[:n]); s.rows < kernel.Lanes {
			return nil
		}
		if err := s.flush(ctx); err != nil {
			return err
		}
		rows = rows[n:]
	}
	tiled := len(rows) - len(rows)%kernel.Lanes
	s.hold(t, rows[tiled:])
	return s.model.compare(ctx, &s.sum, d, rows[:tiled])
}

func (s *scoring) hold(t *table.Table, rows []int) {
	if len(rows) > 0 {
		s.waiting, s.rows = append(s.waiting, t.Take(rows)), s.rows+len(rows)
	}
}

func (s *scoring) flush(ctx context.Context) error {
	if s.rows == 0 {
		return nil
	}
	t, err := table.Concat(s.waiting...)
	if err != nil {
		return err
	}
	s.waiting, s.rows = nil, 0
	d, rows, err := s.model.scorable(t)
	if err != nil {
		return err
	}
	return s.model.compare(ctx, &s.sum, d, rows)
}
