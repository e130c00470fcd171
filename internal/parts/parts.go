// Package parts records what a member that was trained apart knows of its held-out
// rows, so that the members can be calibrated and scored together without the table.
package parts

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/store"
)

// A Part says which member of a larger fit a model is. It holds that member's
// outputs for the rows that it held out, and those rows' targets, but no inputs.
type Part struct {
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

// Record fills in what the part holds of the data. There is one pool, or none if no rows were held out.
func (p *Part) Record(data *dataset.Set, pools []ensemble.FoldPool) {
	p.Ranges = data.Ranges
	p.Cells = data.Data.HasCells()
	all := Held{data.Data.WithoutInputs(), data.Rows.Observed}
	for _, pool := range pools {
		p.Fold = pool.Fold
		p.Rows = len(pool.Held)
		p.outputs = pool.Members[0].Record(data.Data, pool.Held)
		for _, row := range pool.Held {
			p.targets = all.appendRow(p.targets, int(row))
		}
	}
}

// Tensors lists what the model file holds for the part of a model. p may be nil.
func (p *Part) Tensors(model *predict.Model) ([]store.Slot, error) {
	if p == nil || p.Rows == 0 {
		return nil, nil
	}
	if len(p.Ranges) != len(model.Transforms) {
		return nil, errors.New("its part doesn't fit its targets")
	}
	outputs := model.Ensemble.Members[0].Network.Head.Outputs()
	fields := len(newHeld(&model.Outcome, 1).appendRow(nil, 0))
	return []store.Slot{
		{Name: "part.outputs", Shape: []int{p.Rows, outputs}, Float32: &p.outputs},
		{Name: "part.targets", Shape: []int{p.Rows, fields}, Float64: &p.targets},
	}, nil
}

// Pool pools the members that held out the same rows, and returns those rows. Each member has its part.
func Pool(outcome *schema.Outcome, parts []*Part, members []*ensemble.Member) (Held, []ensemble.FoldPool, error) {
	var pools []ensemble.FoldPool
	var record []float64
	rows := 0
	for member, p := range parts {
		if p.Rows == 0 {
			continue
		}
		i := slices.IndexFunc(pools, func(pool ensemble.FoldPool) bool { return pool.Fold == p.Fold })
		if i < 0 {
			i = len(pools)
			held := rowset.Upto(rows + p.Rows)[rows:]
			pools = append(pools, ensemble.FoldPool{Ensemble: &ensemble.Ensemble{}, Fold: p.Fold, Held: held})
			rows += p.Rows
			record = append(record, p.targets...)
		}
		if len(pools[i].Held) != p.Rows {
			return Held{}, nil, store.Damaged(fmt.Errorf("member %d holds out other rows than its fold", p.Member))
		}
		pools[i].Members = append(pools[i].Members, members[member].Recalling(p.outputs, int(pools[i].Held[0])))
	}
	held := newHeld(outcome, rows)
	held.Data.SetHasCells(parts[0].Cells)
	for row := range rows {
		record = held.setRow(record, row)
	}
	return held, pools, nil
}

// Held is rows that have only targets, both encoded and as they were observed.
type Held struct {
	Data     *nn.Data
	Observed *schema.Observed
}

func newHeld(outcome *schema.Outcome, rows int) Held {
	return Held{nn.NewData(rows, 0, len(outcome.Targets), outcome.Censoring.Truncated()), outcome.NewObserved(rows)}
}

// appendRow writes a row as its observed columns, its encoded form, and its offset.
// The file holds only finite numbers, so the largest float64 stands for infinity.
func (h Held) appendRow(record []float64, row int) []float64 {
	put := func(x float64) { record = append(record, min(max(x, -math.MaxFloat64), math.MaxFloat64)) }
	for _, column := range h.Observed.Columns() {
		put((*column)[row])
	}
	for _, x := range h.Data.Row(row) {
		put(float64(x))
	}
	put(float64(h.Data.Offset(row)))
	return record
}

// setRow is the inverse of appendRow. It returns the rest of the record.
func (h Held) setRow(record []float64, row int) []float64 {
	next := func() float64 {
		x := record[0]
		record = record[1:]
		if math.Abs(x) == math.MaxFloat64 {
			return x * math.Inf(1)
		}
		return x
	}
	for _, column := range h.Observed.Columns() {
		(*column)[row] = next()
	}
	for i := range h.Data.Row(row) {
		h.Data.Row(row)[i] = float32(next())
	}
	h.Data.SetOffset(row, float32(next()))
	return record
}
