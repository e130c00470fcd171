package search

import (
	"math"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/train"
)

// A Candidate is one way to make a member.
type Candidate struct {
	Name     string        `json:"name"`
	Network  nn.Spec       `json:"network"`
	Training train.Options `json:"training"`
}

// Plain returns the network that a user who names its layers gets, with the training that suits so many rows.
func Plain(inputs nn.Inputs, targets, rows int) Candidate {
	c := Candidate{
		Name: "plain",
		Network: nn.Spec{
			Inputs: inputs, Hidden: []int{96, 96, 96}, Activation: "silu",
			Head: nn.Head{
				Targets: targets, Components: 5,
				Kernel: "gaussian", Covariance: nn.Full, Scale: "exp", ScaleFloor: 1e-5,
			},
		},
		Training: train.Options{
			Optimizer: "adamw", Rate: train.DefaultRate("adamw"), Beta2: 0.99, Decay: 0.01,
			Cosine: true, Clip: 1, Average: 0.97, Batch: 64, Steps: 5000,
		},
	}
	if rows >= manyRows {
		c.Training.Batch = 256
		c.Training.Steps = between(40*math.Sqrt(float64(rows)), 5000, 30_000)
	}
	c.Training.Round = c.Training.Steps / 100
	return c
}

// embed gives a network the usual embeddings.
func embed(n *nn.Spec) {
	n.Waves = 12
	n.Frequency = 0.3
	n.Lookup = true
}

// smooth takes away a network's periodic embeddings, and gives it so many components.
func smooth(n *nn.Spec, components int) {
	n.Waves = 0
	n.Frequency = 0
	n.Head.Components = components
}

// spreadPrior is the weight of nn.Head.SpreadPrior, in rows.
const spreadPrior = 1

// usual returns the candidate that the others vary.
func (r recipe) usual(inputs nn.Inputs, targets, rows int) Candidate {
	c := Plain(inputs, targets, rows)
	c.Network.Hidden = []int{r.width, r.width, r.width}
	c.Network.Head.Components = r.components
	c.Network.Head.SpreadPrior = spreadPrior / float64(rows)
	embed(&c.Network)
	c.Training.Optimizer = "soap"
	c.Training.Rate = train.DefaultRate("soap")
	c.Training.Beta2 = 0.97
	c.Training.Decay = 0.03
	c.Training.Batch = r.batch
	return c
}

// A clue is a result of the race that makes a further candidate worth its time: one candidate did about as well as
// another, or better.
type clue struct{ candidate, rival string }

// clues lists the candidates that wait for one.
var clues = map[string]clue{
	"fast waves":      {"slow waves", "smooth"},
	"very fast waves": {"fast waves", "slow waves"},
	"one component":   {"smooth", "slow waves"},
	"few inputs":      {"with dropout", "smooth"},
}

// candidates returns the entrants of the race. They differ in how fast the
// prediction may change with a numeric input, and in how hard it is held back.
// linear adds a network with no hidden layers.
func (r recipe) candidates(inputs nn.Inputs, targets, rows int, linear bool) []Candidate {
	var all []Candidate
	enter := func(name string, enters bool, change func(n *nn.Spec, o *train.Options)) {
		if enters {
			c := r.usual(inputs, targets, rows)
			c.Name = name
			change(&c.Network, &c.Training)
			all = append(all, c)
		}
	}
	// Waves for many inputs cost much, and few rows can't pay for them.
	wavy := inputs.Numbers <= max(40, rows/50)
	large := rows >= manyRows

	enter("smooth", true, func(n *nn.Spec, _ *train.Options) { smooth(n, r.components) })
	enter("linear", linear, func(n *nn.Spec, o *train.Options) {
		smooth(n, 2)
		n.Hidden = []int{}
		o.Rate = min(0.1, 0.25/math.Sqrt(float64(inputs.Width())))
		o.Decay = 0
	})
	enter("slow waves", wavy, func(*nn.Spec, *train.Options) {})
	enter("fast waves", wavy, func(n *nn.Spec, _ *train.Options) { n.Frequency = 1 })
	enter("with dropout", true, func(n *nn.Spec, o *train.Options) {
		n.Dropout = []float64{0.1, 0.1, 0.1}
		o.Decay = 0.1
		if !wavy {
			smooth(n, r.components)
		}
	})
	enter("very fast waves", wavy && large, func(n *nn.Spec, _ *train.Options) {
		n.Waves = 24
		n.Frequency = 3
	})
	enter("one component", !large, func(n *nn.Spec, _ *train.Options) { smooth(n, 1) })
	enter("few inputs", inputs.Width() >= 8 && !large, func(n *nn.Spec, o *train.Options) {
		smooth(n, 3)
		o.Sparsity = 0.45
	})
	// A curve or a surface takes many components to trace.
	enter("many components", targets > 1, func(n *nn.Spec, _ *train.Options) { n.Head.Components *= 3 })
	return all
}
