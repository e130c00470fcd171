package evaluate

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
)

// diagnosticRows is the most rows, evenly spaced, that Importance and Stress look at.
const diagnosticRows = 5000

func thinned(rows *schema.Rows) *schema.Rows {
	return rows.Take(rowset.Thin[int](rowset.Upto(rows.Len()), diagnosticRows))
}

// Importance returns, for each input, the rise in the mean negative log-likelihood when it is shuffled.
func Importance(ctx context.Context, model predict.Workers, rows *schema.Rows) ([]float64, error) {
	rows = thinned(rows)
	intact, err := meanNLL(ctx, model, rows)
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(0, 0))
	rises := make([]float64, len(rows.Inputs))
	for i, column := range slices.Clone(rows.Inputs) {
		rows.Inputs[i] = rowset.Gather(column, rng.Perm(rows.Len()))
		shuffled, err := meanNLL(ctx, model, rows)
		if err != nil {
			return nil, err
		}
		rows.Inputs[i] = column
		rises[i] = shuffled - intact
	}
	return rises, nil
}

func meanNLL(ctx context.Context, model predict.Workers, rows *schema.Rows) (float64, error) {
	losses := make([]float64, rows.Len())
	err := model.EachRow(ctx, rows.Inputs, rows.Len(), func(w *predict.Worker, _, row int, j dist.Joint) {
		losses[row] = nll(w, j, rows.Observed, row)
	})
	return stat.Mean(losses, rows.Weights), err
}
