package search

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
)

// A screen is worth its time with so many inputs, and can be trusted with so many rows. With many rows for each input,
// an idle one costs a network little, and a weak one that is missed costs more.
const (
	fewestScreened   = 16
	fewestToScreen   = 300
	mostRowsPerInput = 1000
)

// Screen returns the inputs that only add noise, if they are most of them.
//
// A network under a group lasso ranks the inputs by the weights that leave them. The others are idle only if a network
// without them then does clearly better on rows that neither has seen, so many weak inputs are kept. Any that says
// something of that network's errors is kept too.
func Screen(ctx context.Context, data *dataset.Set, seed uint64, threads int, by Deadline) (idle []int, err error) {
	inputs := len(data.Encoder.Inputs)
	if inputs < fewestScreened || data.Count < fewestToScreen || data.Count > mostRowsPerInput*inputs ||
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
	telling := s.telling(fewer, without)
	return slices.DeleteFunc(idle, func(input int) bool { return telling[input] }), nil
}

// telling returns the inputs with which a network's losses or residuals vary, although it doesn't read them.
func (s screen) telling(fewer *dataset.Set, member *ensemble.Member) map[int]bool {
	const byChance = 0.002
	rows := slices.Concat(s.rows, s.held)
	pool := &ensemble.Ensemble{Members: []*ensemble.Member{member}}
	losses := ensemble.NewHeldOut(fewer.Data, fewer.Ranges, []ensemble.FoldPool{{Ensemble: pool, Held: rows}}).Losses(nil)
	levels := make([]float64, len(rows))
	pool.Each(fewer.Data, rows, func(i int, latent dist.Mixture) {
		levels[i] = latent.CDF(float64(fewer.Data.Middle(rows[i], 0)))
	})
	byLoss, byLevel := ranks(losses), ranks(levels)

	telling := map[int]bool{}
	bins := make([]int, len(rows))
	numbers := s.data.Encoder.Layout().Numbers
	for place, input := range s.data.Encoder.Sources() {
		for i, row := range rows {
			x := float64(s.data.Data.Inputs(int(row))[place])
			if place < numbers {
				x = 1.5*x + 3 // seven bins over four standard deviations
			}
			bins[i] = between(x, 0, 6)
		}
		if min(kruskalWallis(byLoss, bins), kruskalWallis(byLevel, bins)) < byChance {
			telling[input] = true
		}
	}
	return telling
}

// ranks returns the values' ranks, scaled to have mean 0 and variance 1.
func ranks(values []float64) []float64 {
	order := make([]int, len(values))
	floats.ArgsortStable(slices.Clone(values), order)
	ranks := make([]float64, len(values))
	for rank, i := range order {
		ranks[i] = ((float64(rank)+0.5)/float64(len(values)) - 0.5) * math.Sqrt(12)
	}
	return ranks
}

// kruskalWallis returns the chance that scaled ranks would differ so much among their bins, if those meant nothing.
func kruskalWallis(ranks []float64, bins []int) float64 {
	sums := make([]float64, slices.Max(bins)+1)
	counts := make([]float64, len(sums))
	for i, bin := range bins {
		sums[bin] += ranks[i]
		counts[bin]++
	}
	var statistic, filled float64
	for bin, count := range counts {
		if count > 0 {
			statistic += sums[bin] * sums[bin] / count
			filled++
		}
	}
	return distuv.ChiSquared{K: max(filled-1, 1)}.Survival(statistic)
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
	return stage{loss: loss, losses: held.Losses(calibration), rows: held.Rows()}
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
