// Package evaluate scores a model's predictions against known targets.
package evaluate

import (
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/score"
)

// A Row holds the scores of one row.
type Row struct {
	// NLL is the negative log-likelihood of all that is known of its targets.
	NLL float64
	// Targets has the scores of each target. The Value is NaN unless the target is exact.
	Targets []score.Row
}

// A scorer scores one distribution against rows. It belongs to one goroutine.
type scorer struct {
	joint     dist.Joint
	marginals []dist.Mixture
	targets   []score.Scorer
	// ready says which of the targets' Scorers have been given their marginal.
	ready  []bool
	values []float64
	scores []score.Row
}

var scorers = team.NewPool(func() *scorer { return new(scorer) })

// set sets the distribution, which must not change while it is in use.
func (s *scorer) set(j dist.Joint) {
	if n := j.Dim(); len(s.targets) != n {
		s.marginals = make([]dist.Mixture, n)
		s.targets = make([]score.Scorer, n)
		s.ready = make([]bool, n)
		s.values = make([]float64, n)
		s.scores = make([]score.Row, n)
	}
	s.joint = j
	clear(s.ready)
	for target, marginal := range s.marginals {
		s.marginals[target] = j.MarginalInto(marginal.Components, target)
	}
}

// score returns the scores of one row, which are valid until the next call.
func (s *scorer) score(o *schema.Observed, row int) Row {
	for target := range s.targets {
		y := o.Exact(row, target)
		s.values[target] = y
		s.scores[target] = score.Row{Value: y}
		if math.IsNaN(y) {
			continue
		}
		if !s.ready[target] {
			s.targets[target].Reset(s.marginals[target])
			s.ready[target] = true
		}
		s.scores[target] = s.targets[target].Of(y)
	}
	return Row{s.nll(o, row), s.scores}
}

func (s *scorer) nll(o *schema.Observed, row int) (loss float64) {
	// In latent units, since a censored value may be one that the target's rules exclude.
	latent := s.marginals[0]
	latent.Transform = nil
	logProbBetween := func(low, high float64) float64 { return max(latent.LogProbBetween(low, high), -700) }
	transform := s.joint.Transforms[0]
	switch {
	case len(s.values) > 1:
		loss = -s.joint.LogProb(s.values)
	case math.IsNaN(s.values[0]):
		loss = -logProbBetween(schema.Bounds(transform, o.Low[0][row], o.High[0][row]))
	default:
		loss = s.scores[0].NLL
	}
	if o.From != nil {
		loss += logProbBetween(schema.Range(transform, o.From[row], o.To[row]))
	}
	return loss
}

// Rows returns the scores of each of some usable rows.
func Rows(ctx context.Context, model predict.Workers, rows *schema.Rows) ([]Row, error) {
	scores := make([]Row, rows.Len())
	err := model.EachRow(ctx, rows.Inputs, rows.Len(), func(_ *predict.Worker, _, row int, j dist.Joint) {
		s := scorers.Get()
		defer scorers.Put(s)
		s.set(j)
		scores[row] = s.score(rows.Observed, row)
		scores[row].Targets = slices.Clone(scores[row].Targets)
	})
	return scores, err
}

// Censored reports whether a row's target is only bounded.
func Censored(o *schema.Observed, row int) bool { return o.Has(row, 0) && math.IsNaN(o.Exact(row, 0)) }
