// Package feature turns a table's columns into what a network reads and learns:
// encoders for the inputs, and a transform for each target. Both are fitted to
// the training rows, and are stored in the model file.
//
// An input passes through two forms. Its raw value is one float64: a number,
// Unix seconds, or a category's code. Its encoded form is a few float32.
package feature

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/table"
)

// Donors is the number of training values that stand in, by turns, for a value
// that the model has never learned to do without.
const Donors = 16

// An Input is one column and its encoder. Exactly one of Number, Category and
// Time is set, as the Spec's kind says.
type Input struct {
	table.Spec
	Number   *Number   `json:"number,omitempty"`
	Category *Category `json:"category,omitempty"`
	Time     *Time     `json:"time,omitempty"`

	// Blanks is true if the model learned from enough missing values to know what one means.
	Blanks bool `json:"blanks,omitempty"`
	// Donors holds raw values at evenly spaced quantiles of the training column.
	Donors []float64 `json:"donors"`

	// Order places the input within an encoded row. It follows the names, so that the columns' order in a file doesn't matter.
	Order int `json:"order"`

	// Where its encoded form starts within the numbers, the flags and the codes.
	number, flag, code int
}

// An Encoder encodes a row of raw values as numbers, then flags, then category codes.
type Encoder struct {
	Inputs []Input `json:"inputs"`

	numbers, flags int
	levels         []int
}

// Prepare checks an Encoder that was decoded from JSON, and makes it ready for use.
func (e *Encoder) Prepare() error {
	e.numbers, e.flags, e.levels = 0, 0, nil
	for _, i := range e.order() {
		in := &e.Inputs[i]
		in.number, in.flag, in.code = e.numbers, e.flags, len(e.levels)
		if err := e.add(in); err != nil {
			return fmt.Errorf("input %q: %w", in.Name, err)
		}
	}
	return nil
}

// order returns the indices of the inputs by their Order.
func (e *Encoder) order() []int {
	indices := make([]int, len(e.Inputs))
	for i := range indices {
		indices[i] = i
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(e.Inputs[a].Order, e.Inputs[b].Order) })
	return indices
}

func (e *Encoder) add(in *Input) error {
	if len(in.Donors) != Donors {
		return errors.New("it has the wrong number of typical values")
	}
	if in.Blanks && in.Kind != table.Category {
		e.flags++
	}
	switch {
	case in.Kind == table.Number && in.Number != nil && in.Number.Binary:
		e.flags++
	case in.Kind == table.Number && in.Number != nil:
		e.numbers++
	case in.Kind == table.Category && in.Category != nil:
		e.levels = append(e.levels, in.codes())
		return in.Category.prepare(in.Donors)
	case in.Kind == table.Time && in.Time != nil:
		e.numbers += in.Time.numbers()
		if in.Time.Week {
			e.levels = append(e.levels, 7)
		}
		return in.Time.prepare(in.Zone)
	default:
		return errors.New("it has no encoder of its kind")
	}
	return nil
}

// Layout returns how many numbers and flags an encoded row has, and the number of levels of each code.
func (e *Encoder) Layout() (numbers, flags int, levels []int) { return e.numbers, e.flags, e.levels }

// Sources returns the index of the input behind each place in an encoded row.
func (e *Encoder) Sources() []int {
	sources := make([]int, e.numbers+e.flags+len(e.levels))
	for _, i := range e.order() { // each input overwrites the tail that the last one claimed
		in := &e.Inputs[i]
		for _, part := range [][]int{sources[in.number:e.numbers], sources[e.numbers:][in.flag:e.flags], sources[e.numbers+e.flags:][in.code:]} {
			for j := range part {
				part[j] = i
			}
		}
	}
	return sources
}

// Unknown reports whether raw is a value that the model can't read: a blank
// where it learned from none, or a new category where it has no pool of rare ones.
func (in *Input) Unknown(raw float64) bool {
	if math.IsNaN(raw) {
		return !in.Blanks
	}
	return in.Category != nil && raw == Unseen && !in.Category.Rare
}

// Encode encodes a row of raw values, and reports whether any was Unknown. Such
// a value is replaced by a donor, a different one for each turn from 0 up to Donors.
func (e *Encoder) Encode(dst []float32, raw []float64, turn int) (unknown bool) {
	numbers, flags, codes := dst, dst[e.numbers:], dst[e.numbers+e.flags:]
	for i, value := range raw {
		in := &e.Inputs[i]
		if in.Unknown(value) {
			// An odd stride visits every donor, in another order for each input.
			value, unknown = in.Donors[(Donors/2+turn*(6*int(uint8(in.Order))+1))%Donors], true
		}
		if in.Kind == table.Category {
			codes[in.code] = float32(in.codeOf(value))
			continue
		}
		flag := flags[in.flag:]
		if in.Blanks {
			flag[0] = 0
			if math.IsNaN(value) {
				flag[0], value = 1, in.Donors[Donors/2]
			}
			flag = flag[1:]
		}
		switch {
		case in.Kind == table.Time:
			in.Time.encode(numbers[in.number:], codes[in.code:], value)
		case in.Number.Binary:
			flag[0] = in.Number.encode(value)
		default:
			numbers[in.number] = in.Number.encode(value)
		}
	}
	return unknown
}

// Raw returns the raw values of the input's column in t, with NaN for a blank.
// The caller must not change them.
func (in *Input) Raw(t *table.Table) ([]float64, error) {
	column, err := Column(t, in.Spec)
	if err != nil {
		return nil, err
	}
	return in.raw(column), nil
}

func (in *Input) raw(column *table.Column) []float64 {
	if in.Kind != table.Category {
		return column.Floats()
	}
	byLevel := []float64{math.NaN()}
	for _, level := range column.Levels() {
		byLevel = append(byLevel, in.Category.Code(level))
	}
	raw := make([]float64, column.Len())
	for row, code := range column.Codes() {
		raw[row] = byLevel[code+1]
	}
	return raw
}

// Column returns the column of t that spec names, as spec describes it.
func Column(t *table.Table, spec table.Spec) (*table.Column, error) {
	column, err := t.Column(spec.Name)
	if err != nil {
		return nil, err
	}
	return column.As(spec)
}
