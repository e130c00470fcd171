package explain

import (
	"math"
	"slices"
	"time"

	"github.com/mixden/mixden/table"
)

func take(column *table.Column, rows []int) *table.Column {
	alone, _ := table.New(column) // one column can't clash with another
	return alone.Take(rows).Columns()[0]
}

// join returns the values of two columns of one kind. Unlike [table.Concat] it drops the text that they were read
// from, which every take would otherwise read again.
func join(a, b *table.Column) *table.Column {
	switch a.Kind() {
	case table.Category:
		return table.Categories(a.Name(), slices.Concat(texts(a), texts(b)))
	case table.Time:
		return table.Times(a.Name(), slices.Concat(times(a), times(b)))
	}
	return table.Numbers(a.Name(), slices.Concat(a.Floats(), b.Floats()))
}

func texts(column *table.Column) []string {
	values := make([]string, column.Len())
	for row := range values {
		values[row] = column.Text(row)
	}
	return values
}

func times(column *table.Column) []time.Time {
	values := make([]time.Time, column.Len())
	for row, seconds := range column.Floats() {
		if !math.IsNaN(seconds) {
			whole, fraction := math.Modf(seconds)
			values[row] = time.Unix(int64(whole), int64(fraction*1e9))
		}
	}
	return values
}
