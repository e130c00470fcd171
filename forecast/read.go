package forecast

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/table"
)

// readSeries places the rows of the table whose keys have been claimed, and settles the clock and what its gaps mean.
func (r *roles) readSeries(k *keys) (*panel, error) {
	usual := cmp.Or(r.Options.Timezone, k.Time[0].Zone)
	p, zone, err := k.gather(r.source, usual)
	if err != nil {
		return nil, err
	}
	r.use(p.table)
	if name := zone.String(); name != cmp.Or(usual, "UTC") {
		usual = name
		k.Time[0].Zone = name // for a later table whose times state no offset
	}
	if p.clock, err = k.inferClock(p, usual, zone); err != nil {
		return nil, fmt.Errorf("column %q: %w", k.Time[0].Name, err)
	}
	if err := p.place(); err != nil {
		if repeated, ok := errors.AsType[*repeatedTimes](err); ok {
			repeated.remedy = r.remedyForRepeats(k, zone)
		}
		return nil, err
	}
	k.Absent = p.absentShare()
	switch {
	case k.Gaps != "":
	case k.Sum != "":
		k.Gaps = GapsZero
	case k.Absent == 0:
		k.Gaps = gapsShut
	default:
		k.Gaps = p.inferGaps()
	}
	return p, p.fillGaps(k.Gaps)
}

// gather sums a long table's rows if that was asked for, and groups them into series that have yet to be placed.
func (k *keys) gather(source reshaped, usualZone string) (*panel, *time.Location, error) {
	zone, err := k.zone(source.long, usualZone)
	if err == nil && k.Sum != "" {
		source, err = k.sum(source, zone)
	}
	if err != nil {
		return nil, nil, err
	}
	p := &panel{table: source.long, notes: source.notes, original: source.original}
	if p.records, err = k.group(p.table, zone); err != nil {
		return nil, nil, err
	}
	p.targets, err = k.targetValues(p.table)
	return p, zone, err
}

// inferClock finds the steps from all the rows, and the shut ones from the rows that have a target.
func (k *keys) inferClock(p *panel, zoneName string, zone *time.Location) (clock *calendar.Clock, err error) {
	all := make([][]float64, len(p.records))
	seen := make([][]float64, len(p.records))
	for i, r := range p.records {
		all[i] = r.times
		seen[i] = make([]float64, 0, len(r.rows))
		for j, row := range r.rows {
			if p.seen(row) {
				seen[i] = append(seen[i], r.times[j])
			}
		}
	}
	if k.Sum != "" {
		clock = calendar.Periods[k.Sum].Clock(zone)
		clock.Zone = zoneName
	} else if clock, err = calendar.Infer(all, k.dated(), zoneName); err != nil {
		return nil, err
	}
	return clock.WithSchedule(seen), nil
}

// read places a table's rows on the model's clock.
func (m *Model) read(t *table.Table) (*panel, error) {
	if t == nil {
		return nil, errNoTable
	}
	k := &m.saved.Keys
	source, err := k.Layout.reshape(t)
	if err != nil {
		return nil, err
	}
	p, zone, err := k.gather(source, m.saved.Clock.Zone)
	if err != nil {
		return nil, err
	}
	p.clock = m.saved.Clock.In(zone)
	p.maxSteps = m.maxSteps
	if err := p.place(); err != nil {
		return nil, err
	}
	return p, p.fillGaps(k.Gaps)
}

// localTo returns the model on a panel's clock, whose zone may be one that the panel's own offsets showed.
func (m *Model) localTo(p *panel) *Model {
	local := *m
	local.saved.Clock = *p.clock
	return &local
}

// readFuture places the rows of a table of known columns, which needs no targets. One that has only some of the
// columns that tell the series apart, or none, serves every series that matches it in those.
func (m *Model) readFuture(t *table.Table, history *panel) (*panel, error) {
	k := m.saved.Keys
	k.Targets = nil
	k.Series = slices.DeleteFunc(slices.Clone(k.Series), func(spec table.Spec) bool { return !has(t, spec.Name) })
	numbered := k.Layout.Form != longForm && !has(t, k.Time[0].Name) && !k.dated()
	var err error
	if numbered {
		if t, err = withSteps(t, k.Time[0].Name, names(k.Series)); err != nil {
			return nil, err
		}
	}
	p, _, err := k.gather(reshaped{long: t, original: t.Take}, history.clock.Zone)
	if err != nil {
		return nil, err
	}
	p.clock = history.clock
	p.maxSteps = m.maxSteps
	if err := p.place(); err != nil {
		return nil, err
	}
	p.records = m.shareFuture(p.records, k.Series, history, numbered)
	return p, nil
}

