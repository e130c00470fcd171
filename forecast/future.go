package forecast

import (
	"fmt"
	"math"
	"slices"
	"strconv"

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
	o.source, err = m.saved.newSource(&m.saved.Known, t)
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
	ahead, err := m.readFuture(future, history)
	var given outlook
	if err == nil {
		given, err = m.newOutlook(ahead.table, ahead.records)
	}
	if err != nil {
		return nil, fmt.Errorf("the future: %w", err)
	}
	return []outlook{given, own}, nil
}

// addFuture extends each history's known columns over the horizon.
func (f *Forecast) addFuture(future *table.Table) error {
	s := &f.model.saved
	if len(s.Known.Inputs) == 0 {
		if future != nil {
			f.notes = append(f.notes, "the model has no known columns, so the future's rows aren't used")
		}
		return nil
	}
	outlooks, err := f.model.outlooks(f.history, future)
	if err != nil {
		return err
	}
	var unseen []string
	for i, h := range f.histories {
		for input, in := range s.Known.Inputs {
			ahead, err := f.lookUp(outlooks, i, input)
			if err != nil {
				return err
			}
			h.known[input] = append(h.known[input][:h.len()], ahead...)
			isNew := func(c cell) bool { return c.label != "" && c.raw == schema.Unseen }
			if name := strconv.Quote(in.Name); slices.ContainsFunc(ahead, isNew) && !slices.Contains(unseen, name) {
				unseen = append(unseen, name)
			}
		}
		if s.Trained() {
			h.columns.Known = encode(&s.Known, h.known)
		}
	}
	f.note(unseen, "the future has a category that is new, or was rare in training, in %s")
	return nil
}

// lookUp returns a known column's cells over one series' horizon.
func (f *Forecast) lookUp(outlooks []outlook, series, input int) ([]cell, error) {
	s := &f.model.saved
	r := f.records[series]
	first := f.histories[series].len()
	cells := make([]cell, f.Horizon())
	var lacking []string
	for step := range cells {
		found := false
		for i := 0; i < len(outlooks) && !found; i++ {
			row := outlooks[i].row(r.name, r.start+float64(first+step))
			cells[step], found = outlooks[i].columns[input].at(row)
		}
		if !found {
			lacking = append(lacking, s.Clock.Format(f.time(series, first+step)))
		}
	}
	if lacking != nil {
		return nil, fmt.Errorf("column %q is known in advance, and %s has no value of it for %s; "+
			"give them with --future, or ask for a shorter --horizon", s.Known.Inputs[input].Name, r.label(), some(lacking))
	}
	return cells, nil
}
