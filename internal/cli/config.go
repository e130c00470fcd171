package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

// settings gathers the flags that say what to fit.
type settings struct {
	config mixden.Config
	series forecast.Config
	// rules are applied once the targets are known, since one that names none is for them all.
	rules []rule
}

type rule struct {
	target string
	apply  func(*mixden.Rules)
}

func (s *settings) declare(cmd *cobra.Command) {
	c := &s.config
	declare(cmd, "Columns", []option{
		{"target t", list(&c.Targets, word), "the `COLUMNS` to predict", columns},
		{
			"features",
			list(&c.Features, word),
			"learn from just these `COLUMNS` (default: all that have no other role)",
			columns,
		},
		{"ignore", list(&c.Ignore, word), "leave out these `COLUMNS`", columns},
		{
			"categorical",
			list(&c.Categorical, word),
			"`COLUMNS` that hold categories, although they look like numbers",
			columns,
		},
		{"weight", to(&c.Weight, word), "a `COLUMN` of weights: 2 counts a row twice, and 0 drops it", columns},
	})
	s.declareSeries(cmd)
	declare(cmd, "The fit as a whole", []option{
		{"effort", to(&c.Effort, positive), "spend `X` times as long on the search (default 1)", nil},
		choice("model", &c.Model, "the `KIND` of model", "mdn", "bayes"),
		seedOption(&c.Seed),
		threadsOption(&c.Threads),
	})
	declare(cmd, "Held-out rows", []option{
		{"group", to(&c.Group, word), "hold out rows with equal values of `COLUMN` together", columns},
		{"validate-by", to(&c.ValidateBy, word), "hold out the latest rows by `COLUMN`", columns},
		{"validation", optional(&c.Validation, finite), "the `SHARE` that each member holds out; 0 trains on every row", nil},
		{"patience", to(&c.Patience, count), "stop after `N` validations with no gain", nil},
	})
	declare(cmd, "What the target is", []option{
		{"exposure", to(&c.Exposure, word), "a total over the years, miles or visits in this `COLUMN`", columns},
		{"classes", on(&c.Classes), "a class, although it looks like a number", nil},
		{"ordered", list(&c.Ordered, word), "one of these `CLASSES`, from the lowest to the highest", nil},
		{"period", to(&c.Period, positive), "an angle or a time of day, which wraps around at this `VALUE`", nil},
		{"increasing", list(&c.Increasing, word), "one that never falls as these `COLUMNS` rise", columns},
		{"decreasing", list(&c.Decreasing, word), "one that never rises as these `COLUMNS` rise", columns},
	})
	declare(cmd, "The values that a target can take (inferred by default; VALUE or TARGET=VALUE)", []option{
		{
			"step",
			s.rule(finite, func(r *mixden.Rules, x float64) { r.Step = &x }),
			"their spacing, `VALUE`: 1 for whole numbers, 0 for none",
			nil,
		},
		{"min", s.rule(number, func(r *mixden.Rules, x float64) { r.Min = &x }), "the least `VALUE`, or -inf", nil},
		{"max", s.rule(number, func(r *mixden.Rules, x float64) { r.Max = &x }), "the greatest `VALUE`, or inf", nil},
		{"masses", typed{s.masses(), "masses"}, "`VALUES` that have a probability of their own, or none", nil},
		choice("transform", &c.Transform, "the `MAP` applied to every target", "none", "asinh", "log"),
	})
	declare(cmd, "Censored and truncated targets", []option{
		{
			"event",
			to(&c.Censoring.Event, word),
			"a `COLUMN` that is 1 where the target is exact, 0 where it is a lower bound",
			columns,
		},
		{
			"right-censored",
			to(&c.Censoring.Right, word),
			"a `COLUMN` that is 1 where the target is only a lower bound",
			columns,
		},
		{
			"left-censored",
			to(&c.Censoring.Left, word),
			"a `COLUMN` that is 1 where the target is only an upper bound",
			columns,
		},
		{"lower", to(&c.Censoring.Lower, word), "a `COLUMN` that bounds the target from below where it is blank", columns},
		{"upper", to(&c.Censoring.Upper, word), "a `COLUMN` that bounds the target from above where it is blank", columns},
		{
			"truncated-below",
			to(&c.Censoring.TruncatedBelow, word),
			"rows below this `VALUE` or column were never recorded",
			columns,
		},
		{
			"truncated-above",
			to(&c.Censoring.TruncatedAbove, word),
			"rows above this `VALUE` or column were never recorded",
			columns,
		},
	})
	declare(cmd, "Network", []option{
		{"hidden", list(&c.Hidden, whole), "exactly this plain network: the layers' `WIDTHS`, or 0 for a linear model", nil},
		choice("activation", &c.Activation, "the hidden units' `FUNCTION`", "silu", "relu", "tanh"),
		choice("embeddings", &c.Embeddings, "the `KIND` for numeric inputs", "periodic", "none"),
		{"batch-norm", on(&c.BatchNorm), "normalise each hidden layer over the batch", nil},
		{"members", to(&c.Members, count), "train an ensemble of `N` networks", nil},
	})
	declare(cmd, "Mixture", []option{
		{"components", to(&c.Components, count), "mix `N` kernels in each network", nil},
		choice("kernel", &c.Kernel, "their `SHAPE`", "gaussian", "laplace"),
		choice("covariance", &c.Covariance, "their `FORM` over several targets", "full", "diagonal", "spherical"),
		choice("scale", &c.Scale, "the `FUNCTION` that makes a scale positive", "exp", "elu", "softplus"),
		{"scale-floor", to(&c.ScaleFloor, positive), "the least scale, `X` standard deviations of the target", nil},
		{"weight-floor", to(&c.WeightFloor, finite), "the least mixing weight, `X`", nil},
	})
	declare(cmd, "Training", []option{
		choice("optimizer", &c.Optimizer, "the `METHOD`",
			"soap", "adamw", "adam", "rmsprop", "adadelta", "adagrad", "nesterov", "sgd", "lbfgs", "cg"),
		{"learning-rate", to(&c.LearningRate, positive), "the peak `RATE`", nil},
		choice("schedule", &c.Schedule, "the rate's `COURSE`", "cosine", "constant"),
		{"batch-size", to(&c.BatchSize, count), "take `N` rows in each step", nil},
		{"epochs", to(&c.Epochs, count), "pass over the rows `N` times", nil},
		bfloat16Option(&c.Bfloat16),
		{"clip", optional(&c.Clip, finite), "bound the gradient's `NORM`; 0 leaves it alone", nil},
		{
			"average",
			optional(&c.Average, finite),
			"the `MEMORY` of the weights' running average; 0 keeps the weights themselves",
			nil,
		},
	})
	declare(cmd, "Regularisation", []option{
		{"dropout", list(&c.Dropout, finite), "the `RATES`: one for all hidden layers, or one for each", nil},
		{"input-noise", optional(&c.InputNoise, finite), "add noise of this `SD` to the standardised numeric inputs", nil},
		{"weight-decay", optional(&c.WeightDecay, finite), "AdamW's decay `RATE`", nil},
		{"l2", to(&c.L2, finite), "add `X` times the sum of the squared weights to the loss", nil},
		{"scale-l2", optional(&c.ScaleL2, finite), "the same `X` for the weights of the scale outputs (default: --l2)", nil},
		choice("adversarial", &c.Adversarial, "train on gradient-sign attacks too, in this `WAY`", "blend", "twice"),
		{"epsilon", to(&c.Epsilon, positive), "the attack's `STEP` (default 0.08)", nil},
		{
			"adversarial-weight",
			optional(&c.AdversarialWeight, finite),
			"the attacked loss's `SHARE` of a blend (default 0.7)",
			nil,
		},
	})
	declare(cmd, "Uncertainty about the weights", []option{
		choice("posterior", &c.Posterior, "the Laplace approximation's `FORM`",
			"auto", "full", "kronecker", "last-layer", "none"),
		choice("prior", &c.Prior, "the `GROUPS` of a bayes model's weights that share a precision", "single", "layer", "ard"),
		{"alpha", to(&c.Alpha, positive), "the prior `PRECISION` to start from", nil},
	})
}

