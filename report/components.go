package report

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
)

// showComponents opens up one member, since the members of an ensemble number their components differently.
func (a *analysis) showComponents(ctx context.Context, r *Report) error {
	members := a.info.Members
	in := a.mainInput()
	if len(members) == 0 || in == nil || a.classes != nil {
		return nil
	}
	member := rising(upTo(len(members)), func(i int) float64 { return -members[i].Share })[0]
	components := members[member].Components
	if components < 2 {
		return nil
	}
	w, err := a.nearSweep(ctx, in, 160)
	if err != nil {
		return err
	}
	t := a.targets[0]
	marginals := w.marginals(t)
	parts := lists.Map(marginals, func(m dist.Mixture) []dist.Part { return partsOf(m, member, components) })
	values := axisOver(t.Name, w.span(t, marginals))

	intro := "Each colour is one component." + leftOut(len(chart.Series), components, " These are the heaviest %d of %d.")
	if len(members) > 1 {
		intro = fmt.Sprintf("One of the %d members; the others share out the same distribution in their own ways. %s",
			len(members), intro)
	}
	part := r.section("Inside the mixture"+a.of(t), intro)
	weights, centres := w.componentCharts(parts, values)
	part.add("weights", "Mixing weights", "How the probability passes from one component to another.", weights)
	part.add("centres", "Centres of the components",
		"Bars reach one standard deviation each way. A centre is hidden where its weight is under 5%.", centres)
	part.add("heaviest", "The heaviest component alone",
		"Its centre over the data: one answer that keeps to a branch, and jumps where a mean would pass between.",
		w.heaviestChart(parts, t, values))
	return nil
}

func weightOf(p dist.Part) float64 { return p.Weight }

// partsOf returns a member's components, with weights that sum to 1. A row that has a
// blank gets each member several times over, and then the first of those stands for all.
func partsOf(m dist.Mixture, member, components int) []dist.Part {
	parts := make([]dist.Part, components)
	copy(parts, where(m.Parts(nil), func(p dist.Part) bool { return p.Member == member }))
	total := floats.Sum(lists.Map(parts, weightOf))
	for k := range parts {
		parts[k].Weight /= total
	}
	return parts
}

// componentCharts takes parts as [column][component].
func (w *sweep) componentCharts(parts [][]dist.Part, values chart.Axis) (weights, centres *chart.Chart) {
	weights = chart.New(chart.Third, w.axis, chart.Axis{Label: "weight", High: 1.02, Percent: true})
	centres = chart.New(chart.Third, w.axis, values)
	tracks := lists.Map(upTo(len(parts[0])), func(k int) []dist.Part {
		return lists.Map(parts, func(column []dist.Part) dist.Part { return column[k] })
	})
	tracks = rising(tracks, func(track []dist.Part) float64 { return -floats.Sum(lists.Map(track, weightOf)) })
	for rank, track := range first(tracks, len(chart.Series)) {
		style := chart.Style{Color: chart.Series[rank], Size: 1.7}
		weights.Line(w.curve(lists.Map(track, weightOf)), style)
		w.drawCentres(centres, track, style)
	}
	return weights, centres
}

func (w *sweep) drawCentres(c *chart.Chart, track []dist.Part, style chart.Style) {
	const every = 5 // columns between error bars
	centres := lists.Map(track, func(p dist.Part) float64 {
		if p.Weight < 0.05 {
			return math.NaN()
		}
		return p.Median
	})
	var bars []chart.Point
	for i := every / 2; i < len(track); i += every {
		low := chart.Point{X: w.xs[i], Y: centres[i] - track[i].StdDev}
		high := chart.Point{X: w.xs[i], Y: centres[i] + track[i].StdDev}
		bars = append(bars, low, high, chart.Gap)
	}
	c.Line(bars, chart.Style{Color: chart.Faint(style.Color, 0.5), Size: 1})
	c.Line(w.curve(centres), style)
}

func (w *sweep) heaviestChart(parts [][]dist.Part, t *target, values chart.Axis) *chart.Chart {
	c := chart.New(chart.Third, w.axis, values)
	c.Dots(w.data(t, first(w.near, 400)), chart.Style{Color: chart.Faint(chart.Ink, 0.3), Size: 1.4})
	centres := lists.Map(parts, func(column []dist.Part) float64 { return greatest(column, weightOf).Median })
	c.Dots(w.curve(centres), chart.Style{Color: chart.Vermilion, Size: 1.7})
	return c
}
