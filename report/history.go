package report

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/calendar"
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
	h, specs := &history{model: model, info: model.Info(), data: data}, model.ReadOptions().Specs
	if err := h.readTimes(specs); err != nil {
		return nil, err
	}
	for _, name := range model.Targets() {
		column, err := columnAs(data, name, specs)
		if err != nil {
			return nil, err
		}
		h.targets = append(h.targets, column)
	}
	nameOf := func(int) string { return "" }
	if h.info.Series != "" {
		column, err := columnAs(data, h.info.Series, specs)
		if err != nil {
			return nil, err
		}
		nameOf = column.Text
	}
	places := map[string]int{}
	for _, row := range rising(upTo(data.Len()), func(row int) float64 { return h.times[row] }) {
		name := nameOf(row)
		if _, ok := places[name]; !ok {
			places[name], h.series = len(h.series), append(h.series, timeline{name: name})
		}
		line := &h.series[places[name]]
		line.rows = append(line.rows, row)
		if slices.ContainsFunc(h.targets, func(c *table.Column) bool { return !math.IsNaN(c.Floats()[row]) }) {
			line.seen = len(line.rows)
		}
	}
	if h.series = where(h.series, func(line timeline) bool { return line.seen > 0 }); len(h.series) == 0 {
		return nil, errors.New("no row has a value for the target")
	}
	return h, nil
}

// readTimes reads a column of times or step numbers, and adds any column of hours.
func (h *history) readTimes(specs []table.Spec) error {
	for i, name := range h.info.Time {
		column, err := columnAs(h.data, name, specs)
		if err != nil {
			return err
		}
		if i == 0 {
			if h.times = slices.Clone(column.Floats()); column.Kind() == table.Time {
				h.zone = zoneOf(h.info.Timezone)
			}
			continue
		}
		for row, hours := range column.Floats() {
			if column.Kind() == table.Time {
				at := instant(hours).In(h.zone)
				hours = float64(at.Hour()) + float64(at.Minute())/60
			}
			h.times[row] = calendar.AtHour(h.times[row], hours, h.zone)
		}
	}
	return nil
}

// outlastsTraining reports whether any target is later than all that the model was fitted to.
func (h *history) outlastsTraining() bool {
	end, err := strconv.ParseFloat(h.info.End, 64)
	if h.zone != nil {
		var column *table.Column
		if column, err = table.Categories("end", []string{h.info.End}).As(table.Spec{Kind: table.Time, Zone: h.info.Timezone}); err == nil {
			end = column.Floats()[0]
		}
	}
	return err != nil || slices.ContainsFunc(h.series, func(line timeline) bool { return h.times[line.rows[line.seen-1]] > end })
}

// until returns one series as it was known after so many of its rows. The later ones keep their known columns.
func (h *history) until(line timeline, rows int) (*table.Table, error) {
	return table.New(each(h.data.Take(line.rows).Columns(), func(column *table.Column) *table.Column {
		i := slices.IndexFunc(h.targets, func(target *table.Column) bool { return target.Name() == column.Name() })
		if i < 0 {
			return column
		}
		values := each(line.rows[:rows], func(row int) float64 { return h.targets[i].Floats()[row] })
		return table.Numbers(column.Name(), append(values, slices.Repeat([]float64{math.NaN()}, len(line.rows)-rows)...))
	})...)
}
