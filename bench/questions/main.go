// Command questions times what package dist and package score compute from a
// mixture, on all cores, and prints the same JSON lines as peers/questions.py.
package main

import (
	"math"
	"math/rand/v2"

	"github.com/mixden/mixden/bench/internal/measure"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/score"
)

const rows, block, draws = 2048, 64, 100

func main() {
	workers, levels := team.New(team.Threads(0)), []float64{0.05, 0.5, 0.95}
	defer workers.Close()
	for _, components := range []int{5, 50} {
		mixtures := randomMixtures(components)
		for _, q := range []struct {
			name string
			ask  func(m dist.Mixture, scratch []float64, rng *rand.Rand)
		}{
			{"cdf", func(m dist.Mixture, _ []float64, _ *rand.Rand) { m.CDF(0.3) }},
			{"quantiles", func(m dist.Mixture, scratch []float64, _ *rand.Rand) { m.Quantiles(scratch, levels) }},
			{"crps", func(m dist.Mixture, _ []float64, _ *rand.Rand) { score.CRPS(m, 0.3) }},
			{"draws", func(m dist.Mixture, scratch []float64, rng *rand.Rand) { m.Sample(scratch, rng) }},
			{"modes", func(m dist.Mixture, _ []float64, _ *rand.Rand) { m.Modes() }},
		} {
			seconds := measure.BestSeconds(func() {
				workers.Run(rows/block, func(_, task int) {
					scratch, rng := make([]float64, draws), rand.New(rand.NewPCG(0, uint64(task)))
					for _, m := range mixtures[task*block:][:block] {
						q.ask(m, scratch, rng)
					}
				})
			})
			rate := math.Round(rows / seconds)
			measure.Print(map[string]any{"peer": "mixden", "question": q.name, "components": components, "rows_s": rate})
		}
	}
}

// randomMixtures draws as the peers do: exponential weights, normal centres and log-normal scales.
func randomMixtures(components int) []dist.Mixture {
	rng, mixtures := rand.New(rand.NewPCG(0, 0)), make([]dist.Mixture, rows)
	for i := range mixtures {
		parts, total := make([]dist.Component, components), 0.0
		for k := range parts {
			parts[k] = dist.Component{
				Weight: rng.ExpFloat64(),
				Center: rng.NormFloat64(),
				Scale:  math.Exp(rng.NormFloat64()/2 - 1),
			}
			total += parts[k].Weight
		}
		for k := range parts {
			parts[k].Weight /= total
		}
		mixtures[i].Components = parts
	}
	return mixtures
}
