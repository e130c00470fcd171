package forecast

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/table"
)

// A history is one series up to the origin of a forecast.
type history struct {
	record *record
	values [][]float64 // [target][step]
	// known holds the known columns' cells, [column][step]. They go on past the values, as far as they are known.
	known [][]cell
	// columns holds the clock and, if the model has a fitted member, the other columns as it reads them.
	columns series.Series
}

// A cell is the raw value of a column at one step, and its category's name if it has one.
type cell struct {
	raw   float64
	label string
}

func (h *history) len() int { return len(h.values[0]) }

// end returns the position after the last step.
func (h *history) end() float64 { return h.record.start + float64(h.len()) }

// until returns the history of the first so many steps.
func (h *history) until(steps int) *history {
	shorter := *h
	shorter.values = make([][]float64, len(h.values))
	for target, values := range h.values {
		shorter.values[target] = values[:min(steps, len(values))]
	}
	return &shorter
}

// lacking returns a target that has no value, or -1.
func (h *history) lacking() int {
	return slices.IndexFunc(h.values, func(values []float64) bool {
		return !slices.ContainsFunc(values, func(y float64) bool { return !math.IsNaN(y) })
	})
}

// A source is an encoder's columns in one table.
type source struct {
	*schema.Encoder
	columns []sourceColumn
}

type sourceColumn struct {
	raw    []float64 // [row]
	codes  []int32   // [row], for a category
	levels []string
	// blankMeans is set if a blank is a value of its own, as in a column of holidays' names, and blankIsZero if it is 0.
	blankMeans, blankIsZero bool
}

func (s *saved) newSource(e *schema.Encoder, t *table.Table) (source, error) {
	columns := make([]sourceColumn, len(e.Inputs))
	for i := range e.Inputs {
		in := &e.Inputs[i]
		column, err := schema.Column(t, in.Spec)
		if err != nil {
			return source{}, err
		}
		columns[i] = sourceColumn{
			codes:       column.Codes(),
			levels:      column.Levels(),
			blankMeans:  in.Kind == table.Category && in.Blanks,
			blankIsZero: slices.Contains(s.Flags, in.Name) || slices.Contains(s.Amounts, in.Name),
		}
		if columns[i].raw, err = in.Raw(t); err != nil {
			return source{}, err
		}
	}
	return source{e, columns}, nil
}

// at returns the cell of a row, and whether it has a value.
func (c *sourceColumn) at(row int) (_ cell, ok bool) {
	switch {
	case row == gap:
		return cell{}, false
	case math.IsNaN(c.raw[row]) && c.blankIsZero:
		return cell{}, true
	case math.IsNaN(c.raw[row]):
		return cell{raw: math.NaN()}, c.blankMeans
	case c.codes != nil:
		return cell{c.raw[row], c.levels[c.codes[row]]}, true
	}
	return cell{raw: c.raw[row]}, true
}

// cells returns the cells of some rows: [column][step]. Through gaps and blanks a column keeps its last value,
// unless a blank is 0.
func (s source) cells(rows []int) [][]cell {
	all := make([][]cell, len(s.columns))
	for i := range s.columns {
		all[i] = make([]cell, len(rows))
		last := cell{raw: math.NaN()}
		for step, row := range rows {
			if c, ok := s.columns[i].at(row); ok || s.columns[i].blankIsZero {
				last = c
			}
			all[i][step] = last
		}
	}
	return all
}

// encode returns cells as a network reads them.
func encode(e *schema.Encoder, cells [][]cell) series.Columns {
	if len(cells) == 0 {
		return series.Columns{}
	}
	width := e.Layout().Width()
	encoded := make([]float32, len(cells[0])*width)
	raw := make([]float64, len(cells))
	for step := range cells[0] {
		for i, column := range cells {
			raw[i] = column[step].raw
		}
		e.Encode(encoded[step*width:], raw, 0)
	}
	return series.Columns{Width: width, Values: encoded}
}

// histories returns some of a panel's series, each up to its last target. They get the fitted member's columns if
// encoded is set.
func (s *saved) histories(p *panel, records []*record, encoded bool) ([]*history, error) {
	var sources [3]source
	for i, e := range []*schema.Encoder{&s.Known, &s.Past, &s.Static} {
		var err error
		if sources[i], err = s.newSource(e, p.table); err != nil {
			return nil, err
		}
	}
	all := make([]*history, len(records))
	for i, r := range records {
		h := &history{record: r, values: make([][]float64, len(p.targets)), known: sources[0].cells(r.steps)}
		for target := range h.values {
			h.values[target] = make([]float64, p.length(r))
			for step := range h.values[target] {
				h.values[target][step] = p.value(r, target, step)
			}
		}
		steps := h.len() + s.Design.Horizon
		h.columns.Clock.Day, h.columns.Clock.Ahead = s.Clock.Moves(r.start, steps)
		if encoded {
			h.columns.Known = encode(&s.Known, h.known)
			h.columns.Past = encode(&s.Past, sources[1].cells(r.steps))
			h.columns.Static = encode(&s.Static, sources[2].cells(r.rows[:1]))
			h.columns.Calendar = s.calendar(r.start, steps)
		}
		all[i] = h
	}
	return all, nil
}

// calendar returns the calendar's cycles at so many steps from a position.
func (s *saved) calendar(start float64, steps int) (c series.Columns) {
	for step := range steps {
		c.Values = s.Cycles.Append(c.Values, &s.Clock, start+float64(step))
	}
	c.Width = len(c.Values) / steps
	return c
}

// valuesOf returns one target's values in each history.
func valuesOf(histories []*history, target int) [][]float64 {
	all := make([][]float64, len(histories))
	for i, h := range histories {
		all[i] = h.values[target]
	}
	return all
}
