package query

import (
	"fmt"
	"math"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/modelfile"
	"github.com/mixden/mixden/table"
)

// A kind is a set of the kinds of target. Each question has a meaning for some of them.
type kind uint8

const (
	linear kind = 1 << iota
	periodic
	ordered
	unordered

	numeric = linear | periodic
	classed = ordered | unordered
	ranked  = numeric | ordered
	anyKind = numeric | classed
)

var kindNames = map[kind]string{
	linear:    "a number",
	periodic:  "periodic",
	ordered:   "a class",
	unordered: "a class with no order",
}

// A target is what a plan knows of one before it sees a distribution.
type target struct {
	index   int
	name    string
	kind    kind
	classes []string // nil for a number
}

func newTarget(index int, name string, t *dist.Transform) target {
	result := target{index: index, name: name, kind: linear}
	switch {
	case t == nil:
	case t.Periodic():
		result.kind = periodic
	case len(t.Classes) > 0:
		result.classes = t.Classes
		result.kind = unordered
		if t.Ordered {
			result.kind = ordered
		}
	}
	return result
}

// numericTargets returns targets that are plain numbers.
func numericTargets(names []string) []target {
	targets := make([]target, len(names))
	for i, name := range names {
		targets[i] = newTarget(i, name, nil)
	}
	return targets
}

func targetsOf(model modelfile.Model) []target {
	targets := numericTargets(model.Targets())
	if model, ok := model.(*mixden.Model); ok {
		for i, transform := range model.Transforms() {
			targets[i] = newTarget(i, targets[i].name, transform)
		}
	}
	return targets
}

func (t target) is(kinds kind) bool { return t.kind&kinds != 0 }

// number returns the heading of a column of numbers, whose name is the target's and a suffix.
func (t target) number(suffix string) heading { return heading{name: t.name + suffix} }

// value is number for a column of the target's own values, which may be classes.
func (t target) value(suffix string) heading {
	return heading{name: t.name + suffix, classes: t.classes}
}

// A heading names a column of the data or of the result. If it has classes, then its cells are their names, and each
// stands for its place in that list.
type heading struct {
	name    string
	classes []string
}

// read returns the values of the heading's column.
func (h heading) read(data *table.Table) ([]float64, error) {
	column, err := data.Column(h.name)
	if err != nil {
		return nil, err
	}
	spec := column.Spec()
	spec.Kind = table.Number
	if h.classes != nil {
		spec.Kind = table.Category
	}
	column, err = column.As(spec)
	if err != nil {
		return nil, err
	}
	if h.classes == nil {
		return column.Floats(), nil
	}
	return h.readClasses(data, column)
}

func (h heading) readClasses(data *table.Table, column *table.Column) ([]float64, error) {
	places := make([]int, len(column.Levels()))
	for code, level := range column.Levels() {
		places[code] = schema.IndexOf(h.classes, level)
	}
	values := make([]float64, column.Len())
	for row, code := range column.Codes() {
		switch {
		case code < 0:
			values[row] = math.NaN()
		case places[code] < 0:
			return nil, fmt.Errorf("%s: column %q: %.60q is none of the classes, which are %.200s",
				data.Where(row), h.name, column.Text(row), fmt.Sprintf("%q", h.classes))
		default:
			values[row] = float64(places[code])
		}
	}
	return values, nil
}

// column is the inverse of read.
func (h heading) column(values []float64) *table.Column {
	if h.classes == nil {
		return table.Numbers(h.name, values)
	}
	names := make([]string, len(values))
	for row, place := range values {
		if 0 <= place && place < float64(len(h.classes)) {
			names[row] = h.classes[int(math.Round(place))]
		}
	}
	return table.Categories(h.name, names)
}
