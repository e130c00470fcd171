package mixden

import (
	"errors"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/store"
)

// A part says which member of a larger fit a model is. It holds that member's
// predictions for the rows that it held out, and those rows' targets, but no inputs.
type part struct {
	Member    int          `json:"member"`
	Members   int          `json:"members"`
	Identity  string       `json:"identity"`
	Calibrate bool         `json:"calibrate,omitempty"`
	Ranges    [][2]float64 `json:"ranges"`
	Fold      int          `json:"fold"`
	Rows      int          `json:"rows"` // held out
	Cells     bool         `json:"cells,omitempty"`

	outputs []float32 // [row][output]
	targets []float64 // [row][field], as appendRow writes them
}

// held is rows that have only targets, both encoded and as they were observed.
type held struct {
	data *nn.Data
	*observed
}

func (m *Model) newHeld(rows int) held {
	c := m.saved.Outcome.Censoring
	truncated, targets := c.TruncatedBelow != "" || c.TruncatedAbove != "", len(m.saved.Transforms)
	h := held{nn.NewData(rows, 0, targets, truncated), &observed{weights: make([]float64, rows)}}
	for range targets {
		h.low, h.high = append(h.low, make([]float64, rows)), append(h.high, make([]float64, rows))
	}
	if truncated {
		h.from, h.to = make([]float64, rows), make([]float64, rows)
	}
	return h
}

func (o *observed) columns() [][]float64 {
	columns := slices.Concat(o.low, o.high, [][]float64{o.weights})
	if o.from != nil {
		columns = append(columns, o.from, o.to)
	}
	return columns
}

// A part stores a row as its observed columns, its encoded form, and its offset.
// The file holds only finite numbers, so the largest float64 stands for infinity.

func (h held) appendRow(record []float64, row int) []float64 {
	start := len(record)
	for _, column := range h.columns() {
		record = append(record, column[row])
	}
	for _, x := range h.data.Row(row) {
		record = append(record, float64(x))
	}
	record = append(record, float64(h.data.Offset(row)))
	for i, x := range record[start:] {
		record[start+i] = min(max(x, -math.MaxFloat64), math.MaxFloat64)
	}
	return record
}

// setRow is the inverse of appendRow. It returns the rest of the record.
func (h held) setRow(record []float64, row int) []float64 {
	next := func() (x float64) {
		if x, record = record[0], record[1:]; math.Abs(x) == math.MaxFloat64 {
			return x * math.Inf(1)
		}
		return x
	}
	for _, column := range h.columns() {
		column[row] = next()
	}
	for i := range h.data.Row(row) {
		h.data.Row(row)[i] = float32(next())
	}
	h.data.SetOffset(row, float32(next()))
	return record
}

func (f *fitting) part() *part {
	p := &part{Member: *f.Member, Members: f.Members, Identity: f.identity(), Calibrate: !f.plain(), Ranges: f.data.Ranges(), Cells: f.data.HasCells()}
	for _, judge := range f.judges { // one, or none if no rows were held out
		p.Fold, p.Rows, p.outputs = judge.Fold, len(judge.Held), judge.Members[0].Record(f.data, judge.Held)
		all := held{f.data.WithoutInputs(), f.rows.observed}
		for _, row := range judge.Held {
			p.targets = all.appendRow(p.targets, int(row))
		}
	}
	return p
}

func (m *Model) partTensors() ([]store.Slot, error) {
	p := m.saved.Part
	if p == nil || p.Rows == 0 {
		return nil, nil
	}
	if len(p.Ranges) != len(m.saved.Transforms) {
		return nil, errors.New("its part doesn't fit its targets")
	}
	return []store.Slot{
		{Name: "part.outputs", Shape: []int{p.Rows, m.saved.Ensemble.Members[0].Network.Head.Outputs()}, Float32: &p.outputs},
		{Name: "part.targets", Shape: []int{p.Rows, len(m.newHeld(1).appendRow(nil, 0))}, Float64: &p.targets},
	}, nil
}
