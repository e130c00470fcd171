// Command truth prints how far the default fit's NLL lies above that of the true
// density, on each generated example.
package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/bench/internal/measure"
	"github.com/mixden/mixden/internal/example"
	"github.com/mixden/mixden/table"
)

func main() {
	ctx := context.Background()
	fmt.Println("| Example | Rows | True NLL | Default fit | Gap |\n|---|---|---|---|---|")
	for _, p := range example.Problems {
		model := measure.Must(mixden.Fit(ctx, measure.Must(p.Table(p.Rows, 1)), mixden.Config{Targets: p.Targets}))
		fresh := measure.Must(p.Table(2000, 2))
		ours, truth := measure.Must(model.Evaluate(ctx, fresh)).NLL, trueNLL(p, fresh)
		fmt.Printf("| %s | %d | %.3f | %.3f | %.3f |\n", p.Name, p.Rows, truth, ours, ours-truth)
	}
}

// noiseDensity returns the density of observing one effect when the noiseless one is another.
func noiseDensity(p *example.Problem, observed, effect []float64) float64 {
	density := 1.0
	for i := range observed {
		switch z := (observed[i] - effect[i]) / p.Noise; {
		case math.Abs(z) > 7 || p.Uniform && math.Abs(z) > 1:
			return 0
		case p.Uniform:
			density /= 2 * p.Noise
		default:
			density *= math.Exp(-z*z/2) / (math.Sqrt(2*math.Pi) * p.Noise)
		}
	}
	return density
}

// trueNLL scores an inverse problem by Bayes's rule. Its causes are uniform on
// a box, and the density of an effect is averaged over a million draws of them.
func trueNLL(p *example.Problem, t *table.Table) (nll float64) {
	rng, effects := rand.New(rand.NewPCG(3, 3)), make([][]float64, 1_000_000)
	for i := range effects {
		effects[i] = p.Effect(p.Draw(rng))
	}
	for row := range t.Len() {
		var values []float64
		for _, column := range t.Columns() {
			values = append(values, column.Floats()[row])
		}
		inputs, targets := values[:len(p.Inputs)], values[len(p.Inputs):]
		if !p.Inverse {
			nll -= math.Log(noiseDensity(p, targets, p.Effect(inputs)))
			continue
		}
		var evidence float64
		for _, effect := range effects {
			evidence += noiseDensity(p, inputs, effect) / float64(len(effects))
		}
		nll -= math.Log(noiseDensity(p, inputs, p.Effect(targets)) / volume(p) / evidence)
	}
	return nll / float64(t.Len())
}

func volume(p *example.Problem) float64 {
	low, high, volume := make([]float64, len(p.Targets)), make([]float64, len(p.Targets)), 1.0
	for i := range high {
		high[i] = 1
	}
	p.Cause(low)
	p.Cause(high)
	for i := range high {
		volume *= high[i] - low[i]
	}
	return volume
}
