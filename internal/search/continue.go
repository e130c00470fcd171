package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/glm"
	"github.com/mixden/mixden/internal/train"
)

// This file goes on from an earlier ensemble. It keeps the design, and trains each part only as far as held-out rows
// that are new to it show a gain.

// Continue trains an earlier ensemble further, on rows that are encoded with its schema.
func (t *Trainer) Continue(ctx context.Context, earlier *ensemble.Ensemble, effort float64) (*Result, error) {
	start, err := t.inherit(earlier)
	if err != nil {
		return nil, err
	}
	t.best = start
	if err := t.renewRegression(ctx, start); err != nil {
		return nil, err
	}
	runs := start.runs
	if start.regression < 1 {
		if runs, err = t.renewNetworks(ctx, start, effort); err != nil {
			return nil, err
		}
	}
	if t.judges() && !t.best.scored {
		t.best = t.score(t.best.runs, start.regression)
	}
	t.best.calibration = t.recalibrated(earlier.Calibration)
	result := t.result(stage{runs: runs, regression: start.regression, calibration: t.best.calibration})
	if t.judges() {
		result.FoldPools = t.foldPools(t.best)
	}
	for i, rows := range result.Rows {
		result.Members[i] = t.like(start.runs[i].member, result.Members[i], rows)
	}
	if earlier.Extrapolation != nil && t.Data.Absent() < 0.5 {
		t.balance(&result.Ensemble, t.Data.Learnable())
	}
	return result, nil
}

// judges reports whether enough rows are held out to choose by.
func (t *Trainer) judges() bool { return len(t.Data.Fold(0).Held) > 0 }

// gains reports whether a stage beats another by enough to give up what that knows of rows that are absent: the more
// of those there are, the surer the gain must be.
func (t *Trainer) gains(s, other stage) bool {
	return other.loss-s.loss > t.Data.Absent()*s.standardError(other)
}

// inherit returns the earlier members as a stage on the first fold, with room for the levels that are new.
func (t *Trainer) inherit(earlier *ensemble.Ensemble) (stage, error) {
	layout := t.Data.Encoder.Layout()
	fold := t.Data.Fold(0)
	s := stage{calibration: earlier.Calibration}
	for i, m := range earlier.Members {
		if m.Regression != nil {
			regression := *m.Regression
			regression.Inputs = layout
			t.textbook = &textbook{whole: &regression, byFold: map[int]*glm.Model{0: &regression}}
			s.regression += m.Share / earlier.TotalShare()
			continue
		}
		net, weights := m.Net()
		net, weights, err := net.WithLevels(layout.Levels, weights)
		if err != nil {
			return s, err
		}
		member := ensemble.NewMember(m.Name, net, weights)
		member.Rank = m.Rank
		member.Shift = m.Shift
		member.Pruned = m.Pruned
		member.Training = cmp.Or(m.Training, new(Plain(layout, net.Head.Targets, fold.Size()).Training))
		place := Place{Candidate: Candidate{m.Name, net.Spec, gentle(*member.Training)}, Rank: m.Rank}
		s.runs = append(s.runs, run{Place: place, fold: fold, number: i, member: member, settled: true})
	}
	if s.runs == nil {
		s.runs = []run{{fold: fold}}
		s.regression = 1
	}
	if earlier.Extrapolation != nil {
		t.extrapolation = earlier.Extrapolation.With(t.Data.Data, t.Data.Learnable())
		t.extrapolations = map[int]*ensemble.Extrapolation{0: t.extrapolation}
	}
	return s, nil
}

// gentle returns the options for a short cycle that keeps most of what was learned.
func gentle(o train.Options) train.Options {
	o.Rate *= 0.4
	o.Cosine = !train.FullBatch(o.Optimizer)
	o.Patience = 0
	o.KeepLast = true
	return o
}

// renewRegression fits a regression to the rows, and puts it in the earlier one's place if it is likely to be better.
func (t *Trainer) renewRegression(ctx context.Context, start stage) error {
	needed := start.regression > 0 || t.Data.Outcome.Censoring.Any()
	if !needed || t.extrapolation == nil || !regressible(t.Data) {
		return nil
	}
	problem := t.Data.Regression(t.Data.Data)
	whole, err := glm.Fit(ctx, problem, t.Data.Learnable())
	if err != nil {
		return err
	}
	t.imputed = imputeTails(t.Data, whole)
	if start.regression == 0 {
		return nil
	}
	earlier := t.textbook
	renewed := &textbook{problem, whole, map[int]*glm.Model{}}
	better := t.Data.Absent() < 0.5
	if t.judges() {
		renewed.byFold[0] = whole.Refit(problem, t.Data.Fold(0).Rows)
		before := t.score(start.runs, 1)
		t.textbook = renewed
		better = t.Data.Absent() < 0.1 || t.gains(t.score(start.runs, 1), before)
	}
	t.textbook = earlier
	if better {
		t.textbook = renewed
		t.extrapolation.Follow(whole.Trend())
	}
	return nil
}

// renewNetworks trains in ever longer cycles while the held-out rows gain, and then briefly on all the rows.
func (t *Trainer) renewNetworks(ctx context.Context, start stage, effort float64) ([]run, error) {
	const worthAnother = 0.01
	total := float64(sum(recipeFor(t.Data.Fold(0).Size(), effort).cycles)) / 3
	cycles := cyclesOf(total, total/16)
	steps := cycles[len(cycles)/2] // for all the rows, if none can judge
	if t.judges() {
		t.best = t.score(start.runs, start.regression)
		steps = 0
	}
	for i := 0; i < len(cycles) && t.judges(); i++ {
		runs, err := t.cycle(ctx, t.best.runs, cycles[i], 0.7*float64(cycles[i])/float64(sum(cycles)))
		if err != nil {
			return nil, err
		}
		before, after := t.best, t.score(runs, start.regression)
		if t.gains(after, before) {
			t.best = after
			steps = int(float64(cycles[i]) * refitShare)
		}
		if i > 0 && before.loss-after.loss < worthAnother {
			break
		}
	}
	if steps == 0 || t.judges() && len(t.Data.Learnable()) == t.Data.Fold(0).Size() {
		return t.best.runs, nil
	}
	runs := slices.Clone(t.best.runs)
	for i := range runs {
		runs[i].fold = t.Data.AllRows()
	}
	return t.cycle(ctx, runs, steps, 1-t.done)
}

// recalibrated returns the earlier calibration, unless the held-out rows clearly ask for their own.
func (t *Trainer) recalibrated(earlier *ensemble.Calibration) *ensemble.Calibration {
	const clearly = 3 // nats
	if earlier == nil || !t.judges() {
		return earlier
	}
	held := ensemble.NewHeldOut(t.Data.Data, t.Data.Ranges, t.foldPools(t.best))
	if gain := held.Loss(earlier) - t.best.nll; gain*float64(len(t.best.losses)) > clearly || math.IsNaN(gain) {
		return t.best.calibration
	}
	return earlier
}

// like returns a member that has trained further, with the earlier one's options, and without those of its pruned
// components that are still idle.
func (t *Trainer) like(earlier, trained *ensemble.Member, rows []int32) *ensemble.Member {
	if trained == earlier {
		return earlier
	}
	m := trained.Pruning(t.Data.Data, rows)
	m.Pruned = slices.DeleteFunc(m.Pruned, func(k int) bool { return !slices.Contains(earlier.Pruned, k) })
	m.Training = earlier.Training
	return m
}
