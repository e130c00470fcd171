package mixden

import (
	"fmt"
	"math"
	"time"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// A Predictor predicts for one row at a time, with no table. Once it has
// answered its first row it allocates nothing. It belongs to one goroutine.
//
// Set every input, then call Predict. Inputs keep their values from row to row.
type Predictor struct {
	worker  *worker
	names   []string
	places  map[string]int
	row     [][]float64 // a column of one value for each input
	set     []bool
	err     error
	novelty float64
}

// NewPredictor returns a Predictor with no input set.
func (m *Model) NewPredictor() *Predictor {
	p := &Predictor{worker: m.newWorker(), places: map[string]int{}, set: make([]bool, len(m.saved.Encoder.Inputs))}
	for i, in := range m.saved.Encoder.Inputs {
		p.names, p.places[in.Name], p.row = append(p.names, in.Name), i, append(p.row, []float64{0})
	}
	return p
}

// SetNumber sets a numeric input. NaN is a missing value.
func (p *Predictor) SetNumber(name string, value float64) {
	if i := p.find(name, table.Number); i >= 0 && math.IsInf(value, 0) {
		p.err = fmt.Errorf("input %q is infinite", name)
	} else if i >= 0 {
		p.row[i][0] = value
	}
}

// SetCategory sets a categorical input. "" is a missing value.
func (p *Predictor) SetCategory(name, value string) {
	if i := p.find(name, table.Category); i >= 0 {
		p.row[i][0] = p.worker.model.saved.Encoder.Inputs[i].Category.Code(value)
	}
}

// SetTime sets an input that is a time. The zero time is a missing value.
func (p *Predictor) SetTime(name string, value time.Time) {
	if i := p.find(name, table.Time); i >= 0 && value.IsZero() {
		p.row[i][0] = math.NaN()
	} else if i >= 0 {
		p.row[i][0] = float64(value.Unix()) + float64(value.Nanosecond())/1e9
	}
}

// find returns the place of an input and marks it as set, or notes an error for Predict and returns -1.
func (p *Predictor) find(name string, kind table.Kind) int {
	i, ok := p.places[name]
	if !ok {
		i = indexOf(p.names, name)
	}
	if i < 0 {
		p.err = fmt.Errorf("the model has no input %q", name)
		return -1
	}
	if is := p.worker.model.saved.Encoder.Inputs[i].Kind; is != kind {
		p.err = fmt.Errorf("input %q is a %v, not a %v", name, is, kind)
		return -1
	}
	p.set[i] = true
	return i
}

// Predict returns the distribution of the first target, which is valid until
// the next prediction. It reports any mistake in setting the inputs since the last.
func (p *Predictor) Predict() (dist.Mixture, error) {
	j, err := p.PredictJoint()
	if err != nil {
		return dist.Mixture{}, err
	}
	return p.worker.marginal(j, 0), nil
}

// PredictJoint is Predict for all the targets.
func (p *Predictor) PredictJoint() (j dist.Joint, err error) {
	if err, p.err = p.err, nil; err != nil {
		return j, err
	}
	for i, set := range p.set {
		if !set {
			return j, fmt.Errorf("input %q was never set", p.names[i])
		}
	}
	p.worker.predict(p.row, []int{0}, func(_ int, a answer) { j, p.novelty = p.worker.unpack(a.pool), a.novelty })
	return j, nil
}

// Novelty is Prediction.Novelty for the last prediction.
func (p *Predictor) Novelty() float64 { return p.novelty }
