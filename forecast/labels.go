package forecast

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/table"
)

// time returns the time of a step of a series.
func (f *Forecast) time(series, step int) float64 {
	return f.history.clock.Time(f.records[series].start + float64(step))
}

func (f *Forecast) timeOfRow(row int) float64 {
	i := row / f.Horizon()
	return f.time(i, f.history.length(f.records[i])+row%f.Horizon())
}

// Time returns a row's time, in the model's zone. It is the zero time if steps are plain numbers, which Keys has.
func (f *Forecast) Time(row int) time.Time {
	if !f.model.saved.Keys.dated() {
		return time.Time{}
	}
	return f.history.clock.Local(f.timeOfRow(row))
}

// Keys returns a table that labels the rows, with the history's series and time columns. Times are text, no longer
// than they need be: 2024-03, 2024-W09, 2024-03-31 or RFC 3339.
func (f *Forecast) Keys() *table.Table {
	k := &f.model.saved.Keys
	var columns []*table.Column
	for i, spec := range k.Series {
		labels := make([]string, f.Len())
		for row := range labels {
			labels[row] = f.records[row/f.Horizon()].labels[i]
		}
		columns = append(columns, table.Categories(spec.Name, labels))
	}
	times := make([]float64, f.Len())
	for row := range times {
		times[row] = f.timeOfRow(row)
	}
	// The names are the history's own, which differ.
	keys, _ := table.New(append(columns, k.timeColumns(times, f.history.clock)...)...)
	return keys
}

// GroupKeys is Keys for the sums of the Groups by some columns: step s of group i is row i·Horizon + s.
func (f *Forecast) GroupKeys(by ...string) (*table.Table, error) {
	groups, err := f.Groups(by...)
	if err != nil {
		return nil, err
	}
	labels := make([][]string, len(by))
	var times []float64
	for _, group := range groups {
		for step := range f.Horizon() {
			times = append(times, f.timeOfRow(group.Series[0]*f.Horizon()+step))
			for i, label := range group.Labels {
				labels[i] = append(labels[i], label)
			}
		}
	}
	var columns []*table.Column
	for i, name := range by {
		columns = append(columns, table.Categories(name, labels[i]))
	}
	return table.New(append(columns, f.model.saved.Keys.timeColumns(times, f.history.clock)...)...)
}

// timeColumns writes times in the columns that they were read from.
func (k *keys) timeColumns(times []float64, clock *calendar.Clock) []*table.Column {
	columns := make([]*table.Column, len(k.Time))
	for i, spec := range k.Time {
		if spec.Kind == table.Number {
			columns[i] = table.Numbers(spec.Name, mapTimes(times, func(t float64) float64 { return k.number(i, t, clock) }))
		} else {
			columns[i] = table.Categories(spec.Name, mapTimes(times, func(t float64) string { return k.text(i, t, clock) }))
		}
	}
	return columns
}

// mapTimes applies a function to each time, but only once to each distinct one.
func mapTimes[T any](times []float64, function func(float64) T) []T {
	results := make([]T, len(times))
	known := map[float64]T{}
	for i, t := range times {
		result, ok := known[t]
		if !ok {
			result = function(t)
			known[t] = result
		}
		results[i] = result
	}
	return results
}

// number returns what a column of numbers holds for a time.
func (k *keys) number(column int, t float64, clock *calendar.Clock) float64 {
	switch {
	case k.Parts != nil:
		return k.partOf(clock.Local(t), k.Parts[column])
	case column == 1:
		return hourOf(clock.Local(t))
	}
	return t
}

// text returns what any other column holds for a time.
func (k *keys) text(column int, t float64, clock *calendar.Clock) string {
	at := clock.Local(t)
	switch {
	case k.Parts != nil && k.Parts[column] == monthPart:
		return at.Format("Jan")
	case k.Parts != nil && k.Parts[column] == quarterPart:
		return fmt.Sprint("Q", k.partOf(at, quarterPart))
	case k.Parts != nil:
		return fmt.Sprint(k.partOf(at, k.Parts[column]))
	case k.Weeks && at.Weekday() == time.Monday && clock.Unit != calendar.Month:
		year, week := at.ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, week)
	case len(k.Time) == 1:
		return clock.Format(t)
	case column == 0:
		return at.Format(time.DateOnly)
	}
	return at.Format(time.TimeOnly)
}

// Column returns the numbers that the history or the future holds for each row of the forecast, such as the stock on
// hand. Each comes from the future's row for that series and step, or else from the history's. Failing both, it is the
// one value that the history holds for the series, or NaN if there are several or none.
func (f *Forecast) Column(name string) (*table.Column, error) {
	panels := []*panel{f.history}
	if f.future != nil && has(f.future, name) {
		ahead, err := f.model.readFuture(f.future, f.history)
		if err != nil {
			return nil, fmt.Errorf("the future: %w", err)
		}
		panels = []*panel{ahead, f.history}
	}
	values := slices.Repeat([]float64{math.NaN()}, f.Len())
	for _, p := range panels {
		if p != panels[0] && !has(p.table, name) {
			break
		}
		column, err := p.table.Column(name)
		if err != nil {
			return nil, err
		}
		spec := column.Spec()
		spec.Kind = table.Number
		if column, err = column.As(spec); err != nil {
			return nil, err
		}
		f.fillFrom(values, p, column.Floats())
	}
	return table.Numbers(name, values), nil
}

// fillFrom sets the rows that are still NaN from a column of a panel.
func (f *Forecast) fillFrom(values []float64, p *panel, column []float64) {
	byName := map[string]*record{}
	for _, r := range p.records {
		byName[r.name] = r
	}
	for series, own := range f.records {
		r := byName[own.name]
		if r == nil {
			continue
		}
		only := math.NaN()
		if p == f.history {
			only = onlyValue(column, r.rows)
		}
		first := int(math.Round(own.start-r.start)) + f.history.length(own)
		for step := range f.Horizon() {
			value := &values[series*f.Horizon()+step]
			if row := r.row(first + step); row != gap && math.IsNaN(*value) {
				*value = column[row]
			}
			if math.IsNaN(*value) {
				*value = only
			}
		}
	}
}

// onlyValue returns the value that all the rows have that have one, or NaN.
func onlyValue(column []float64, rows []int) float64 {
	only := math.NaN()
	for _, row := range rows {
		switch value := column[row]; {
		case math.IsNaN(only):
			only = value
		case value != only && !math.IsNaN(value):
			return math.NaN()
		}
	}
	return only
}
