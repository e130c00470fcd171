package search

import (
	"context"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/train"
)

// Baseline fits the targets' own distribution, with no inputs: what a model
// has to beat. It is a network of biases alone, so weights, censoring and
// point masses count exactly as they do for the model.
func Baseline(data *nn.Data, rows []int32) (*ensemble.Ensemble, error) {
	components := min(1+len(rows)/(60*data.Targets()), 12)
	net, err := nn.New(nn.Spec{Activation: "tanh", Hidden: []int{},
		Head: nn.Head{Targets: data.Targets(), Components: components, Kernel: "gaussian", Covariance: nn.Full, Scale: "exp", ScaleFloor: 1e-3}})
	if err != nil {
		return nil, err
	}
	t := train.New(train.Job{Net: net, Data: data.WithoutInputs(), Rows: rows,
		Options: train.Options{Optimizer: "adam", Rate: 0.05, Beta2: 0.99, Cosine: true, Clip: 1, Batch: 256, Steps: 400, Round: 400}})
	if err := train.Run(context.Background(), []*train.Trainer{t}, 1); err != nil { // a few milliseconds
		return nil, err
	}
	return &ensemble.Ensemble{Members: []*ensemble.Member{ensemble.NewMember("baseline", net, t.Best)}}, nil
}
