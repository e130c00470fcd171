package forecast

import (
	"time"

	"github.com/mixden/mixden/table"
)

// time returns the time of a step of a series.
func (f *Forecast) time(series, step int) float64 {
	return f.model.saved.Clock.Time(f.records[series].start + float64(step))
}

func (f *Forecast) timeOfRow(row int) float64 {
	i := row / f.Horizon()
	return f.time(i, f.history.length(f.records[i])+row%f.Horizon())
}

// Time returns a row's time, in the model's zone. It is the zero time if steps are plain numbers, which Keys has.
func (f *Forecast) Time(row int) time.Time {
	if f.model.saved.Keys.Time[0].Kind != table.Time {
		return time.Time{}
	}
	return f.model.saved.Clock.Local(f.timeOfRow(row))
}

// Keys returns a table that labels the rows, with the history's series and time
// columns. Times are text, no longer than they need be: 2024-03, 2024-03-31 or RFC 3339.
func (f *Forecast) Keys() *table.Table {
	k, n := &f.model.saved.Keys, f.Len()
	names, texts, numbers, clocks := make([]string, n), make([]string, n), make([]float64, n), make([]string, n)
	for row := range n {
		names[row], numbers[row] = f.records[row/f.Horizon()].name, f.timeOfRow(row)
		texts[row] = f.model.saved.Clock.Format(numbers[row])
		if at := f.Time(row); len(k.Time) == 2 {
			texts[row], clocks[row], numbers[row] = at.Format(time.DateOnly), at.Format(time.TimeOnly), float64(at.Hour())+float64(60*at.Minute()+at.Second())/3600
		}
	}
	var columns []*table.Column
	if k.Series != nil {
		columns = append(columns, table.Categories(k.Series.Name, names))
	}
	for i, spec := range k.Time {
		if spec.Kind == table.Number {
			columns = append(columns, table.Numbers(spec.Name, numbers))
		} else {
			columns = append(columns, table.Categories(spec.Name, [][]string{texts, clocks}[i]))
		}
	}
	keys, _ := table.New(columns...) // they are the history's own names, which differ
	return keys
}
