package report

import (
	"context"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
)

// hasSpread reports whether a standard deviation means something. A lifetime's rests on times that no row reached.
func (a *analysis) hasSpread() bool { return a.classes == nil && a.events == nil }

func (a *analysis) showUncertainty(ctx context.Context, r *Report) error {
	if !a.hasSpread() {
		return nil
	}
	t := a.targets[0]
	part := r.section("Noise and model uncertainty"+a.of(t), "Noise is the spread that more data would not remove. "+
		"Model uncertainty is the rest, and should grow where there is no data.")
	bayesian := a.info.Kind == "bayes"
	if in := a.mainInput(); in != nil {
		w, err := a.wideSweep(ctx, in, 160)
		if err != nil {
			return err
		}
		c := w.spreadChart(t)
		if bayesian {
			part.add("bands", "Error bands for "+t.Name,
				"The inner band is doubt about the curve itself. The outer one adds the noise.", w.errorBands(t))
			c.Size = chart.Full
			c.Height = 260
		}
		part.add("uncertainty", "Noise and model uncertainty along "+in.name,
			"The two add in squares to the predicted variance."+w.levelsText(), c)
	}
	// A Bayesian network has the same noise in every row.
	if len(t.outcomes) > 0 && !bayesian {
		const mostDots = 1000
		caption := "More training rows would help most where a row is near or above the line." +
			leftOut(mostDots, len(t.outcomes), " These are %d of the %d rows, the most uncertain among them.")
		part.add("uncertainty", "Noise and model uncertainty in each row", caption, spreadsOfRows(t, mostDots))
	}
	return nil
}

func (w *sweep) spreadChart(t *target) *chart.Chart {
	marginals := w.marginals(t)
	noise, model := lists.Map(marginals, dist.Mixture.NoiseSD), lists.Map(marginals, dist.Mixture.ModelSD)
	// Off the data, they may have no bound.
	highest := min(bulk(slices.Concat(noise, model), 0).High, padded(bulk(t.values, 0), 0).Width())
	c := chart.New(chart.Half, w.axis, chart.Axis{Label: "sd of " + t.Name, High: 1.05 * highest})
	if len(w.input.levels) == 0 {
		reach := bulk(w.input.values, 0)
		style := chart.Style{Label: "reach of these rows", Color: chart.Grey, Size: 1, Dashed: true}
		c.Vertical(reach.Low, style)
		c.Vertical(reach.High, style)
	}
	c.Line(w.curve(noise), labelled(modelLine, "noise"))
	c.Line(w.curve(model), chart.Style{Label: "model", Color: chart.Vermilion, Size: 2})
	w.markNovel(c)
	return c
}

// spreadsOfRows draws a sample of the rows, and the most uncertain ones whether or not they are in it.
func spreadsOfRows(t *target, most int) *chart.Chart {
	const extremes = 10
	shown := slices.Clone(t.outcomes)
	if len(shown) > most {
		rest := rising(shown[most-extremes:], func(o outcome) float64 { return -o.modelSD })
		shown = append(shown[:most-extremes], rest[:extremes]...)
	}
	noise := lists.Map(shown, func(o outcome) float64 { return o.noiseSD })
	model := lists.Map(shown, func(o outcome) float64 { return o.modelSD })
	// A few rows may stretch an axis threefold. Beyond that they are marked at its edge.
	end := func(sds []float64) float64 { return 1.05 * min(bulk(sds, 0).High, 3*bulk(sds, 0.02).High) }
	c := chart.New(chart.Half,
		chart.Axis{Label: "noise sd of " + t.Name, High: end(noise)},
		chart.Axis{Label: "model sd", High: end(model)})
	c.Dots(chart.Points(noise, model), chart.Style{Label: "a row", Color: chart.Faint(chart.Blue, 0.5), Size: 2})
	side := min(c.X.High, c.Y.High)
	c.Line([]chart.Point{{}, {X: side, Y: side}}, labelled(idealLine, "equal"))
	return c
}

func (w *sweep) errorBands(t *target) *chart.Chart {
	marginals := w.marginals(t)
	c := chart.New(chart.Full, w.axis, axisOver(t.Name, w.span(t, marginals)))
	band := func(sd func(dist.Mixture) float64, style chart.Style) {
		edge := func(sds float64) []float64 {
			return lists.Map(marginals, func(m dist.Mixture) float64 { return m.Mean() + sds*sd(m) })
		}
		c.Band(w.xs, edge(-2), edge(2), style)
	}
	band(dist.Mixture.StdDev, chart.Style{Label: "± 2 sd of a new value", Color: chart.Shades[2]})
	band(dist.Mixture.ModelSD, chart.Style{Label: "± 2 sd of the model alone", Color: chart.Shades[0]})
	w.drawData(c, t)
	c.Line(w.curve(lists.Map(marginals, dist.Mixture.Mean)), chart.Style{Label: "mean", Color: chart.Ink, Size: 1.4})
	return c
}
