package report

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/feature"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/table"
)

const (
	// mostRows pins a coverage of 90% to within half a point.
	mostRows = 20_000
	// mostTargets get figures of their own. All are scored.
	mostTargets = 4
)

// A study is all that the figures and the verdict need to know of a model on a table.
type study struct {
	model   *mixden.Model
	info    mixden.Info
	config  mixden.Config
	specs   []table.Spec
	threads int

	// data is a sample of the rows that have a target, of which there are usable in all.
	// Its order is random, so its first rows are a fair sample too.
	data   *table.Table
	usable int

	scores     *mixden.Evaluation
	prediction *mixden.Prediction
	weights    []float64
	importance []mixden.Importance
	inputs     []*input // the most important first
	targets    []*target
	// held is the row whose inputs are kept while one of them moves.
	held int
}

// A target has an outcome for each row where its value is recorded.
type target struct {
	mixden.TargetInfo
	index    int
	values   []float64 // for each row; NaN if it is absent
	outcomes []outcome
	slices   [][]slice // a list for each way of cutting the rows
}

// An outcome sets one prediction beside what happened.
type outcome struct {
	row              int
	value, weight    float64
	median           float64
	interval         dist.Interval // the central 90%
	pit              dist.Interval // from P(Y < value) to P(Y ≤ value)
	noiseSD, modelSD float64
	// gain is the log-likelihood less the baseline's.
	logProb, gain float64
}

func newStudy(ctx context.Context, model *mixden.Model, data *table.Table, threads int) (s *study, err error) {
	s = &study{model: model.WithThreads(threads), info: model.Info(), specs: model.ReadOptions().Specs, threads: team.Threads(threads)}
	if err := json.Unmarshal(s.info.Settings, &s.config); err != nil {
		return nil, err
	}
	if err := s.sample(data); err != nil {
		return nil, err
	}
	if s.scores, err = s.model.Evaluate(ctx, s.data); err != nil {
		return nil, err
	}
	if s.prediction, err = s.model.Predict(ctx, s.data); err != nil {
		return nil, err
	}
	for _, t := range s.targets {
		if err := s.observe(ctx, t); err != nil {
			return nil, err
		}
	}
	if err := s.rankInputs(ctx); err != nil {
		return nil, err
	}
	for _, t := range s.targets {
		t.slices = s.slicesOf(t)
	}
	return s, nil
}

// sample chooses the rows, and reads their targets and weights.
func (s *study) sample(data *table.Table) error {
	values := make([][]float64, len(s.info.Targets))
	for i, t := range s.info.Targets {
		column, err := columnAs(data, t.Name, s.specs)
		if err != nil {
			return err
		}
		values[i] = column.Floats()
	}
	weights := slices.Repeat([]float64{1}, data.Len())
	if column, err := columnAs(data, s.config.Weight, s.specs); err == nil {
		weights = column.Floats() // if it is faulty, Evaluate says how
	}
	mayBeBounded := s.config.Censoring.Lower != "" || s.config.Censoring.Upper != ""
	rows := where(newRandom().Perm(data.Len()), func(row int) bool {
		return weights[row] != 0 && (mayBeBounded || slices.ContainsFunc(values, func(v []float64) bool { return !math.IsNaN(v[row]) }))
	})
	s.usable, rows = len(rows), first(rows, mostRows)
	take := func(values []float64) []float64 { return each(rows, func(row int) float64 { return values[row] }) }
	s.data, s.weights = data.Take(rows), take(weights)
	for i, t := range first(s.info.Targets, mostTargets) {
		s.targets = append(s.targets, &target{TargetInfo: t, index: i, values: take(values[i])})
	}
	return nil
}

// columnAs reads one of a model's columns as the model does.
func columnAs(data *table.Table, name string, specs []table.Spec) (*table.Column, error) {
	if i := slices.IndexFunc(specs, func(spec table.Spec) bool { return spec.Name == name }); i >= 0 {
		return feature.Column(data, specs[i])
	}
	return nil, fmt.Errorf("%w %q", table.ErrNoColumn, name)
}

// partial reports whether some values are only bounds, or could not have been recorded.
// Those that are left are no fair sample, so only the likelihood can judge the model.
func (s *study) partial() bool {
	return s.scores.Censored > 0 || s.config.Censoring.TruncatedBelow != "" || s.config.Censoring.TruncatedAbove != ""
}

func (s *study) observe(ctx context.Context, t *target) error {
	const run = 256
	rows := where(upTo(s.data.Len()), func(row int) bool { return !math.IsNaN(t.values[row]) })
	baseline := s.model.Unconditional().Marginal(t.index)
	t.outcomes = make([]outcome, len(rows))
	team.Each(s.threads, (len(rows)+run-1)/run, func(_, task int) {
		var joint dist.Joint
		var m dist.Mixture
		for i := task * run; i < min((task+1)*run, len(rows)) && ctx.Err() == nil; i++ {
			s.prediction.JointInto(&joint, rows[i])
			m = joint.MarginalInto(m.Components, t.index)
			y := t.values[rows[i]]
			logProb := m.LogProb(y)
			t.outcomes[i] = outcome{row: rows[i], value: y, weight: s.weights[rows[i]], median: m.Median(), interval: m.Central(0.9),
				pit: dist.Interval{Low: m.PIT(y, 0), High: m.PIT(y, 1)}, noiseSD: m.NoiseSD(), modelSD: m.ModelSD(),
				logProb: logProb, gain: logProb - baseline.LogProb(y)}
		}
	})
	return ctx.Err()
}

// head returns the first rows of the sample, for the costlier diagnostics.
func (s *study) head(rows int) *table.Table { return s.data.Take(upTo(min(rows, s.data.Len()))) }

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(0, 0)) }