// shareFuture gives each series of the history the future's record that matches it in the given columns. If the
// future's rows were numbered, they are moved to follow the history.
func (m *Model) shareFuture(future []*record, columns []table.Spec, history *panel, numbered bool) (shared []*record) {
	const separator = "\x00"
	byLabels := map[string]*record{}
	for _, r := range future {
		byLabels[table.Fold(strings.Join(r.labels, separator))] = r
	}
	for _, r := range future {
		byLabels[strings.Join(r.labels, separator)] = r
	}
	for _, r := range history.records {
		var labels []string
		for i, spec := range m.saved.Keys.Series {
			if slices.Contains(names(columns), spec.Name) {
				labels = append(labels, r.labels[i])
			}
		}
		key := strings.Join(labels, separator)
		match := cmp.Or(byLabels[key], byLabels[table.Fold(key)])
		if match == nil {
			continue
		}
		own := *match
		own.name = r.name
		own.labels = r.labels
		if numbered {
			own.start = r.start + float64(history.length(r))
		}
		shared = append(shared, &own)
	}
	return shared
}

// ReadOptions returns the options with which a history or a future is read as the model's training data was.
func (m *Model) ReadOptions() table.Options {
	s := &m.saved
	optional := slices.Concat(s.Keys.Targets, specsOf(&s.Past), specsOf(&s.Static)) // in a future
	options := table.Options{Specs: slices.Concat(s.Keys.Time, specsOf(&s.Known), optional, s.Keys.Series)}
	options.Targets = names(optional)
	if s.Keys.Layout.Form != longForm {
		options.Targets = append(options.Targets, s.Keys.Layout.Made, s.Keys.Time[0].Name)
	}
	return options
}

// A Timeline is one series as a model reads it.
type Timeline struct {
	// Name is as in Forecast.Series.
	Name string
	// Rows lists its rows of the long table, in order of time. Times has their Unix seconds, or their plain numbers.
	Rows  []int
	Times []float64
}

// Long returns t as the model reads it, with a row for each time of each series, and where each series lies in that.
// Wide tables are stacked, rows with no time are numbered, and transactions are summed. The result has the columns
// that Info names, and Forecast and Evaluate accept it.
func (m *Model) Long(t *table.Table) (*table.Table, []Timeline, error) {
	p, err := m.read(t)
	if err != nil {
		return nil, nil, err
	}
	timelines := make([]Timeline, len(p.records))
	for i, r := range p.records {
		timelines[i] = Timeline{Name: r.name, Rows: r.rows, Times: r.times}
	}
	return p.table, timelines, nil
}

// Reading says how a model reads a table as series.
type Reading struct {
	// Time and SeriesColumns name the columns that place a row. Series has the latter too, joined by commas.
	Time          []string `json:"time"`
	Series        string   `json:"series,omitempty"`
	SeriesColumns []string `json:"series_columns,omitempty"`
	// Dated says that times are dates, and not plain numbers.
	Dated bool `json:"dated"`
	// Form is empty for a long table, "numbered" if it has no times, and "counted" if its rows are counted. A wide one
	// has a column for each series ("columns"), for each period ("periods"), or for each part of a year ("years").
	Form string `json:"form,omitempty"`
	// Sum names the period that rows are summed over, if any.
	Sum string `json:"sum,omitempty"`
	// Open lists the steps that have rows, as in "Mon-Sat 07:00-16:00", if others never do. The rest aren't forecast.
	Open string `json:"open,omitempty"`
	// Absent is the share of the training data's open steps that had no row. Gaps says what they mean.
	Absent float64 `json:"absent"`
	Gaps   string  `json:"gaps"`
}

func (k *keys) reading(clock *calendar.Clock) Reading {
	r := Reading{Time: names(k.Time), Form: k.Layout.Form, Sum: k.Sum, Open: clock.Open(), Absent: k.Absent}
	r.Dated = k.dated()
	r.SeriesColumns = names(k.Series)
	r.Series = strings.Join(r.SeriesColumns, ",")
	r.Gaps = GapsMissing
	if k.Gaps == GapsZero {
		r.Gaps = GapsZero
	}
	return r
}
