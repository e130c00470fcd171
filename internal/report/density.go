package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/report/chart"
)

// showDensities draws each target's distribution along the most important inputs.
func (s *study) showDensities(ctx context.Context, r *Report) error {
	inputs := first(s.movable(), max(4/len(s.targets), 1))
	part := r.section("The predicted distribution", "Each column of a plot is one prediction, darkest where it is most likely."+s.heldText())
	figures := len(inputs) * len(s.targets)
	for _, in := range inputs {
		w, err := s.newSweep(ctx, in, max(480/figures, 160), 0.02)
		if err != nil {
			return err
		}
		for _, t := range s.targets {
			size, caption := chart.Half, ""
			if figures%2 == 1 && len(part.Figures) == 0 {
				size = chart.Full
			}
			if w.narrowed {
				caption = fmt.Sprintf("Dots are the %s most like the held one in the other inputs.", counted(len(w.near), "row"))
			}
			part.add("density", t.Name+" along "+in.name, caption, w.heatMap(t, size))
		}
	}
	return nil
}

func (w *sweep) heatMap(t *target, size chart.Size) *chart.Chart {
	marginals := w.marginals(t)
	cells := binsOver(w.span(t, marginals), min(len(w.xs), 260), t.Transform)
	c := chart.New(size, w.axis, axisOver(t.Name, cells.span()))
	c.Heat(each(marginals, func(m dist.Mixture) []float64 { return shading(cells.densities(m)) }), "density")
	w.drawData(c, t)
	band := chart.Style{Label: "5% and 95%", Color: chart.Ink, Size: 0.7, Dashed: true}
	c.Line(w.curve(quantiles(marginals, 0.05)), band)
	c.Line(w.curve(quantiles(marginals, 0.95)), band)
	c.Line(w.curve(quantiles(marginals, 0.5)), chart.Style{Label: "median", Color: chart.Ink, Size: 0.9})
	var modes []chart.Point
	every := max(len(marginals)/map[chart.Size]int{chart.Full: 120, chart.Half: 50}[size], 1)
	for i := every / 2; i < len(marginals); i += every {
		for _, mode := range marginals[i].Modes() {
			if mode.Mass >= 0.05 {
				modes = append(modes, chart.Point{X: w.xs[i], Y: mode.Value})
			}
		}
	}
	c.Dots(modes, chart.Style{Label: "modes", Color: chart.Vermilion, Size: 1.5})
	return c
}

// shading scales densities to their peak, so that a wide prediction shows as well as a narrow one.
// A lone spike, such as the mass at a cap, doesn't count as the peak, or it would wash out the rest.
func shading(densities []float64) []float64 {
	peak := math.SmallestNonzeroFloat64
	walled := slices.Concat([]float64{0}, densities, []float64{0})
	for i, density := range densities {
		peak = max(peak, min(density, 2*max(walled[i], walled[i+2])))
	}
	return each(densities, func(density float64) float64 { return math.Pow(density/peak, 0.7) })
}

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
	for i, density := range cells.densities(m) {
		if len(cells) < 100 { // few enough to be the values of a grid, which get a bar each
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
	c.Vertical(m.Mean(), chart.Style{Label: "mean", Color: chart.Ink, Size: 0.8, Dashed: true})
	c.Vertical(value, chart.Style{Label: "observed", Color: chart.Vermilion, Size: 1.5})
	return c
}
