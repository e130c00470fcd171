// Package drift tells whether new rows are like those that a model was trained on. It needs no targets.
//
// Each input, and each target's predicted mean, is set beside its histogram in the model's [profile.Profile]. A column
// has moved if the difference is both large enough to matter and beyond chance. Rows that are unlike the training rows
// only in how their inputs combine show in the share that are novel.
//
// Drift says that the model is being asked new questions. Only scores on rows with known targets can say whether it
// answers them worse, or whether the target has changed while the inputs have not.
package drift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/profile"
	"github.com/mixden/mixden/table"
)

// falseAlarms is the most often that rows of the training kind should raise an alarm, over all the columns together.
const falseAlarms = 0.01

// ErrNoProfile means that a model was saved with no profile of its training rows, and so needs Options.Reference.
var ErrNoProfile = errors.New("the model was saved without a profile of its training rows")

// Options are the flags of mixden drift.
type Options struct {
	// Threshold is the least population stability index that counts as a move. The default is 0.1, which is about that
	// of a shift by a third of a standard deviation.
	Threshold float64 `json:"threshold,omitzero"`
	// Reference holds the rows to compare with, in place of the training rows.
	Reference *table.Table `json:"-"`
}

// A Report says what has moved.
type Report struct {
	Rows int `json:"rows"`
	// Moved is set if any input, any target's predictions or the novelty has moved.
	Moved     bool    `json:"moved"`
	Threshold float64 `json:"threshold"`
	// Inputs lists those that have moved first, and then the rest, each by falling PSI.
	Inputs []Change `json:"inputs"`
	// Predictions has a Change of each column of [profile.Predicted], such as a target's mean. For a model that was
	// merged from parts, it needs Options.Reference.
	Predictions []Change `json:"predictions"`
	Novelty     Novelty  `json:"novelty"`
	// Notes are as for [mixden.Prediction.Notes].
	Notes []string `json:"notes,omitempty"`
}

// Novelty is the share of the rows whose [mixden.Prediction.Novelty] is above 1.
type Novelty struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Moved is set if it has risen by more than five points, and beyond chance.
	Moved bool `json:"moved"`
}

// A Monitor counts new rows, a chunk at a time, in flat memory. It belongs to one goroutine.
type Monitor struct {
	model               *mixden.Model
	threshold           float64
	reference           *profile.Profile
	inputs, predictions []counter
	surprises           *mixden.Surprises
	rows, novel         int
}

// Check returns the Report for one table.
func Check(ctx context.Context, model *mixden.Model, t *table.Table, opts Options) (*Report, error) {
	m, err := NewMonitor(ctx, model, opts)
	if err != nil {
		return nil, err
	}
	if err := m.Add(ctx, t); err != nil {
		return nil, err
	}
	return m.Report()
}

// NewMonitor returns a Monitor with no rows.
func NewMonitor(ctx context.Context, model *mixden.Model, opts Options) (*Monitor, error) {
	if !(opts.Threshold >= 0 && opts.Threshold <= math.MaxFloat64) {
		return nil, fmt.Errorf("the threshold is %v; it must be a positive number, such as 0.1", opts.Threshold)
	}
	m := &Monitor{
		model:     model,
		threshold: cmp.Or(opts.Threshold, 0.1),
		reference: model.Profile(),
		surprises: model.NewSurprises(),
	}
	if opts.Reference != nil {
		var err error
		if m.reference, err = model.ProfileOf(ctx, opts.Reference); err != nil {
			return nil, err
		}
	}
	if m.reference.Coarse {
		return nil, ErrNoProfile
	}
	m.inputs = newCounters(m.reference.Inputs)
	m.predictions = newCounters(m.reference.Predictions)
	return m, nil
}

// Add counts the rows of t.
func (m *Monitor) Add(ctx context.Context, t *table.Table) error {
	if err := m.surprises.Add(t); err != nil {
		return err
	}
	columns, err := profile.Columns(t, m.model.Inputs())
	if err != nil {
		return err
	}
	for part, err := range m.model.PredictParts(ctx, t) {
		if err != nil {
			return err
		}
		m.addPrediction(part)
	}
	for i, column := range columns {
		m.inputs[i].add(column)
	}
	m.rows += t.Len()
	return nil
}

func (m *Monitor) addPrediction(p *mixden.Prediction) {
	m.novel += profile.CountNovel(p)
	columns := profile.Predicted(m.model.Targets(), p)
	for i := range min(len(columns), len(m.predictions)) {
		m.predictions[i].add(columns[i])
	}
}

// Report compares the rows so far with the reference.
func (m *Monitor) Report() (*Report, error) {
	if m.rows == 0 {
		return nil, errors.New("there are no rows to check")
	}
	level := falseAlarms / float64(len(m.inputs)+len(m.predictions)+1)
	r := &Report{Rows: m.rows, Threshold: m.threshold, Novelty: m.novelty(level), Notes: m.surprises.Notes()}
	r.Inputs = m.changes(m.inputs, level)
	r.Predictions = m.changes(m.predictions, level)
	slices.SortStableFunc(r.Inputs, func(a, b Change) int { return cmp.Compare(b.PSI, a.PSI) })
	moved := func(c Change) bool { return c.Moved }
	stayed := func(c Change) bool { return !c.Moved }
	r.Inputs = append(slices.DeleteFunc(slices.Clone(r.Inputs), stayed), slices.DeleteFunc(r.Inputs, moved)...)
	r.Moved = r.Novelty.Moved || slices.ContainsFunc(slices.Concat(r.Inputs, r.Predictions), moved)
	return r, nil
}

func (m *Monitor) changes(counters []counter, level float64) []Change {
	changes := make([]Change, len(counters))
	for i := range counters {
		c := counters[i].change()
		c.Moved = c.Kind != table.Time && c.PSI >= m.threshold && c.P < level
		changes[i] = c
	}
	return changes
}

func (m *Monitor) novelty(level float64) Novelty {
	const tolerated = 0.05
	novel := tally{float64(m.reference.Novel), float64(m.novel)}
	all := tally{float64(m.reference.Rows), float64(m.rows)}
	n := Novelty{Before: novel.before / all.before, After: novel.after / all.after}
	g := gStatistic([]tally{novel, {all.before - novel.before, all.after - novel.after}})
	n.Moved = n.After > n.Before+tolerated && distuv.ChiSquared{K: 1}.Survival(g) < level
	return n
}
