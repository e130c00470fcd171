package mixden

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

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

// A Predictor predicts for one row at a time, with no table, and reads values as
// Predict does: a missing marker of the training file is missing here too. Once it has
// answered its first row, it allocates only to look up a spelling that is new to it.
// It belongs to one goroutine.
//
// Set every input, then call Predict. Inputs keep their values from row to row.
type Predictor struct {
	worker  *predict.Worker
	encoder *schema.Encoder
	names   []string
	places  map[string]int
	codes   map[spelling]float64 // the raw values of recent categories

	raw     []float64
	columns [][]float64 // raw, as a table of one row
	set     []bool
	err     error

	novelty float64
	unknown bool
}

type spelling struct {
	input int
	text  string
}

// NewPredictor returns a Predictor with no input set.
func (m *Model) NewPredictor() *Predictor {
	inputs := m.Inputs()
	p := &Predictor{
		worker:  m.saved.NewWorker(),
		encoder: &m.saved.Encoder,
		places:  map[string]int{},
		codes:   map[spelling]float64{},
		raw:     make([]float64, len(inputs)),
		set:     make([]bool, len(inputs)),
	}
	for i, input := range inputs {
		p.names = append(p.names, input.Name)
		p.places[input.Name] = i
		p.columns = append(p.columns, p.raw[i:i+1])
	}
	return p
}

// SetNumber sets a numeric input. NaN is a missing value.
func (p *Predictor) SetNumber(name string, value float64) {
	i, ok := p.find(name, table.Number)
	if ok && math.IsInf(value, 0) {
		p.err = fmt.Errorf("input %q is infinite", name)
	} else if ok {
		p.raw[i] = p.encoder.Inputs[i].RawNumber(value)
		p.err = cmp.Or(p.err, p.encoder.Inputs[i].CheckExposure(p.raw[i]))
	}
}

// SetCategory sets a categorical input. "" is a missing value.
func (p *Predictor) SetCategory(name, value string) {
	i, ok := p.find(name, table.Category)
	if !ok {
		return
	}
	in := &p.encoder.Inputs[i]
	if p.raw[i], ok = in.Category.Level(value); ok {
		return
	}
	if p.raw[i], ok = p.codes[spelling{i, value}]; ok {
		return
	}
	const mostSpellings = 4096
	if len(p.codes) == mostSpellings {
		clear(p.codes)
	}
	raw, err := in.RawCategory(value)
	if err != nil {
		p.err = err
		return
	}
	p.raw[i] = raw
	p.codes[spelling{i, value}] = raw
}

// SetTime sets an input that is a time. The zero time is a missing value.
func (p *Predictor) SetTime(name string, value time.Time) {
	if i, ok := p.find(name, table.Time); ok {
		p.raw[i] = p.encoder.Inputs[i].RawTime(value)
	}
}

// find returns the place of an input and marks it as set, or notes an error for Predict.
func (p *Predictor) find(name string, kind table.Kind) (int, bool) {
	i, ok := p.places[name]
	if !ok {
		i = schema.IndexOf(p.names, name)
	}
	if i < 0 {
		p.err = fmt.Errorf("the model has no input %q", name)
		return 0, false
	}
	if is := p.encoder.Inputs[i].Kind; is != kind {
		p.err = fmt.Errorf("input %q is a %v, not a %v", name, is, kind)
		return 0, false
	}
	p.set[i] = true
	return i, true
}

// Predict returns the distribution of the first target, which is valid until
// the next prediction. It reports any mistake in setting the inputs since the last.
func (p *Predictor) Predict() (dist.Mixture, error) {
	j, err := p.PredictJoint()
	if err != nil {
		return dist.Mixture{}, err
	}
	return p.worker.Marginal(j, 0), nil
}

// PredictJoint is Predict for all the targets.
func (p *Predictor) PredictJoint() (j dist.Joint, err error) {
	err = p.err
	p.err = nil
	if err != nil {
		return j, err
	}
	if i := slices.Index(p.set, false); i >= 0 {
		return j, fmt.Errorf("input %q was never set", p.names[i])
	}
	p.unknown = p.encoder.Surprising(p.raw)
	p.worker.Predict(p.columns, []int{0}, func(_ int, a predict.Answer) {
		j = p.worker.Joint(a)
		p.novelty = a.Novelty
	})
	return j, nil
}

// Novelty is [Prediction.Novelty] for the last prediction.
func (p *Predictor) Novelty() float64 { return p.novelty }

// Unknown is [Prediction.Unknown] for the last prediction.
func (p *Predictor) Unknown() bool { return p.unknown }
