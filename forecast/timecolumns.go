package forecast

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mixden/mixden/table"
)

// defaultTime names the columns of times where the user has named none. It is empty if the table has none.
func (r *roles) defaultTime(taken keyNames) ([]string, error) {
	if pair := r.dateAndHour(taken); pair != nil {
		if r.Sum != "" && r.Sum != hourPart {
			return pair[:1], nil
		}
		return pair, nil
	}
	names := timeColumns(r.table, taken)
	columns, _ := columnsNamed(r.table, names) // they were just found
	if len(columns) > 1 && !slices.ContainsFunc(columns, holdsYears) {
		return nil, fmt.Errorf("the table has %d columns of times (%s); name the one to use with --time",
			len(columns), quoted(names))
	}
	return names, nil
}

// dateAndHour returns the table's only column of whole dates and its only one of hours or times of day, or nil.
func (r *roles) dateAndHour(taken keyNames) []string {
	claimed := slices.Concat(taken.series, taken.targets, r.Known, r.Options.Ignore)
	var dates, hours []string
	for _, column := range r.table.Columns() {
		switch {
		case r.isNamed(column, claimed):
		case holdsHours(column):
			hours = append(hours, column.Name())
		case column.Kind() != table.Time:
		case holdsWholeDates(column):
			dates = append(dates, column.Name())
		default:
			return nil
		}
	}
	if len(dates) != 1 || len(hours) != 1 {
		return nil
	}
	return append(dates, hours...)
}

func holdsHours(column *table.Column) bool {
	if column.Kind() != table.Time {
		return column.Kind() == table.Number && partNames[table.Fold(column.Name())] == hourPart
	}
	// A time with no date is read as one on the first day of 1970.
	const twoDays = 48 * 60 * 60
	return !slices.ContainsFunc(column.Floats(), func(t float64) bool { return math.Abs(t) > twoDays })
}

func holdsWholeDates(column *table.Column) bool {
	zone, err := time.LoadLocation(column.Spec().Zone)
	pastMidnight := func(t float64) bool { return hourOf(time.Unix(int64(t), 0).In(zone)) > 0 && !math.IsNaN(t) }
	return err == nil && !slices.ContainsFunc(column.Floats(), pastMidnight)
}

// timeColumns returns the columns that may hold the times: those of dates or, if there are none, those named so.
func timeColumns(t *table.Table, taken keyNames) []string {
	var dates, named, parts []string
	years := false
	for _, column := range t.Columns() {
		name := column.Name()
		switch {
		case isNamed(t, column, slices.Concat(taken.series, taken.targets)):
		case column.Kind() == table.Time:
			dates = append(dates, name)
		case slices.Contains([]string{"t", "time", "date", "ds", "period", "step", "timestamp"}, table.Fold(name)):
			named = append(named, name)
		case partNames[table.Fold(name)] != "":
			parts = append(parts, name)
			years = years || holdsYears(column)
		}
	}
	switch {
	case dates != nil:
		return dates
	case years:
		return slices.Concat(parts, named)
	case named != nil:
		return named
	}
	return parts
}
