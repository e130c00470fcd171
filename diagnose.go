package mixden

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/feature"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/table"
)

// diagnosticRows is the most rows, evenly spaced, that Importance and Stress look at.
const diagnosticRows = 5000

// An Importance says how much a model relies on one input.
type Importance struct {
	Name string `json:"name"`
	// NLL is the rise in the mean negative log-likelihood when the column is shuffled.
	NLL float64 `json:"nll"`
}

// Importance returns the permutation importance of each input, the greatest
// first, on up to 5,000 of t's rows. Those should be new to the model.
func (m *Model) Importance(ctx context.Context, t *table.Table) ([]Importance, error) {
	d, rows, err := m.scorable(t)
	if err != nil {
		return nil, err
	}
	rows = search.Thin[int](rows, diagnosticRows)
	crew, rng := m.newCrew(), rand.New(rand.NewPCG(0, 0))
	intact, err := crew.meanNLL(ctx, d, rows)
	if err != nil {
		return nil, err
	}
	importances, shuffled := make([]Importance, len(d.inputs)), make([]float64, t.Len())
	for i, column := range d.inputs {
		for to, from := range rng.Perm(len(rows)) {
			shuffled[rows[to]] = column[rows[from]]
		}
		d.inputs[i] = shuffled
		nll, err := crew.meanNLL(ctx, d, rows)
		if err != nil {
			return nil, err
		}
		d.inputs[i], importances[i] = column, Importance{m.saved.Encoder.Inputs[i].Name, nll - intact}
	}
	slices.SortStableFunc(importances, func(a, b Importance) int { return cmp.Compare(b.NLL, a.NLL) })
	return importances, nil
}

func (c *crew) meanNLL(ctx context.Context, d *dataset, rows []int) (float64, error) {
	losses := make([]float64, len(rows))
	err := c.eachTile(ctx, len(rows), func(w *worker, _, from, to int) {
		w.predict(d.inputs, rows[from:to], func(i int, a answer) { losses[from+i] = w.nll(w.unpack(a.pool), d.observed, rows[from+i]) })
	})
	return d.mean(rows, losses), err
}

// mean returns the weighted mean of a value for each of the rows.
func (o *observed) mean(rows []int, values []float64) float64 {
	var sum, weight float64
	for i, row := range rows {
		sum, weight = sum+o.weights[row]*values[i], weight+o.weights[row]
	}
	return sum / weight
}

// A StressStep is how a model fares after some steps of an attack on its inputs.
type StressStep struct {
	// Distance is the furthest that an input can have moved, in its standard deviations.
	Distance   float64 `json:"distance"`
	NLL        float64 `json:"nll"`
	Coverage90 float64 `json:"coverage90"`
	// SD is the mean predicted standard deviation, averaged over the targets.
	SD float64 `json:"sd"`
}

// Stress moves the numeric inputs of up to 5,000 of t's rows by repeated
// gradient-sign steps of size epsilon, each in the direction that the model
// finds worst. The result starts with the rows as they are.
func (m *Model) Stress(ctx context.Context, t *table.Table, epsilon float64, steps int) ([]StressStep, error) {
	if m.layout().Numbers == 0 {
		return nil, errors.New("the stress test moves numeric inputs, and the model has none")
	}
	d, rows, err := m.scorable(t)
	if err = cmp.Or(err, check.Within("the step size", epsilon, 1e-9, 10), check.Within("the number of steps", steps, 1, 1000)); err != nil {
		return nil, err
	}
	rows = search.Thin[int](rows, diagnosticRows)
	data := m.encode(d, rows, func(target int, low, high float64) (float64, float64) {
		return feature.Bounds(m.saved.Transforms[target], low, high)
	}, d.weights[rows[0]])
	crew, places, result := m.newCrew(), data.Rows(), make([]StressStep, steps+1)
	for step := range result {
		parts, sds := make([]tally, tiles(len(rows))), make([]float64, len(rows))
		err := crew.eachTile(ctx, len(rows), func(w *worker, tile, from, to int) {
			if step > 0 {
				w.members.Attack(data, places[from:to], float32(epsilon))
			}
			w.members.Forward(data, places[from:to])
			for at := from; at < to; at++ {
				j := w.unpack(w.finish(data.Inputs(at), at-from).pool)
				parts[tile].add(w, j, d.observed, rows[at])
				for target := range j.Dim() {
					sds[at] += w.marginal(j, target).StdDev() / float64(j.Dim())
				}
			}
		})
		if err != nil {
			return nil, err
		}
		var sum tally
		for i := range parts {
			sum.merge(&parts[i])
		}
		scores := sum.scores(m.Targets())
		result[step] = StressStep{float64(step) * epsilon, scores.NLL, scores.Coverage90, d.mean(rows, sds)}
	}
	return result, nil
}
