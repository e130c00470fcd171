package nn

import (
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/rowset"

	"math"
)

// Data holds encoded rows, one after another. A row is its inputs, then the low
// and the high ends of its targets' cells, its weight, and, for truncated data,
// the ends of the range outside which it would not have been recorded.
//
// A cell says where a target is known to lie. Its ends are equal for an exact
// value, apart for a rounded or censored one, and infinite for a missing one.
type Data struct {
	inputs, targets int
	truncated       bool
	cells           bool // some cell is more than a point
	width, stride   int  // of a row, and between rows
	values, offsets []float32

	lazy int // inputs that fill computes, in place of stored ones
	fill func(inputs []float32, row int)
}

// NewData returns room for rows of weight 1. Rows to predict for have no targets.
func NewData(rows, inputs, targets int, truncated bool) *Data {
	d := &Data{inputs: inputs, targets: targets, truncated: truncated, width: inputs + 2*targets + 1}
	if truncated {
		d.width += 2 * targets
	}
	d.stride = d.width
	d.values = make([]float32, rows*d.width)
	d.offsets = make([]float32, rows)
	for row := range rows {
		d.SetWeight(row, 1)
	}
	return d
}

// NewLazyData is NewData for rows whose inputs overlap, as the windows of a series
// do. It stores none: fill sets a row's whenever it is loaded, on any goroutine.
func NewLazyData(rows, inputs, targets int, fill func(inputs []float32, row int)) *Data {
	d := NewData(rows, 0, targets, false)
	d.lazy, d.fill = inputs, fill
	return d
}

func (d *Data) copyRow(dst []float32, row int) {
	if d.lazy > 0 {
		d.fill(dst[:d.lazy], row)
	}
	copy(dst[d.lazy:], d.Row(row))
}

// Len returns the number of rows.
func (d *Data) Len() int { return len(d.offsets) }

// Row returns all that is stored of a row, but its offset.
func (d *Data) Row(row int) []float32 { return d.values[row*d.stride:][:d.width] }

// Rows returns the number of every row, in order.
func (d *Data) Rows() []int32 { return rowset.Upto(d.Len()) }

// Like returns room for rows of the same layout, to be filled through Bytes.
func (d *Data) Like(rows int) *Data {
	like := NewData(rows, d.inputs, d.targets, d.truncated)
	like.cells = d.cells
	return like
}

// HasCells reports whether some cell is more than a point.
func (d *Data) HasCells() bool { return d.cells }

// SetHasCells says what HasCells reports, for rows that were filled in whole.
func (d *Data) SetHasCells(has bool) { d.cells = has }

// Bytes views the rows from one up to another as they lie in memory, without their offsets.
func (d *Data) Bytes(from, to int) []byte { return kernel.Bytes(d.values[from*d.stride : to*d.stride]) }

// Head returns a view of so many leading rows.
func (d *Data) Head(rows int) *Data {
	view := *d
	view.offsets = d.offsets[:rows]
	return &view
}

// WithoutInputs returns a view of the same rows with only their targets.
func (d *Data) WithoutInputs() *Data {
	view := *d
	view.lazy, view.inputs = 0, 0
	view.width = d.width - d.inputs
	view.values = d.values[d.inputs:]
	return &view
}

// Target returns a copy of some rows, without their inputs and with just one of their targets.
func (d *Data) Target(rows []int32, target int) *Data {
	one := NewData(len(rows), 0, 1, d.truncated)
	for i, row := range rows {
		low, high := d.Cell(int(row), target)
		one.SetCell(i, 0, low, high)
		one.SetWeight(i, d.Weight(int(row)))
		one.SetOffset(i, d.Offset(int(row)))
		if d.truncated {
			ends := d.Row(int(row))[d.inputs+2*d.targets+1+target:]
			one.SetRange(i, 0, ends[0], ends[d.targets])
		}
	}
	return one
}

// Truncated reports whether the rows have ranges.
func (d *Data) Truncated() bool { return d.truncated }

// Offset returns what to add to a row's loss to have it in the targets' units.
func (d *Data) Offset(row int) float32 { return d.offsets[row] }

// SetOffset sets a row's Offset.
func (d *Data) SetOffset(row int, offset float32) { d.offsets[row] = offset }

// Inputs returns a row's inputs, to read or to set.
func (d *Data) Inputs(row int) []float32 { return d.Row(row)[:d.inputs] }

// Targets returns the number of targets.
func (d *Data) Targets() int { return d.targets }

// Observed returns a row's inputs and the ends of its cells.
func (d *Data) Observed(row int) []float32 { return d.Row(row)[:d.inputs+2*d.targets] }

// Weight returns a row's weight.
func (d *Data) Weight(row int) float32 { return d.Row(row)[d.inputs+2*d.targets] }

// SetWeight sets a row's weight.
func (d *Data) SetWeight(row int, weight float32) { d.Row(row)[d.inputs+2*d.targets] = weight }

// Cell returns the ends of a target's cell.
func (d *Data) Cell(row, target int) (low, high float32) {
	ends := d.Row(row)[d.inputs+target:]
	return ends[0], ends[d.targets]
}

// SetCell sets the ends of a target's cell.
func (d *Data) SetCell(row, target int, low, high float32) {
	ends := d.Row(row)[d.inputs+target:]
	ends[0], ends[d.targets] = low, high
	d.cells = d.cells || low != high
}

// SetRange sets the range outside which a truncated target is never seen.
func (d *Data) SetRange(row, target int, low, high float32) {
	ends := d.Row(row)[d.inputs+2*d.targets+1+target:]
	ends[0], ends[d.targets] = low, high
}

// Middle returns a typical point of a target's cell.
func (d *Data) Middle(row int32, target int) float32 {
	low, high := d.Cell(int(row), target)
	switch open, endless := low < -math.MaxFloat32, high > math.MaxFloat32; {
	case open && endless:
		return 0
	case open:
		return high - 1
	case endless:
		return low + 1
	}
	return (low + high) / 2
}

// Ranges returns, for each target, the least and the greatest finite end of its cells.
func (d *Data) Ranges() [][2]float64 {
	ranges := make([][2]float64, d.targets) // from 0, since the targets are standardised
	for row := range d.Len() {
		for i, end := range d.Observed(row)[d.inputs:] {
			if !math.IsInf(float64(end), 0) {
				r := &ranges[i%d.targets]
				r[0], r[1] = min(r[0], float64(end)), max(r[1], float64(end))
			}
		}
	}
	return ranges
}
