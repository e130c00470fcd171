package report

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
	"github.com/mixden/mixden/score"
)

// showChances draws the chance of each class along the most important inputs.
func (a *analysis) showChances(ctx context.Context, r *Report) error {
	t := a.targets[0]
	inputs := first(a.movable(), 4)
	part := r.section("The predicted chances", "Each column of a plot is one prediction, shared out among the classes."+
		a.followedText(inputs)+a.heldText())
	for _, in := range inputs {
		w, err := a.nearSweep(ctx, in, 160)
		if err != nil {
			return err
		}
		part.add("density", t.Name+" along "+in.name, w.levelsText(), w.chanceChart(t))
	}
	part.fillLines()
	return nil
}

// chanceChart stacks the classes. If they outnumber the colours, the least likely share one.
func (w *sweep) chanceChart(t *target) *chart.Chart {
	chances := lists.Map(w.marginals(t), t.chancesIn) // [column][class]
	totals := make([]float64, len(t.classes()))
	for _, column := range chances {
		floats.Add(totals, column)
	}
	shown := first(rising(upTo(len(totals)), func(k int) float64 { return -totals[k] }), len(chart.Series))
	slices.Sort(shown)

	c := chart.New(chart.Half, w.axis, chart.Axis{Label: "chance", High: 1, Percent: true})
	tops := make([]float64, len(chances))
	stack := func(height func(column int) float64, style chart.Style) {
		var boxes []chart.Box
		for column := range tops {
			bottom := tops[column]
			tops[column] += height(column)
			if !w.between(column) {
				boxes = append(boxes, w.box(column, bottom, tops[column]))
			}
		}
		c.Tiles(boxes, style)
	}
	for i, k := range shown {
		stack(func(column int) float64 { return chances[column][k] },
			chart.Style{Label: t.classes()[k], Color: chart.Series[i]})
	}
	if others := len(totals) - len(shown); others > 0 {
		stack(func(column int) float64 { return 1 - tops[column] },
			chart.Style{Label: counted(others, "other"), Color: chart.Grey})
	}
	return c
}

// classBars draws one prediction, and returns a caption if it leaves classes out.
func classBars(m dist.Mixture, t *target, observed float64) (*chart.Chart, string) {
	const most = 12
	chances := t.chancesIn(m)
	shown := first(rising(upTo(len(chances)), func(k int) float64 {
		return -chances[k] - indicator(float64(k) == observed)
	}), most)
	slices.Sort(shown)
	c := chart.New(chart.Half, chart.Axis{Label: "chance", High: 1, Percent: true}, chart.Axis{})
	for _, k := range slices.Backward(shown) {
		y := addBar(c, t.classes()[k], chances[k], chart.Style{Color: chart.Shades[1]})
		if float64(k) == observed {
			c.Dots([]chart.Point{{X: chances[k], Y: y}}, chart.Style{Label: "observed", Color: chart.Vermilion, Size: 5})
		}
	}
	return c, leftOut(most, len(chances), " These are %d of the %d classes.")
}

func (c *classification) addReliability(part *Section) {
	label := "predicted chance"
	if len(c.classes()) == 2 {
		label += " of " + c.classes()[1]
	}
	plot := chart.New(chart.Half,
		chart.Axis{Label: label, Low: -0.02, High: 1.02, Percent: true},
		chart.Axis{Label: "how often it came true", Low: -0.02, High: 1.02, Percent: true})
	var passed, failed []chart.Point
	for _, bin := range c.reliability() {
		plot.Box(chart.Point{X: bin.ideal - 0.012, Y: max(bin.tolerance.Low, 0)},
			chart.Point{X: bin.ideal + 0.012, Y: min(bin.tolerance.High, 1)}, toleranceBar)
		if bin.fails() {
			failed = append(failed, chart.Point{X: bin.ideal, Y: bin.value})
		} else {
			passed = append(passed, chart.Point{X: bin.ideal, Y: bin.value})
		}
	}
	plot.Line([]chart.Point{{}, {X: 1, Y: 1}}, idealLine)
	plot.Dots(passed, passedDot)
	plot.Dots(failed, failedDot)
	part.add("reliability", "Reliability", "Each dot gathers the chances in a tenth of the range. "+toleranceText, plot)
	part.add("sureness", "How sure it is", "A useful model gives many chances near the two ends.", c.sureness(label))
}

// sureness draws the share of the chances that lie in each of the reliability plot's bins.
func (c *classification) sureness(label string) *chart.Chart {
	const bins = 10
	plot := chart.New(chart.Half,
		chart.Axis{Label: label, Low: -0.02, High: 1.02, Percent: true},
		chart.Axis{Label: "share of the chances", Percent: true})
	all := floats.Sum(lists.Map(c.model.Reliability, func(bin score.Bin) float64 { return float64(bin.Rows) }))
	for _, bin := range c.model.Reliability {
		left := min(math.Floor(bins*bin.Predicted), bins-1)
		plot.Box(chart.Point{X: (left + 0.1) / bins}, chart.Point{X: (left + 0.9) / bins, Y: float64(bin.Rows) / all},
			chart.Style{Color: chart.Shades[1]})
	}
	return plot
}
