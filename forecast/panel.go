package forecast

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

// A panel is a long table whose rows have been placed on their series' steps.
type panel struct {
	table   *table.Table
	clock   *calendar.Clock
	records []*record
	targets [][]float64 // [target][row]
	notes   []string    // on what reading assumed or left out

	maxSteps int // if it is less than the usual limit

	original func(rows []int) *table.Table // see reshaped
}

func (k *keys) targetValues(t *table.Table) (targets [][]float64, err error) {
	for _, spec := range k.Targets {
		column, err := schema.Column(t, spec)
		if err != nil {
			return nil, err
		}
		if row := slices.IndexFunc(column.Floats(), func(y float64) bool { return math.IsInf(y, 0) }); row >= 0 {
			return nil, fmt.Errorf("%s: column %q: %s is not finite; correct it, or leave it blank",
				t.Where(row), spec.Name, column.Text(row))
		}
		targets = append(targets, column.Floats())
	}
	return targets, nil
}

// value returns a target at a step, or NaN.
func (p *panel) value(r *record, target, step int) float64 {
	if row := r.row(step); row != gap {
		return p.targets[target][row]
	}
	if r.isZero(step) {
		return 0
	}
	return math.NaN()
}

// seen reports whether a row has any target.
func (p *panel) seen(row int) bool {
	if row == gap {
		return false
	}
	for _, values := range p.targets {
		if !math.IsNaN(values[row]) {
			return true
		}
	}
	return false
}

// hasValue reports whether a step of a record has any target.
func (p *panel) hasValue(r *record, step int) bool { return p.seen(r.row(step)) || r.isZero(step) }

// length returns the number of a record's steps up to the last that has a target.
func (p *panel) length(r *record) int {
	n := len(r.steps)
	for n > 0 && !p.hasValue(r, n-1) {
		n--
	}
	return n
}

// positions returns the position of each step that has a target, in ascending order.
func (p *panel) positions() (positions []float64) {
	for _, r := range p.records {
		for step := range r.steps {
			if p.hasValue(r, step) {
				positions = append(positions, r.start+float64(step))
			}
		}
	}
	slices.Sort(positions)
	return positions
}

// rowCounts returns the number of rows that have a target, and the number that have none.
func (p *panel) rowCounts() (seen, skipped int) {
	for row := range p.table.Len() {
		if p.seen(row) {
			seen++
		}
	}
	return seen, p.table.Len() - seen
}

// before returns what the user's table holds before a position, in its own form and order.
func (p *panel) before(position float64) *table.Table {
	var rows []int
	for _, r := range p.records {
		rows = append(rows, r.steps[:min(r.stepsBefore(position), len(r.steps))]...)
	}
	rows = slices.DeleteFunc(rows, func(row int) bool { return row == gap })
	slices.Sort(rows)
	return p.original(rows)
}

// maxSteps bounds the steps of all the series together, with or without a row.
const maxSteps = 100_000_000

// A placer puts rows on a clock's steps.
type placer struct {
	*panel
	positions map[float64]float64 // by time
	room      float64             // for long jumps, so that one mistyped year can't exhaust memory
	total     float64             // of the steps so far
}

// place puts each record's rows on the clock's steps. Rows that have no target are passed over where it is shut.
func (p *panel) place() error {
	placer := placer{panel: p, positions: map[float64]float64{}, room: float64(200_000 + 10*p.table.Len())}
	for _, r := range p.records {
		if err := placer.place(r); err != nil {
			return err
		}
	}
	return nil
}

func (p *placer) position(t float64) float64 {
	if p.clock.Unit == calendar.Number {
		return t / p.clock.Step
	}
	position, ok := p.positions[t]
	if !ok {
		position = p.clock.Position(t)
		p.positions[t] = position
	}
	return position
}

func (p *placer) place(r *record) error {
	r.steps = make([]int, 0, len(r.rows))
	var repeats []string
	for i, row := range r.rows {
		position := p.position(r.times[i])
		if math.IsNaN(position) && !p.seen(row) {
			continue
		}
		if len(r.steps) == 0 {
			r.start = position
		}
		step := math.Round(position - r.start)
		skipped := step - float64(len(r.steps))
		if !(math.Abs(position-r.start-step) <= calendar.Tolerance) {
			return p.offStep(r, i)
		}
		if skipped < 0 {
			earlier := p.table.Where(r.rows[i-1])
			repeats = append(repeats, fmt.Sprintf("%s (%s and %s)", p.clock.Format(r.times[i]), earlier, p.table.Where(row)))
			continue
		}
		if err := p.reserve(r, i, skipped); err != nil {
			return err
		}
		for range int(skipped) {
			r.steps = append(r.steps, gap)
		}
		r.steps = append(r.steps, row)
	}
	if repeats == nil {
		return nil
	}
	return &repeatedTimes{label: r.label(), times: repeats}
}

// reserve makes sure that there is room for a record's row, and for the steps that were skipped before it.
func (p *placer) reserve(r *record, i int, skipped float64) error {
	const longJump = 1000
	p.total += skipped + 1
	if skipped > longJump {
		p.room -= skipped
	}
	switch {
	case p.room < 0:
		return fmt.Errorf("%s: %s jumps from %s to %s, which leaves nearly all of its steps of %v empty; correct the "+
			"times, or leave the earlier rows out",
			p.table.Where(r.rows[i]), r.label(), p.clock.Format(r.times[i-1]), p.clock.Format(r.times[i]), p.clock)
	case p.total > float64(p.stepLimit()):
		return p.tooManySteps()
	}
	return nil
}

func (p *panel) stepLimit() int { return cmp.Or(p.maxSteps, maxSteps) }

func (p *panel) tooManySteps() error {
	return fmt.Errorf("the series span over %d steps of %v in all; take longer steps with --sum, or fewer series",
		p.stepLimit(), p.clock)
}

// offStep is the error for a row that lies on none of the clock's steps.
func (p *placer) offStep(r *record, i int) error {
	where := p.table.Where(r.rows[i])
	at := p.clock.Format(r.times[i])
	if open := p.clock.Open(); open != "" && math.IsNaN(p.position(r.times[i])) {
		return fmt.Errorf("%s: %s has a row at %s, and the model knows only %s; leave it out, or fit again",
			where, r.label(), at, open)
	}
	return fmt.Errorf("%s: %s has steps of %v from %s, and %s is on none of them; correct it, or add the rows up "+
		"with --sum", where, r.label(), p.clock, p.clock.Format(r.times[0]), at)
}
