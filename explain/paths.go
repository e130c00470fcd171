package explain

import (
	"context"
	"math/rand/v2"

	"github.com/mixden/mixden/table"
)

// A path goes from a typical row to the one that is explained, by changing one input at each turn.
type path struct {
	start int   // a row of the background
	turns []int // at which each input changes, from 0
}

// newPaths returns at least so many pairs of paths, with as many from each typical row. The two of a pair go in
// opposite orders, so that of any two inputs each goes first once (Mitchell et al. 2022).
func newPaths(rows, pairs, inputs int, rng *rand.Rand) []path {
	var paths []path
	for len(paths) < 2*pairs {
		for row := range rows {
			forward := rng.Perm(inputs)
			backward := make([]int, inputs)
			for input, turn := range forward {
				backward[input] = inputs - 1 - turn
			}
			paths = append(paths, path{row, forward}, path{row, backward})
		}
	}
	return paths
}

// walk returns the quantities at the points between the turns of every path to a row: [point][target].
func (e *Explainer) walk(ctx context.Context, row *table.Table) ([][]float64, error) {
	sources := e.background.Columns()
	for i, column := range row.Columns() {
		sources[i] = join(sources[i], column)
	}
	points := len(e.paths) * (len(sources) - 1)
	const cells = 1 << 18 // to hold at once
	size := min(max(cells/len(sources), 64), 2048)
	values := make([][]float64, 0, points)
	for from := 0; from < points; from += size {
		mixed, err := e.mix(sources, from, min(from+size, points))
		if err != nil {
			return nil, err
		}
		some, err := e.evaluate(ctx, mixed)
		if err != nil {
			return nil, err
		}
		values = append(values, some...)
	}
	return values, nil
}

// mix returns a row for each of some points. Each source holds an input's typical values, and then the row's own.
func (e *Explainer) mix(sources []*table.Column, from, to int) (*table.Table, error) {
	perPath := len(sources) - 1
	columns := make([]*table.Column, len(sources))
	for input, source := range sources {
		rows := make([]int, 0, to-from)
		for point := from; point < to; point++ {
			p := &e.paths[point/perPath]
			if p.turns[input] <= point%perPath {
				rows = append(rows, source.Len()-1)
			} else {
				rows = append(rows, p.start)
			}
		}
		columns[input] = take(source, rows)
	}
	return table.New(columns...)
}
