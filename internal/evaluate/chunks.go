package evaluate

import (
	"context"

	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/schema"
)

// A Result is the scores of a whole table.
type Result struct {
	Comparison
	// Skipped counts the rows with no target or no weight.
	Skipped int
	// Notes has a sentence for each column with values that the model never met.
	Notes []string
}

// Chunks scores a model on a table. The result doesn't depend on where the chunks end.
func Chunks(ctx context.Context, model predict.Workers, chunks dataset.Chunks) (*Result, error) {
	result := &Result{}
	surprises := model.Encoder.NewSurprises()
	// Scores are added a whole tile at a time, since a sum's last digits depend on its grouping.
	var waiting *schema.Rows
	for t, err := range chunks {
		if err != nil {
			return nil, err
		}
		rows, err := model.Read(t)
		if err != nil {
			return nil, err
		}
		surprises.Add(rows.Inputs, t.Len(), t.Where)
		usable := rows.Usable()
		result.Skipped += t.Len() - len(usable)
		if waiting != nil {
			rows = waiting.Concat(rows)
			usable = rows.Usable()
		}
		tiled := len(usable) - len(usable)%kernel.Lanes
		if err := result.Add(ctx, model, rows.Take(usable[:tiled])); err != nil {
			return nil, err
		}
		waiting = rows.Take(usable[tiled:])
	}
	if waiting != nil {
		if err := result.Add(ctx, model, waiting); err != nil {
			return nil, err
		}
	}
	if result.Model.Rows == 0 {
		return nil, schema.ErrNoTargets
	}
	result.Notes = surprises.Notes()
	return result, nil
}
