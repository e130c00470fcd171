package report

import "github.com/mixden/mixden/report/internal/chart"

// The styles that several figures share.
var (
	idealLine  = chart.Style{Label: "ideal", Color: chart.Ink, Size: 1, Dashed: true}
	chanceBand = chart.Style{Label: "± 2 standard errors", Color: chart.Faint(chart.Grey, 0.3)}
	modelLine  = chart.Style{Color: chart.Blue, Size: 2}

	toleranceBar = labelled(chanceBand, "tolerated")
	passedDot    = chart.Style{Label: "within that", Color: chart.Blue, Size: 3.5}
	failedDot    = chart.Style{Label: "outside it", Color: chart.Vermilion, Size: 5}
)

func labelled(style chart.Style, label string) chart.Style {
	style.Label = label
	return style
}

// lineWithDots draws a line, with its points if they are few.
func lineWithDots(c *chart.Chart, points []chart.Point, style chart.Style) {
	c.Line(points, style)
	if len(points) <= 40 {
		c.Dots(points, chart.Style{Color: style.Color, Size: 2.8})
	}
}

// addBar adds a named bar above the others, and returns its place on the Y axis.
func addBar(c *chart.Chart, name string, length float64, style chart.Style) float64 {
	y := float64(len(c.Y.Names))
	c.Y.Names = append(c.Y.Names, name)
	c.Box(chart.Point{Y: y - 0.35}, chart.Point{X: length, Y: y + 0.35}, style)
	return y
}
