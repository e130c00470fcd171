package forecast

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/mixden/mixden/table"
)

var quarterName = regexp.MustCompile(`^(q|qtr|quarter) ?[1-4]$`)

// partColumns returns the columns named for the twelve months or else the four quarters, and which of those they are.
func partColumns(t *table.Table) (columns []*table.Column, part string) {
	var months, quarters []*table.Column
	for _, column := range t.Columns() {
		switch {
		case monthNamed(column.Name()) > 0:
			months = append(months, column)
		case quarterName.MatchString(table.Fold(column.Name())):
			quarters = append(quarters, column)
		}
	}
	switch {
	case len(months) == 12:
		return months, monthPart
	case len(quarters) == 4:
		return quarters, quarterPart
	}
	return nil, ""
}

// labelsAndYears returns the columns before the months or quarters: the one that holds years, and the others.
func (r *roles) labelsAndYears() (labels []string, years string) {
	parts, _ := partColumns(r.table)
	if parts == nil {
		return nil, ""
	}
	columns := r.table.Columns()
	for _, column := range columns[:slices.Index(columns, parts[0])] {
		switch {
		case r.isNamed(column, r.Options.Ignore) || column.IsRowNames() && !holdsYears(column):
		case years == "" && holdsYears(column):
			years = column.Name()
		default:
			labels = append(labels, column.Name())
		}
	}
	return labels, years
}

// hasYearsDown reports whether each row is a year, with its months or quarters across the top.
func (r *roles) hasYearsDown(wanted keyNames) bool {
	_, years := r.labelsAndYears()
	exists := func(name string) bool { return has(r.table, name) }
	return years != "" && !r.Wide && !slices.ContainsFunc(wanted.targets, exists)
}

func (r *roles) yearsLayout(wanted keyNames) (layout, keyNames, error) {
	if len(wanted.targets) > 1 || len(r.Known) > 0 {
		return layout{}, wanted, errors.New("a table with a row for each year holds one target and no known columns")
	}
	labels, years := r.labelsAndYears()
	if wanted.series != nil {
		labels = wanted.series
	}
	_, part := partColumns(r.table)
	l := layout{
		Form:   yearsForm,
		Made:   unusedName(r.table, part),
		Value:  cmp.Or(strings.Join(wanted.targets, ""), unusedName(r.table, valueName)),
		Keep:   append(slices.Clone(labels), years),
		Ignore: r.Options.Ignore,
	}
	return l, keyNames{time: []string{years, l.Made}, series: labels, targets: []string{l.Value}}, nil
}

// stackYears makes a row of each month or quarter that has a value.
func (l *layout) stackYears(t *table.Table) (reshaped, error) {
	stacked, part := partColumns(t)
	if stacked == nil {
		return reshaped{}, fmt.Errorf("the table has no months or quarters across the top, and no columns %q and %q",
			l.Made, l.Value)
	}
	s, err := l.stack(t, stacked, func(int, int) int { return 0 })
	if err != nil {
		return reshaped{}, err
	}
	if part == quarterPart {
		for i, name := range s.names {
			s.names[i] = "Q" + name[len(name)-1:]
		}
	}
	long, err := s.table(table.Categories(l.Made, s.names))
	original := func(rows []int) *table.Table {
		cells := make([][]float64, len(stacked))
		for i := range cells {
			cells[i] = slices.Repeat([]float64{math.NaN()}, t.Len())
		}
		for _, row := range rows {
			cells[s.columns[row]][s.rows[row]] = s.values[row]
		}
		columns := t.Columns()
		for i, column := range stacked {
			columns[slices.Index(columns, column)] = table.Numbers(column.Name(), cells[i])
		}
		blanked, _ := table.New(columns...) // the names and the length are t's
		return blanked.Take(distinctAt(s.rows, rows))
	}
	return reshaped{long: long, stacked: true, notes: s.notes, original: original}, err
}
