package mixden

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/train"
)

// Validate says what is wrong with the settings, as far as that can be told without data. Fit calls it.
func (c *Config) Validate() error {
	_, notFinite := json.Marshal(c)
	return cmp.Or(
		c.checkValues(), c.checkNetwork(), c.checkBayes(), c.checkColumns(), c.checkTraining(), c.checkHoldOut(),
		c.checkKind(), c.checkTimeLimit(), notFinite,
	)
}

func (c *Config) checkValues() error {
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
		refuse(c.Memory < 0, "the memory can't be negative"),
	)
}

// checkNetwork tries the settings on a network of one input.
func (c *Config) checkNetwork() error {
	const rows = 1000
	overrides := search.OverridesOf(c)
	candidate := search.Plain(nn.Inputs{Numbers: 1}, max(len(c.Targets), 1), rows)
	overrides.Apply(&candidate, rows)
	_, err := nn.New(candidate.Network)
	linear := c.plain() && len(overrides.Layers()) == 0
	return cmp.Or(
		err,
		candidate.Training.Validate(&candidate.Network),
		refuse(c.Bfloat16 && (c.Model == "bayes" || train.FullBatch(c.Optimizer)),
			"a bayes model, lbfgs and cg search along lines, for which --bfloat16 is too coarse"),
		refuse(c.Model != "bayes" && linear && (c.BatchNorm || overrides.DropsOut()),
			"dropout and batch normalisation act on hidden layers, and a linear model has none"),
	)
}

func (c *Config) checkColumns() error {
	return cmp.Or(
		refuse(c.Features != nil && c.Ignore != nil,
			"--features lists every input, so --ignore has nothing to do; give one of them"),
		refuse(c.Censoring != Censoring{} && len(c.Targets) > 1,
			"censoring and truncation describe one target, and there are several"),
		refuse(c.Censoring.Event != "" && c.Censoring.Right != "",
			"--event and --right-censored say the same thing in opposite ways; give one of them"),
	)
}

// checkKind says what can't go with an exposure, a period or monotone inputs.
func (c *Config) checkKind() error {
	exposed := c.Exposure != ""
	monotone := len(c.Increasing)+len(c.Decreasing) > 0
	networks := c.Members != 0 || c.addsPosteriors() || !search.OverridesOf(c).None()
	shaped := c.Transform != "" || c.Censoring != Censoring{}
	for _, rules := range c.Rules {
		shaped = shaped || rules.Min != nil || rules.Max != nil || len(rules.Masses) > 0
	}
	special := exposed || c.Period != 0
	return cmp.Or(
		check.Within("the period", c.Period, 0, 1e150),
		refuse(c.Ordered != nil && len(c.Ordered) < 2, "--ordered needs at least two classes"),
		refuse(exposed && c.Period != 0, "a total over an exposure doesn't wrap around; give --exposure or --period"),
		refuse(special && len(c.Targets) > 1, "--exposure and --period describe one target, and there are several"),
		refuse(special && shaped, "--exposure and --period take no transform, limits, point masses or censoring"),
		refuse(c.Period != 0 && monotone,
			"a target that wraps around can't rise or fall; drop --increasing and --decreasing"),
		refuse(c.Model == "bayes" && (special || monotone),
			"a bayes model takes no --exposure, --period, --increasing or --decreasing"),
		refuse(exposed && networks, "--exposure is fitted by a regression, so it takes no settings for networks"),
		refuse(monotone && c.addsPosteriors(),
			"a posterior's doubt would move some quantiles the wrong way, so --increasing and --decreasing take none"),
	)
}

func (c *Config) checkTraining() error {
	fullBatch := train.FullBatch(c.Optimizer)
	steered := c.BatchSize != 0 || c.LearningRate != 0 || c.Schedule != "" || c.Clip != nil || c.Average != nil
	return cmp.Or(
		refuse(c.Adversarial == "" && (c.Epsilon != 0 || c.AdversarialWeight != nil),
			"--epsilon and --adversarial-weight need --adversarial"),
		refuse(c.Adversarial == train.Twice && c.AdversarialWeight != nil,
			"--adversarial twice takes two whole steps, so it has no weight; choose blend"),
		refuse(c.BatchNorm && c.BatchSize > 0 && c.BatchSize < 8,
			"batch normalisation needs batches of at least 8 rows"),
		refuse(fullBatch && steered, c.Optimizer+
			" takes every row and finds its own step, so it has no batch size, learning rate, schedule, clip or average"),
		refuse(fullBatch && c.Checkpoint != "",
			c.Optimizer+" keeps a state that a checkpoint can't hold; choose another optimizer"),
		refuse(c.Member != nil && (*c.Member < 0 || *c.Member >= c.Members),
			"--member counts from 0, and needs --members to say how many there are in all"),
		refuse(c.Model == "bayes" && (c.Member != nil || c.Plan != nil),
			"a bayes model is trained whole, so it takes no --member and no --plan"),
		refuse(c.Resume && c.Checkpoint == "", "--resume needs the --checkpoint to resume from"),
		refuse(c.CheckpointEvery != 0 && c.Checkpoint == "", "--checkpoint-every needs the --checkpoint to write"),
		refuse(c.Effort != 0 && c.Model != "bayes" && c.plain() && c.Epochs != 0 && c.From == nil,
			"--hidden and --epochs fix the whole fit, so --effort has nothing to scale; leave one out"),
	)
}

func (c *Config) checkTimeLimit() error {
	if c.TimeLimit == 0 {
		return nil
	}
	return cmp.Or(
		refuse(c.TimeLimit < 0, "the time limit can't be negative"),
		refuse(c.Epochs != 0 || c.Plan != nil,
			"--epochs and --plan say how long to train, so they take no --time-limit"),
		refuse(c.Model == "bayes" || c.addsPosteriors() || train.FullBatch(c.Optimizer),
			"a posterior or a full-batch optimizer can't be cut short, so it takes no --time-limit"),
		refuse(c.Checkpoint != "" || c.Member != nil || c.From != nil,
			"--time-limit decides by the clock, so it takes no --checkpoint, --member or --from"),
	)
}

func (c *Config) checkHoldOut() error {
	return cmp.Or(
		refuse(c.ValidationData != nil && (c.Validation != nil || c.ValidateBy != ""),
			"a validation file takes the place of --validation and --validate-by; give one of them"),
		refuse(c.Group != "" && c.ValidateBy != "",
			"--group and --validate-by choose the held-out rows in different ways; give one of them"),
		refuse(c.holdsNothingOut() && (c.ValidateBy != "" || c.Patience != 0),
			"--validate-by and --patience need held-out rows, and --validation is 0"),
	)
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

func valueOr(pointer *float64, otherwise float64) float64 { return *cmp.Or(pointer, &otherwise) }

// plain reports whether the user asked for one particular network.
func (c *Config) plain() bool { return c.Hidden != nil }

// infers reports whether the fit finds the targets' rules and shapes itself.
func (c *Config) infers() bool { return !c.plain() && c.Model != "bayes" }

func (c *Config) holdsNothingOut() bool { return c.Validation != nil && *c.Validation == 0 }
