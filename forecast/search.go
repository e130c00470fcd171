package forecast

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/schema"
)

// holdOut returns the position from which the latest rows are held out, or +Inf if the rest would be too short.
func (f *fitting) holdOut() float64 {
	share := 0.15
	if f.Options.Validation != nil {
		share = *f.Options.Validation
	}
	held := int(math.Ceil(share * float64(len(f.positions))))
	if held == 0 {
		return math.Inf(1)
	}
	cut := f.positions[len(f.positions)-held]
	if !slices.ContainsFunc(f.records, func(r *record) bool { return min(f.length(r), r.stepsBefore(cut)) >= f.Horizon+mixden.MinRows }) {
		return math.Inf(1)
	}
	return cut
}

// fitGiven trains the network that the user asked for, and keeps its best weights on the held-out rows.
func (f *fitting) fitGiven(ctx context.Context) error {
	l, err := f.newLesson(ctx, plan{f.holdOut(), cmp.Or(f.Options.Transform, schema.Linear), true})
	if err != nil {
		return err
	}
	r, err := f.train(ctx, course{lesson: l, network: f.given(), members: cmp.Or(f.Options.Members, 1), share: 1})
	if r != nil {
		if f.best = r.model; len(l.held) > 0 {
			f.best.saved.Trials = trials([]*result{r}, r)
		}
	}
	return err
}

// search backtests the candidates on the latest rows, and trains the best of them again on all the rows.
func (f *fitting) search(ctx context.Context) error {
	best, err := f.chooseShape(ctx, f.holdOut())
	if err != nil {
		return err
	}
	results := []*result{best}
	if len(best.held) > 0 && f.canJudge() {
		if results, best, err = f.chooseBody(ctx, best); err != nil {
			return err
		}
	}
	whole := best.plan
	whole.before = math.Inf(1)
	l, err := f.newLesson(ctx, whole)
	if err != nil {
		return err
	}
	final, err := f.train(ctx, course{lesson: l, network: best.network, members: cmp.Or(f.Options.Members, members[best.body]), steps: best.worthwhile(), share: 1 - f.done})
	if err != nil {
		return err
	}
	if f.best = final.model; len(best.held) > 0 {
		f.best.saved.Trials = trials(results, best)
	}
	return nil
}

// canJudge reports whether enough rows are held out to tell a better network from a luckier one.
func (f *fitting) canJudge() bool { return f.heldOut(f.holdOut()) >= 40 }

// members is the size of each body's ensemble.
var members = map[string]int{linear: 1, dense: 4, lstm: 2}

// chooseShape returns the linear path under the transform that suits the targets. Its
// errors on the training rows are all out of sample, and far outnumber the held-out ones.
func (f *fitting) chooseShape(ctx context.Context, before float64) (best *result, err error) {
	shapes := []string{schema.Linear, schema.Log}
	if f.Options.Transform != "" {
		shapes = []string{f.Options.Transform}
	}
	for _, shape := range shapes {
		if best != nil && !slices.ContainsFunc(best.targets, func(t *schema.Target) bool { return slices.Contains(t.Shapes(), shape) }) {
			break
		}
		l, err := f.newLesson(ctx, plan{before, shape, f.Options.Features != nil})
		if errors.Is(err, errNoExamples) && !math.IsInf(before, 1) {
			return f.chooseShape(ctx, math.Inf(1))
		}
		if err != nil {
			return nil, err
		}
		r, err := f.try(ctx, l, network{body: linear})
		if err != nil {
			return nil, err
		}
		if best == nil || r.fit() < best.fit() {
			best, f.best = r, r.model
		}
	}
	return best, nil
}

// chooseBody tries to beat the linear path with networks, and with the columns that are known only in the past.
func (f *fitting) chooseBody(ctx context.Context, first *result) (all []*result, best *result, err error) {
	// A network's best point is the luckiest of many, so it must beat the linear path by more than luck does.
	luck := 1 / math.Sqrt(float64(f.heldOut(first.before)))
	score := func(r *result) float64 {
		if r.body == linear {
			return r.nll() - luck
		}
		return r.nll()
	}
	all, best = []*result{first}, first
	try := func(l *lesson, n network) {
		var r *result
		if err == nil {
			r, err = f.try(ctx, l, n)
		}
		if err == nil {
			if all = append(all, r); score(r) < score(best) {
				best, f.best = r, r.model
			}
		}
	}
	try(first.lesson, network{dense, true})
	if err == nil && !first.past && len(f.past) > 0 {
		var l *lesson
		l, err = f.newLesson(ctx, plan{first.before, first.shape, true})
		try(l, network{body: linear})
		try(l, network{dense, true})
	}
	// Noise blurs what a precise series has to teach. Such a one keeps a network improving to the end.
	if m := best.member(); best.body == dense && 3*m.BestPoint > 2*len(m.History) {
		try(best.lesson, network{body: dense})
	}
	try(best.lesson, network{lstm, best.noisy || best.body == linear})
	return all, best, err
}

// trialShares holds each body's rough share of the whole fit's time.
var trialShares = map[string]float64{linear: 0.03, dense: 0.1, lstm: 0.2}

func (f *fitting) try(ctx context.Context, l *lesson, n network) (*result, error) {
	return f.train(ctx, course{lesson: l, network: n, members: 1, share: trialShares[n.body]})
}

// heldOut counts the rows with a target from a position on, in all the series.
func (f *fitting) heldOut(position float64) int {
	n, _ := slices.BinarySearch(f.positions, position)
	return len(f.positions) - n
}

func trials(results []*result, chosen *result) (trials []Trial) {
	for _, r := range results {
		trials = append(trials, Trial{r.name(), r.nll(), r == chosen, r.history()})
	}
	return trials
}
