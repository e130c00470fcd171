package dataset

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/folds"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

// isFrequencyTable reports whether each row counts all the cases of one outcome.
func (s *Set) isFrequencyTable() bool {
	counts := s.Rows.Weights[:s.Table.Len()]
	return floats.Sum(counts) >= 2*float64(len(counts)) &&
		s.options.Roles.Group == "" &&
		!slices.ContainsFunc(counts, func(n float64) bool { return n != math.Round(n) }) &&
		folds.Tabulated(s.Data)
}

// unfold spreads each row of a frequency table over several, and learns from those. Holding
// such a row out whole would hide its outcome from training, as holding out some of its cases doesn't.
func (s *Set) unfold(ctx context.Context) (err error) {
	if !s.isFrequencyTable() {
		return nil
	}
	if s.Table, err = unfolded(s.Table, s.Outcome.Weight, s.Rows.Weights[:s.Table.Len()]); err != nil {
		return err
	}
	summary := &schema.Summary{Roles: s.options.Roles, Threads: s.options.Threads}
	if _, err := summary.Add(s.Table); err != nil {
		return err
	}
	outcome := s.Outcome
	sketch := slices.Clone(s.Sketch)
	strays, err := s.encode(ctx, summary)
	if err != nil {
		return err
	}
	s.Notes = slices.Concat(slices.Compact(strays), s.Notes)
	// The model describes the table that it was given.
	s.Outcome = outcome
	s.Sketch = sketch
	return nil
}

// unfolded returns a table in which each row's count is shared among copies of it.
func unfolded(t *table.Table, weight string, counts []float64) (*table.Table, error) {
	const most = 20_000 // rows: beyond that, each stands for several cases
	share := min(1, most/floats.Sum(counts))
	var rows []int
	var weights []float64
	for row, count := range counts {
		copies := math.Ceil(count * share)
		for range int(copies) {
			rows = append(rows, row)
			weights = append(weights, count/copies)
		}
	}
	columns := t.Take(rows).Columns()
	i := slices.IndexFunc(columns, func(column *table.Column) bool { return column.Name() == weight })
	columns[i] = table.Numbers(weight, weights)
	return table.New(columns...)
}
