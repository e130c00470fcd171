package forecast

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/table"
)

// A reshaped is a table in the long form, with the way back to the user's own.
type reshaped struct {
	long    *table.Table
	stacked bool // from a wide form
	notes   []string
	// original returns the part of the user's table that gave some rows of long, which ascend.
	original func(rows []int) *table.Table
}

// reshape gives a table the long form, unless it has it already.
func (l *layout) reshape(t *table.Table) (reshaped, error) {
	switch {
	case l.Form == longForm || has(t, l.Made) && (l.Value == "" || has(t, l.Value)):
		return reshaped{long: t, original: t.Take}, nil
	case l.Form == numberedForm:
		long, err := withSteps(t, l.Made, l.Keep)
		return reshaped{long: long, original: t.Take}, err
	case l.Form == countedForm:
		long, err := table.New(append(t.Columns(), table.Numbers(l.Made, slices.Repeat([]float64{1}, t.Len())))...)
		return reshaped{long: long, original: t.Take}, err
	case l.Form == columnsForm:
		return l.stackColumns(t)
	case l.Form == yearsForm:
		return l.stackYears(t)
	}
	return l.stackPeriods(t)
}

// withSteps adds a column that numbers each series' rows from 1.
func withSteps(t *table.Table, name string, series []string) (*table.Table, error) {
	specs := make([]table.Spec, len(series))
	for i := range specs {
		specs[i] = table.Spec{Name: series[i], Kind: table.Category}
	}
	records, err := groupRows(t, specs)
	if err != nil {
		return nil, err
	}
	steps := make([]float64, t.Len())
	for _, r := range records {
		for i, row := range r.rows {
			steps[row] = float64(i + 1)
		}
	}
	return table.New(append(t.Columns(), table.Numbers(name, steps))...)
}

// stackColumns makes each column of numbers a series.
func (l *layout) stackColumns(t *table.Table) (reshaped, error) {
	stacked, err := columnsNamed(t, l.Only)
	if err != nil {
		return reshaped{}, err
	}
	for _, column := range t.Columns() {
		unclaimed := !isNamed(t, column, l.Keep) && !isNamed(t, column, l.Ignore) && !column.IsRowNames()
		if len(l.Only) == 0 && unclaimed && column.Kind() == table.Number {
			stacked = append(stacked, column)
		}
	}
	if len(stacked) == 0 {
		return reshaped{}, errors.New("--wide takes each column of numbers for a series, and the table has none")
	}
	source := t
	if len(l.Keep) > 0 && !has(t, l.Keep[0]) && l.Keep[0] == unusedName(t, stepName) {
		if source, err = withSteps(t, l.Keep[0], nil); err != nil {
			return reshaped{}, err
		}
	}
	s, err := l.stack(source, stacked, func(row, _ int) int { return row })
	if err != nil {
		return reshaped{}, err
	}
	long, err := s.table(table.Categories(l.Made, s.names))
	original := func(rows []int) *table.Table { return t.Take(distinctAt(s.rows, rows)) }
	return reshaped{long: long, stacked: true, notes: s.notes, original: original}, err
}

// stackPeriods makes each row a series.
func (l *layout) stackPeriods(t *table.Table) (reshaped, error) {
	stacked := periodColumns(t, l.Keep)
	if len(stacked) == 0 {
		return reshaped{}, fmt.Errorf("the table has no periods across the top, and no columns %q and %q", l.Made, l.Value)
	}
	s, err := l.stack(t, stacked, func(_, column int) int { return column })
	if err != nil {
		return reshaped{}, err
	}
	times := table.Categories(l.Made, s.names)
	if numbers, err := times.As(table.Spec{Kind: table.Number}); err == nil {
		times = numbers
	}
	long, err := s.table(times)
	original := func(rows []int) *table.Table {
		columns := slices.DeleteFunc(t.Columns(), func(c *table.Column) bool { return slices.Contains(stacked, c) })
		for _, i := range distinctAt(s.columns, rows) {
			columns = append(columns, stacked[i])
		}
		part, _ := table.New(columns...) // some of a table's columns are a table
		return part
	}
	return reshaped{long: long, stacked: true, notes: s.notes, original: original}, err
}

