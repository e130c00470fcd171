package mixden

import (
	"context"
	"iter"
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

// A Prediction holds a distribution for each row of a table. It is safe for concurrent use.
type Prediction struct {
	batch *predict.Batch
	start int
	notes []string
}

// Len returns the number of rows.
func (p *Prediction) Len() int { return p.batch.Len() }

// Start returns the place of the first row in its table, which is 0 except for a part.
func (p *Prediction) Start() int { return p.start }

// At returns the distribution of a row's first target.
func (p *Prediction) At(row int) dist.Mixture { return p.Joint(row).Marginal(0) }

// Joint returns the distribution of all of a row's targets.
func (p *Prediction) Joint(row int) (j dist.Joint) {
	p.JointInto(&j, row)
	return j
}

// JointInto is Joint without allocation: it reuses dst's arrays.
// The Transforms are the model's own, and must not be changed.
func (p *Prediction) JointInto(dst *dist.Joint, row int) { p.batch.JointInto(dst, row) }

// Novelty says how unlike the training rows a row's numeric inputs are. About
// one training row in a hundred is above 1.
func (p *Prediction) Novelty(row int) float64 { return p.batch.Novelty(row) }

// Unknown reports whether a row has a value that Notes counts: a category that is new or
// was rare in training, or a blank where training had few. Its distribution allows for that.
func (p *Prediction) Unknown(row int) bool { return p.batch.Surprising(row) }

// Notes has a sentence for each column of the table that held values which the model had never met.
func (p *Prediction) Notes() []string { return p.notes }

// Release lets a later prediction use p's memory, which spares the garbage collector in a loop over parts. It is never
// needed. Nothing may be asked of p afterwards, but the distributions that it has given stay valid.
func (p *Prediction) Release() { p.batch.Release() }

// Predict returns a distribution for each row of t. Columns that aren't inputs are ignored.
func (m *Model) Predict(ctx context.Context, t *table.Table) (p *Prediction, err error) {
	for p, err = range m.predictBy(ctx, t, math.MaxInt) {
		break
	}
	return p, err
}

// PredictParts is Predict for a few thousand rows at a time, in order, so that
// memory doesn't grow with t. Any error in t's cells comes first, and a table
// with no rows gives one empty part.
func (m *Model) PredictParts(ctx context.Context, t *table.Table) iter.Seq2[*Prediction, error] {
	return m.predictBy(ctx, t, 4096)
}

func (m *Model) predictBy(ctx context.Context, t *table.Table, size int) iter.Seq2[*Prediction, error] {
	return func(yield func(*Prediction, error) bool) {
		columns, err := m.saved.ReadInputs(t)
		if err != nil {
			yield(nil, err)
			return
		}
		surprises := m.saved.Encoder.NewSurprises()
		surprises.Add(columns, t.Len(), t.Where)
		notes := surprises.Notes()
		for start := 0; ; start += size {
			end := start + min(size, t.Len()-start)
			batch, err := m.workers.Batch(ctx, columns, start, end)
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(&Prediction{batch, start, notes}, nil) || end == t.Len() {
				return
			}
		}
	}
}

// Surprises counts the values that a model has never met, over the chunks of a
// table. It is not safe for concurrent use.
type Surprises struct {
	schema *schema.Schema
	counts *schema.Surprises
}

// NewSurprises returns an empty count.
func (m *Model) NewSurprises() *Surprises {
	return &Surprises{&m.saved.Schema, m.saved.Encoder.NewSurprises()}
}

// Add counts the rows of the next chunk.
func (s *Surprises) Add(t *table.Table) error {
	columns, err := s.schema.ReadInputs(t)
	if err == nil {
		s.counts.Add(columns, t.Len(), t.Where)
	}
	return err
}

// Notes is [Prediction.Notes] for all the rows so far.
func (s *Surprises) Notes() []string { return s.counts.Notes() }
