package predict

import (
	"context"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/glm"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/train"
)

// mostMixedTargets is the most targets whose baseline is a mixture. A step of training is cubic in them, so more get
// one multivariate normal.
const mostMixedTargets = 12

// FitBaseline fits the targets' own distribution, with no inputs: what a model
// has to beat. It is a network of biases alone, so weights, censoring and
// point masses count exactly as they do for the model.
func (m *Model) FitBaseline(learned *schema.Learned, data *nn.Data, rows []int32) error {
	// Even an interrupted fit needs its baseline, which takes a moment.
	ctx := context.Background()
	if data.Targets() > mostMixedTargets {
		normal, err := glm.Fit(ctx, &glm.Problem{Data: data.WithoutInputs()}, rows)
		if err == nil {
			m.Baseline = ensemble.Ensemble{Members: ensemble.Regressions(normal, 1)}
		}
		return err
	}
	net, err := nn.New(nn.Spec{
		Activation: "tanh",
		Hidden:     []int{},
		Head: learned.Suit(nn.Head{
			Targets:    data.Targets(),
			Components: min(1+len(rows)/(60*data.Targets()), 12),
			Kernel:     "gaussian", Covariance: nn.Full, Scale: "exp", ScaleFloor: 1e-3,
		}),
	})
	if err != nil {
		return err
	}
	options := train.Options{
		Optimizer: "adam", Rate: 0.05, Beta2: 0.99, Cosine: true, Clip: 1,
		Batch: 256, Steps: 400, Round: 400,
	}
	t := train.New(train.Job{Net: net, Data: data.WithoutInputs(), Rows: rows, Options: options})
	if err := train.Run(ctx, []*train.Trainer{t}, 1); err != nil {
		return err
	}
	m.Baseline = ensemble.Ensemble{Members: []*ensemble.Member{ensemble.NewMember("baseline", net, t.Best)}}
	return nil
}

// Unconditional returns the baseline's distribution.
func (m *Model) Unconditional() dist.Joint {
	j := dist.Joint{Transforms: m.Transforms}
	ensemble.Constant(&m.Baseline, &j)
	return j
}
