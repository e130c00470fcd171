package mixden

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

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
