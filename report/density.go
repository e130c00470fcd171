package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
)

// regionLevels are the probabilities of the nested densest regions, one for each of chart.Shades.
var regionLevels = []float64{0.5, 0.8, 0.95, 0.99}

func regionStyle(i int) chart.Style {
	return chart.Style{Label: fmt.Sprintf("%.0f%%", 100*regionLevels[i]), Color: chart.Shades[i]}
}

// showDensities draws each target's distribution along the most important inputs.
func (a *analysis) showDensities(ctx context.Context, r *Report) error {
	if a.classes != nil {
		return a.showChances(ctx, r)
	}
	if a.followUp() > 0 {
		return a.showLifetimes(ctx, r)
	}
	inputs := first(a.movable(), max(4/len(a.targets), 1))
	part := r.section("The predicted distribution",
		"Each column of a plot is one prediction. Its shades are the shortest regions that hold 50%, 80%, 95% and 99% "+
			"of the probability, so a sharp peak is a thin dark line."+
			a.followedText(inputs)+a.heldText())
	var sweeps []*sweep
	for _, in := range inputs {
		w, err := a.nearSweep(ctx, in, max(360/(len(inputs)*len(a.targets)), 160))
		if err != nil {
			return err
		}
		sweeps = append(sweeps, w)
		for _, t := range a.targets {
			part.add("density", t.Name+" along "+in.name, w.dotsText()+w.levelsText(), w.densityChart(t))
		}
	}
	for _, w := range first(sweeps, 2) {
		w.addPointMass(part, a.targets[0], a.model.Unconditional().Marginal(0))
	}
	part.fillLines()
	return nil
}

func (w *sweep) dotsText() string {
	if !w.hasOthers {
		return ""
	}
	return fmt.Sprintf("Dots are the %s most like the held one in the other inputs. "+
		"Where those still differ, the dots scatter more than the prediction.", counted(len(w.near), "row"))
}

func (w *sweep) densityChart(t *target) *chart.Chart {
	marginals := w.marginals(t)
	span := w.span(t, marginals)
	c := chart.New(chart.Half, w.axis, axisOver(t.Name, span))
	for i, level := range slices.Backward(regionLevels) {
		c.Cells(w.regions(t, marginals, level), regionStyle(i))
	}
	w.drawData(c, t)
	c.Line(w.curve(visibleMedians(t, marginals, span)), chart.Style{Label: "median", Color: chart.Ink, Size: 1})
	w.markNovel(c)
	return c
}

// regions returns each column's densest region at a level. A value on a grid gets the height of its step.
func (w *sweep) regions(t *target, marginals []dist.Mixture, level float64) (boxes []chart.Box) {
	step := t.step()
	for i, m := range marginals {
		if w.between(i) {
			continue
		}
		for _, region := range t.densest(m, level) {
			boxes = append(boxes, w.box(i, region.Low-step/2, region.High+step/2))
		}
	}
	return boxes
}

// visibleMedians returns the medians, unless their line would mislead: it would hide a sharp peak, and between two
// branches it leaps about through values that never occur. Then all are NaN.
func visibleMedians(t *target, marginals []dist.Mixture, span dist.Interval) []float64 {
	unfit := where(marginals, func(m dist.Mixture) bool {
		inner := m.Central(0.5)
		densest := lists.Map(t.densest(m, 0.5), func(part dist.Interval) float64 { return part.Width() + t.step() })
		return inner.Width() < span.Width()/40 || inner.Width() > 3*floats.Sum(densest)
	})
	if t.Transform.Periodic() || len(unfit) > len(marginals)/4 {
		return slices.Repeat([]float64{math.NaN()}, len(marginals))
	}
	return quantiles(marginals, 0.5)
}

// addPointMass draws the chance of the target's commonest value, if it has one, which a thin line can't show.
func (w *sweep) addPointMass(part *Section, t *target, baseline dist.Mixture) {
	masses := pointMasses(baseline)
	if len(masses) == 0 {
		return
	}
	value := masses[0].Value
	c := chart.New(chart.Half, w.axis, chart.Axis{Label: "chance", High: 1, Percent: true})
	c.Height = 240
	c.Line(w.curve(lists.Map(w.marginals(t), func(m dist.Mixture) float64 { return massAt(m, value) })), modelLine)
	title := fmt.Sprintf("The chance that %s is exactly %s, along %s", t.Name, number(value), w.input.name)
	part.add("mass", title, w.levelsText(), c)
}
