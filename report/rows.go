package report

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/report/internal/chart"
)

// An exhibit is a row that is worth a look.
type exhibit struct {
	title string
	row   int
}

// exhibits picks a typical row, and the extremes. A row may be several of them.
func (s *study) exhibits(t *target) []exhibit {
	const searched = 500 // rows, since modes are slow to find
	byWidth := rising(t.outcomes, func(o outcome) float64 { return o.interval.Width() })
	middling := byWidth[len(byWidth)*2/5 : len(byWidth)*3/5+1]
	list := []exhibit{
		{"A typical row", rising(middling, func(o outcome) float64 { return o.logProb })[len(middling)/2].row},
		{"The widest prediction", byWidth[len(byWidth)-1].row},
	}
	split := func(o outcome) (entropy float64) {
		for _, mode := range s.prediction.Joint(o.row).Marginal(t.index).Modes() {
			entropy -= mode.Mass * math.Log(mode.Mass)
		}
		return entropy
	}
	if most := greatest(first(t.outcomes, searched), split); split(most) > 0.1 {
		list = append(list, exhibit{"The most multimodal", most.row})
	}
	if !s.partial() {
		list = append(list, exhibit{"The worst predicted", greatest(t.outcomes, func(o outcome) float64 { return -o.logProb }).row})
	}
	return list
}

func (s *study) showRows(_ context.Context, r *Report) error {
	part := r.section("Single rows", "What the model predicted for a few rows, and what happened.")
	for _, t := range where(first(s.targets, 2), func(t *target) bool { return len(t.outcomes) > 0 }) {
		list := s.exhibits(t)
		for _, e := range list {
			c := rowDensity(s.prediction.Joint(e.row).Marginal(t.index), t, t.values[e.row])
			if c.Height = 165; len(list) == 3 {
				c.Size = chart.Third
			}
			part.add("row", e.title+s.of(t), s.describe(e.row, 3)+".", c)
		}
	}
	return nil
}

func rowDensity(m dist.Mixture, t *target, value float64) *chart.Chart {
	cells := binsOver(padded(union(m.Central(0.995), dist.Interval{Low: value, High: value}), 0.08), 300, t.Transform)
	var xs, ys []float64
	var masses []mass
	densities, bars := cells.densities(m), len(cells) < 100 // few enough to be the values of a grid
	if !bars {
		masses = takeMasses(m, cells, densities)
	}
	for i, density := range densities {
		if bars {
			xs, ys = append(xs, cells[i], cells[i+1]), append(ys, density, density)
		} else {
			xs, ys = append(xs, (cells[i]+cells[i+1])/2), append(ys, density)
		}
	}
	c := chart.New(chart.Half, axisOver(t.Name, cells.span()), chart.Axis{Label: "density"})
	floor, half := make([]float64, len(xs)), 0.501*(cells[1]-cells[0])
	c.Band(xs, floor, ys, chart.Style{Color: chart.Faint(chart.Blue, 0.1)})
	for _, region := range m.HighestDensity(0.9) {
		inside := where(upTo(len(xs)), func(i int) bool { return region.Low-half <= xs[i] && xs[i] <= region.High+half })
		if len(inside) > 0 {
			from, to := inside[0], inside[len(inside)-1]+1
			c.Band(xs[from:to], floor[from:to], ys[from:to], chart.Style{Label: "likeliest 90%", Color: chart.Faint(chart.Blue, 0.35)})
		}
	}
	c.Line(chart.Points(xs, ys), chart.Style{Color: chart.Blue, Size: 1.1})
	peak := cmp.Or(slices.Max(densities), 1)
	for _, one := range masses {
		c.Line([]chart.Point{{X: one.value}, {X: one.value, Y: min(0.1+3*one.share, 1) * peak}},
			chart.Style{Label: percent(one.share) + " at " + number(one.value), Color: chart.Green, Size: 3})
	}
	c.Vertical(m.Mean(), chart.Style{Label: "mean", Color: chart.Ink, Size: 0.8, Dashed: true})
	c.Vertical(value, chart.Style{Label: "observed", Color: chart.Vermilion, Size: 1.5})
	return c
}

// A mass is a value that has a probability of its own.
type mass struct{ value, share float64 }

// takeMasses removes the limits and point masses from the densities, beside which all else would look flat.
func takeMasses(m dist.Mixture, cells bins, densities []float64) (masses []mass) {
	if m.Transform == nil {
		return nil
	}
	values := slices.Clone(m.Transform.Masses)
	for _, limit := range []*float64{m.Transform.Min, m.Transform.Max} {
		if limit != nil {
			values = append(values, *limit)
		}
	}
	for _, value := range values {
		if after, _ := slices.BinarySearch(cells, value); 0 < after && after < len(cells) {
			share := m.PIT(value, 1) - m.PIT(value, 0)
			densities[after-1] = max(densities[after-1]-share/(cells[after]-cells[after-1]), 0)
			masses = append(masses, mass{value, share})
		}
	}
	return where(masses, func(one mass) bool { return one.share >= 0.002 })
}
