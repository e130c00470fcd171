package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
	"github.com/mixden/mixden/table"
)

// rankInputs reads the inputs in the order of their importance, and chooses the row to hold.
func (a *analysis) rankInputs(ctx context.Context) (err error) {
	const leastWeight = 0.001
	a.importance, err = a.model.Importance(ctx, a.source) // not the sample, so that eval gives the same numbers
	if err != nil {
		return err
	}
	for _, importance := range a.importance {
		column, err := columnAs(a.data, importance.Name, a.specs)
		if err != nil {
			return err
		}
		in := newInput(importance.Name, column)
		in.weight = leastWeight
		if share := importance.Rise / a.importance[0].Rise; share > leastWeight {
			in.weight = min(share, 1)
		}
		a.inputs = append(a.inputs, in)
	}
	a.held = a.sampled
	if len(a.chosen()) == 0 {
		rows, _ := a.nearest(nil, (*input).typical)
		a.held = rows[0]
	}
	return nil
}

// ignoresInputs reports whether shuffling changed no prediction, although there were enough rows for it to.
func (a *analysis) ignoresInputs() bool {
	matters := func(i mixden.Importance) bool { return i.Rise != 0 || i.StdErr != 0 }
	return a.sampled >= fewestToJudge && len(a.movable()) > 0 && !slices.ContainsFunc(a.importance, matters)
}

// mainInputs names the first few inputs that clearly matter, if there is a choice.
func (a *analysis) mainInputs() []string {
	if a.ignoresInputs() {
		return []string{"It gives all these rows the same prediction."}
	}
	evident := where(a.importance, func(i mixden.Importance) bool {
		return i.Rise > 2*i.StdErr && i.Rise > 0.02*a.importance[0].Rise
	})
	if len(evident) == 0 || len(a.importance) < 2 {
		return nil
	}
	names := lists.Map(first(evident, 3), func(i mixden.Importance) string { return brief(i.Name) })
	return []string{fmt.Sprintf("It relies most on %s.", listed(names, 3))}
}

// showInputs draws how much the model leans on each input, and how it takes having them pushed.
func (a *analysis) showInputs(ctx context.Context, r *Report) error {
	const mostBars = 15
	if a.ignoresInputs() {
		return nil
	}
	part := r.section("Inputs",
		"What the model relies on, and how it copes when the numeric inputs are pushed the way that hurts it most.")
	size := chart.Half
	if len(a.importance) > 1 {
		caption := "How much worse the predictions get when one input is shuffled. " +
			"Inputs that repeat each other can all look small." +
			leftOut(mostBars, len(a.importance), " These are the first %d of %d.")
		part.add("importance", "Importance", caption, a.importanceBars(first(a.importance, mostBars)))
		size = part.Figures[0].chart.Size
	}
	if !slices.ContainsFunc(a.info.Inputs, func(in mixden.InputInfo) bool { return in.Kind == table.Number }) {
		return nil
	}
	return a.addStress(ctx, part, size)
}

func (a *analysis) importanceBars(shown []mixden.Importance) *chart.Chart {
	label := "rise in " + strings.ToUpper(shown[0].Score)
	if shown[0].Score == "crps" && len(a.info.Targets) > 1 {
		label += ", as a share of the baseline's"
	}
	c := chart.New(chart.Half, chart.Axis{Label: label}, chart.Axis{})
	if a.hasSpread() {
		c.Size = chart.Third
	}
	var whiskers []chart.Point
	for _, importance := range slices.Backward(shown) {
		x := importance.Rise
		y := addBar(c, importance.Name, x, chart.Style{Color: chart.Shades[1]})
		reach := 2 * importance.StdErr
		whiskers = append(whiskers, chart.Point{X: x - reach, Y: y}, chart.Point{X: x + reach, Y: y}, chart.Gap)
	}
	c.Line(whiskers, chart.Style{Label: chanceBand.Label, Color: chart.Ink, Size: 1.5})
	return c
}

func (a *analysis) addStress(ctx context.Context, part *Section, size chart.Size) error {
	const cells, fewestRows, mostRows = 10_000, 50, 1000
	rows := a.head(min(max(cells/len(a.inputs), fewestRows), mostRows))
	steps, err := a.model.Stress(ctx, rows, 0.05, 6)
	if err != nil {
		return err
	}
	unpushed, err := a.model.Evaluate(ctx, rows)
	if err != nil {
		return err
	}
	distances := lists.Map(steps, func(step mixden.StressStep) float64 { return step.Distance })
	path := func(label string, value func(mixden.StressStep) float64) *chart.Chart {
		c := chart.New(size, chart.Axis{Label: "push, in each input's standard deviations"}, chart.Axis{Label: label})
		c.Height = 280
		lineWithDots(c, chart.Points(distances, lists.Map(steps, value)), modelLine)
		return c
	}
	nll := path("NLL", func(step mixden.StressStep) float64 { return step.NLL })
	nll.Horizontal(unpushed.Baseline.NLL, labelled(idealLine, "baseline"))
	part.add("stress", "NLL under stress",
		"A sharp model is bound to suffer. Above the baseline, the pushed inputs mislead more than they tell."+
			leftOut(rows.Len(), a.sampled, " This is on %d of the %d rows."), nll)
	if !a.hasSpread() {
		return nil
	}
	spread := path("mean predicted sd", func(step mixden.StressStep) float64 { return step.SD })
	spread.Horizontal(0, chart.Style{})
	part.add("stress", "Spread under stress", "If it rises, the model notices that the pushed rows are strange.", spread)
	return nil
}
