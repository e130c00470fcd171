package report

import (
	"context"
	"slices"

	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
)

func (a *analysis) showCalibration(_ context.Context, r *Report) error {
	part := r.section("Calibration", "Whether things happen as often as the model says that they will.")
	if a.classes != nil {
		a.classes.addReliability(part)
	}
	for _, t := range a.judged() {
		shares := a.scores.Targets[t.index].PIT[:]
		part.add("pit", "PIT histogram"+a.of(t), pitText, pitHistogram(shares, coverageOf(t.outcomes, 0.9).rows))
		part.add("coverage", "Coverage by level"+a.of(t),
			"Below the diagonal, intervals are too narrow. Above it, they are too wide.", intervalCurve(t))
		part.add("observed", "Predicted and observed"+a.of(t),
			"A sample of rows, each with its 90% interval. At most one in ten should miss the diagonal.",
			predictedAndObserved(t))
	}
	if joint := a.jointCoverages(); len(joint) > 0 {
		c := coverageCurve("level of the densest region", joint)
		c.Size = chart.Full
		c.Height = 320
		part.add("joint-coverage", "Coverage of the targets together", "Each target's own intervals can be right "+
			"while their dependence is wrong. Below the diagonal, the joint regions are too small.", c)
	}
	return nil
}

const pitText = "Where true values fall within their predictions. " +
	"Flat is right, a U is overconfident, and a hump is timid."

// pitHistogram shows the standard errors for so many independent rows, unless that is 0.
func pitHistogram(shares []float64, rows float64) *chart.Chart {
	width := 1 / float64(len(shares))
	c := chart.New(chart.Third,
		chart.Axis{Label: "predicted chance of a lower value", High: 1, Percent: true},
		chart.Axis{Label: "share of values", High: max(1.6*width, 1.08*slices.Max(shares)), Percent: true})
	if rows > 0 {
		chance := 2 * coverage{level: width, rows: rows}.standardError()
		c.Box(chart.Point{Y: width - chance}, chart.Point{X: 1, Y: width + chance}, chanceBand)
	}
	for i, share := range shares {
		left := (float64(i) + 0.15) * width
		c.Box(chart.Point{X: left}, chart.Point{X: left + 0.7*width, Y: share}, chart.Style{Color: chart.Shades[1]})
	}
	c.Horizontal(width, idealLine)
	return c
}

func intervalCurve(t *target) *chart.Chart {
	const steps = 40
	points := lists.Map(upTo(steps+1), func(i int) coverage { return coverageOf(t.outcomes, float64(i)/steps) })
	return coverageCurve("level of the central interval", points)
}

func coverageCurve(label string, points []coverage) *chart.Chart {
	levels := lists.Map(points, func(c coverage) float64 { return c.level })
	edge := func(errors float64) []float64 {
		return lists.Map(points, func(c coverage) float64 { return c.level + errors*c.standardError() })
	}
	c := chart.New(chart.Third,
		chart.Axis{Label: label, High: 1, Percent: true},
		chart.Axis{Label: "true values inside", High: 1, Percent: true})
	c.Band(levels, edge(-2), edge(2), chanceBand)
	c.Line(chart.Points(levels, levels), idealLine)
	c.Line(chart.Points(levels, lists.Map(points, func(c coverage) float64 { return c.share })), modelLine)
	return c
}

func predictedAndObserved(t *target) *chart.Chart {
	shown := first(t.outcomes, 150)
	var values []float64
	for _, o := range shown {
		values = append(values, o.Value, o.Median)
	}
	span := padded(bulk(values, 0.004), 0.06)
	c := chart.New(chart.Third, axisOver("observed "+t.Name, span), axisOver("predicted median", span))
	draw := func(held bool, style chart.Style) {
		var bars, dots []chart.Point
		for _, o := range where(shown, func(o outcome) bool { return o.outer.Contains(o.Value) == held }) {
			bars = append(bars, chart.Point{X: o.Value, Y: o.outer.Low}, chart.Point{X: o.Value, Y: o.outer.High}, chart.Gap)
			dots = append(dots, chart.Point{X: o.Value, Y: o.Median})
		}
		c.Line(bars, chart.Style{Color: chart.Faint(style.Color, 0.3), Size: 0.8})
		c.Dots(dots, style)
	}
	draw(true, chart.Style{Label: "inside", Color: chart.Blue, Size: 1.7})
	draw(false, chart.Style{Label: "missed", Color: chart.Vermilion, Size: 2.1})
	c.Line([]chart.Point{{X: span.Low, Y: span.Low}, {X: span.High, Y: span.High}}, labelled(idealLine, ""))
	return c
}
