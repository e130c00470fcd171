package report

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/explain"
	"github.com/mixden/mixden/report/internal/chart"
)

// mostExplained inputs keep the report quick: the time to explain a row grows as their square.
const mostExplained = 150

// showExplanations splits the first target's prediction for each picked row among the inputs.
func (a *analysis) showExplanations(ctx context.Context, r *Report) error {
	if len(a.inputs) > mostExplained {
		r.Notes = append(r.Notes, fmt.Sprintf(
			"With over %d inputs, the report explains no single rows. Use mixden explain for that.", mostExplained))
	}
	if len(a.inputs) < 2 || len(a.inputs) > mostExplained || a.ignoresInputs() {
		return nil
	}
	t := a.targets[0]
	part := r.section("Why those rows get their answers"+a.of(t),
		"Each bar is an input's Shapley part: how far its value moves the answer from that for typical inputs. "+
			"The parts describe the model, and not what causes what.")
	for _, picked := range t.picked {
		q := a.quantityFor(t, picked.row)
		explainer, err := explain.New(ctx, a.model, explain.Options{Of: q.of, Threads: a.threads})
		if err != nil {
			return err
		}
		explanations, err := explainer.Explain(ctx, a.data.Take([]int{picked.row}))
		if err != nil {
			return err
		}
		e := explanations[0][t.index]
		part.add("why", picked.title, fmt.Sprintf("For %s, the %s is %s. For typical inputs it is %s.",
			a.data.Where(picked.row), q.name, q.spell(e.Value), q.spell(e.Base)), a.partBars(e, picked.row, q))
	}
	part.fillLines()
	return nil
}

// A quantity is a number to explain: as explain.Options names it, and in words.
type quantity struct {
	of, name string
	isChance bool
}

func (q quantity) spell(x float64) string {
	if q.isChance {
		return percent(x)
	}
	return number(x)
}

func (a *analysis) quantityFor(t *target, row int) quantity {
	if classes := t.classes(); classes != nil {
		class := classes[floats.MaxIdx(t.chancesIn(a.marginal(row, t)))]
		if len(classes) == 2 {
			class = classes[1]
		}
		return quantity{"p_" + class, "chance of " + brief(class), true}
	}
	// A censored target's mean rests on values that no row was seen to reach.
	if time := roundDown(a.followUp()); time > 0 {
		return quantity{"survival_" + strconv.FormatFloat(time, 'g', -1, 64), "chance of passing " + number(time), true}
	}
	if a.partial() {
		return quantity{of: "median", name: "median " + brief(t.Name)}
	}
	return quantity{of: "mean", name: "mean " + brief(t.Name)}
}

// partBars draws the greatest parts, and the sum of the others.
func (a *analysis) partBars(e explain.Explanation, row int, q quantity) *chart.Chart {
	const mostBars = 7
	order := rising(upTo(len(e.Parts)), func(i int) float64 { return -math.Abs(e.Parts[i]) })
	c := chart.New(chart.Half, chart.Axis{Label: "change in the " + q.name, Percent: q.isChance}, chart.Axis{})
	bar := func(name string, part float64) {
		style := chart.Style{Label: "raises it", Color: chart.Shades[1]}
		if part < 0 {
			style = chart.Style{Label: "lowers it", Color: chart.Orange}
		}
		addBar(c, name, part, style)
	}
	if len(order) > mostBars {
		others := order[mostBars-1:]
		bar(counted(len(others), "other input"), floats.Sum(take(e.Parts, others)))
		order = order[:mostBars-1]
	}
	for _, i := range slices.Backward(order) {
		in := a.inputs[slices.IndexFunc(a.inputs, func(in *input) bool { return in.name == a.info.Inputs[i].Name })]
		bar(in.name+" = "+in.spell(in.values[row]), e.Parts[i])
	}
	c.Vertical(0, chart.Style{Color: chart.Ink, Size: 1})
	return c
}
