package mixden

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mixden/mixden/internal/bayes"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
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
		return refuse(!c.addsPosteriors() && (c.Prior != "" || c.Alpha != 0), "--prior and --alpha need --model bayes or a --posterior")
	}
	const (
		gaussian = "predicts one Gaussian, whose noise is the same on every row"
		exact    = "needs exact targets"
		prior    = "is regularised by its prior alone"
		plain    = "has only dense layers"
		own      = "has its own optimiser"
	)
	limited := slices.ContainsFunc(slices.Collect(maps.Values(c.Rules)), func(r Rules) bool { return r.Min != nil || r.Max != nil || len(r.Masses) > 0 })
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
		{c.dropsOut() || valueOr(c.InputNoise, 0) != 0, "--dropout or --input-noise", prior},
		{c.L2 != 0 || c.ScaleL2 != nil || c.WeightDecay != nil, "--l2, --scale-l2 or --weight-decay", prior},
		{c.Adversarial != "" || c.Patience != 0, "--adversarial or --patience", prior},
		{c.BatchNorm || c.Embeddings == "periodic", "--batch-norm or --embeddings", plain},
		{c.Optimizer != "" || c.LearningRate != 0 || c.BatchSize != 0, "--optimizer, --learning-rate or --batch-size", own},
		{c.Schedule != "" || c.Clip != nil || c.Average != nil || c.Checkpoint != "", "--schedule, --clip, --average or --checkpoint", own},
	} {
		if clash.given {
			return fmt.Errorf("a bayes model %s, so it takes no %s; for a posterior on a network that does, use --model mdn --posterior auto", clash.reason, clash.setting)
		}
	}
	return refuse(c.ValidateBy != "" && c.Validation == nil, "a bayes model holds no rows out, so --validate-by needs a share in --validation")
}

// checkPosterior refuses a network, before it is trained, if it can't have the posterior asked for.
func (f *fitting) checkPosterior(net *nn.Network) error {
	if !f.addsPosteriors() {
		return nil
	}
	options := f.bayesOptions()
	return options.Check(net)
}

// bayesProblem returns the options, and the rows at their own weights. Training
// needs only the weights' ratios, but to a posterior their sum is the amount of data.
func (f *fitting) bayesProblem() (bayes.Options, *nn.Data) {
	options, data := f.bayesOptions(), f.data
	options.Sources = f.model.saved.Encoder.Sources()
	for _, input := range f.model.Inputs() {
		options.Columns = append(options.Columns, input.Name)
	}
	if f.Weight != "" {
		data = f.encode()
		for row, weight := range f.rows.weights {
			data.SetWeight(row, float32(weight))
		}
	}
	return options, data
}

// fitBayes fits MacKay's network. It sets the model's Ensemble and Evidence.
func (f *fitting) fitBayes(ctx context.Context) error {
	m := &f.model.saved
	job := bayes.Job{Inputs: f.model.layout(), Hidden: f.hidden(), Activation: f.Activation, Members: f.Members,
		Rounds: f.Epochs, Effort: f.Effort, Rows: f.split.Fold(0).Rows, Seed: f.Seed}
	job.Options, job.Data = f.bayesProblem()
	job.Report = func(p bayes.Progress) {
		f.report(Progress{p.Done, p.Network, p.Name, Loss{Step: p.Round, Epoch: float64(p.Round), Training: p.Loss}})
	}
	for i, name := range f.model.Targets() {
		target := bayes.Target{Name: name, Unit: m.Transforms[i].Spread}
		if m.Transforms[i].Warp != nil {
			target.Unit = 1 // the noise has one size only after the transform
		}
		job.Targets = append(job.Targets, target)
	}
	committee, err := bayes.Train(ctx, job)
	for _, trained := range committee {
		member := ensemble.NewMember(bayes.Name(trained.Net), trained.Net, trained.Weights)
		member.Posterior, m.Evidence = trained.Posterior, committee[0].Evidence
		m.Ensemble.Members = append(m.Ensemble.Members, member)
	}
	f.judges = []ensemble.Trial{{Ensemble: &m.Ensemble, Held: f.split.Fold(0).Held}}
	return err
}

// addPosteriors gives each member of a mixture density network its posterior, from the rows that trained it.
func (f *fitting) addPosteriors(ctx context.Context) (err error) {
	if !f.addsPosteriors() {
		return nil
	}
	options, data := f.bayesProblem()
	for i, member := range f.model.saved.Ensemble.Members {
		net, weights := member.Net()
		if member.Posterior, err = bayes.Around(ctx, net, weights, data, f.trained[i], options); err != nil {
			return err
		}
	}
	return nil
}
