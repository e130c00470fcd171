package mixden

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mixden/mixden/internal/bayes"
	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/team"
)

// addsPosteriors reports whether a mixture density network is to get posteriors.
func (c *Config) addsPosteriors() bool { return c.Posterior != "" && c.Posterior != bayes.None }

func (c *Config) bayesOptions() bayes.Options {
	return bayes.Options{Structure: c.Posterior, Prior: c.Prior, Alpha: c.Alpha, Threads: team.Threads(c.Threads)}
}

// checkBayes says what is wrong with the settings of a bayes model or a posterior.
func (c *Config) checkBayes() error {
	options := c.bayesOptions()
	if err := options.Validate(); err != nil {
		return err
	}
	if c.Model != "bayes" {
		return refuse(!c.addsPosteriors() && (c.Prior != "" || c.Alpha != 0),
			"--prior and --alpha need --model bayes or a --posterior")
	}
	const (
		gaussian = "predicts one Gaussian, whose noise is the same on every row"
		exact    = "needs exact targets"
		prior    = "is regularised by its prior alone"
		plain    = "has only dense layers"
		own      = "has its own optimiser"
	)
	limited := slices.ContainsFunc(slices.Collect(maps.Values(c.Rules)), func(r Rules) bool {
		return r.Min != nil || r.Max != nil || len(r.Masses) > 0
	})
	for _, clash := range []struct {
		given           bool
		setting, reason string
	}{
		{c.Components > 1, "--components", gaussian},
		{c.Kernel == "laplace", "--kernel", gaussian},
		{c.Scale != "" || c.ScaleFloor != 0 || c.WeightFloor != 0, "--scale, --scale-floor or --weight-floor", gaussian},
		{c.Covariance != "" && c.Covariance != nn.Diagonal, "--covariance", "has independent noise for each target"},
		{c.Censoring != Censoring{}, "censoring or truncation", exact},
		{limited, "limits or point masses", gaussian},
		{search.OverridesOf(c).DropsOut() || valueOr(c.InputNoise, 0) != 0, "--dropout or --input-noise", prior},
		{c.L2 != 0 || c.ScaleL2 != nil || c.WeightDecay != nil, "--l2, --scale-l2 or --weight-decay", prior},
		{c.Adversarial != "" || c.Patience != 0, "--adversarial or --patience", prior},
		{c.BatchNorm || c.Embeddings == "periodic", "--batch-norm or --embeddings", plain},
		{c.Optimizer != "" || c.LearningRate != 0 || c.BatchSize != 0, "--optimizer, --learning-rate or --batch-size", own},
		{c.Schedule != "" || c.Clip != nil || c.Average != nil, "--schedule, --clip or --average", own},
		{c.Checkpoint != "", "--checkpoint", own},
	} {
		if clash.given {
			return fmt.Errorf("a bayes model %s, so it takes no %s; "+
				"for a posterior on a network that does, use --model mdn --posterior auto", clash.reason, clash.setting)
		}
	}
	return refuse(c.ValidateBy != "" && c.Validation == nil,
		"a bayes model holds no rows out, so --validate-by needs a share in --validation")
}

// checkPosterior refuses a network, before it is trained, if it can't have the posterior asked for.
func (c *Config) checkPosterior(net *nn.Network) error {
	if !c.addsPosteriors() {
		return nil
	}
	options := c.bayesOptions()
	return options.Check(net)
}

// bayesOptionsFor returns the options, with the column behind each of the data's encoded inputs.
func (c *Config) bayesOptionsFor(data *dataset.Set) bayes.Options {
	options := c.bayesOptions()
	options.Sources = data.Encoder.Sources()
	for _, input := range data.Encoder.Inputs {
		options.Columns = append(options.Columns, input.Name)
	}
	return options
}

// trainBayes fits MacKay's network. If ctx ends first, it returns ctx's error and any members so far.
func trainBayes(ctx context.Context, data *dataset.Set, c *Config) (*trained, error) {
	job := bayes.Job{
		Options:    c.bayesOptionsFor(data),
		Data:       data.Weighted(),
		Rows:       data.Fold(0).Rows,
		Inputs:     data.Encoder.Layout(),
		Hidden:     search.OverridesOf(c).Layers(),
		Activation: c.Activation,
		Members:    c.Members,
		Rounds:     c.Epochs,
		Effort:     c.Effort,
		Seed:       c.Seed,
		Report: func(p bayes.Progress) {
			c.report(Progress{p.Done, p.Network, p.Name, Loss{Step: p.Round, Epoch: float64(p.Round), Training: p.Loss}})
		},
	}
	for i, name := range data.Outcome.Names() {
		target := bayes.Target{Name: name, Unit: data.Transforms[i].Spread}
		if data.Transforms[i].Warp != nil {
			target.Unit = 1 // the noise has one size only after the transform
		}
		job.Targets = append(job.Targets, target)
	}
	if data.Outcome.HasClasses() {
		job.Classes = data.Learned.Targets[0].PointMasses
	}
	committee, err := bayes.Train(ctx, job)
	if len(committee) == 0 {
		return nil, err
	}
	result := &trained{evidence: evidenceOf(committee[0].Evidence)}
	for _, network := range committee {
		member := ensemble.NewMember(bayes.Name(network.Net), network.Net, network.Weights)
		member.Posterior = network.Posterior
		result.ensemble.Members = append(result.ensemble.Members, member)
	}
	result.foldPools = []ensemble.FoldPool{{Ensemble: &result.ensemble, Held: data.Fold(0).Held}}
	return result, err
}

