package schema

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/rowset"
)

// Observed holds what is known of each row's targets.
type Observed struct {
	// A target lies from Low to High: [target][row]. They are equal if it is exact, and infinite if it is missing.
	Low, High [][]float64
	Weights   []float64
	// A truncated target is recorded only between From and To; else both are nil.
	From, To []float64
}

// NewObserved returns room for so many rows of the outcome.
func (o *Outcome) NewObserved(rows int) *Observed {
	obs := &Observed{Weights: make([]float64, rows)}
	for range o.Targets {
		obs.Low = append(obs.Low, make([]float64, rows))
		obs.High = append(obs.High, make([]float64, rows))
	}
	if o.Censoring.Truncated() {
		obs.From = make([]float64, rows)
		obs.To = make([]float64, rows)
	}
	return obs
}

// Columns points to every slice that has a value for each row. Their order is part of the model file's format.
func (o *Observed) Columns() []*[]float64 {
	columns := slices.Concat(pointers(o.Low), pointers(o.High))
	columns = append(columns, &o.Weights)
	if o.From != nil {
		columns = append(columns, &o.From, &o.To)
	}
	return columns
}

func pointers(columns [][]float64) []*[]float64 {
	all := make([]*[]float64, len(columns))
	for i := range columns {
		all[i] = &columns[i]
	}
	return all
}

// Len returns the number of rows.
func (o *Observed) Len() int { return len(o.Weights) }

// Has reports whether anything is known of one target.
func (o *Observed) Has(row, target int) bool {
	return !math.IsInf(o.Low[target][row], 0) || !math.IsInf(o.High[target][row], 0)
}

// known reports whether anything is known of any target.
func (o *Observed) known(row int) bool {
	for target := range o.Low {
		if o.Has(row, target) {
			return true
		}
	}
	return false
}

// Exact returns a target's value, or NaN if it is censored or missing.
func (o *Observed) Exact(row, target int) float64 {
	if y := o.Low[target][row]; y == o.High[target][row] {
		return y
	}
	return math.NaN()
}

// Usable returns the rows that have a target and some weight.
func (o *Observed) Usable() []int {
	rows := make([]int, 0, o.Len())
	for row, weight := range o.Weights {
		if weight > 0 && o.known(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// Rows are rows that have targets, with their inputs as raw values.
type Rows struct {
	*Observed
	Inputs [][]float64 // [input][row]; they may be the table's own, and must not be changed
}

// mapColumns returns rows in which each column is f of its number and its old values.
func (r *Rows) mapColumns(f func(i int, column []float64) []float64) *Rows {
	obs := *r.Observed
	obs.Low = slices.Clone(obs.Low)
	obs.High = slices.Clone(obs.High)
	mapped := &Rows{&obs, slices.Clone(r.Inputs)}
	for i, column := range mapped.columns() {
		*column = f(i, *column)
	}
	return mapped
}

func (r *Rows) columns() []*[]float64 { return append(pointers(r.Inputs), r.Columns()...) }

// Take returns a copy of the given rows.
func (r *Rows) Take(rows []int) *Rows {
	return r.mapColumns(func(_ int, column []float64) []float64 { return rowset.Gather(column, rows) })
}

// Concat returns a copy of the rows, followed by more of the same schema.
func (r *Rows) Concat(more *Rows) *Rows {
	others := more.columns()
	return r.mapColumns(func(i int, column []float64) []float64 { return slices.Concat(column, *others[i]) })
}
