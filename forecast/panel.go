package forecast

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

// keys describes the columns that place a row, and those that are forecast.
type keys struct {
	Time    []table.Spec `json:"time"`
	Series  *table.Spec  `json:"series,omitempty"`
	Targets []table.Spec `json:"targets"`
}

// A record is one series' rows of a table, in order of time.
type record struct {
	name  string
	rows  []int
	times []float64

	start float64 // the position of the first row, on the clock
	steps []int   // the row at each step from there, or gap
}

const gap = -1

// row returns the row at a step, or gap.
func (r *record) row(step int) int {
	if step < 0 || step >= len(r.steps) {
		return gap
	}
	return r.steps[step]
}

// label starts a message about the series.
func (r *record) label() string {
	if r.name == "" {
		return "the series"
	}
	return fmt.Sprintf("series %q", r.name)
}

// times returns each row's time.
func (k *keys) times(t *table.Table, zone *time.Location) ([]float64, error) {
	var times []float64
	for i, spec := range k.Time {
		column, err := schema.Column(t, spec)
		if err != nil {
			return nil, err
		}
		values := column.Floats()
		if row := slices.IndexFunc(values, func(x float64) bool { return !(math.Abs(x) < 1e18) }); row >= 0 {
			return nil, fmt.Errorf("%s: column %q: %q is no time; every row needs one", t.Where(row), spec.Name, column.Text(row))
		}
		if i == 0 {
			times = slices.Clone(values)
			continue
		}
		for row, hours := range values {
			if spec.Kind == table.Time {
				at := time.Unix(int64(hours), 0).In(zone)
				hours = float64(at.Hour()) + float64(60*at.Minute()+at.Second())/3600
			}
			if hours < 0 || hours > 24 {
				return nil, fmt.Errorf("%s: column %q: %v is no hour from 0 to 24", t.Where(row), spec.Name, hours)
			}
			times[row] = calendar.AtHour(times[row], hours, zone)
		}
	}
	return times, nil
}

// group returns the series of a table, in order of first appearance.
func (k *keys) group(t *table.Table, zoneName string) ([]*record, error) {
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		return nil, err
	}
	times, err := k.times(t, zone)
	if err != nil {
		return nil, err
	}
	names, codes := []string{""}, make([]int32, t.Len())
	if k.Series != nil {
		column, err := schema.Column(t, *k.Series)
		if err != nil {
			return nil, err
		}
		if names, codes = column.Levels(), column.Codes(); slices.Contains(codes, -1) {
			return nil, fmt.Errorf("%s: column %q is blank; every row needs its series", t.Where(slices.Index(codes, -1)), column.Name())
		}
	}
	var records []*record
	byCode := make([]*record, len(names))
	for row, code := range codes {
		if byCode[code] == nil {
			byCode[code] = &record{name: names[code]}
			records = append(records, byCode[code])
		}
		byCode[code].rows = append(byCode[code].rows, row)
	}
	for _, r := range records {
		r.sort(times, zone, k.Time[0].Kind == table.Time)
	}
	return records, nil
}

// sort puts the rows in order of time. A local time that is given twice because the clocks went back is both its times, in turn.
func (r *record) sort(times []float64, zone *time.Location, dated bool) {
	byTime := func(a, b int) int { return cmp.Compare(times[a], times[b]) }
	slices.SortStableFunc(r.rows, byTime)
	for i := 1; i < len(r.rows) && dated; i++ {
		if first, second := &times[r.rows[i-1]], &times[r.rows[i]]; *first == *second {
			twin, _ := calendar.Twin(*first, zone)
			*first, *second = min(*first, twin), max(*first, twin)
		}
	}
	slices.SortStableFunc(r.rows, byTime)
	for _, row := range r.rows {
		r.times = append(r.times, times[row])
	}
}

