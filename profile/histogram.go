package profile

import (
	"math"
	"slices"
	"sort"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/table"
)

const (
	mostBins   = 32
	mostLevels = 1000
	// fewestRows is the least size of a bin of distinct values, so that no bin's mean is one row's value.
	fewestRows = 4
)

// A Histogram counts the values of one column in cells: first its bins or levels, then [Histogram.Other], and last
// [Histogram.Blank].
type Histogram struct {
	Name string     `json:"name"`
	Kind table.Kind `json:"type"`
	// Counts has the number of rows in each cell.
	Counts []int `json:"counts"`

	// Levels names the first cells of a category.
	Levels []string `json:"levels,omitempty"`

	// A number, or a time in Unix seconds, has bins of about equal count. Centers holds the mean of each, and Cuts a
	// value between each two. Equal values share a bin.
	Centers []float64 `json:"centers,omitempty"`
	Cuts    []float64 `json:"cuts,omitempty"`
	Mean    float64   `json:"mean,omitempty"`
	SD      float64   `json:"sd,omitempty"`
}

// New counts a column. For a category, levels lists the values that are to have cells, the commonest first.
func New(column *table.Column, levels []string) Histogram {
	h := Histogram{Name: column.Name(), Kind: column.Kind()}
	if h.Kind == table.Category {
		h.Levels = levels[:min(len(levels), mostLevels)]
	} else {
		h.setBins(column.Floats())
	}
	h.Counts = make([]int, h.Blank()+1)
	for _, cell := range h.Cells(column) {
		h.Counts[cell]++
	}
	return h
}

func (h *Histogram) setBins(values []float64) {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(sorted)
	if len(sorted) == 0 {
		return
	}
	// Moments are taken of the shares of the range, so that no sum or square overflows.
	low := sorted[0]
	width := max(sorted[len(sorted)-1]-low, math.SmallestNonzeroFloat64)
	shares := make([]float64, len(sorted))
	for i, x := range sorted {
		shares[i] = (x - low) / width
	}
	mean, sd := stat.PopMeanStdDev(shares, nil)
	h.Mean = low + width*mean
	h.SD = width * sd

	size := max((len(sorted)+mostBins-1)/mostBins, fewestRows)
	for from := 0; from < len(sorted); {
		to := binEnd(sorted, from, size)
		first, last := sorted[from], sorted[to-1]
		center := low + width*stat.Mean(shares[from:to], nil)
		h.Centers = append(h.Centers, shorten(min(max(center, first), last), (last-first)/1000))
		if to < len(sorted) {
			gap := sorted[to] - last
			h.Cuts = append(h.Cuts, shorten(last+gap/2, gap/4))
		}
		from = to
	}
}

// binEnd returns the end of the bin that starts at from. A value that fills a bin by itself gets one to itself.
func binEnd(sorted []float64, from, size int) int {
	to := min(from+size, len(sorted))
	last := sorted[to-1]
	tieStart := sort.SearchFloat64s(sorted, last)
	tieEnd := sort.Search(len(sorted), func(i int) bool { return sorted[i] > last })
	switch tied := tieEnd-tieStart >= size; {
	case tied && tieStart > from:
		return tieStart
	case !tied && len(sorted)-tieEnd < fewestRows:
		return len(sorted)
	}
	return tieEnd
}

// shorten drops the digits of x that are finer than the tolerance, which keeps a model's file small.
func shorten(x, tolerance float64) float64 {
	digits := math.Ceil(math.Log10(math.Abs(x)/tolerance)) + 1
	if !(digits < 17) {
		return x
	}
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', int(max(digits, 1)), 64), 64)
	return short
}

func (h *Histogram) valid() bool {
	shaped := len(h.Levels) == 0 && len(h.Cuts) == max(len(h.Centers)-1, 0) && slices.IsSorted(h.Cuts)
	if h.Kind == table.Category {
		shaped = len(h.Centers) == 0
	}
	return shaped && len(h.Counts) == h.Blank()+1 && slices.Min(h.Counts) >= 0 && h.Rows() > 0 && h.SD >= 0
}

// Other returns the cell of the values that have no level or bin.
func (h *Histogram) Other() int { return len(h.Levels) + len(h.Centers) }

// Blank returns the cell of the missing values.
func (h *Histogram) Blank() int { return h.Other() + 1 }

// Rows returns the number of rows that were counted.
func (h *Histogram) Rows() int {
	var rows int
	for _, count := range h.Counts {
		rows += count
	}
	return rows
}

// Cells returns the cell of each row of a column of the Histogram's kind.
func (h *Histogram) Cells(column *table.Column) []int {
	if h.Kind == table.Category {
		return h.levelCells(column)
	}
	cells := make([]int, column.Len())
	for row, x := range column.Floats() {
		if math.IsNaN(x) {
			cells[row] = h.Blank()
		} else {
			cells[row] = sort.SearchFloat64s(h.Cuts, x)
		}
	}
	return cells
}

// levelCells matches a category by its exact spelling, or else by [table.Fold].
func (h *Histogram) levelCells(column *table.Column) []int {
	exact := make(map[string]int, len(h.Levels))
	folded := make(map[string]int, len(h.Levels))
	for cell, level := range slices.Backward(h.Levels) {
		exact[level] = cell
		folded[table.Fold(level)] = cell
	}
	byCode := []int{h.Blank()}
	for _, level := range column.Levels() {
		cell, ok := exact[level]
		if !ok {
			cell, ok = folded[table.Fold(level)]
		}
		if !ok {
			cell = h.Other()
		}
		byCode = append(byCode, cell)
	}
	cells := make([]int, column.Len())
	for row, code := range column.Codes() {
		cells[row] = byCode[code+1]
	}
	return cells
}