// addPosteriors gives each member of a mixture density network its posterior, from the rows that trained it.
func addPosteriors(ctx context.Context, data *dataset.Set, result *search.Result, c *Config) (err error) {
	if !c.addsPosteriors() {
		return nil
	}
	options := c.bayesOptionsFor(data)
	weighted := data.Weighted()
	for i, member := range result.Members {
		net, weights := member.Net()
		member.Posterior, err = bayes.Around(ctx, net, weights, weighted, result.Rows[i], options)
		if err != nil {
			return err
		}
	}
	return nil
}

// Evidence reports what the evidence chose for a bayes model. Precisions of
// weights refer to standardised columns; everything else is in the targets' units.
type Evidence struct {
	// Prior is as in a Config.
	Prior string `json:"prior,omitempty"`
	// Alpha is the prior precision of the weights: with several groups, the one
	// value that the same re-estimation gives them all together.
	Alpha float64 `json:"alpha"`
	// Beta and NoiseSD are those of the first target. A class has none, and no Targets.
	Beta    float64 `json:"beta,omitzero"`
	NoiseSD float64 `json:"noise_sd,omitzero"`
	// Gamma is the number of weights that the data determine, out of Weights.
	Gamma       float64 `json:"gamma"`
	Weights     int     `json:"weights"`
	LogEvidence float64 `json:"log_evidence"`
	// Settled is false if the iterations ran out first.
	Settled bool `json:"settled"`

	Groups  []WeightGroup `json:"groups"`
	Targets []Noise       `json:"targets,omitempty"`
	// Relevance has an entry for each input column under ARD, the most relevant first.
	Relevance []Relevance `json:"relevance,omitempty"`
	// Sizes lists the networks tried, if the evidence chose among several.
	Sizes []NetworkSize `json:"sizes,omitempty"`
	Path  []Iteration   `json:"path"`
}

// A WeightGroup is a set of weights that share a prior precision.
type WeightGroup struct {
	Name    string  `json:"name"`
	Weights int     `json:"weights"`
	Alpha   float64 `json:"alpha"`
	Gamma   float64 `json:"gamma"`
}

// Noise describes one target's noise in a bayes model.
type Noise struct {
	Target  string  `json:"target"`
	Beta    float64 `json:"beta"`
	NoiseSD float64 `json:"noise_sd"`
	Gamma   float64 `json:"gamma"`
}

// Relevance is the prior standard deviation of the weights that leave an input column, as a share of the largest.
type Relevance struct {
	Column    string  `json:"column"`
	Relevance float64 `json:"relevance"`
}

// A NetworkSize is one network that the evidence weighed.
type NetworkSize struct {
	Hidden      []int   `json:"hidden"`
	Activation  string  `json:"activation"`
	Prior       string  `json:"prior,omitempty"`
	Gamma       float64 `json:"gamma"`
	LogEvidence float64 `json:"log_evidence"`
	// Symmetry is the logarithm of the number of copies of the mode, and LogEvidence is that of one copy.
	Symmetry float64 `json:"symmetry"`
	// Price is what LogEvidence gains by chance under ARD. Sizes are compared by LogEvidence + Symmetry - Price.
	Price float64 `json:"price,omitzero"`
}

// An Iteration is the state of a bayes model after one round of training and re-estimation.
type Iteration struct {
	Alpha       float64 `json:"alpha"`
	Beta        float64 `json:"beta,omitzero"`
	Gamma       float64 `json:"gamma"`
	LogEvidence float64 `json:"log_evidence"`
}

func evidenceOf(e *bayes.Evidence) *Evidence {
	if e == nil {
		return nil
	}
	return &Evidence{
		Prior:       e.Prior,
		Alpha:       e.Alpha,
		Beta:        e.Beta,
		NoiseSD:     e.NoiseSD,
		Gamma:       e.Gamma,
		Weights:     e.Weights,
		LogEvidence: e.LogEvidence,
		Settled:     e.Settled,
		Groups:      lists.Map(e.Groups, func(g bayes.Group) WeightGroup { return WeightGroup(g) }),
		Targets:     lists.Map(e.Targets, func(n bayes.Noise) Noise { return Noise(n) }),
		Relevance:   lists.Map(e.Relevance, func(r bayes.Relevance) Relevance { return Relevance(r) }),
		Sizes:       lists.Map(e.Sizes, func(s bayes.Size) NetworkSize { return NetworkSize(s) }),
		Path:        lists.Map(e.Path, func(i bayes.Iteration) Iteration { return Iteration(i) }),
	}
}
