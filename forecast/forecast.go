package forecast

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// A Forecast holds a distribution for each step of the horizon, for one series
// after another: step s (from 0) of series i is row i·Horizon + s.
type Forecast struct {
	model       *Model
	history     *panel
	future      *table.Table // may be nil
	records     []*record
	histories   []*history
	predictions []prediction
	dates       dateRange
	notes       []string
}

// Forecast forecasts each series in history from its last target on. The series need not be those that the model was
// fitted to.
//
// The known columns' values over the horizon come from future, which also has the
// series and time columns, or else from later rows of history whose targets are blank. future may be nil.
func (m *Model) Forecast(ctx context.Context, history, future *table.Table) (*Forecast, error) {
	p, err := m.read(history)
	if err != nil {
		return nil, err
	}
	if len(p.records) == 0 {
		return nil, errors.New("the history has no rows")
	}
	m = m.localTo(p)
	f := &Forecast{model: m, history: p, future: future, records: p.records, notes: slices.Clone(p.notes)}
	if f.histories, err = m.saved.histories(p, p.records, m.saved.Trained()); err != nil {
		return nil, err
	}
	for _, h := range f.histories {
		if target := h.lacking(); target >= 0 {
			return nil, fmt.Errorf("%s has no value of %q to forecast from; give it one, or leave its rows out",
				h.record.label(), m.Targets()[target])
		}
	}
	if err := f.addFuture(future); err != nil {
		return nil, err
	}
	if f.predictions, err = m.predict(ctx, f.histories); err != nil {
		return nil, err
	}
	f.dates = newDateRange(f.histories)
	f.noteHistories()
	f.noteFindings()
	f.noteScopes()
	return f, nil
}

// Len returns the number of rows: the horizon times the number of series.
func (f *Forecast) Len() int { return len(f.predictions) * f.Horizon() }

// Horizon returns the number of steps for each series.
func (f *Forecast) Horizon() int { return f.model.Horizon() }

// Targets returns the names of the targets.
func (f *Forecast) Targets() []string { return f.model.Targets() }

// Series returns the names of the series, in order of first appearance in the history. A lone series' name is empty.
func (f *Forecast) Series() []string {
	names := make([]string, len(f.records))
	for i, r := range f.records {
		names[i] = r.name
	}
	return names
}

// At returns the distribution of a row's first target.
func (f *Forecast) At(row int) dist.Mixture { return f.Joint(row).Marginal(0) }

// Joint returns the distribution of all of a row's targets.
func (f *Forecast) Joint(row int) (j dist.Joint) {
	f.JointInto(&j, row)
	return j
}

// JointInto is Joint with less allocation: it reuses dst's arrays.
func (f *Forecast) JointInto(dst *dist.Joint, row int) {
	f.model.joint(dst, &f.predictions[row/f.Horizon()], row%f.Horizon())
}

// Notes has a sentence for each thing about the history or the future that makes the forecast less sure.
func (f *Forecast) Notes() []string { return f.notes }
