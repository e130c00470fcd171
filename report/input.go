package report

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/mixden/mixden/internal/lists"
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
	// distinct counts the different values.
	distinct int
	zone     *time.Location // set for a time
	isChance bool
	// weight says how much it matters in telling rows apart.
	weight float64
}

const mostLevels = 8

func newInput(name string, column *table.Column) *input {
	in := &input{name: name, column: column, values: numbersOf(column)}
	if column.Kind() == table.Time {
		in.zone = zoneOf(column.Spec().Zone)
	}
	in.sorted = known(in.values)
	distinct := slices.Compact(slices.Clone(in.sorted))
	in.distinct = len(distinct)
	if column.Kind() == table.Category {
		in.levels = first(rising(distinct, func(code float64) float64 { return -in.share(code) }), mostLevels)
	} else if len(distinct) <= mostLevels && 3*len(distinct) <= len(in.sorted) {
		in.levels = distinct
	}
	return in
}

// numbersOf returns a column's values, or a category's codes, with NaN for a blank.
func numbersOf(column *table.Column) []float64 {
	if column.Kind() != table.Category {
		return column.Floats()
	}
	return lists.Map(column.Codes(), func(code int32) float64 {
		if code < 0 {
			return math.NaN()
		}
		return float64(code)
	})
}

func zoneOf(name string) *time.Location {
	if zone, err := time.LoadLocation(name); err == nil {
		return zone
	}
	return time.UTC
}

func (in *input) atMost(x float64) int {
	return sort.Search(len(in.sorted), func(i int) bool { return in.sorted[i] > x })
}

// share returns the share of the values that equal x.
func (in *input) share(x float64) float64 {
	return float64(in.atMost(x)-sort.SearchFloat64s(in.sorted, x)) / float64(len(in.sorted))
}

// rank returns the share of the values that are below x, counting half of those that equal it.
func (in *input) rank(x float64) float64 {
	return float64(in.atMost(x))/float64(len(in.sorted)) - in.share(x)/2
}

// apart says how unlike two values are, from 0 to 1. Ranks make that free of units and tails.
func (in *input) apart(a, b float64) float64 {
	switch {
	case a == b || math.IsNaN(a) && math.IsNaN(b):
		return 0
	case math.IsNaN(a) || math.IsNaN(b):
		return 1
	case in.column.Kind() == table.Category:
		return 0.5
	}
	return math.Abs(in.rank(a) - in.rank(b))
}

// typical is a blank if most of the values are.
func (in *input) typical() float64 {
	switch {
	case 2*len(in.sorted) <= len(in.values):
		return math.NaN()
	case in.column.Kind() == table.Category:
		return in.levels[0]
	}
	return in.sorted[len(in.sorted)/2]
}

const secondsPerDay = 24 * 3600

func (in *input) spell(x float64) string {
	switch {
	case math.IsNaN(x):
		return "blank"
	case in.column.Kind() == table.Category:
		return brief(in.column.Levels()[int(x)])
	case in.isChance:
		return percent(x)
	case in.zone != nil && in.sorted[len(in.sorted)-1]-in.sorted[0] > 60*secondsPerDay:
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
	const fewestSteps = 20
	if in.whole() {
		return math.Round
	}
	for _, step := range []float64{7 * secondsPerDay, secondsPerDay} {
		if in.zone != nil && span > fewestSteps*step && !math.IsNaN(held) {
			return func(x float64) float64 { return held + step*math.Round((x-held)/step) }
		}
	}
	return func(x float64) float64 { return x }
}

// with returns a column like the input's that holds other values.
func (in *input) with(values []float64) *table.Column {
	name := in.column.Name()
	switch in.column.Kind() {
	case table.Category:
		return table.Categories(name, lists.Map(values, func(code float64) string { return in.column.Levels()[int(code)] }))
	case table.Time:
		return table.Times(name, lists.Map(values, instant))
	}
	return table.Numbers(name, values)
}

// nearest orders the sampled rows by their likeness to some values, in the inputs that matter most but for one.
// The first so many match exactly.
func (a *analysis) nearest(but *input, value func(*input) float64) (rows []int, exact int) {
	const compared = 12
	distances := make([]float64, a.sampled)
	for _, in := range where(first(a.inputs, compared), func(in *input) bool { return in != but }) {
		wanted := value(in)
		for row := range distances {
			apart := in.apart(in.values[row], wanted)
			distances[row] += in.weight * apart * apart
		}
	}
	rows = rising(upTo(len(distances)), func(row int) float64 { return distances[row] })
	return rows, len(where(distances, func(d float64) bool { return d == 0 }))
}

// inputsOf lists a row's values of up to so many of the main inputs.
func (a *analysis) inputsOf(row, most int) string {
	values := make([]string, len(a.inputs))
	for i, in := range first(a.inputs, most) {
		values[i] = in.name + "\u00a0=\u00a0" + in.spell(in.values[row])
	}
	return listed(values, most)
}

// describe names a row by its place and its main inputs.
func (a *analysis) describe(row, inputs int) string {
	if len(a.inputs) == 0 {
		return a.data.Where(row)
	}
	return a.data.Where(row) + ", with " + a.inputsOf(row, inputs)
}
