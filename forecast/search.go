package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/train"
)

// holdOut returns the position from which the latest rows are held out, or +Inf if the rest would be too short.
func (f *fitting) holdOut() float64 {
	share := *cmp.Or(f.Options.Validation, new(0.15))
	held := int(math.Ceil(share * float64(len(f.positions))))
	if held == 0 {
		return math.Inf(1)
	}
	cut := f.positions[len(f.positions)-held]
	trains := func(r *record) bool { return min(f.length(r), r.stepsBefore(cut)) >= f.Horizon+mixden.MinRows }
	if !slices.ContainsFunc(f.records, trains) {
		return math.Inf(1)
	}
	return cut
}

// heldOut counts the rows with a target that are held out, in all the series.
func (f *fitting) heldOut() int {
	n, _ := slices.BinarySearch(f.positions, f.holdOut())
	return len(f.positions) - n
}

// The numbers of held-out values that it takes to score the linear path, and to tell a better network from a luckier one.
const fewestForPath, fewestForNetwork = 20, 40

// canValidate reports whether enough rows are held out to give a fitted member its weight. Past and static columns
// that the user listed need only one.
func (f *fitting) canValidate() bool {
	return f.heldOut() >= fewestForPath || f.heldOut() > 0 && f.Options.Features != nil
}

// fitGiven trains the network that the user asked for, and keeps its best weights on the held-out rows.
func (f *fitting) fitGiven(ctx context.Context, checkpointer *train.Checkpointer) (*Model, error) {
	m := &memberFit{fitting: f, checkpointer: checkpointer, base: f.common}
	var err error
	if m.histories, err = m.base.histories(f.panel, f.records, false); err != nil {
		return nil, err
	}
	d, err := m.newDataset(ctx, encoding{f.holdOut(), cmp.Or(f.Options.Transform, schema.Linear), true})
	if err != nil {
		return nil, err
	}
	r, err := m.train(ctx, trainingRun{dataset: d, network: f.given(), members: cmp.Or(f.Options.Members, 1), share: 1})
	if r == nil {
		return nil, err
	}
	if len(d.held) > 0 {
		r.model.saved.Trials = trials([]*result{r}, r)
	}
	return r.model, err
}

// search trains candidates on the earlier rows, and returns the one that does best on the latest.
func (f *memberFit) search(ctx context.Context) (_ []Trial, best *result, err error) {
	first, err := f.chooseShape(ctx)
	if err != nil {
		return nil, nil, err
	}
	c := &comparison{memberFit: f, all: []*result{first}, best: first}
	if f.heldOut() >= fewestForNetwork {
		if err := c.chooseBody(ctx); err != nil {
			return nil, nil, err
		}
	}
	return trials(c.all, c.best), c.best, nil
}

// refit trains the best candidate again, on all the rows.
func (f *memberFit) refit(ctx context.Context, best *result) (*Model, error) {
	whole := best.encoding
	whole.before = math.Inf(1)
	d, err := f.newDataset(ctx, whole)
	if err != nil {
		return nil, err
	}
	members := 2
	if best.body == linear {
		members = 1
	} else if best.body == dense && f.isLong() {
		members = 4
	}
	run := trainingRun{dataset: d, network: best.network, steps: best.worthwhile(), share: 1 - f.done}
	run.members = cmp.Or(f.Options.Members, members)
	final, err := f.train(ctx, run)
	if err != nil {
		return nil, err
	}
	return final.model, nil
}

// isLong reports whether the search is worth widening: a series is long enough to have dynamics of its own to teach,
// or the user asked for more effort. On short series the fitted member is one voice among several.
func (f *fitting) isLong() bool { return f.longest() >= 2000 || f.Options.Effort > 1 }

// chooseShape returns the linear path under the transform that suits the targets. Its
// errors on the training rows are all out of sample, and far outnumber the held-out ones.
func (f *memberFit) chooseShape(ctx context.Context) (best *result, err error) {
	shapes := []string{schema.Linear, schema.Log}
	if f.Options.Transform != "" {
		shapes = []string{f.Options.Transform}
	}
	for _, shape := range shapes {
		suits := func(t *schema.Target) bool { return slices.Contains(t.Shapes(), shape) }
		if best != nil && !slices.ContainsFunc(best.targets, suits) {
			break
		}
		d, err := f.newDataset(ctx, encoding{f.holdOut(), shape, f.Options.Features != nil})
		if err != nil {
			return nil, err
		}
		if len(d.held) == 0 {
			return nil, errNoExamples
		}
		r, err := f.try(ctx, d, network{body: linear})
		if err != nil {
			return nil, err
		}
		if best == nil || r.trainingLoss() < best.trainingLoss() {
			best = r
		}
	}
	return best, nil
}

// A comparison holds the candidates that have been scored on the held-out rows.
type comparison struct {
	*memberFit
	all  []*result
	best *result
}

// chooseBody tries to beat the linear path with networks, and with the columns that are known only in the past.
func (c *comparison) chooseBody(ctx context.Context) error {
	first := c.best
	if err := c.add(ctx, first.dataset, network{dense, true}); err != nil {
		return err
	}
	if !first.past && len(c.past) > 0 {
		d, err := c.newDataset(ctx, encoding{first.before, first.shape, true})
		if err == nil {
			err = c.add(ctx, d, network{body: linear}, network{dense, true})
		}
		if err != nil {
			return err
		}
	}
	if !c.isLong() {
		return nil
	}
	// Noise blurs what a precise series has to teach. Such a one keeps a network improving to the end.
	if m := c.best.member(); c.best.body == dense && 3*m.BestPoint > 2*len(m.History) {
		if err := c.add(ctx, c.best.dataset, network{body: dense}); err != nil {
			return err
		}
	}
	return c.add(ctx, c.best.dataset, network{lstm, c.best.noisy || c.best.body == linear})
}

// add trains and scores more candidates.
func (c *comparison) add(ctx context.Context, d *dataset, networks ...network) error {
	for _, n := range networks {
		r, err := c.try(ctx, d, n)
		if err != nil {
			return err
		}
		c.all = append(c.all, r)
		if c.score(r) < c.score(c.best) {
			c.best = r
		}
	}
	return nil
}

// score returns a candidate's held-out loss. A network's best point is the luckiest of many, so it must beat the
// linear path by more than luck does.
func (c *comparison) score(r *result) float64 {
	if r.body == linear {
		return r.heldOutLoss() - 1/math.Sqrt(float64(c.heldOut()))
	}
	return r.heldOutLoss()
}

// trialShares holds each body's rough share of the whole fit's time.
var trialShares = map[string]float64{linear: 0.05, dense: 0.12, lstm: 0.2}

func (f *memberFit) try(ctx context.Context, d *dataset, n network) (*result, error) {
	return f.train(ctx, trainingRun{dataset: d, network: n, members: 1, share: trialShares[n.body]})
}

func trials(results []*result, chosen *result) (trials []Trial) {
	for _, r := range results {
		trials = append(trials, Trial{r.name(), r.heldOutLoss(), r == chosen, r.history()})
	}
	return trials
}
