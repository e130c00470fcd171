package report

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/report/internal/chart"
)

// showComponents opens up one member, since the members of an ensemble number their components differently.
func (s *study) showComponents(ctx context.Context, r *Report) error {
	if len(s.info.Members) == 0 {
		return nil
	}
	member := greatest(upTo(len(s.info.Members)), func(i int) float64 { return s.info.Members[i].Share - 1e-9*float64(i) })
	w, err := s.mainSweep(ctx, 0.02)
	if w == nil || s.info.Members[member].Components < 2 {
		return err
	}
	t := s.targets[0]
	marginals := w.marginals(t)
	parts := each(marginals, func(m dist.Mixture) []dist.Part { return partsOf(m, member, s.info.Members[member].Components) })
	span := w.span(t, marginals)
	weights := chart.New(chart.Third, w.axis, chart.Axis{Label: "weight", High: 1.02, Percent: true})
	centres, heaviest := chart.New(chart.Third, w.axis, axisOver(t.Name, span)), chart.New(chart.Third, w.axis, axisOver(t.Name, span))

	byWeight := rising(upTo(len(parts[0])), func(k int) float64 {
		return -floats.Sum(each(parts, func(p []dist.Part) float64 { return p[k].Weight }))
	})
	for rank, k := range first(byWeight, len(chart.Series)) {
		track, style := each(parts, func(p []dist.Part) dist.Part { return p[k] }), chart.Style{Color: chart.Series[rank], Size: 1.2}
		weights.Line(w.curve(each(track, func(p dist.Part) float64 { return p.Weight })), style)
		w.drawCentres(centres, track, style)
	}
	heaviest.Dots(first(w.data(t), 400), chart.Style{Color: chart.Faint(chart.Ink, 0.3), Size: 1})
	heaviest.Dots(chart.Points(w.xs, each(parts, func(p []dist.Part) float64 {
		return greatest(p, func(one dist.Part) float64 { return one.Weight }).Median
	})), chart.Style{Color: chart.Vermilion, Size: 1.2})

	intro := "Each colour is one component."
	if len(s.info.Members) > 1 {
		intro = fmt.Sprintf("One of the %d networks; the others share out the same distribution in their own ways. %s", len(s.info.Members), intro)
	}
	part := r.section("Inside the mixture", intro)
	part.add("weights", "Mixing weights", "How the probability passes from one component to another.", weights)
	part.add("centres", "Centres of the components", "Bars reach one standard deviation each way. A centre is hidden where its weight is under 5%.", centres)
	part.add("heaviest", "The heaviest component alone", "Its centre over the data: one answer that keeps to a branch, and jumps where a mean would pass between.", heaviest)
	return nil
}

// partsOf returns a member's components, with weights that sum to 1. A row that has a
// blank gets each member several times over, and then the first of those stands for all.
func partsOf(m dist.Mixture, member, components int) []dist.Part {
	parts := make([]dist.Part, components)
	copy(parts, where(m.Parts(nil), func(p dist.Part) bool { return p.Member == member }))
	total := floats.Sum(each(parts, func(p dist.Part) float64 { return p.Weight }))
	for k := range parts {
		parts[k].Weight /= total
	}
	return parts
}

func (w *sweep) drawCentres(c *chart.Chart, track []dist.Part, style chart.Style) {
	const every = 5 // columns between error bars
	centres := each(track, func(p dist.Part) float64 {
		if p.Weight < 0.05 {
			return math.NaN()
		}
		return p.Median
	})
	var bars []chart.Point
	for i := every / 2; i < len(track); i += every {
		bars = append(bars, chart.Point{X: w.xs[i], Y: centres[i] - track[i].StdDev}, chart.Point{X: w.xs[i], Y: centres[i] + track[i].StdDev}, chart.Gap)
	}
	c.Line(bars, chart.Style{Color: chart.Faint(style.Color, 0.5), Size: 0.7})
	c.Line(w.curve(centres), style)
}
