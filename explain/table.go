package explain

import (
	"context"
	"iter"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

// Table is [Explainer.Explain] as a table. After the columns of Options.Keep, each target T has the number that is
// explained, under predict's name for it, such as T_mean; then T_base; and then T_from_INPUT for each input.
func (e *Explainer) Table(ctx context.Context, t *table.Table) (*table.Table, error) {
	return query.Collect(e.Parts(ctx, dataset.Whole(t)))
}

// Parts is [Explainer.Table] for a table that comes in chunks. It yields a few hundred rows at a time.
func (e *Explainer) Parts(ctx context.Context, chunks mixden.Stream) iter.Seq2[*table.Table, error] {
	return func(yield func(*table.Table, error) bool) {
		keeper := query.Keeper{Names: e.options.Keep, AsText: e.options.KeepAsText}
		for chunk, err := range chunks {
			var kept *table.Table
			if err == nil {
				kept, err = keeper.Copy(chunk)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for _, rows := range runs(chunk.Len()) {
				part, err := e.table(ctx, chunk.Take(rows), kept.Take(rows))
				if !yield(part, err) || err != nil {
					return
				}
			}
		}
	}
}

// runs divides so many rows. No rows make one empty run, so that the result still has its columns.
func runs(rows int) [][]int {
	const size = 512
	if rows == 0 {
		return [][]int{nil}
	}
	return slices.Collect(slices.Chunk(rowset.Thin[int](rowset.Upto(rows), rows), size))
}

func (e *Explainer) table(ctx context.Context, t, kept *table.Table) (*table.Table, error) {
	explanations, err := e.Explain(ctx, t)
	if err != nil {
		return nil, err
	}
	columns := kept.Columns()
	for target, info := range e.targets {
		add := func(name string, of func(Explanation) float64) {
			values := make([]float64, len(explanations))
			for row := range values {
				values[row] = of(explanations[row][target])
			}
			columns = append(columns, table.Numbers(info.Name+"_"+name, values))
		}
		add(e.quantities[target].name, func(x Explanation) float64 { return x.Value })
		add("base", func(x Explanation) float64 { return x.Base })
		for i, input := range e.model.Inputs() {
			add("from_"+input.Name, func(x Explanation) float64 { return x.Parts[i] })
		}
	}
	return table.New(columns...)
}
