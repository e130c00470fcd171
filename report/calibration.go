package report

import (
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/report/internal/chart"
)

var (
	idealLine  = chart.Style{Label: "ideal", Color: chart.Ink, Size: 0.8, Dashed: true}
	chanceBand = chart.Style{Label: "range of chance", Color: chart.Faint(chart.Grey, 0.25)}
)

func (s *study) showCalibration(_ context.Context, r *Report) error {
	if s.obstacle() != "" {
		return nil
	}
	part := r.section("Calibration", "Whether things happen as often as the model says that they will.")
	for _, t := range s.judged() {
		part.add("pit", "PIT histogram"+s.of(t), pitText, pitHistogram(s.scores.Targets[t.index].PIT[:], coverageOf(t.outcomes, 0.9).rows))
		part.add("coverage", "Coverage by level"+s.of(t), "Below the diagonal, intervals are too narrow. Above it, they are too wide.", coverageCurve(t))
		part.add("observed", "Predicted and observed"+s.of(t), "A sample of rows, each with its 90% interval. One in ten should miss the diagonal.", predictedAndObserved(t))
		if len(t.slices) > 0 {
			part.add("slices", "Coverage within slices of the data"+s.of(t),
				"Intervals can be right on average and wrong for a kind of row. These are the cuts that stray furthest from 90%.", sliceChart(t.slices))
		}
	}
	return nil
}

const pitText = "Where true values fall within their predictions. Flat is right, a U is overconfident, and a hump is timid."

// pitHistogram shows the range of chance for so many independent rows, unless that is 0.
func pitHistogram(shares []float64, rows float64) *chart.Chart {
	width := 1 / float64(len(shares))
	c := chart.New(chart.Third, chart.Axis{Label: "predicted chance of a lower value", High: 1, Percent: true},
		chart.Axis{Label: "share of values", High: max(1.6*width, 1.08*slices.Max(shares)), Percent: true})
	for i, share := range shares {
		c.Box(chart.Point{X: (float64(i) + 0.05) * width}, chart.Point{X: (float64(i) + 0.95) * width, Y: share}, chart.Style{Color: chart.Faint(chart.Blue, 0.6)})
	}
	c.Horizontal(width, idealLine)
	if rows > 0 {
		chance := 2 * coverage{level: width, rows: rows}.chance()
		c.Box(chart.Point{Y: width - chance}, chart.Point{X: 1, Y: width + chance}, chanceBand)
	}
	return c
}

func coverageCurve(t *target) *chart.Chart {
	const steps = 40
	points := each(upTo(steps+1), func(i int) coverage { return coverageOf(t.outcomes, float64(i)/steps) })
	levels := each(points, func(c coverage) float64 { return c.level })
	edge := func(errors float64) []float64 {
		return each(points, func(c coverage) float64 { return c.level + errors*c.chance() })
	}
	c := chart.New(chart.Third, chart.Axis{Label: "level of the central interval", High: 1, Percent: true}, chart.Axis{Label: "true values inside", High: 1, Percent: true})
	c.Line(chart.Points(levels, levels), idealLine)
	c.Band(levels, edge(-2), edge(2), chanceBand)
	c.Line(chart.Points(levels, each(points, func(c coverage) float64 { return c.share })), chart.Style{Color: chart.Blue, Size: 1.5})
	return c
}

func predictedAndObserved(t *target) *chart.Chart {
	shown := first(t.outcomes, 150)
	span := padded(bulk(slices.Concat(each(shown, func(o outcome) float64 { return o.value }), each(shown, func(o outcome) float64 { return o.median })), 0.004), 0.06)
	c := chart.New(chart.Third, axisOver("observed "+t.Name, span), axisOver("predicted median", span))
	for _, held := range []bool{true, false} {
		style := map[bool]chart.Style{true: {Label: "inside", Color: chart.Blue, Size: 1.2}, false: {Label: "missed", Color: chart.Vermilion, Size: 1.5}}[held]
		var bars, dots []chart.Point
		for _, o := range where(shown, func(o outcome) bool { return o.interval.Contains(o.value) == held }) {
			bars = append(bars, chart.Point{X: o.value, Y: o.interval.Low}, chart.Point{X: o.value, Y: o.interval.High}, chart.Gap)
			dots = append(dots, chart.Point{X: o.value, Y: o.median})
		}
		c.Line(bars, chart.Style{Color: chart.Faint(style.Color, 0.3), Size: 0.6})
		c.Dots(dots, style)
	}
	c.Line([]chart.Point{{X: span.Low, Y: span.Low}, {X: span.High, Y: span.High}}, chart.Style{Color: chart.Ink, Size: 0.8, Dashed: true})
	return c
}

func sliceChart(groups [][]slice) *chart.Chart {
	groups = first(rising(groups, func(group []slice) float64 {
		return -slices.Max(each(group, func(s slice) float64 { return math.Abs(s.share-s.level) / s.chance() }))
	}), 3)
	var names []string
	c := chart.New(chart.Full, chart.Axis{Label: "true values inside the 90% interval", Percent: true}, chart.Axis{})
	span := dist.Interval{Low: 0.8, High: 1}
	c.Vertical(0.9, idealLine)
	for _, group := range slices.Backward(groups) {
		for _, s := range slices.Backward(group) {
			y, style := float64(len(names)), chart.Style{Label: "coverage", Color: chart.Blue, Size: 2.6}
			if s.fails() {
				style = chart.Style{Label: "off by more than chance and 5 points", Color: chart.Vermilion, Size: 3.6}
			}
			c.Box(chart.Point{X: s.level - 2*s.chance(), Y: y - 0.3}, chart.Point{X: s.level + 2*s.chance(), Y: y + 0.3}, chanceBand)
			c.Dots([]chart.Point{{X: s.share, Y: y}}, style)
			names, span.Low = append(names, s.String()), min(span.Low, s.share-0.02)
		}
		names = append(names, "")
	}
	c.Y.Names = names[:len(names)-1]
	c.X.Low, c.X.High, c.Height = span.Low, span.High+0.005, 52+11.5*float64(len(c.Y.Names))
	return c
}