// rule is the value of a flag that takes a list of VALUE or TARGET=VALUE.
func (s *settings) rule(parse func(string) (float64, error), set func(*mixden.Rules, float64)) typed {
	return list(&s.rules, func(text string) (rule, error) {
		target, value := cutTarget(text)
		x, err := parse(value)
		return rule{target, func(r *mixden.Rules) { set(r, x) }}, err
	})
}

// masses is the value of --masses, in which a target's name holds for the values after it too.
func (s *settings) masses() setter {
	return func(text string) error {
		target, values := cutTarget(text)
		var masses []float64
		if err := listOrNone(&masses, finite).Set(values); err != nil || strings.Contains(target, "=") {
			return errors.New("expected numbers, or none; repeat the flag for another target")
		}
		s.rules = append(s.rules, rule{target, func(r *mixden.Rules) {
			if r.Masses = append(r.Masses, masses...); len(masses) == 0 {
				r.Masses = []float64{} // nil would ask for them to be inferred
			}
		}})
		return nil
	}
}

func cutTarget(text string) (target, value string) {
	i := strings.LastIndex(text, "=")
	return text[:max(i, 0)], text[i+1:]
}

// finish returns the Config that the flags describe, with the zone that the data is read in.
func (s *settings) finish(zone string) (mixden.Config, error) {
	c := s.config
	c.Timezone, c.Rules = zone, map[string]mixden.Rules{}
	for _, r := range s.rules {
		matched := false
		for _, target := range c.Targets {
			if r.target == "" || table.Fold(r.target) == table.Fold(target) {
				rules := c.Rules[target]
				r.apply(&rules)
				c.Rules[target], matched = rules, true
			}
		}
		if !matched {
			return c, wrongf("there is a rule for %q, which is no target", r.target)
		}
	}
	return c, wrong(c.Validate())
}
