package profile

import (
	"math"
	"slices"
	"time"

	"github.com/mixden/mixden/table"
)

// Typical returns a column of n values that are spread as the counted ones are, in the order of the cells. Each stands
// for an equal share of the rows. The Other cell is left out, as it has no value to give.
func (h *Histogram) Typical(n int) *table.Column {
	cells := h.typicalCells(n)
	if h.Kind == table.Category {
		names := slices.Concat(h.Levels, []string{"", ""})
		texts := make([]string, n)
		for i, cell := range cells {
			texts[i] = names[cell]
		}
		return table.Categories(h.Name, texts)
	}
	values := h.typicalNumbers(cells)
	if h.Kind == table.Number {
		return table.Numbers(h.Name, values)
	}
	times := make([]time.Time, n)
	for i, seconds := range values {
		if !math.IsNaN(seconds) {
			times[i] = time.Unix(int64(seconds), 0).UTC()
		}
	}
	return table.Times(h.Name, times)
}

// typicalCells returns the cell at the middle of each of n equal shares of the rows.
func (h *Histogram) typicalCells(n int) []int {
	rows := float64(h.Rows() - h.Counts[h.Other()])
	cells := make([]int, 0, n)
	var below float64
	for cell, count := range h.Counts {
		if cell != h.Other() {
			below += float64(count)
		}
		for len(cells) < n && (cell == h.Blank() || (float64(len(cells))+0.5)*rows < below*float64(n)) {
			cells = append(cells, cell)
		}
	}
	return cells
}

// typicalNumbers returns the center of each cell. A few values miss most of a long tail, and so the mean. The value at
// the end of that tail makes up for it, as far as it can within the centers' range.
func (h *Histogram) typicalNumbers(cells []int) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, len(cells))
	var known int
	var shortfall float64
	for i, cell := range cells {
		if cell < h.Other() {
			values[i] = h.Centers[cell]
			shortfall += h.Mean - values[i]
			known++
		}
	}
	const flagBins = 2 // a column of two values has nothing between them
	if known == 0 || len(h.Centers) <= flagBins {
		return values
	}
	end := &values[0]
	if shortfall > 0 {
		end = &values[known-1]
	}
	*end = min(max(*end+shortfall, h.Centers[0]), h.Centers[len(h.Centers)-1])
	return values
}
