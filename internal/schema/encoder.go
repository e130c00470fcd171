package schema

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/table"
)

// An Encoder encodes a row of raw values as numbers, then flags, then category codes.
type Encoder struct {
	Inputs []Input `json:"inputs"`

	layout  nn.Inputs
	sources []int
}

// newEncoder returns an Encoder that places the inputs in the order of their names.
func newEncoder(inputs []Input) (*Encoder, error) {
	keys := make([]string, len(inputs))
	for i, in := range inputs {
		keys[i] = table.Fold(in.Name)
	}
	sorted := slices.Sorted(slices.Values(keys))
	for i, key := range keys {
		inputs[i].Order, _ = slices.BinarySearch(sorted, key)
	}
	e := &Encoder{Inputs: inputs}
	return e, e.Prepare()
}

// Prepare checks an Encoder that was decoded from JSON, and makes it ready for use.
func (e *Encoder) Prepare() error {
	order := make([]int, len(e.Inputs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(e.Inputs[a].Order, e.Inputs[b].Order) })

	var ofNumbers, ofFlags, ofCodes, allLevels []int
	for _, i := range order {
		in := &e.Inputs[i]
		in.start = extent{len(ofNumbers), len(ofFlags), len(ofCodes)}
		numbers, flags, levels, err := in.prepare()
		if err != nil {
			return fmt.Errorf("input %q: %w", in.Name, err)
		}
		if in.Idle {
			continue
		}
		ofNumbers = append(ofNumbers, slices.Repeat([]int{i}, numbers)...)
		ofFlags = append(ofFlags, slices.Repeat([]int{i}, flags)...)
		ofCodes = append(ofCodes, slices.Repeat([]int{i}, len(levels))...)
		allLevels = append(allLevels, levels...)
	}
	e.layout = nn.Inputs{Numbers: len(ofNumbers), Flags: len(ofFlags), Levels: allLevels}
	e.sources = slices.Concat(ofNumbers, ofFlags, ofCodes)
	return nil
}

// Layout describes an encoded row.
func (e *Encoder) Layout() nn.Inputs { return e.layout }

// Sources returns the index of the input behind each place in an encoded row. The caller must not change it.
func (e *Encoder) Sources() []int { return e.sources }

// Specs describes the columns that the encoder reads.
func (e *Encoder) Specs() []table.Spec {
	specs := make([]table.Spec, len(e.Inputs))
	for i, in := range e.Inputs {
		specs[i] = in.Spec
	}
	return specs
}

// Raw returns the raw values of each input in t: [input][row]. The caller must not change them.
func (e *Encoder) Raw(t *table.Table) ([][]float64, error) {
	columns := make([][]float64, len(e.Inputs))
	for i := range columns {
		column, err := e.Inputs[i].Raw(t)
		if err != nil {
			return nil, err
		}
		columns[i] = column
	}
	return columns, nil
}

// Encode encodes a row of raw values, and reports whether any was Unknown. Such a value
// is replaced by a typical one, which differs for each turn from 0 up to Imputations.
func (e *Encoder) Encode(dst []float32, raw []float64, turn int) (unknown bool) {
	flags := dst[e.layout.Numbers:]
	codes := flags[e.layout.Flags:]
	for i, value := range raw {
		in := &e.Inputs[i]
		if in.Idle {
			continue
		}
		unknown = unknown || in.Unknown(value)
		in.encode(dst[in.start.numbers:], flags[in.start.flags:], codes[in.start.codes:], value, turn)
	}
	return unknown
}

// Surprising reports whether a row of raw values has one that the model never met.
func (e *Encoder) Surprising(raw []float64) bool {
	for i, value := range raw {
		if e.Inputs[i].Surprising(value) {
			return true
		}
	}
	return false
}

// Row fills raw with one row of the columns, and returns it.
func Row(raw []float64, columns [][]float64, row int) []float64 {
	for i, column := range columns {
		raw[i] = column[row]
	}
	return raw
}
