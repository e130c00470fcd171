package mixden_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/example"
)

func TestBothModesOnEverySeed(t *testing.T) {
	trains(t)
	for seed := range uint64(5) {
		d := one(fit(t, generate("x y", 500, seed, func(r *rand.Rand) []float64 {
			return []float64{r.Float64(), float64(2*r.IntN(2)-1) + 0.05*r.NormFloat64()}
		}), mixden.Config{Seed: seed}), 0.5)
		modes := d.Modes()
		if len(modes) != 2 {
			t.Errorf("seed %d: the modes are %v", seed, modes)
		}
		for _, mode := range modes {
			about(t, fmt.Sprint("seed ", seed, ": a mode's place"), math.Abs(mode.Value), 1, 0.05)
			about(t, fmt.Sprint("seed ", seed, ": its mass"), mode.Mass, 0.5, 0.1)
		}
	}
}

func TestInvertedSineHasThreeBranches(t *testing.T) {
	trains(t)
	for name, config := range map[string]mixden.Config{
		"default":  {},
		"Bishop's": {Hidden: []int{20}, Activation: "tanh", Components: 3},
	} {
		for seed := range uint64(2) {
			config.Targets = []string{"t"}
			model := fit(t, problem("inverted-sine", 1000, seed), config)
			for x, want := range map[float64]int{0.1: 1, 0.5: 3, 0.9: 1} {
				if region := one(model, x).HighestDensity(0.9); len(region) != want {
					t.Errorf("%s, seed %d: at %g the densest region is %v, want %d intervals", name, seed, x, region, want)
				}
			}
		}
	}
}

func TestEachOptimizerLearnsTheInvertedSine(t *testing.T) {
	trains(t)
	data, fresh := problem("inverted-sine", 1000, 1), problem("inverted-sine", 2000, 2)
	for _, name := range []string{
		"sgd", "nesterov", "adagrad", "adadelta", "rmsprop", "adam", "adamw", "soap", "cg", "lbfgs",
	} {
		model := fit(
			t,
			data,
			mixden.Config{Targets: []string{"t"}, Hidden: []int{20}, Activation: "tanh", Components: 3, Optimizer: name},
		)
		// One Gaussian can't do better than -1.05.
		between(t, name+"'s NLL", ok(model.Evaluate(t.Context(), fresh)).NLL, -1.9, -1.4)
	}
}

func TestJointModesDontMix(t *testing.T) {
	trains(t)
	model := fit(t, generate("x a b", 600, 1, func(r *rand.Rand) []float64 {
		side := float64(2*r.IntN(2) - 1)
		return []float64{r.Float64(), side + 0.1*r.NormFloat64(), side + 0.1*r.NormFloat64()}
	}), mixden.Config{Targets: []string{"a", "b"}})
	crossed := 0.0
	for pair := range slices.Chunk(draws(at(model, 0.5), 2000), 2) {
		if pair[0]*pair[1] < 0 {
			crossed++
		}
	}
	between(t, "the share of draws between the modes", crossed/2000, 0, 0.01)
}

func TestRobotArmReachesByBothElbows(t *testing.T) {
	trains(t)
	arm := ok(example.Named("robot-arm"))
	model := fit(t, ok(arm.Table(2000, 1)), mixden.Config{Targets: arm.Targets})
	miss := func(angles, hand []float64) float64 {
		reached := arm.Effect(angles)
		return math.Hypot(reached[0]-hand[0], reached[1]-hand[1])
	}
	var misses []float64
	for rng := rand.New(rand.NewPCG(5, 5)); len(misses) < 2000; {
		hand := arm.Effect(arm.Draw(rng))
		for angles := range slices.Chunk(draws(at(model, hand...), 10), 2) {
			misses = append(misses, miss(angles, hand))
		}
	}
	slices.Sort(misses)
	t.Logf("median miss %.4f", misses[1000])
	between(t, "the median miss", misses[1000], 0, 0.015)

	hand := []float64{0, 0.7}
	d := at(model, hand...)
	between(t, "the mean's miss", miss(d.Mean(nil), hand), 0.2, 1)
	between(t, "the share with the elbow up", d.Marginal(1).Survival(0), 0.35, 0.65)
	if modes := d.Modes(); len(modes) != 2 || miss(modes[0].Values, hand) > 0.015 || miss(modes[1].Values, hand) > 0.015 {
		t.Errorf("the modes are %v", modes)
	}
}
