// Package train fits a network's weights: batches, optimisers, adversarial
// steps and stopping.
//
// Everything random is a function of the seed and the step, and every sum is
// taken in an order that depends on the job alone. So one seed gives the same
// weights on any number of threads, and from any saved State.
package train

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/nn"
)

// The kinds of adversarial training.
const (
	Blend = "blend" // one step on a weighted sum of the clean and the attacked loss
	Twice = "twice" // a step on the clean loss, then one on the attacked
)

// Options say how to train. They are stored in the model file.
type Options struct {
	Optimizer string  `json:"optimizer"`
	Rate      float64 `json:"learning_rate,omitempty"`
	Beta2     float64 `json:"beta2,omitempty"`        // Adam's memory of squared gradients
	Decay     float64 `json:"weight_decay,omitempty"` // AdamW's
	Cosine    bool    `json:"cosine,omitempty"`       // warm the rate up, then lower it to 0
	Clip      float64 `json:"clip,omitempty"`         // bound on the gradient's norm
	Average   float64 `json:"average,omitempty"`      // memory of the weight average that is validated and kept

	Batch    int  `json:"batch_size"`
	Steps    int  `json:"steps"`
	Round    int  `json:"round"`               // steps between validations
	Patience int  `json:"patience,omitempty"`  // rounds with no gain before stopping
	KeepLast bool `json:"keep_last,omitempty"` // keep the last weights, not those that validate best

	L2      float64 `json:"l2,omitempty"`
	ScaleL2 float64 `json:"scale_l2,omitempty"`
	// Sparsity shortens each input's weights at every step, by that share of the longest step that Adam can take.
	Sparsity float64 `json:"sparsity,omitempty"`

	Adversarial       string  `json:"adversarial,omitempty"`
	Epsilon           float64 `json:"epsilon,omitempty"`
	AdversarialWeight float64 `json:"adversarial_weight,omitempty"`
}

// DefaultRate returns the learning rate that suits an optimiser.
func DefaultRate(name string) float64 { return optimizers[name].rate }

// FullBatch reports whether the optimiser takes every row at each step.
func FullBatch(name string) bool { return optimizers[name].method != nil }

// Decays reports whether the optimiser has decoupled weight decay.
func Decays(name string) bool { return optimizers[name].decays }

// Validate says what is wrong with training such a network with these options.
func (o *Options) Validate(spec *nn.Spec) error {
	if _, err := check.Choose("optimizer", o.Optimizer, optimizers); err != nil {
		return err
	}
	if o.Adversarial != "" {
		kinds := map[string]any{Blend: nil, Twice: nil}
		if _, err := check.Choose("adversarial training", o.Adversarial, kinds); err != nil {
			return err
		}
		if spec.Inputs.Numbers == 0 {
			return errors.New("adversarial training moves numeric inputs, and there are none")
		}
	}
	if FullBatch(o.Optimizer) && (len(spec.Dropout) > 0 || spec.InputNoise > 0 || o.Adversarial != "") {
		return fmt.Errorf("%s searches along lines of one smooth loss, which dropout, input noise and "+
			"adversarial steps would keep changing; drop them, or choose another optimizer", o.Optimizer)
	}
	if o.Decay != 0 && !Decays(o.Optimizer) {
		return fmt.Errorf("weight decay belongs to adamw and soap; with %s, use an L2 penalty", o.Optimizer)
	}
	return cmp.Or(
		check.Within("the learning rate", o.Rate, 0, 1e6),
		check.Within("the weight decay", o.Decay, 0, 100),
		check.Within("the gradient clip", o.Clip, 0, 1e30),
		check.Within("the weight average's memory", o.Average, 0, 0.99999),
		check.Within("the batch size", o.Batch, 1, math.MaxInt32),
		check.Within("the number of steps", o.Steps, 1, math.MaxInt32),
		check.Within("the patience", o.Patience, 0, math.MaxInt32),
		check.Within("the L2 penalty", o.L2, 0, 1e6),
		check.Within("the scales' L2 penalty", o.ScaleL2, 0, 1e6),
		check.Within("the adversarial epsilon", o.Epsilon, 0, 10),
		check.Within("the adversarial weight", o.AdversarialWeight, 0, 1),
	)
}

// rateAt returns the learning rate of a step, counted from 0.
func (o *Options) rateAt(step int) float64 {
	if !o.Cosine {
		return o.Rate
	}
	const warmUp = 0.05
	progress := (float64(step) + 0.5) / float64(o.Steps)
	if progress < warmUp {
		return o.Rate * progress / warmUp
	}
	return o.Rate * (1 + math.Cos(math.Pi*(progress-warmUp)/(1-warmUp))) / 2
}
