package evaluate

import (
	"context"
	"slices"

	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
)

// mostHeldOut is the most held-out rows that are scored in all: more would only take longer.
const mostHeldOut = 5000

// HeldOut scores a fit's held-out rows, each with the pool of members that never trained on it.
func HeldOut(
	ctx context.Context, model predict.Workers, data *dataset.Set, pools []ensemble.FoldPool,
) (*Comparison, error) {
	sum := &Comparison{}
	for _, pool := range pools {
		if len(pool.Held) == 0 {
			continue
		}
		trained := data.InMemory().Fold(pool.Fold).Rows
		part := *model.Model
		part.Ensemble = *pool.Ensemble
		if data.HoldsOutLatest() {
			part.EndTimesAt(data.Rows.Inputs, trained)
		}
		// The baseline mustn't have seen these rows either.
		if err := part.FitBaseline(data.Learned, data.Data, trained); err != nil {
			return nil, err
		}
		held := data.Rows.Take(rowset.Thin[int](pool.Held, mostHeldOut/len(pools)+1))
		if err := sum.Add(ctx, predict.NewWorkers(&part, model.Threads), held); err != nil {
			return nil, err
		}
	}
	return sum, nil
}

// Recorded is HeldOut for pools that answer from a record of their outputs, on rows that have no inputs.
func Recorded(model *predict.Model, data *nn.Data, observed *schema.Observed, pools []ensemble.FoldPool) *Comparison {
	sum := &Comparison{}
	baseline := model.Unconditional()
	for _, pool := range pools {
		part := predict.Model{Schema: model.Schema, Ensemble: *pool.Ensemble}
		part.Ensemble.Calibration = model.Ensemble.Calibration
		w := part.NewWorker()
		for rows := range slices.Chunk(rowset.Thin[int32](pool.Held, mostHeldOut/len(pools)+1), kernel.Lanes) {
			tile := sum.newTile(model, baseline)
			w.PredictEncoded(data, rows, func(i int, a predict.Answer) {
				tile.add(w.Joint(a), numbered{observed, int(rows[i]), sum.Model.Rows + i})
			})
			sum.Merge(tile.close())
		}
	}
	return sum
}