// place puts each record's rows on the clock's steps.
func place(t *table.Table, records []*record, clock *calendar.Clock) error {
	room := float64(200_000 + 10*t.Len()) // in steps, so that one mistyped year can't exhaust memory
	for _, r := range records {
		r.start, r.steps = clock.Position(r.times[0]), nil
		var repeats []string
		for i, row := range r.rows {
			step, ok := clock.Steps(r.start, r.times[i])
			switch skipped := step - float64(len(r.steps)); {
			case !ok:
				return fmt.Errorf("%s: %s has steps of %v from %s, and %s is on none of them; correct it, or resample the series",
					t.Where(row), r.label(), clock, clock.Format(r.times[0]), clock.Format(r.times[i]))
			case skipped < 0:
				repeats = append(repeats, fmt.Sprintf("%s (%s and %s)", clock.Format(r.times[i]), t.Where(r.rows[i-1]), t.Where(row)))
			case skipped > room:
				return fmt.Errorf("%s: %s jumps from %s to %s, which leaves nearly all of its steps of %v empty; correct the times, or leave the earlier rows out",
					t.Where(row), r.label(), clock.Format(r.times[i-1]), clock.Format(r.times[i]), clock)
			default:
				r.steps, room = append(append(r.steps, slices.Repeat([]int{gap}, int(skipped))...), row), room-skipped
			}
		}
		if repeats != nil {
			advice := "keep one row for each time"
			if r.name == "" {
				advice += ", or name the column that tells the series apart with --series"
			}
			return fmt.Errorf("%s has more than one row at %s; %s", r.label(), some(repeats), advice)
		}
	}
	return nil
}

// some lists the first few of many things.
func some(things []string) string {
	const shown = 3
	if len(things) <= shown {
		return strings.Join(things, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(things[:shown], ", "), len(things)-shown)
}

// A panel is a table whose rows have been placed on their series' steps.
type panel struct {
	table   *table.Table
	records []*record
	targets [][]float64 // [target][row]
}

func (k *keys) panel(t *table.Table, records []*record, clock *calendar.Clock) (*panel, error) {
	p := &panel{table: t, records: records}
	for _, spec := range k.Targets {
		column, err := schema.Column(t, spec)
		if err != nil {
			return nil, err
		}
		if row := slices.IndexFunc(column.Floats(), func(y float64) bool { return math.IsInf(y, 0) }); row >= 0 {
			return nil, fmt.Errorf("%s: column %q: %s is not finite; correct it, or leave it blank", t.Where(row), spec.Name, column.Text(row))
		}
		p.targets = append(p.targets, column.Floats())
	}
	return p, place(t, records, clock)
}

// value returns a target at a step, or NaN.
func (p *panel) value(r *record, target, step int) float64 {
	if row := r.row(step); row != gap {
		return p.targets[target][row]
	}
	return math.NaN()
}

// seen reports whether a row has any target.
func (p *panel) seen(row int) bool {
	return row != gap && slices.ContainsFunc(p.targets, func(values []float64) bool { return !math.IsNaN(values[row]) })
}

// length returns the number of a record's steps up to the last that has a target.
func (p *panel) length(r *record) int {
	n := len(r.steps)
	for n > 0 && !p.seen(r.steps[n-1]) {
		n--
	}
	return n
}

// positions returns the position of each row that has a target, in ascending order.
func (p *panel) positions() (positions []float64) {
	for _, r := range p.records {
		for step, row := range r.steps {
			if p.seen(row) {
				positions = append(positions, r.start+float64(step))
			}
		}
	}
	slices.Sort(positions)
	return positions
}

// stepsBefore returns how many steps of a record, had it no end, would come before a position.
func (r *record) stepsBefore(position float64) int {
	return int(min(max(math.Ceil(position-r.start-calendar.Tolerance), 0), math.MaxInt32))
}

// before returns the table's rows before a position, in its order.
func (p *panel) before(position float64) *table.Table {
	var rows []int
	for _, r := range p.records {
		rows = append(rows, r.steps[:min(r.stepsBefore(position), len(r.steps))]...)
	}
	rows = slices.DeleteFunc(rows, func(row int) bool { return row == gap })
	if slices.Sort(rows); len(rows) == p.table.Len() {
		return p.table
	}
	return p.table.Take(rows)
}
