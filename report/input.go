package report

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/mixden/mixden/table"
)

// An input is one of the model's, with its values in the sample.
type input struct {
	name   string
	column *table.Column
	// values are numbers, Unix seconds or a category's codes, with NaN for a blank. sorted has no blanks.
	values, sorted []float64
	// levels lists the commonest values of a category, or all those of a number that takes few.
	levels []float64
	zone   *time.Location // set for a time
	// weight says how much it matters in telling rows apart.
	weight float64
}

const mostLevels = 8

func newInput(name string, column *table.Column) *input {
	in := &input{name: name, column: column, values: column.Floats()}
	switch column.Kind() {
	case table.Category:
		in.values = each(column.Codes(), func(code int32) float64 {
			if code < 0 {
				return math.NaN()
			}
			return float64(code)
		})
	case table.Time:
		in.zone = zoneOf(column.Spec().Zone)
	}
	in.sorted = known(in.values)
	distinct := slices.Compact(slices.Clone(in.sorted))
	if column.Kind() == table.Category {
		in.levels = first(rising(distinct, func(code float64) float64 { from, to := in.ranks(code); return from - to }), mostLevels)
	} else if len(distinct) <= mostLevels && 3*len(distinct) <= len(in.sorted) {
		in.levels = distinct
	}
	return in
}

func zoneOf(name string) *time.Location {
	if zone, err := time.LoadLocation(name); err == nil {
		return zone
	}
	return time.UTC
}

// ranks returns the shares of the values that are below x, and at most x.
func (in *input) ranks(x float64) (from, to float64) {
	n := float64(len(in.sorted))
	return float64(sort.SearchFloat64s(in.sorted, x)) / n, float64(in.atMost(x)) / n
}

func (in *input) atMost(x float64) int {
	return sort.Search(len(in.sorted), func(i int) bool { return in.sorted[i] > x })
}

// apart says how unlike two values are, from 0 to 1. Ranks make that free of units and tails.
func (in *input) apart(a, b float64) float64 {
	switch {
	case a == b:
		return 0
	case math.IsNaN(a) || math.IsNaN(b):
		return 1
	case in.column.Kind() == table.Category:
		return 0.5
	}
	fromA, toA := in.ranks(a)
	fromB, toB := in.ranks(b)
	return math.Abs(fromA+toA-fromB-toB) / 2
}

func (in *input) typical() float64 {
	switch {
	case len(in.sorted) == 0:
		return math.NaN()
	case in.column.Kind() == table.Category:
		return in.levels[0]
	}
	return in.sorted[len(in.sorted)/2]
}

func (in *input) spell(x float64) string {
	switch {
	case math.IsNaN(x):
		return "blank"
	case in.column.Kind() == table.Category:
		return brief(in.column.Levels()[int(x)])
	case in.zone != nil && in.sorted[len(in.sorted)-1]-in.sorted[0] > 60*24*3600:
		return instant(x).In(in.zone).Format(time.DateOnly)
	case in.zone != nil:
		return instant(x).In(in.zone).Format("2006-01-02 15:04")
	}
	return number(x)
}

func instant(seconds float64) time.Time { return time.UnixMilli(int64(1000 * seconds)) }

func (in *input) whole() bool {
	return in.zone == nil && !slices.ContainsFunc(in.sorted, func(x float64) bool { return x != math.Round(x) })
}

// snap returns a function that moves a value to one that could occur: a model has no reason to be
// sensible between whole numbers. Over a long span, a time keeps the held row's weekday and hour,
// whose cycles would be too fine to see.
func (in *input) snap(held, span float64) func(float64) float64 {
	const day, week, fewestSteps = 24 * 3600, 7 * 24 * 3600, 20
	if in.whole() {
		return math.Round
	}
	for _, step := range []float64{week, day} {
		if in.zone != nil && span > fewestSteps*step && !math.IsNaN(held) {
			return func(x float64) float64 { return held + step*math.Round((x-held)/step) }
		}
	}
	return func(x float64) float64 { return x }
}

// with returns a column like the input's that holds other values.
func (in *input) with(values []float64) *table.Column {
	switch in.column.Kind() {
	case table.Category:
		return table.Categories(in.column.Name(), each(values, func(code float64) string { return in.column.Levels()[int(code)] }))
	case table.Time:
		return table.Times(in.column.Name(), each(values, instant))
	}
	return table.Numbers(in.column.Name(), values)
}

// rankInputs reads the inputs in the order of their importance, and chooses the row to hold.
func (s *study) rankInputs(ctx context.Context) (err error) {
	const budget = 100_000 // predictions, shared among the inputs
	if s.importance, err = s.model.Importance(ctx, s.head(max(budget/(len(s.info.Inputs)+1), 200))); err != nil {
		return err
	}
	for _, importance := range s.importance {
		column, err := columnAs(s.data, importance.Name, s.specs)
		if err != nil {
			return err
		}
		in := newInput(importance.Name, column)
		if in.weight = 0.001; importance.NLL > in.weight {
			in.weight = min(importance.NLL, 10)
		}
		s.inputs = append(s.inputs, in)
	}
	rows, _ := s.nearest(nil, (*input).typical)
	s.held = rows[0]
	return nil
}

// nearest orders the rows by their likeness to some values, in the inputs that matter most but for one.
// The first so many match exactly.
func (s *study) nearest(but *input, value func(*input) float64) (rows []int, exact int) {
	const compared = 12
	distances := make([]float64, s.data.Len())
	for _, in := range where(first(s.inputs, compared), func(in *input) bool { return in != but }) {
		wanted := value(in)
		for row, x := range in.values {
			apart := in.apart(x, wanted)
			distances[row] += in.weight * apart * apart
		}
	}
	return rising(upTo(len(distances)), func(row int) float64 { return distances[row] }), len(where(distances, func(d float64) bool { return d == 0 }))
}

// describe names a row by its place and its main inputs.
func (s *study) describe(row, inputs int) string {
	values := each(s.inputs, func(in *input) string { return in.name + "\u00a0=\u00a0" + in.spell(in.values[row]) })
	if len(values) == 0 {
		return s.data.Where(row)
	}
	return fmt.Sprintf("%s, with %s", s.data.Where(row), listed(values, inputs))
}
