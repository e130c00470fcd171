package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/portfolio"
)

// hasTotals reports whether the sum of each target's recorded values is a thing that the model predicts.
func (a *analysis) hasTotals() bool {
	for _, t := range a.info.Targets {
		if t.Transform.Periodic() || len((&target{TargetInfo: t}).classes()) > 2 {
			return false
		}
	}
	return !a.partial() && !slices.ContainsFunc(a.weights[:a.sampled], func(weight float64) bool { return weight != 1 })
}

// showTotals draws the predicted total of the rows beside their actual total.
func (a *analysis) showTotals(ctx context.Context, r *Report) error {
	targets := first(a.targets, 2)
	rows := where(upTo(a.sampled), func(row int) bool {
		return !slices.ContainsFunc(targets, func(t *target) bool { return math.IsNaN(t.values[row]) })
	})
	if !a.hasTotals() || len(rows) < 2 {
		return nil
	}
	sum, err := portfolio.New(a.model, portfolio.Options{Threads: a.threads})
	if err != nil {
		return err
	}
	if err := sum.Add(ctx, a.data.Take(rows)); err != nil {
		return err
	}
	totals, err := sum.Totals(ctx)
	if err != nil {
		return err
	}
	part := r.section("The total", "Noise mostly cancels in a sum of many rows. Doubt about the model does not.")
	for _, t := range targets {
		total := totals[t.index][0]
		actual := floats.Sum(take(t.values, rows))
		axis := new(target)
		axis.Transform = total.Transform
		axis.Name = "total of " + t.Name
		if classes := t.classes(); classes != nil {
			axis.Name = "count of " + t.Name + " = " + classes[1]
		}
		interval := total.Central(0.9)
		caption := fmt.Sprintf("Predicted: %s, with a 90%% interval of %s to %s. Observed: %s. "+
			"The standard deviation is %s from noise and %s from doubt.",
			number(total.Mean()), number(interval.Low), number(interval.High), number(actual),
			number(total.Noise), number(total.Doubt))
		part.add("total", "The "+brief(axis.Name)+" over "+counted(len(rows), "row"), caption,
			histogram(total.Mixture, axis, actual))
	}
	part.fillLines()
	return nil
}