// periodColumns returns the columns whose names are times or numbers, but for those to keep.
func periodColumns(t *table.Table, keep []string) []*table.Column {
	return slices.DeleteFunc(t.Columns(), func(column *table.Column) bool {
		return isNamed(t, column, keep) || !isStepNumber(column.Name()) && !isTime(column.Name())
	})
}

// isStepNumber reports whether a name is a whole number that is no year and spells no date.
func isStepNumber(name string) bool {
	number, err := strconv.Atoi(name)
	return err == nil && number >= 0 && number < 1900_00 && !calendar.IsYear(float64(number))
}

func isTime(name string) bool {
	return slices.ContainsFunc([]string{"", "dmy", "mdy", "my", "yw"}, func(order string) bool {
		times, err := table.Categories("name", []string{name}).As(table.Spec{Kind: table.Time, DateOrder: order})
		return err == nil && times.Missing() == 0
	})
}

// A stack lists the cells of some columns, one column after another.
type stack struct {
	kept          *table.Table
	value         string
	rows, columns []int // where each cell was
	names         []string
	values        []float64
	notes         []string
}

// stack lists the cells of the columns. A blank cell is a step with no row, and is left out. But those of a period
// that no series has reached stay, since their rows may hold known columns.
func (l *layout) stack(t *table.Table, columns []*table.Column, period func(row, column int) int) (*stack, error) {
	values := make([][]float64, len(columns))
	reached := map[int]bool{}
	for i, column := range columns {
		spec := column.Spec()
		spec.Kind = table.Number
		numbers, err := column.As(spec)
		if err != nil {
			return nil, err
		}
		values[i] = numbers.Floats()
		for row, value := range values[i] {
			if !math.IsNaN(value) {
				reached[period(row, i)] = true
			}
		}
	}
	s := &stack{value: l.Value}
	var empty []string
	for i, column := range columns {
		if !slices.ContainsFunc(values[i], func(value float64) bool { return !math.IsNaN(value) }) {
			empty = append(empty, column.Name())
			continue
		}
		for row, value := range values[i] {
			if !math.IsNaN(value) || !reached[period(row, i)] {
				s.rows = append(s.rows, row)
				s.columns = append(s.columns, i)
				s.names = append(s.names, column.Name())
				s.values = append(s.values, value)
			}
		}
	}
	if empty != nil {
		s.notes = append(s.notes, "columns with no values are left out: "+quoted(empty))
	}
	return s, s.keep(l, t, columns)
}

// keep picks the columns that stay beside the stacked ones, and notes those that the user didn't choose to leave out.
func (s *stack) keep(l *layout, t *table.Table, stacked []*table.Column) (err error) {
	isStacked := map[*table.Column]bool{}
	for _, column := range stacked {
		isStacked[column] = true
	}
	var kept []*table.Column
	var others []string
	for _, column := range t.Columns() {
		switch {
		case isNamed(t, column, l.Keep):
			kept = append(kept, column)
		case !isStacked[column] && l.Only == nil && !isNamed(t, column, l.Ignore) && !column.IsRowNames():
			others = append(others, column.Name())
		}
	}
	if others != nil {
		s.notes = append(s.notes, "columns that hold no series or period are left out: "+quoted(others))
	}
	s.kept, err = table.New(kept...)
	return err
}

func (s *stack) table(made *table.Column) (*table.Table, error) {
	return table.New(append(s.kept.Take(s.rows).Columns(), made, table.Numbers(s.value, s.values))...)
}

// distinctAt returns the distinct values at some indexes, in order.
func distinctAt(values, indexes []int) []int {
	picked := make([]int, len(indexes))
	for i, index := range indexes {
		picked[i] = values[index]
	}
	slices.Sort(picked)
	return slices.Compact(picked)
}
