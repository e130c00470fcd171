package schema

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/mixden/mixden/table"
)

// Imputations is the number of training values that stand in, by turns, for a
// value that the model has never learned to do without.
const Imputations = 16

// An Input is one column and its encoder. Exactly one of Number, Category and
// Time is set, as the Spec's kind says.
type Input struct {
	table.Spec
	Number   *Number   `json:"number,omitempty"`
	Category *Category `json:"category,omitempty"`
	Time     *Time     `json:"time,omitempty"`
	// Codes, if set, make a number a category too.
	Codes *Codes `json:"codes,omitempty"`
	// Idle marks an input that was found to have no effect. It is read, and encoded as nothing.
	Idle bool `json:"idle,omitempty"`

	// Blanks is true if the model learned from enough missing values to know what one means.
	Blanks bool `json:"blanks,omitempty"`
	// Exposure marks the number to which the target's mean is proportional.
	Exposure bool `json:"exposure,omitempty"`
	// BlankShare is the share of the training rows that had no value.
	BlankShare float64 `json:"blank_share,omitempty"`
	// Typical holds raw values at evenly spaced quantiles of the training column, one for each imputation.
	Typical []float64 `json:"donors"`
	// Range holds the least and the greatest number or time in training. Files of format 1 have none.
	Range *[2]float64 `json:"range,omitempty"`

	// Order places the input within an encoded row. It follows the names, so that
	// the order of a file's columns doesn't matter.
	Order int `json:"order"`

	start   extent    // of its encoded form
	markers []float64 // the numbers or times that mean a missing value
}

// An extent counts places in each of the three parts of an encoded row.
type extent struct{ numbers, flags, codes int }

// prepare checks the input. It returns how many numbers and flags it is encoded as, and the levels of each code.
func (in *Input) prepare() (numbers, flags int, levels []int, err error) {
	if len(in.Typical) != Imputations {
		return 0, 0, nil, errors.New("it has the wrong number of typical values")
	}
	if in.Kind == table.Category && in.Category != nil {
		return 0, 0, []int{in.codes()}, in.Category.prepare(in.Typical)
	}
	in.markers = markerValues(in.Spec)
	if in.Blanks {
		flags = 1
	}
	if in.Codes != nil {
		levels = []int{in.Codes.prepare()}
	}
	switch {
	case in.Kind == table.Number && in.Number != nil && in.Number.Binary:
		return 0, flags + 1, levels, nil
	case in.Kind == table.Number && in.Number != nil:
		return 1, flags, levels, nil
	case in.Kind == table.Time && in.Time != nil && in.Codes == nil:
		if in.Time.Week {
			levels = []int{7}
		}
		return in.Time.numbers(), flags, levels, in.Time.prepare(in.Zone)
	}
	return 0, 0, nil, errors.New("it has no encoder of its kind")
}

// markerValues returns those of a column's missing markers that can be read as its kind.
func markerValues(spec table.Spec) (values []float64) {
	markers := spec.Missing
	spec.Missing = nil
	for _, marker := range markers {
		column, err := table.Categories(spec.Name, []string{marker}).As(spec)
		if err == nil {
			values = append(values, column.Floats()...)
		}
	}
	return values
}

// encode writes a raw value at the start of each part of a row. What is Unknown of it is imputed for the turn.
func (in *Input) encode(numbers, flags, codes []float32, value float64, turn int) {
	if in.Unknown(value) && (in.Codes == nil || math.IsNaN(value)) {
		value = in.imputed(turn)
	}
	if in.Kind == table.Category {
		codes[0] = float32(in.codeOf(value))
		return
	}
	if in.Blanks {
		flags[0] = 0
		if math.IsNaN(value) {
			flags[0] = 1
			value = in.Typical[Imputations/2]
		}
		flags = flags[1:]
	}
	if in.Codes != nil {
		codes[0] = float32(in.Codes.code(value, in.imputed(turn)))
	}
	switch {
	case in.Kind == table.Time:
		in.Time.encode(numbers, codes, value)
	case in.Number.Binary:
		flags[0] = in.Number.encode(value)
	default:
		numbers[0] = in.Number.encode(value)
	}
}

// Unknown reports whether raw is a value that the model can't read: a blank
// where it learned from none, or a new category where it has no pool of rare ones.
func (in *Input) Unknown(raw float64) bool {
	switch {
	case math.IsNaN(raw):
		return !in.Blanks && !in.Idle
	case !in.unseen(raw):
		return false
	case in.Codes != nil:
		return !in.Codes.Rare
	}
	return !in.Category.Rare
}

// Surprising reports whether raw is Unknown, or a category that goes to the pool of rare ones.
func (in *Input) Surprising(raw float64) bool { return in.Unknown(raw) || in.unseen(raw) }

func (in *Input) unseen(raw float64) bool {
	if in.Kind == table.Category {
		return raw == Unseen && !in.Idle
	}
	return in.Codes != nil && !in.Idle && !math.IsNaN(raw) && !in.Codes.has(raw)
}

// imputed returns the typical value of a turn. An odd stride visits them all, in another order for each input.
func (in *Input) imputed(turn int) float64 {
	stride := 6*int(uint8(in.Order)) + 1
	return in.Typical[(Imputations/2+turn*stride)%Imputations]
}

// Raw returns the raw values of the input's column in t, with NaN for a blank.
// The caller must not change them.
func (in *Input) Raw(t *table.Table) ([]float64, error) {
	column, err := Column(t, in.Spec)
	if err != nil {
		return nil, err
	}
	if in.Kind == table.Category {
		return in.rawCategories(column), nil
	}
	raw := column.Floats()
	if in.Kind == table.Time && len(in.markers) > 0 { // a column of time.Time has no text to match a marker
		raw = slices.Clone(raw)
		for row, seconds := range raw {
			raw[row] = in.RawNumber(seconds)
		}
	}
	return raw, in.checkExposures(t, raw)
}

func (in *Input) rawCategories(column *table.Column) []float64 {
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

// RawNumber is Raw for one number.
func (in *Input) RawNumber(value float64) float64 {
	if slices.Contains(in.markers, value) {
		return math.NaN()
	}
	return value
}

// RawTime is Raw for one instant. The zero time is a blank.
func (in *Input) RawTime(at time.Time) float64 {
	if at.IsZero() {
		return math.NaN()
	}
	return in.RawNumber(float64(at.Unix()) + float64(at.Nanosecond())/1e9)
}

// RawCategory is Raw for one text. Unlike the others, it allocates.
func (in *Input) RawCategory(text string) (float64, error) {
	column, err := table.Categories(in.Name, []string{text}).As(in.Spec)
	if err != nil {
		return 0, err
	}
	return in.rawCategories(column)[0], nil
}

// Column returns the column of t that spec names, as spec describes it.
func Column(t *table.Table, spec table.Spec) (*table.Column, error) {
	column, err := t.Column(spec.Name)
	if err != nil {
		return nil, err
	}
	return column.As(spec)
}
