package mixden

import (
	"context"
	"errors"
	"iter"
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/table"
)

// A Prediction holds a distribution for each row of a table. It is safe for concurrent use.
type Prediction struct {
	format     ensemble.Format
	transforms []*dist.Transform
	answers    []answer
	start      int
	notes      []string
}

// Len returns the number of rows.
func (p *Prediction) Len() int { return len(p.answers) }

// Start returns the place of the first row in its table, which is 0 except for a part.
func (p *Prediction) Start() int { return p.start }

// At returns the distribution of a row's first target.
func (p *Prediction) At(row int) dist.Mixture { return p.Joint(row).Marginal(0) }

// Joint returns the distribution of all of a row's targets.
func (p *Prediction) Joint(row int) (j dist.Joint) {
	p.JointInto(&j, row)
	return j
}

// JointInto is Joint without allocation: it reuses dst's arrays. The Transforms are the model's own, and must not be changed.
func (p *Prediction) JointInto(dst *dist.Joint, row int) {
	dst.Transforms = p.transforms
	p.format.Unpack(dst, p.answers[row].pool)
}

// Novelty says how unlike the training rows a row's numeric inputs are. About
// one training row in a hundred is above 1.
func (p *Prediction) Novelty(row int) float64 { return p.answers[row].novelty }

// Notes has a sentence for each column of the table that held values which the model had never met.
func (p *Prediction) Notes() []string { return p.notes }

// Predict returns a distribution for each row of t. Columns that aren't inputs are ignored.
func (m *Model) Predict(ctx context.Context, t *table.Table) (p *Prediction, err error) {
	for p, err = range m.parts(ctx, t, math.MaxInt) {
		break
	}
	return p, err
}

// PredictParts is Predict for a few thousand rows at a time, in order, so that
// memory doesn't grow with t. Any error in t's cells comes first, and a table
// with no rows gives one empty part.
func (m *Model) PredictParts(ctx context.Context, t *table.Table) iter.Seq2[*Prediction, error] {
	return m.parts(ctx, t, 64*kernel.Lanes)
}

func (m *Model) parts(ctx context.Context, t *table.Table, size int) iter.Seq2[*Prediction, error] {
	return func(yield func(*Prediction, error) bool) {
		columns, err := m.rawInputs(t)
		if err != nil {
			yield(nil, err)
			return
		}
		crew, notes := m.newCrew(), m.notes(t, columns)
		for start := 0; ; start += size {
			p := &Prediction{m.saved.Ensemble.Format(), m.saved.Transforms, make([]answer, min(size, t.Len()-start)), start, notes}
			if err := p.fill(ctx, crew, columns); err != nil {
				yield(nil, err)
				return
			}
			if !yield(p, nil) || start+p.Len() == t.Len() {
				return
			}
		}
	}
}

func (p *Prediction) fill(ctx context.Context, crew *crew, columns [][]float64) error {
	return crew.eachTile(ctx, p.Len(), func(w *worker, _, from, to int) {
		var rows [kernel.Lanes]int
		for i := range rows {
			rows[i] = p.start + from + i
		}
		kept := make(ensemble.Pool, 0, (to-from)*len(w.members.Pool(0)))
		w.predict(columns, rows[:to-from], func(i int, a answer) {
			if len(a.pool) > cap(kept)-len(kept) {
				kept = nil
			}
			kept = append(kept[len(kept):], a.pool...)
			p.answers[from+i] = answer{kept, a.novelty}
		})
	})
}

// rawInputs returns the raw values of each input: [input][row].
func (m *Model) rawInputs(t *table.Table) (columns [][]float64, err error) {
	if t == nil {
		return nil, errNoTable
	}
	if m.saved.Outcome.Targets == nil {
		return nil, errors.New("the model is empty: Fit, Load and Read make one")
	}
	columns = make([][]float64, len(m.saved.Encoder.Inputs))
	for i := range columns {
		if columns[i], err = m.saved.Encoder.Inputs[i].Raw(t); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (m *Model) notes(t *table.Table, columns [][]float64) []string {
	s := m.NewSurprises()
	s.add(t, columns)
	return s.Notes()
}
