package report

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/score"
)

// An outcome sets one prediction beside what happened.
type outcome struct {
	score.Row
	row                  int
	weight               float64
	sd, noiseSD, modelSD float64
	// inner and outer are the central 50% and 90%.
	inner, outer dist.Interval
	// gain is the log-likelihood less the baseline's.
	gain float64
}

func newOutcome(m, baseline dist.Mixture, y float64) outcome {
	o := outcome{
		Row:     score.Of(m, y),
		sd:      m.StdDev(),
		noiseSD: m.NoiseSD(),
		modelSD: m.ModelSD(),
		inner:   m.Central(0.5),
		outer:   m.Central(0.9),
	}
	o.gain = -o.NLL - baseline.LogProb(y)
	if t := m.Transform; t.Periodic() {
		// The interval moves to the turn that is nearest to the value, as the mean and the median have.
		middle := (o.outer.Low + o.outer.High) / 2
		turns := y + t.Gap(middle, y) - middle
		o.outer = dist.Interval{Low: o.outer.Low + turns, High: o.outer.High + turns}
	}
	return o
}

func (a *analysis) observe(ctx context.Context) error {
	const block = 256 // rows in one task
	for _, t := range a.targets {
		rows := where(upTo(a.sampled), func(row int) bool { return !math.IsNaN(t.values[row]) })
		baseline := a.model.Unconditional().Marginal(t.index)
		t.outcomes = make([]outcome, len(rows))
		team.Each(a.threads, (len(rows)+block-1)/block, func(_, task int) {
			for i := task * block; i < min((task+1)*block, len(rows)) && ctx.Err() == nil; i++ {
				row := rows[i]
				t.outcomes[i] = newOutcome(a.marginal(row, t), baseline, t.values[row])
				t.outcomes[i].row = row
				t.outcomes[i].weight = a.weights[row]
			}
		})
	}
	if t := a.targets[0]; t.classes() != nil && ctx.Err() == nil {
		a.classes = a.classify(t)
	}
	return ctx.Err()
}

func (a *analysis) marginal(row int, t *target) dist.Mixture {
	return a.prediction.Joint(row).Marginal(t.index)
}

// An estimate is a weighted mean over rows.
type estimate struct {
	mean, variance float64
	// rows is Kish's effective number, which is fewer than there are if the weights differ.
	rows float64
}

func average(outcomes []outcome, value func(outcome) float64) (e estimate) {
	weights := lists.Map(outcomes, func(o outcome) float64 { return o.weight })
	total := floats.Sum(weights)
	e.mean, e.variance = stat.PopMeanVariance(lists.Map(outcomes, value), weights)
	e.variance = max(e.variance, 0)
	e.rows = total * total / floats.Dot(weights, weights)
	return e
}

func (e estimate) standardError() float64 { return math.Sqrt(e.variance / e.rows) }

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
