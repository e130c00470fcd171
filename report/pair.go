package report

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/report/internal/chart"
	"github.com/mixden/mixden/table"
)

// showPairs draws the first two targets together.
func (s *study) showPairs(ctx context.Context, r *Report) error {
	if len(s.targets) < 2 || len(s.targets[0].outcomes) == 0 {
		return nil
	}
	a, b := s.targets[0], s.targets[1]
	part := r.section(a.Name+" and "+b.Name+" together",
		"The joint density for single rows, which shows the combinations that can occur. Contours enclose the likeliest 50% and 90%.")
	list := s.exhibits(a)
	if len(list) > 3 {
		list = slices.Delete(list, 1, 2) // three fit in a line
	}
	for _, e := range list {
		part.add("joint", e.title, s.describe(e.row, 3)+".", jointDensity(s.prediction.Joint(e.row), a, b, chart.Point{X: a.values[e.row], Y: b.values[e.row]}))
	}
	if len(part.Figures) == 2 {
		part.Figures[0].Size, part.Figures[1].Size = chart.Half, chart.Half
	}
	if len(s.inputs) == 1 && s.inputs[0].column.Kind() == table.Number {
		s.addSurfaces(part, s.inputs[0], a, b)
	}
	return ctx.Err()
}

// jointDensity counts draws in cells, because a grid of densities would step over thin ridges and point masses.
func jointDensity(j dist.Joint, a, b *target, observed chart.Point) *chart.Chart {
	const draws, cells = 200_000, 90
	sample := make([]float64, draws*j.Dim())
	j.Sample(sample, newRandom())
	span := func(t *target, value float64) dist.Interval {
		span := j.Marginal(t.index).Central(0.99)
		if !math.IsNaN(value) {
			span = union(span, dist.Interval{Low: value, High: value})
		}
		return padded(span, 0.12)
	}
	across, up := span(a, observed.X), span(b, observed.Y)
	counts := each(upTo(cells), func(int) []float64 { return make([]float64, cells) })
	for draw := range slices.Chunk(sample, j.Dim()) {
		x, y := cells*(draw[a.index]-across.Low)/across.Width(), cells*(draw[b.index]-up.Low)/up.Width()
		if 1 <= x && x < cells-1 && 1 <= y && y < cells-1 {
			for i, weight := range [9]float64{1, 2, 1, 2, 4, 2, 1, 2, 1} { // a slight blur, for smooth contours
				counts[int(x)+i/3-1][int(y)+i%3-1] += weight / 16 / draws
			}
		}
	}
	sorted := known(slices.Concat(counts...))
	slices.Reverse(sorted)
	enclosed := floats.CumSum(make([]float64, len(sorted)), sorted)
	level := func(mass float64) float64 {
		i, _ := slices.BinarySearch(enclosed, mass)
		return sorted[min(i, len(sorted)-1)]
	}

	c := chart.New(chart.Third, axisOver(a.Name, across), axisOver(b.Name, up))
	c.Heat(each(counts, func(column []float64) []float64 {
		return each(column, func(mass float64) float64 { return math.Sqrt(mass / level(0.2)) })
	}), "")
	c.Contour(counts, level(0.9), chart.Style{Color: chart.Faint(chart.Ink, 0.6), Size: 0.5})
	c.Contour(counts, level(0.5), chart.Style{Color: chart.Ink, Size: 0.8})
	mean := j.Mean(nil)
	c.Dots([]chart.Point{{X: mean[a.index], Y: mean[b.index]}}, chart.Style{Label: "mean", Color: chart.Ink, Size: 3, Cross: true})
	c.Dots([]chart.Point{observed}, chart.Style{Label: "observed", Color: chart.Vermilion, Size: 5, Ring: true})
	return c
}
