package mixden

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/train"
)

// plain reports whether the user asked for one particular network.
func (c *Config) plain() bool { return c.Hidden != nil }

// hidden returns the layers that the user asked for, which are none for a linear model.
func (c *Config) hidden() []int {
	if slices.Equal(c.Hidden, []int{0}) {
		return []int{}
	}
	return slices.Clone(c.Hidden)
}

// oneOf returns an error unless value is empty or among the choices.
func oneOf(what, value string, choices ...string) error {
	if value == "" {
		return nil
	}
	options := map[string]any{}
	for _, choice := range choices {
		options[choice] = nil
	}
	_, err := check.Choose(what, value, options)
	return err
}

// refuse returns the reason as an error, if the clash is there.
func refuse(clash bool, reason string) error {
	if clash {
		return errors.New(reason)
	}
	return nil
}

func valueOr(pointer *float64, otherwise float64) float64 {
	if pointer != nil {
		return *pointer
	}
	return otherwise
}

// Validate says what is wrong with the settings, as far as that can be told without data. Fit calls it.
func (c *Config) Validate() error {
	trial := search.Plain(nn.Inputs{Numbers: 1}, max(len(c.Targets), 1), 1000)
	c.Settle(&trial, 1000)
	_, network := nn.New(trial.Network)
	fullBatch, held := train.FullBatch(c.Optimizer), valueOr(c.Validation, 1) > 0
	return cmp.Or(
		oneOf("model", c.Model, "mdn", "bayes"),
		oneOf("transform", c.Transform, "none", "asinh", "log"),
		oneOf("embeddings", c.Embeddings, "none", "periodic"),
		oneOf("schedule", c.Schedule, "cosine", "constant"),
		check.Within("the effort", c.Effort, 0, 1000),
		check.Within("the number of members", c.Members, 0, ensemble.MaxMembers),
		check.Within("the number of epochs", c.Epochs, 0, math.MaxInt32),
		check.Within("the number of threads", c.Threads, 0, 4096),
		check.Within("the validation share", valueOr(c.Validation, 0), 0, 0.9),
		network,
		trial.Training.Validate(&trial.Network),
		c.checkBayes(),
		refuse(c.Features != nil && c.Ignore != nil, "--features lists every input, so --ignore has nothing to do; give one of them"),
		refuse(c.Censoring != Censoring{} && len(c.Targets) > 1, "censoring and truncation describe one target, and there are several"),
		refuse(c.Censoring.Event != "" && c.Censoring.Right != "", "--event and --right-censored say the same thing in opposite ways; give one of them"),
		refuse(c.Adversarial == "" && (c.Epsilon != 0 || c.AdversarialWeight != nil), "--epsilon and --adversarial-weight need --adversarial"),
		refuse(c.Adversarial == train.Twice && c.AdversarialWeight != nil, "--adversarial twice takes two whole steps, so it has no weight; choose blend"),
		refuse(c.plain() && len(c.hidden()) == 0 && (c.BatchNorm || c.dropsOut()), "dropout and batch normalisation act on hidden layers, and a linear model has none"),
		refuse(c.BatchNorm && c.BatchSize > 0 && c.BatchSize < 8, "batch normalisation needs batches of at least 8 rows"),
		refuse(fullBatch && (c.BatchSize != 0 || c.LearningRate != 0 || c.Schedule != "" || c.Clip != nil || c.Average != nil),
			c.Optimizer+" takes every row and finds its own step, so it has no batch size, learning rate, schedule, clip or average"),
		refuse(fullBatch && c.Checkpoint != "", c.Optimizer+" keeps a state that a checkpoint can't hold; choose another optimizer"),
		refuse(c.Member != nil && (*c.Member < 0 || *c.Member >= c.Members), "--member counts from 0, and needs --members to say how many there are in all"),
		refuse(c.Model == "bayes" && (c.Member != nil || c.Plan != nil), "a bayes model is trained whole, so it takes no --member and no --plan"),
		refuse(c.Memory < 0, "the memory can't be negative"),
		refuse(c.Resume && c.Checkpoint == "", "--resume needs the --checkpoint to resume from"),
		refuse(c.ValidationData != nil && (c.Validation != nil || c.ValidateBy != ""), "a validation file takes the place of --validation and --validate-by; give one of them"),
		refuse(c.Group != "" && c.ValidateBy != "", "--group and --validate-by choose the held-out rows in different ways; give one of them"),
		refuse(!held && (c.ValidateBy != "" || c.Patience != 0), "--validate-by and --patience need held-out rows, and --validation is 0"),
	)
}

