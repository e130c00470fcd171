package pretrained

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/pretrained/simulate"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
)

// A Recipe is all that decides a network's weights. It is stored with them.
type Recipe struct {
	Seed   uint64  `json:"seed"`
	Rounds int     `json:"rounds"` // each of RowsInRound fresh rows
	Hidden []int   `json:"hidden"`
	Batch  int     `json:"batch_size"`
	Rate   float64 `json:"learning_rate"`
}

// EmbeddedRecipe returns the recipe of the embedded weights.
func EmbeddedRecipe() Recipe {
	return Recipe{Seed: 1, Rounds: 1600, Hidden: []int{192, 192, 192}, Batch: 2048, Rate: 0.002}
}

const (
	// RowsInRound is the number of rows that are simulated at a time. Each is trained on once.
	RowsInRound = 1 << 16
	// rowsInBlock rows come from one stream of random numbers, whichever thread draws them.
	rowsInBlock = 1 << 9
)

// Train trains a network on simulated series, and calls report with each round's mean loss. The weights are the same
// for any number of threads.
func Train(ctx context.Context, recipe Recipe, threads int, report func(round int, loss float64)) (*Network, error) {
	n := &Network{Layout: inputLayout, Spec: newSpec(recipe.Hidden), Recipe: recipe}
	options := recipe.options()
	err := cmp.Or(n.Prepare(), check.Within("the batch size", recipe.Batch, 1, RowsInRound), options.Validate(&n.Spec))
	if err != nil {
		return nil, err
	}
	threads = team.Threads(threads)
	data := nn.NewData(RowsInRound, inputCount(), 1, false)
	data.SetHasCells(true)
	simulateRound(data, recipe.Seed, 0, threads)
	trainer := train.New(train.Job{Options: options, Net: n.net, Seed: recipe.Seed, Data: data, Rows: data.Rows()})
	trainer.OnRound = func(t *train.Trainer) error {
		round := len(t.History) - 1
		report(round, t.History[round].Training)
		if !t.Done {
			simulateRound(data, recipe.Seed, round, threads)
		}
		return nil
	}
	if err := train.Run(ctx, []*train.Trainer{trainer}, threads); err != nil {
		return nil, err
	}
	n.weights = trainer.Best[:n.net.Count()]
	return n, nil
}

func (r Recipe) options() train.Options {
	steps := RowsInRound / max(r.Batch, 1)
	return train.Options{
		Optimizer: "soap",
		Rate:      r.Rate,
		Beta2:     0.99,
		Decay:     0.02,
		Cosine:    true,
		Clip:      2,
		Batch:     r.Batch,
		Round:     steps,
		Steps:     steps * r.Rounds,
	}
}

// simulateRound fills data with the rows of one round.
func simulateRound(data *nn.Data, seed uint64, round, threads int) {
	const blocks = RowsInRound / rowsInBlock
	summaries := make([]summary, threads)
	team.Each(threads, blocks, func(worker, block int) {
		rng := rand.New(rand.NewPCG(seed, uint64(round*blocks+block)))
		simulator := simulate.New(rng)
		for row := block * rowsInBlock; row < (block+1)*rowsInBlock; {
			series := simulator.Next()
			// A long series costs more to draw and to summarise, so it gives more rows.
			rows := min(6+len(series.History)/40, (block+1)*rowsInBlock-row)
			summaries[worker].read(History{Values: series.History, Seasons: series.Seasons, PerYear: series.PerYear})
			for i := range rows {
				// One step from each of as many stretches of the horizon, which are shorter near its start.
				share := (float64(i) + rng.Float64()) / float64(rows)
				step := int(share * math.Sqrt(share) * float64(len(series.Future)))
				summaries[worker].setRow(data, row, step, series.Future[step])
				row++
			}
		}
	})
}

// setRow makes a training row of the value that followed at a step.
func (s *summary) setRow(data *nn.Data, row, step int, y float64) {
	// Of an error beyond this many units, only that much is told. It bounds the gradient of any one row.
	const far = 25
	g := s.guess(step)
	s.inputs(data.Inputs(row)[:0], &g)
	low, high := s.scale.cell(y)
	low = (low - g.center) / g.unit
	high = (high - g.center) / g.unit
	switch {
	case low > far:
		low = far
		high = math.Inf(1)
	case high < -far:
		low = math.Inf(-1)
		high = -far
	}
	ends := data.Observed(row)[inputCount():] // SetCell may not be called from several threads
	ends[0] = float32(low)
	ends[1] = float32(high)
}
