package search

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
)

// A screen is worth its time with so many inputs, and can be trusted with so many rows.
const (
	fewestScreened = 16
	fewestToScreen = 300
)

// Screen returns the inputs that only add noise, if they are most of them.
//
// A network under a group lasso ranks the inputs by the weights that leave them. The others are idle only if a network
// without them then does clearly better on rows that neither has seen, so many weak inputs are kept.
func Screen(ctx context.Context, data *dataset.Set, seed uint64, threads int, by Deadline) (idle []int, err error) {
	if len(data.Encoder.Inputs) < fewestScreened || data.Table.Len() < fewestToScreen ||
		data.Encoder.ExposurePlace() != nil {
		return nil, nil
	}
	_, err = by.try(ctx, screenShare, func(ctx context.Context) (err error) {
		idle, err = findIdle(ctx, data, seed, threads)
		return err
	})
	return idle, err
}

func findIdle(ctx context.Context, data *dataset.Set, seed uint64, threads int) ([]int, error) {
	const mostRows = 20_000
	fold, err := data.Fifth()
	if err != nil {
		return nil, err
	}
	s := screen{data, rowset.Thin[int32](fold.Rows, mostRows), rowset.Thin[int32](fold.Held, mostHeld), seed, threads}
	sparse, err := s.train(ctx, data, 0.45)
	if err != nil {
		return nil, err
	}
	idle := idleInputs(data, sparse)
	if 2*len(idle) < len(data.Encoder.Inputs) || len(idle) == len(data.Encoder.Inputs) {
		return nil, nil
	}
	fewer, err := data.WithIdle(idle)
	if err != nil {
		return nil, err
	}
	without, err := s.train(ctx, fewer, 0)
	if err != nil {
		return nil, err
	}
	before := s.score(data, sparse)
	after := s.score(fewer, without)
	if before.loss-after.loss < 2*after.standardError(before) {
		return nil, nil
	}
	return idle, nil
}

// A screen trains networks on some rows, and scores them on others.
type screen struct {
	data       *dataset.Set
	rows, held []int32
	seed       uint64
	threads    int
}

func (s screen) train(ctx context.Context, data *dataset.Set, sparsity float64) (*ensemble.Member, error) {
	c := Plain(data.Encoder.Layout(), data.Data.Targets(), len(s.rows))
	c.Network.Hidden = []int{48, 48}
	c.Network.Head.Components = 2
	c.Network.Head = data.Suit(c.Network.Head)
	c.Network.Monotone = data.Monotone
	c.Training.Rate = 0.01
	c.Training.Sparsity = sparsity
	c.Training.Steps = between(15*math.Sqrt(float64(len(s.rows))), 400, 1500)
	c.Training.Round = c.Training.Steps / 10
	net, err := nn.New(c.Network)
	if err != nil {
		return nil, err
	}
	t := train.New(train.Job{Options: c.Training, Net: net, Seed: s.seed, Data: data.Data, Rows: s.rows, Held: s.held})
	if err := train.Run(ctx, []*train.Trainer{t}, team.Threads(s.threads)); err != nil {
		return nil, err
	}
	return ensemble.Trained(c.Name, t), nil
}

func (s screen) score(data *dataset.Set, member *ensemble.Member) stage {
	pool := ensemble.FoldPool{Ensemble: &ensemble.Ensemble{Members: []*ensemble.Member{member}}, Held: s.held}
	held := ensemble.NewHeldOut(data.Data, data.Ranges, []ensemble.FoldPool{pool})
	calibration, loss := held.Calibrate()
	return stage{loss: loss, losses: held.Losses(calibration)}
}

// idleInputs returns the inputs whose weights don't stand out from those of the weaker half.
func idleInputs(data *dataset.Set, member *ensemble.Member) (idle []int) {
	net, weights := member.Net()
	strengths := make([]float64, len(data.Encoder.Inputs))
	for feature, place := range net.FeatureSources() {
		var squares float64
		for _, w := range net.Dense[0].Row(weights, feature) {
			squares += float64(w * w)
		}
		input := data.Encoder.Sources()[place]
		strengths[input] = max(strengths[input], math.Sqrt(squares))
	}
	sorted := slices.Sorted(slices.Values(strengths))
	least := max(3*sorted[len(sorted)/2], 0.03*floats.Max(strengths))
	for input, strength := range strengths {
		if strength < least && !data.Constrained(input) {
			idle = append(idle, input)
		}
	}
	return idle
}
