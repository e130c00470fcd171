package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/report/internal/chart"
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
				caption = fmt.Sprintf("Dots are the %s most like the held one in the other inputs. Where those still differ, the dots scatter more than the prediction.",
					counted(len(w.near), "row"))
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
	c.Heat(each(upTo(len(marginals)), func(i int) []float64 {
		if w.between(i) {
			return make([]float64, len(cells)-1)
		}
		return shading(cells.densities(marginals[i]))
	}), "density")
	w.drawData(c, t)
	band := chart.Style{Label: "5%, 95%", Color: chart.Ink, Size: 0.7, Dashed: true}
	quantile := func(level float64) []chart.Point {
		return breakJumps(w.curve(quantiles(marginals, level)), cells.span().Width()/25)
	}
	c.Line(quantile(0.05), band)
	c.Line(quantile(0.95), band)
	c.Line(quantile(0.5), chart.Style{Label: "median", Color: chart.Ink, Size: 0.9})
	var modes []chart.Point
	every := max(len(marginals)/map[chart.Size]int{chart.Full: 120, chart.Half: 50}[size], 1)
	for i := every / 2; i < len(marginals); i += every {
		for _, mode := range marginals[i].Modes() {
			if mode.Mass >= 0.05 && !w.between(i) {
				modes = append(modes, chart.Point{X: w.xs[i], Y: mode.Value})
			}
		}
	}
	c.Dots(modes, chart.Style{Label: "modes", Color: chart.Vermilion, Size: 1.3})
	w.veil(c)
	return c
}

// breakJumps leaves out the leaps that a quantile makes from one branch to another.
func breakJumps(points []chart.Point, leap float64) (broken []chart.Point) {
	for i, p := range points {
		if i > 0 && math.Abs(p.Y-points[i-1].Y) > leap {
			broken = append(broken, chart.Gap)
		}
		broken = append(broken, p)
	}
	return broken
}

// shading scales densities to their peak, so that a wide prediction shows as well as a narrow one.
// A lone spike, such as the mass at a cap, doesn't count as the peak, or it would wash out the rest.
func shading(densities []float64) []float64 {
	peak := math.SmallestNonzeroFloat64
	walled := slices.Concat([]float64{0}, densities, []float64{0})
	for i, density := range densities {
		peak = max(peak, min(density, 2*max(walled[i], walled[i+2])))
	}
	return each(densities, func(density float64) float64 { return math.Pow(density/peak, 0.6) })
}
