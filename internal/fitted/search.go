package fitted

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/schema"
)

// A Search chooses a Member's transform, columns and network, by their loss on the latest rows.
type Search struct {
	*Trainer
	// HeldOut rows lie at or after the position Before.
	Before  float64
	HeldOut int
	// Longest is the number of steps in the longest series.
	Longest int
	// HasPast says that some columns are known only in the past, and HasOthers that some are known or static.
	HasPast, HasOthers bool

	// Run sets these.
	Results []*Result
	Best    *Result
}

// Run trains candidates on the earlier rows, and scores them on the latest.
func (f *Search) Run(ctx context.Context) error {
	const fewestForNetwork = 40 // held-out values, to tell a better network from a luckier one
	first, err := f.chooseShape(ctx)
	if err != nil {
		return err
	}
	f.Results = []*Result{first}
	f.Best = first
	if f.HeldOut < fewestForNetwork {
		return nil
	}
	return f.chooseBody(ctx)
}

// Refit trains the best candidate again, on all the rows.
func (f *Search) Refit(ctx context.Context) (*Result, error) {
	best := f.Best
	whole := best.encoding
	whole.Before = math.Inf(1)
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
	return f.train(ctx, run)
}

// isLong reports whether the search is worth widening: a series is long enough to have dynamics of its own to teach,
// or the user asked for more effort. On short series the fitted member is one voice among several.
func (f *Search) isLong() bool { return f.Longest >= 2000 || f.Options.Effort > 1 }

// chooseShape returns the linear path under the transform that suits the targets. Its
// errors on the training rows are all out of sample, and far outnumber the held-out ones.
func (f *Search) chooseShape(ctx context.Context) (best *Result, err error) {
	shapes := []string{schema.Linear, schema.Log}
	if f.Options.Transform != "" {
		shapes = []string{f.Options.Transform}
	}
	for _, shape := range shapes {
		suits := func(t *schema.Target) bool { return slices.Contains(t.Shapes(), shape) }
		if best != nil && !slices.ContainsFunc(best.panel.Targets, suits) {
			break
		}
		d, err := f.newDataset(ctx, Encoding{f.Before, shape, f.Options.Features != nil})
		if err != nil {
			return nil, err
		}
		if len(d.held) == 0 {
			return nil, ErrNoExamples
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

// chooseBody tries to beat the linear path with networks, and with the columns that are known only in the past.
func (f *Search) chooseBody(ctx context.Context) error {
	first := f.Best
	if err := f.add(ctx, first.dataset, network{dense, true}); err != nil {
		return err
	}
	if !first.encoding.Past && f.HasPast {
		d, err := f.newDataset(ctx, Encoding{f.Before, first.encoding.Shape, true})
		if err == nil {
			err = f.add(ctx, d, network{body: linear}, network{dense, true})
		}
		if err != nil {
			return err
		}
	}
	if !f.isLong() {
		return nil
	}
	// Noise blurs what a precise series has to teach. Such a one keeps a network improving to the end.
	if m := f.Best.first(); f.Best.body == dense && 3*m.BestPoint > 2*len(m.History) {
		if err := f.add(ctx, f.Best.dataset, network{body: dense}); err != nil {
			return err
		}
	}
	return f.add(ctx, f.Best.dataset, network{lstm, f.Best.noisy || f.Best.body == linear})
}

// add trains and scores more candidates.
func (f *Search) add(ctx context.Context, d *dataset, networks ...network) error {
	for _, n := range networks {
		r, err := f.try(ctx, d, n)
		if err != nil {
			return err
		}
		f.Results = append(f.Results, r)
		if f.score(r) < f.score(f.Best) {
			f.Best = r
		}
	}
	return nil
}

// score returns a candidate's held-out loss. A network's best point is the luckiest of many, so it must beat the
// linear path by more than luck does.
func (f *Search) score(r *Result) float64 {
	if r.body == linear {
		return r.HeldOutLoss() - 1/math.Sqrt(float64(f.HeldOut))
	}
	return r.HeldOutLoss()
}

// trialShares holds each body's rough share of the whole fit's time.
var trialShares = map[string]float64{linear: 0.05, dense: 0.12, lstm: 0.2}

func (f *Search) try(ctx context.Context, d *dataset, n network) (*Result, error) {
	return f.train(ctx, trainingRun{dataset: d, network: n, members: 1, share: trialShares[n.body]})
}
