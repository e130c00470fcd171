package forecast

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mixden/mixden/table"
)

// repeatedTimes is the error for a series that has several rows at one time.
type repeatedTimes struct {
	label  string
	times  []string
	remedy string // a flag that would give each series one row at a time, if one is known
}

func (e *repeatedTimes) Error() string {
	const otherwise = "keep one row for each time, name the columns that tell the series apart with --series"
	return fmt.Sprintf("%s has more than one row at %s; %s, or add the rows up with --sum",
		e.label, some(e.times), cmp.Or(e.remedy, otherwise))
}

func (r *roles) remedyForRepeats(k *keys, zone *time.Location) string {
	if pair := r.dateAndHour(keyNames{series: names(k.Series)}); pair != nil && len(k.Time) == 1 {
		return "to read the hours too, pass --time " + strings.Join(pair, ",")
	}
	if series := r.separatingColumns(k, zone); series != nil {
		return "to tell the series apart, pass --series " + strings.Join(series, ",")
	}
	return ""
}

// separatingColumns returns the columns that split the table into series with no repeated time, or nil. It starts
// with every column that could be a label, and drops those that aren't needed, from the right.
func (r *roles) separatingColumns(k *keys, zone *time.Location) []string {
	const mostColumns = 6
	trial := *k
	trial.Series = slices.Clone(k.Series)
	for _, column := range r.table.Columns() {
		if r.claims.Role(column) == "" && isLabel(column) && len(trial.Series) < mostColumns {
			trial.Series = append(trial.Series, table.Spec{Name: column.Name(), Kind: table.Category})
		}
	}
	count := trial.countSeries(r.table, zone)
	for i := len(trial.Series) - 1; i >= len(k.Series) && count > 0; i-- {
		fewer := trial
		fewer.Series = slices.Delete(slices.Clone(trial.Series), i, i+1)
		if n := fewer.countSeries(r.table, zone); n > 0 {
			trial = fewer
			count = n
		}
	}
	if count == 0 || 2*count > r.table.Len() { // such as an order number
		return nil
	}
	return names(trial.Series)
}

// isLabel reports whether every row has a category or a whole number.
func isLabel(column *table.Column) bool {
	fractional := func(x float64) bool { return x != math.Floor(x) }
	return column.Missing() == 0 && column.Kind() != table.Time && !slices.ContainsFunc(column.Floats(), fractional)
}

// countSeries returns the number of series in a table, or 0 if any has two rows at one time.
func (k *keys) countSeries(t *table.Table, zone *time.Location) int {
	records, err := k.group(t, zone)
	repeats := func(r *record) bool { return len(slices.Compact(r.times)) < len(r.rows) }
	if err != nil || slices.ContainsFunc(records, repeats) {
		return 0
	}
	return len(records)
}
