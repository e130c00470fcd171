package mixden_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// manyInputs returns rows of standard normal inputs, whose target is f of them plus noise.
func manyInputs(rows, inputs int, seed uint64, noise float64, f func(x []float64) float64) *table.Table {
	var names string
	for i := range inputs {
		names += fmt.Sprint("x", i, " ")
	}
	return generate(names+"y", rows, seed, func(r *rand.Rand) []float64 {
		x := make([]float64, inputs)
		for i := range x {
			x[i] = r.NormFloat64()
		}
		return append(x, f(x)+noise*r.NormFloat64())
	})
}

func TestTheEvidenceChoosesARDWhenItHelps(t *testing.T) {
	trains(t)
	alike := func(x []float64) (sum float64) {
		for i := range x {
			sum += x[i] / 4
		}
		return sum
	}
	for name, c := range map[string]struct {
		rows, inputs int
		f            func([]float64) float64
		prior        string
	}{
		"one curved input of 20": {150, 20, func(x []float64) float64 { return math.Sin(2 * x[0]) }, "ard"},
		"three inputs of 600":    {120, 700, func(x []float64) float64 { return 2*x[0] + x[1] - x[2] }, "ard"},
		"all inputs alike":       {300, 15, alike, "layer"},
	} {
		model := fit(t, manyInputs(c.rows, c.inputs, 1, 0.3, c.f), mixden.Config{Model: "bayes", Members: 2})
		evidence := model.Info().Evidence
		if evidence.Prior != c.prior {
			t.Errorf("%s: the prior is %q", name, evidence.Prior)
		}
		between(t, name+": noise", evidence.NoiseSD, 0.22, 0.38)
		between(t, name+": RMSE", ok(model.Evaluate(t.Context(), manyInputs(500, c.inputs, 2, 0.3, c.f))).RMSE, 0, 0.35)
	}
}

func TestMoreInputsThanRowsLeaveSomeNoise(t *testing.T) {
	f := func(x []float64) float64 { return 3*x[0] + 2*x[1] }
	for seed := range uint64(4) {
		model := fit(t, manyInputs(60, 150, seed, 1, f), mixden.Config{Model: "bayes", Hidden: []int{0}})
		between(t, "noise", model.Info().Evidence.NoiseSD, 0.7, 4)
		between(t, "coverage", ok(model.Evaluate(t.Context(), manyInputs(500, 150, 9, 1, f))).Coverage90, 0.78, 0.98)
	}
}

func TestAPosteriorModeratesTheChancesOfClasses(t *testing.T) {
	trains(t)
	chance := func(x float64) float64 { return 1 / (1 + math.Exp(2*x*x-2)) }
	data := generate("x y", 600, 1, func(r *rand.Rand) []float64 {
		x := 4*r.Float64() - 2
		if r.Float64() < chance(x) {
			return []float64{x, 1}
		}
		return []float64{x, 0}
	})
	for name, config := range map[string]mixden.Config{
		"bayes":      {Model: "bayes", Classes: true},
		"ordered":    {Model: "bayes", Ordered: []string{"0", "1"}, Hidden: []int{5}, Posterior: "kronecker"},
		"last layer": {Hidden: []int{16}, Classes: true, Epochs: 300, LearningRate: 0.02, Posterior: "last-layer"},
	} {
		model := reloaded(fit(t, data, config))
		for _, x := range []float64{-1.5, -1, 0, 0.5, 1.5} {
			about(t, name, one(model, x).Prob(1), chance(x), 0.11)
		}
		config.Posterior = "none"
		if moderated, plain := one(model, 4).Prob(1), one(fit(t, data, config), 4).Prob(1); moderated < 1.2*plain {
			t.Errorf("%s: beyond the data the chance is %g, and %g with no posterior", name, moderated, plain)
		}
	}
}
