package search

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/train"
)

// A Candidate is one way to make a member.
type Candidate struct {
	Name     string        `json:"name"`
	Network  nn.Spec       `json:"network"`
	Training train.Options `json:"training"`
}

// replicas is the number of members that share a fold. With several, the
// held-out rows see an ensemble, which behaves quite unlike one network.
const replicas = 3

// manyRows is where a table starts to get larger batches and wider networks.
const manyRows = 2500

// A recipe is the size of everything in a search. It depends on the number of rows and the effort alone.
type recipe struct {
	width, components, batch int
	raceSteps, raceFolds     int
	cycles                   []int // the steps of each
	folds                    int
}

func between(x, low, high float64) int { return int(math.Round(min(max(x, low), high))) }

func recipeFor(rows int, effort float64) recipe {
	n := float64(rows)
	r := recipe{width: 48, components: 5, batch: 64, raceSteps: between(n/2, 100, 400), raceFolds: between(3000/n, 3, 10), folds: between(2500/n, 4, 10)}
	first, total := 50.0, 2000*effort
	if rows >= manyRows {
		r = recipe{width: 64, components: 6, batch: 256, raceSteps: between(5*math.Sqrt(n), 300, 1500), raceFolds: between(20_000/n, 1, 3), folds: between(30_000/n, 2, 3)}
		first, total = n/float64(r.batch)*4, min(40*math.Sqrt(n), 30_000)*effort
	}
	if rows >= 30_000 {
		r.width, r.components = 96, 8
	}
	r.raceSteps = between(float64(r.raceSteps)*math.Sqrt(effort), 20, math.MaxInt32)
	r.folds = between(float64(r.folds)*math.Sqrt(effort), 1, 10)
	// Each cycle is longer than all before it together, so that stopping after any wastes little.
	for steps := total * 0.6; r.cycles == nil || steps >= first; steps /= 2.5 {
		r.cycles = slices.Insert(r.cycles, 0, max(int(steps), 10))
	}
	return r
}

// Share returns the share of the rows that each member holds out by default.
func Share(rows int, plain bool) float64 {
	if plain && rows < 2000 {
		return 0.2
	}
	return min(0.1, max(4000/float64(rows), 0.02))
}

// Plain returns the network that a user who names its layers gets, with the training that suits so many rows.
func Plain(inputs nn.Inputs, targets, rows int) Candidate {
	c := Candidate{Name: "plain",
		Network: nn.Spec{Inputs: inputs, Hidden: []int{96, 96, 96}, Activation: "silu",
			Head: nn.Head{Targets: targets, Components: 5, Kernel: "gaussian", Covariance: nn.Full, Scale: "exp", ScaleFloor: 1e-5}},
		Training: train.Options{Optimizer: "adamw", Rate: train.DefaultRate("adamw"), Beta2: 0.99, Decay: 0.01,
			Cosine: true, Clip: 1, Average: 0.97, Batch: 64, Steps: 5000}}
	if rows >= manyRows {
		c.Training.Batch, c.Training.Steps = 256, between(40*math.Sqrt(float64(rows)), 5000, 30_000)
	}
	c.Training.Round = c.Training.Steps / 100
	return c
}

// Embed gives a network the usual embeddings.
func Embed(n *nn.Spec) { n.Waves, n.Frequency, n.Lookup = 12, 0.3, true }

// candidates returns the entrants of the race. They differ in how fast the
// prediction may change with a numeric input, and in how hard it is held back.
func (r recipe) candidates(inputs nn.Inputs, targets, rows int) []Candidate {
	vary := func(name string, change func(n *nn.Spec, o *train.Options)) Candidate {
		c := Plain(inputs, targets, rows)
		n, o := &c.Network, &c.Training
		c.Name, n.Hidden, n.Head.Components = name, []int{r.width, r.width, r.width}, r.components
		o.Optimizer, o.Rate, o.Beta2, o.Decay, o.Batch = "soap", train.DefaultRate("soap"), 0.97, 0.03, r.batch
		Embed(n)
		change(n, o)
		return c
	}
	smooth := func(n *nn.Spec, components int) { n.Waves, n.Frequency, n.Head.Components = 0, 0, components }
	// Waves for many inputs cost much, and few rows can't pay for them.
	wavy, large := inputs.Numbers <= max(40, rows/50), rows >= manyRows
	var all []Candidate
	for _, c := range []struct {
		enters bool
		Candidate
	}{
		{true, vary("smooth", func(n *nn.Spec, _ *train.Options) { smooth(n, r.components) })},
		{true, vary("linear", func(n *nn.Spec, o *train.Options) {
			smooth(n, 2)
			n.Hidden, o.Rate, o.Decay = []int{}, min(0.1, 0.25/math.Sqrt(float64(inputs.Width()))), 0
		})},
		{wavy, vary("slow waves", func(*nn.Spec, *train.Options) {})},
		{wavy, vary("fast waves", func(n *nn.Spec, _ *train.Options) { n.Frequency = 1 })},
		{true, vary("with dropout", func(n *nn.Spec, o *train.Options) {
			if n.Dropout, o.Decay = []float64{0.1, 0.1, 0.1}, 0.1; !wavy {
				smooth(n, r.components)
			}
		})},
		{wavy && large, vary("very fast waves", func(n *nn.Spec, _ *train.Options) { n.Waves, n.Frequency = 24, 3 })},
		{!large, vary("one component", func(n *nn.Spec, _ *train.Options) { smooth(n, 1) })},
		{inputs.Width() >= 8, vary("few inputs", func(n *nn.Spec, o *train.Options) {
			smooth(n, 3)
			o.Sparsity = 0.45
		})},
		// A curve or a surface takes many components to trace.
		{targets > 1, vary("many components", func(n *nn.Spec, _ *train.Options) { n.Head.Components *= 3 })},
	} {
		if c.enters {
			all = append(all, c.Candidate)
		}
	}
	return all
}
