package report

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/table"
)

// A history is a table of series, with its rows in order of time.
type history struct {
	model *forecast.Model
	info  forecast.Info
	data  *table.Table

	zone    *time.Location // nil if times are plain numbers
	times   []float64      // for each row
	targets []*table.Column
	series  []timeline
}

// A timeline is one series' rows, of which the first seen reach to its last target.
type timeline struct {
	name string
	rows []int
	seen int
}

func readHistory(model *forecast.Model, data *table.Table) (*history, error) {
	long, timelines, err := model.Long(data)
	if err != nil {
		return nil, err
	}
	h := &history{model: model, info: model.Info(), data: long, times: make([]float64, long.Len())}
	if h.info.Dated {
		h.zone = zoneOf(h.info.Timezone)
	}
	for _, name := range model.Targets() {
		column, err := columnAs(long, name, model.ReadOptions().Specs)
		if err != nil {
			return nil, err
		}
		h.targets = append(h.targets, column)
	}
	for _, line := range timelines {
		h.add(line)
	}
	if len(h.series) == 0 {
		return nil, errors.New("no row has a value for the target")
	}
	return h, nil
}

// add adds a series, unless it has no target.
func (h *history) add(line forecast.Timeline) {
	seen := 0
	for i, row := range line.Rows {
		h.times[row] = line.Times[i]
		if slices.ContainsFunc(h.targets, func(c *table.Column) bool { return !math.IsNaN(c.Floats()[row]) }) {
			seen = i + 1
		}
	}
	if seen > 0 {
		h.series = append(h.series, timeline{name: line.Name, rows: line.Rows, seen: seen})
	}
}

// choose returns the series with some names. With no names, it returns the first few, and among them the one
// whose intervals did worst in the backtest, if there is one.
func (h *history) choose(names []string, b *backtest) (chosen []timeline, err error) {
	find := func(name string) int {
		return slices.IndexFunc(h.series, func(line timeline) bool { return table.Fold(line.name) == table.Fold(name) })
	}
	for _, name := range names {
		i := find(name)
		if i < 0 {
			all := lists.Map(h.series, func(line timeline) string { return strconv.Quote(brief(line.name)) })
			return nil, fmt.Errorf("--series: %s has no series %q, but has %s", sourceName(h.data), name, listed(all, 5))
		}
		chosen = append(chosen, h.series[i])
	}
	if len(chosen) > 0 {
		return chosen, nil
	}
	chosen = slices.Clone(first(h.series, max(mostFans/len(h.targets), 1)))
	if b == nil {
		return chosen, nil
	}
	for _, name := range first(b.weakestSeries(), 1) {
		if i := find(name); i >= len(chosen) {
			chosen[len(chosen)-1] = h.series[i]
		}
	}
	return chosen, nil
}

// outlastsTraining reports whether any target is later than all that the model was fitted to.
func (h *history) outlastsTraining() bool {
	spec := table.Spec{Kind: table.Number}
	if h.zone != nil {
		spec = table.Spec{Kind: table.Time, Zone: h.info.Timezone}
	}
	end, err := table.Categories("end", []string{h.info.End}).As(spec)
	return err != nil || slices.ContainsFunc(h.series, func(line timeline) bool {
		return h.times[line.rows[line.seen-1]] > end.Floats()[0]
	})
}

// until returns one series as it was known after so many of its rows. The later ones keep their known columns.
func (h *history) until(line timeline, rows int) (*table.Table, error) {
	columns := h.data.Take(line.rows).Columns()
	for _, target := range h.targets {
		values := slices.Repeat([]float64{math.NaN()}, len(line.rows))
		copy(values, take(target.Floats(), line.rows[:rows]))
		i := slices.IndexFunc(columns, func(column *table.Column) bool { return column.Name() == target.Name() })
		columns[i] = table.Numbers(target.Name(), values)
	}
	return table.New(columns...)
}
