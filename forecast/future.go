package forecast

import (
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

// An outlook is a table in which to look up the known columns' future values.
type outlook struct {
	source
	records map[string]*record // by name, and by its table.Fold
}

func (m *Model) newOutlook(t *table.Table, records []*record) (o outlook, err error) {
	o.records = map[string]*record{}
	for _, r := range records {
		o.records[table.Fold(r.name)] = r
	}
	for _, r := range records {
		o.records[r.name] = r
	}
	o.source, err = newSource(&m.saved.Known, t)
	return o, err
}

// row returns the row of a series at a position, or gap.
func (o outlook) row(name string, position float64) int {
	r, ok := o.records[name]
	if !ok {
		r, ok = o.records[table.Fold(name)]
	}
	if !ok || math.Abs(math.Remainder(position-r.start, 1)) > 0.25 {
		return gap
	}
	return r.row(int(math.Round(position - r.start)))
}

// outlooks returns the places to look in: the future, if there is one, and then the history.
func (m *Model) outlooks(history *panel, future *table.Table) ([]outlook, error) {
	own, err := m.newOutlook(history.table, history.records)
	if err != nil || future == nil {
		return []outlook{own}, err
	}
	records, err := m.saved.Keys.group(future, m.saved.Clock.Zone)
	if err == nil {
		err = place(future, records, &m.saved.Clock)
	}
	var given outlook
	if err == nil {
		given, err = m.newOutlook(future, records)
	}
	if err != nil {
		return nil, fmt.Errorf("the future: %w", err)
	}
	return []outlook{given, own}, nil
}

// addFuture extends each track's known columns over the horizon.
func (f *Forecast) addFuture(history *panel, future *table.Table) error {
	known := &f.model.saved.Known
	if len(known.Inputs) == 0 {
		if future != nil {
			f.notes = append(f.notes, "the model has no known columns, so the future's rows aren't used")
		}
		return nil
	}
	outlooks, err := f.model.outlooks(history, future)
	if err != nil {
		return err
	}
	steps := make([]int, f.Horizon())
	for step := range steps {
		steps[step] = step
	}
	var unseen []string
	for i, t := range f.tracks {
		ahead := source{known, make([][]float64, len(known.Inputs))}
		for input, in := range known.Inputs {
			if ahead.columns[input], err = f.lookUp(outlooks, i, input); err != nil {
				return err
			}
			if name := fmt.Sprintf("%q", in.Name); in.Category != nil && slices.Contains(ahead.columns[input], schema.Unseen) && !slices.Contains(unseen, name) {
				unseen = append(unseen, name)
			}
		}
		t.Known.Values = append(t.Known.Values[:t.Len()*t.Known.Width], ahead.encode(steps).Values...)
	}
	f.note(unseen, "the future has a category that is new, or was rare in training, in %s")
	return nil
}

// lookUp returns a known column's raw values over one series' horizon.
func (f *Forecast) lookUp(outlooks []outlook, series, input int) ([]float64, error) {
	r, first, in := f.records[series], f.tracks[series].Len(), &f.model.saved.Known.Inputs[input]
	values := make([]float64, f.Horizon())
	var lacking []string
	for step := range values {
		found := slices.ContainsFunc(outlooks, func(o outlook) bool {
			row := o.row(r.name, r.start+float64(first+step))
			if row == gap {
				return false
			}
			values[step] = o.columns[input][row]
			return !math.IsNaN(values[step]) || blankMeans(in)
		})
		if !found {
			lacking = append(lacking, f.model.saved.Clock.Format(f.time(series, first+step)))
		}
	}
	if lacking != nil {
		return nil, fmt.Errorf("column %q is known in advance, and %s has no value of it for %s; give them with --future, or ask for a shorter --horizon", in.Name, r.label(), some(lacking))
	}
	return values, nil
}
