package forecast

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

// A record is one series' rows of a table, in order of time.
type record struct {
	name   string
	labels []string // one for each column that tells the series apart
	rows   []int
	times  []float64

	start float64 // the position of the first row, on the clock
	steps []int   // the row at each step from there, or gap
	zeros []bool  // for each step, whether its gap means 0; nil if none does
}

const gap = -1

// row returns the row at a step, or gap.
func (r *record) row(step int) int {
	if step < 0 || step >= len(r.steps) {
		return gap
	}
	return r.steps[step]
}

// isZero reports whether a step has no row, and that means 0.
func (r *record) isZero(step int) bool { return step >= 0 && step < len(r.zeros) && r.zeros[step] }

// label starts a message about the series.
func (r *record) label() string {
	if r.name == "" {
		return "the series"
	}
	return fmt.Sprintf("series %q", r.name)
}

// stepsBefore returns how many steps of a record, had it no end, would come before a position.
func (r *record) stepsBefore(position float64) int {
	return int(min(max(math.Ceil(position-r.start-calendar.Tolerance), 0), math.MaxInt32))
}

// group returns the series of a table, in order of first appearance, each with its rows in order of time.
func (k *keys) group(t *table.Table, zone *time.Location) ([]*record, error) {
	times, err := k.times(t, zone)
	if err != nil {
		return nil, err
	}
	records, err := groupRows(t, k.Series)
	for _, r := range records {
		r.sort(times, zone, k.dated() && k.Sum == "")
	}
	return records, err
}

// groupRows returns a record for each combination of the columns' values, with its rows in the table's order.
func groupRows(t *table.Table, series []table.Spec) ([]*record, error) {
	groups := make([]int32, t.Len())
	columns := make([]*table.Column, len(series))
	for i, spec := range series {
		column, err := schema.Column(t, spec)
		if err != nil {
			return nil, err
		}
		if row := slices.Index(column.Codes(), -1); row >= 0 {
			return nil, fmt.Errorf("%s: column %q is blank; every row needs its series", t.Where(row), column.Name())
		}
		columns[i] = column
		subdivide(groups, column.Codes())
	}
	var records []*record
	for row, group := range groups {
		if int(group) == len(records) {
			records = append(records, newRecord(columns, row))
		}
		records[group].rows = append(records[group].rows, row)
	}
	return records, nil
}

// subdivide splits groups by their rows' codes, and numbers them in order of first appearance.
func subdivide(groups, codes []int32) {
	numbers := map[[2]int32]int32{}
	for row, code := range codes {
		pair := [2]int32{groups[row], code}
		number, ok := numbers[pair]
		if !ok {
			number = int32(len(numbers))
			numbers[pair] = number
		}
		groups[row] = number
	}
}

// newRecord names a row's series. Several labels are joined by slashes, with quotes around any that holds one.
func newRecord(columns []*table.Column, row int) *record {
	r := new(record)
	var parts []string
	for _, column := range columns {
		label := column.Text(row)
		r.labels = append(r.labels, label)
		if len(columns) > 1 && strings.ContainsAny(label, `/"`) {
			label = strconv.Quote(label)
		}
		parts = append(parts, label)
	}
	r.name = strings.Join(parts, "/")
	return r
}

// sort puts the rows in order of time. With twins, a local time that is given twice because the clocks went back is
// both its times, in turn.
func (r *record) sort(times []float64, zone *time.Location, twins bool) {
	sortRows := func() {
		byTime := func(a, b int) int { return cmp.Compare(times[a], times[b]) }
		if !slices.IsSortedFunc(r.rows, byTime) {
			slices.SortStableFunc(r.rows, byTime)
		}
	}
	sortRows()
	for i := 1; i < len(r.rows) && twins; i++ {
		first := times[r.rows[i-1]]
		if first == times[r.rows[i]] {
			twin, _ := calendar.Twin(first, zone)
			times[r.rows[i-1]] = min(first, twin)
			times[r.rows[i]] = max(first, twin)
		}
	}
	sortRows()
	r.times = make([]float64, len(r.rows))
	for i, row := range r.rows {
		r.times[i] = times[row]
	}
}
