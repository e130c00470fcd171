package forecast

import (
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/table"
)

func withoutRules(t *dist.Transform) *dist.Transform {
	return &dist.Transform{Center: t.Center, Spread: t.Spread, Warp: t.Warp}
}

// smooth maps a target's value to the units in which series are filtered: under its transform, with no grid or limits.
func smooth(t *dist.Transform, y float64) float64 {
	const reach = 1e30 // keeps the filter's sums finite
	z, _ := withoutRules(t).Cell(y)
	return min(max(z, -reach), reach)
}

// resolved returns an anchor whose spread is no less than a tenth of the target's step. A series
// that repeats exactly has no errors, and its cells would be wider than any component could grow.
func resolved(t *dist.Transform, a series.Anchor) series.Anchor {
	if t.Step > 0 {
		y := withoutRules(t).Value(a.Center)
		a.Spread = max(a.Spread, smooth(t, y+t.Step/10)-smooth(t, y))
	}
	return a
}

// anchored returns the transform of one row, whose latent 0 and 1 lie where the anchor says. The grid and limits stay put.
func anchored(t dist.Transform, a series.Anchor) dist.Transform {
	if t.Warp == nil {
		t.Center, t.Spread = t.Center+t.Spread*a.Center, t.Spread*a.Spread
		return t
	}
	t.Warp = &dist.Warp{Shift: t.Warp.Shift + t.Warp.Gain*a.Center, Gain: t.Warp.Gain * a.Spread, Low: t.Warp.Low, High: t.Warp.High}
	return t
}

func (s *saved) layout() series.Layout {
	l := series.Layout{Past: s.Past.Layout(), Known: s.Known.Layout(), Static: s.Static.Layout(), Calendar: len(s.Cycles.Append(nil, &s.Clock, 0))}
	for _, t := range s.Transforms {
		lowest := math.Inf(-1)
		if t.Min != nil {
			lowest = smooth(t, *t.Min)
		}
		l.Lowest = append(l.Lowest, lowest)
	}
	return l
}

// A source is an encoder's columns in one table.
type source struct {
	*schema.Encoder
	columns [][]float64 // raw values: [input][row]
}

func newSource(e *schema.Encoder, t *table.Table) (s source, err error) {
	s = source{e, make([][]float64, len(e.Inputs))}
	for i := 0; i < len(s.columns) && err == nil; i++ {
		s.columns[i], err = e.Inputs[i].Raw(t)
	}
	return s, err
}

// blankMeans reports whether a blank is a value of its own, as in a column of holidays' names.
func blankMeans(in *schema.Input) bool { return in.Kind == table.Category && in.Blanks }

// encode returns the columns at the given rows. Through gaps and blanks, each column keeps its last value.
func (s source) encode(rows []int) series.Columns {
	width := s.Encoder.Layout().Width()
	encoded, raw := make([]float32, len(rows)*width), slices.Repeat([]float64{math.NaN()}, len(s.columns))
	for step := 0; step < len(rows) && width > 0; step++ {
		for i, column := range s.columns {
			if row := rows[step]; row != gap && (!math.IsNaN(column[row]) || blankMeans(&s.Inputs[i])) {
				raw[i] = column[row]
			}
		}
		s.Encode(encoded[step*width:], raw, 0)
	}
	return series.Columns{Width: width, Values: encoded}
}

// encode returns each of a panel's series up to its last target, with a calendar that goes on over the horizon.
func (s *saved) encode(p *panel) ([]series.Series, error) {
	var sources [3]source
	for i, e := range []*schema.Encoder{&s.Past, &s.Known, &s.Static} {
		var err error
		if sources[i], err = newSource(e, p.table); err != nil {
			return nil, err
		}
	}
	all := make([]series.Series, len(p.records))
	for i, r := range p.records {
		steps, one := p.length(r), &all[i]
		one.Past, one.Known, one.Static = sources[0].encode(r.steps), sources[1].encode(r.steps), sources[2].encode(r.rows[:1])
		for target, transform := range s.Transforms {
			values := make([]float64, steps)
			for step := range values {
				values[step] = smooth(transform, p.value(r, target, step))
			}
			one.Values = append(one.Values, values)
		}
		for step := range steps + s.Design.Horizon {
			one.Calendar.Values = s.Cycles.Append(one.Calendar.Values, &s.Clock, r.start+float64(step))
		}
		one.Clock.Day, one.Clock.Ahead = s.Clock.Moves(r.start, steps+s.Design.Horizon)
		one.Calendar.Width = len(one.Calendar.Values) / (steps + s.Design.Horizon)
	}
	return all, nil
}
