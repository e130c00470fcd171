package report

import (
	"context"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/report/internal/chart"
)

func (s *study) showUncertainty(ctx context.Context, r *Report) error {
	w, err := s.mainSweep(ctx, 0.2)
	if err != nil {
		return err
	}
	part := r.section("Noise and model uncertainty",
		"Noise is the spread that more data would not remove. Model uncertainty is the rest, and should grow where there is no data.")
	t := s.targets[0]
	if w != nil {
		marginals := w.marginals(t)
		if s.info.Kind == "bayes" {
			part.add("bands", "Error bands for "+t.Name, "The inner band is doubt about the curve itself. The outer one adds the noise.", w.errorBands(t, marginals))
		}
		c := chart.New(chart.Half, w.axis, chart.Axis{Label: "sd of " + t.Name})
		noise, model := each(marginals, dist.Mixture.NoiseSD), each(marginals, dist.Mixture.ModelSD)
		c.Y.High = 1.05 * min(bulk(slices.Concat(noise, model), 0).High, padded(bulk(t.values, 0), 0).Width()/2) // off the data, they may have no bound
		if len(w.input.levels) == 0 {
			c.Vertical(w.reach.Low, chart.Style{Label: "reach of the data", Color: chart.Grey, Size: 0.8, Dashed: true})
			c.Vertical(w.reach.High, chart.Style{Color: chart.Grey, Size: 0.8, Dashed: true})
		}
		c.Line(w.curve(noise), chart.Style{Label: "noise", Color: chart.Blue, Size: 1.5})
		c.Line(w.curve(model), chart.Style{Label: "model", Color: chart.Vermilion, Size: 1.5})
		if s.info.Kind == "bayes" {
			c.Size, c.Height = chart.Full, 170
		}
		part.add("uncertainty", "Both along "+w.input.name, "The two add in squares to the predicted variance.", c)
	}
	// A Bayesian network has the same noise in every row.
	if shown := first(t.outcomes, 1000); len(shown) > 0 && s.info.Kind != "bayes" {
		noise, model := each(shown, func(o outcome) float64 { return o.noiseSD }), each(shown, func(o outcome) float64 { return o.modelSD })
		c := chart.New(chart.Half, chart.Axis{Label: "noise sd of " + t.Name, High: 1.1 * bulk(noise, 0.005).High},
			chart.Axis{Label: "model sd", High: 1.1 * bulk(model, 0.005).High})
		c.Dots(chart.Points(noise, model), chart.Style{Label: "a row", Color: chart.Faint(chart.Blue, 0.4), Size: 1.4})
		c.Line([]chart.Point{{}, {X: c.X.High, Y: c.X.High}}, chart.Style{Label: "equal", Color: chart.Ink, Size: 0.8, Dashed: true})
		part.add("uncertainty", "Both for each row", "More training rows would help most where a row is near or above the line.", c)
	}
	return nil
}

func (w *sweep) errorBands(t *target, marginals []dist.Mixture) *chart.Chart {
	c := chart.New(chart.Full, w.axis, axisOver(t.Name, w.span(t, marginals)))
	band := func(sd func(dist.Mixture) float64, style chart.Style) {
		edge := func(sds float64) []float64 {
			return each(marginals, func(m dist.Mixture) float64 { return m.Mean() + sds*sd(m) })
		}
		c.Band(w.xs, edge(-2), edge(2), style)
	}
	band(dist.Mixture.StdDev, chart.Style{Label: "± 2 sd of a new value", Color: chart.Faint(chart.Blue, 0.2)})
	band(dist.Mixture.ModelSD, chart.Style{Label: "± 2 sd of the model alone", Color: chart.Faint(chart.Orange, 0.6)})
	w.drawData(c, t)
	c.Line(w.curve(each(marginals, dist.Mixture.Mean)), chart.Style{Label: "mean", Color: chart.Ink, Size: 1})
	return c
}
