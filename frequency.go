package mixden

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/search"
)

// unfold spreads a frequency table, in which each row counts all the cases of one
// outcome, over several rows each. Holding such a row out whole would hide that
// outcome from training, as holding out some of its cases doesn't. It returns the
// rows to take and their weights, or nil for any other table.
func (f *fitting) unfold() (rows []int, weights []float64) {
	const most = 20_000 // rows: beyond that, each stands for several cases
	counts := f.rows.weights[:f.roles.table.Len()]
	total := floats.Sum(counts)
	if total < 2*float64(len(counts)) || f.Group != "" || slices.ContainsFunc(counts, func(n float64) bool { return n != math.Round(n) }) || !search.Tabulated(f.data) {
		return nil, nil
	}
	for row, count := range counts {
		copies := math.Ceil(count * min(1, most/total))
		for range int(copies) {
			rows, weights = append(rows, row), append(weights, count/copies)
		}
	}
	return rows, weights
}