func (c *Config) dropsOut() bool {
	return slices.ContainsFunc(c.Dropout, func(rate float64) bool { return rate != 0 })
}

// covariance returns the richest covariance that the kernel allows, unless the user chose one.
func (c *Config) covariance() string {
	if c.Kernel == "laplace" {
		return cmp.Or(c.Covariance, nn.Diagonal)
	}
	return cmp.Or(c.Covariance, nn.Full)
}

// Settle gives a candidate each setting that the user made, for training on so
// many rows. It is exported for package forecast, and programs have no use for it.
func (c *Config) Settle(candidate *search.Candidate, rows int) {
	c.settleNetwork(&candidate.Network)
	c.settleTraining(&candidate.Training, rows)
}

func (c *Config) settleNetwork(n *nn.Spec) {
	if c.plain() {
		n.Hidden = c.hidden()
	}
	n.Activation, n.BatchNorm = cmp.Or(c.Activation, n.Activation), c.BatchNorm
	switch {
	case c.Embeddings == "none":
		n.Waves, n.Frequency, n.Lookup = 0, 0, false
	case c.Embeddings == "periodic" && n.Waves == 0:
		search.Embed(n)
	}
	if train.FullBatch(c.Optimizer) || c.Dropout != nil && !c.dropsOut() {
		n.Dropout = nil
	}
	if train.FullBatch(c.Optimizer) {
		n.InputNoise = 0
	}
	if c.dropsOut() {
		if n.Dropout = slices.Clone(c.Dropout); len(c.Dropout) == 1 {
			n.Dropout = slices.Repeat(c.Dropout, len(n.Hidden))
		}
	}
	n.InputNoise = valueOr(c.InputNoise, n.InputNoise)

	h := &n.Head
	h.Components, h.Kernel, h.Covariance = cmp.Or(c.Components, h.Components), cmp.Or(c.Kernel, h.Kernel), c.covariance()
	h.Scale, h.ScaleFloor, h.WeightFloor = cmp.Or(c.Scale, h.Scale), cmp.Or(c.ScaleFloor, h.ScaleFloor), c.WeightFloor
}

func (c *Config) settleTraining(o *train.Options, rows int) {
	if c.Optimizer != "" && c.Optimizer != o.Optimizer {
		o.Optimizer, o.Rate = c.Optimizer, train.DefaultRate(c.Optimizer)
		if !train.Decays(o.Optimizer) {
			o.Decay = 0
		}
	}
	if train.FullBatch(o.Optimizer) {
		*o = train.Options{Optimizer: o.Optimizer, Batch: rows, Steps: 1000, Round: 10}
	}
	o.Rate, o.Decay = cmp.Or(c.LearningRate, o.Rate), valueOr(c.WeightDecay, o.Decay)
	o.Clip, o.Average = valueOr(c.Clip, o.Clip), valueOr(c.Average, o.Average)
	o.Cosine = o.Cosine && c.Schedule != "constant"
	o.L2, o.ScaleL2 = c.L2, valueOr(c.ScaleL2, c.L2)
	o.Patience = cmp.Or(c.Patience, o.Patience)
	if c.BatchSize != 0 {
		// As many rows in all as before, but enough steps to get somewhere.
		o.Steps, o.Batch = max(o.Steps*o.Batch/max(min(c.BatchSize, rows), 1), min(o.Steps, 300)), c.BatchSize
		o.Round = max(o.Steps/30, 1)
	}
	if o.Batch = min(o.Batch, rows); c.Epochs > 0 && o.Batch > 0 {
		const mostPoints = 1000
		o.Steps = (c.Epochs*rows + o.Batch - 1) / o.Batch
		o.Round = max((rows+o.Batch/2)/o.Batch, (o.Steps+mostPoints-1)/mostPoints)
	}
	if o.Adversarial = c.Adversarial; c.Adversarial != "" {
		o.Epsilon = cmp.Or(c.Epsilon, 0.08)
	}
	if c.Adversarial == train.Blend {
		o.AdversarialWeight = valueOr(c.AdversarialWeight, 0.7)
	}
}

// rulesFor returns the user's rules for each target, whose names are as the table spells them.
func (c *Config) rulesFor(targets []string) ([]Rules, error) {
	rules := make([]Rules, len(targets))
	for name, given := range c.Rules {
		i := indexOf(targets, name)
		if i < 0 {
			return nil, fmt.Errorf("there are rules for %q, which is no target", name)
		}
		rules[i] = given
	}
	return rules, nil
}
