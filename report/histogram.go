package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
)

// A histogram has about so many bins, over the central interval of this level.
const (
	histogramBins = 60
	drawnLevel    = 0.995
)

// binEdges cuts a span into about n equal bins. On a grid, each holds the same number of its values.
func (t *target) binEdges(span dist.Interval, n int) []float64 {
	span = padded(span, 0)
	if step := t.step(); step > 1e-6*span.Width() {
		width := step * math.Ceil(span.Width()/float64(n)/step)
		span.Low = t.Transform.Origin + step*(math.Round((span.Low-t.Transform.Origin)/step)-0.5)
		if bins := math.Floor(span.Width()/width) + 1; bins >= 1 && bins <= float64(n+2) {
			n = int(bins)
			span.High = span.Low + bins*width
		}
	}
	return floats.Span(make([]float64, n+1), span.Low, span.High)
}

func massAt(m dist.Mixture, value float64) float64 { return m.PIT(value, 1) - m.PIT(value, 0) }

// pointMasses returns the single values that hold at least 5% of the probability, the heaviest first.
func pointMasses(m dist.Mixture) (masses []dist.Mode) {
	const least = 0.05
	levels := floats.Span(make([]float64, 25), 0.02, 0.98) // closer together than that
	for _, value := range slices.Compact(m.Quantiles(nil, levels)) {
		if mass := massAt(m, value); mass >= least {
			masses = append(masses, dist.Mode{Value: value, Mass: mass})
		}
	}
	return rising(masses, func(mass dist.Mode) float64 { return -mass.Mass })
}

// histogram draws one prediction as bars of equal width. None is cut short, so area is probability.
func histogram(m dist.Mixture, t *target, observed float64) *chart.Chart {
	edges := t.binEdges(t.span(padded(including(m.Central(drawnLevel), observed), 0.05)), histogramBins)
	cdf := lists.Map(edges, m.CDF)
	chances := lists.Map(upTo(len(edges)-1), func(i int) float64 { return max(cdf[i+1]-cdf[i], 0) })
	peak := cmp.Or(slices.Max(chances), 1)
	c := chart.New(chart.Half,
		chart.Axis{Label: t.Name, Low: edges[0], High: edges[len(edges)-1], Whole: t.step() >= 1},
		chart.Axis{Label: "chance of each bar", Low: -0.07 * peak, High: 1.15 * peak, Percent: true})
	c.Height = 250

	var xs, heights []float64
	for i, chance := range chances {
		xs = append(xs, edges[i], edges[i+1])
		heights = append(heights, chance, chance)
	}
	c.Band(xs, make([]float64, len(xs)), heights, chart.Style{Color: chart.Shades[1]})
	width := edges[1] - edges[0]
	if width > 1.5*t.step() { // otherwise each bar is one value already
		drawPointMasses(c, m, edges)
	}
	for _, region := range t.densest(m, 0.9) {
		pad := max(t.step(), width/3) / 2
		c.Box(chart.Point{X: region.Low - pad, Y: -0.055 * peak}, chart.Point{X: region.High + pad, Y: -0.025 * peak},
			chart.Style{Label: "likeliest 90%", Color: chart.Ink})
	}
	c.Vertical(m.Mean(), labelled(idealLine, "mean"))
	c.Vertical(observed, chart.Style{Label: "observed", Color: chart.Vermilion, Size: 2})
	return c
}

// drawPointMasses colours the part of a bar that belongs to one value, for the two heaviest.
func drawPointMasses(c *chart.Chart, m dist.Mixture, edges []float64) {
	filled := make([]float64, len(edges))
	colors := []chart.Color{chart.Green, chart.Orange}
	for i, mass := range first(pointMasses(m), len(colors)) {
		right, _ := slices.BinarySearch(edges, mass.Value)
		if right == 0 || right == len(edges) {
			continue
		}
		from := chart.Point{X: edges[right-1], Y: filled[right]}
		filled[right] += mass.Mass
		c.Box(from, chart.Point{X: edges[right], Y: filled[right]},
			chart.Style{Label: percent(mass.Mass) + " at " + number(mass.Value), Color: colors[i]})
	}
}

// distinctModes joins each peak to a heavier one that is too near for a histogram to tell them apart.
func distinctModes(m dist.Mixture) (modes []dist.Mode) {
	near := 2 * m.Central(drawnLevel).Width() / histogramBins
	for _, mode := range m.Modes() {
		if i := slices.IndexFunc(modes, func(kept dist.Mode) bool { return math.Abs(kept.Value-mode.Value) < near }); i >= 0 {
			modes[i].Mass += mode.Mass
		} else {
			modes = append(modes, mode)
		}
	}
	return rising(modes, func(mode dist.Mode) float64 { return -mode.Mass })
}

// modesText gives the chance of each peak, if there are several: a low, wide one is easy to overlook.
func modesText(m dist.Mixture) string {
	modes := distinctModes(m)
	if len(modes) < 2 {
		return ""
	}
	parts := lists.Map(modes, func(mode dist.Mode) string { return percent(mode.Mass) + " around " + number(mode.Value) })
	return " Its peaks hold " + listed(parts, 4) + "."
}
