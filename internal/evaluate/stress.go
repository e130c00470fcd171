package evaluate

import (
	"context"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
)

// Attacked is how a model fares on rows whose inputs have been attacked.
type Attacked struct {
	Tally
	// SD is the mean predicted standard deviation, averaged over the targets.
	SD float64
}

// Stress scores the rows as they are, and then after each of so many gradient-sign steps of size epsilon.
func Stress(
	ctx context.Context, model predict.Workers, rows *schema.Rows, epsilon float64, steps int,
) ([]Attacked, error) {
	rows = thinned(rows, diagnosticRows)
	data := model.Encode(rows, model.Threads)
	results := make([]Attacked, steps+1)
	for step := range results {
		var err error
		results[step], err = attack(ctx, model, data, rows.Observed, float32(epsilon)*float32(min(step, 1)))
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

// attack moves the rows of data by one step, and scores them.
func attack(
	ctx context.Context, model predict.Workers, data *nn.Data, observed *schema.Observed, epsilon float32,
) (result Attacked, err error) {
	rows := data.Rows()
	tiles := make([]Tally, rowset.Tiles(len(rows)))
	sds := make([]float64, len(rows))
	err = model.EachTile(ctx, len(rows), func(w *predict.Worker, tile, from, to int) {
		if epsilon > 0 {
			w.Attack(data, rows[from:to], epsilon)
		}
		s := scorers.Get()
		defer scorers.Put(s)
		tiles[tile] = result.next(model.Transforms)
		w.PredictEncoded(data, rows[from:to], func(i int, a predict.Answer) {
			s.set(w.Joint(a))
			tiles[tile].add(s, numbered{observed, from + i, from + i})
			for _, marginal := range s.marginals {
				sds[from+i] += marginal.StdDev() / float64(len(s.marginals))
			}
		})
	})
	for i := range tiles {
		result.Merge(&tiles[i])
	}
	result.SD = stat.Mean(sds, observed.Weights)
	return result, err
}
