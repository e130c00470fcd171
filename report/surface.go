package report

import (
	"fmt"
	"image/color"
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/report/internal/chart"
)

// addSurfaces sets the data beside a draw for each of its rows, with the two targets on the floor and the input upright.
func (s *study) addSurfaces(part *section, in *input, a, b *target) {
	const mostDots = 2500
	rows, rng := upTo(min(s.data.Len(), mostDots)), newRandom()
	view := view{names: [3]string{a.Name, b.Name, in.name}, spans: [3]dist.Interval{bulk(a.values, 0), bulk(b.values, 0), bulk(in.values, 0)}}
	caption := fmt.Sprintf("The colour runs from blue to orange as %s rises.", in.name)
	part.add("surface", "The surface that the model draws", "One draw at each row's "+in.name+". "+caption, view.draw(each(rows, func(row int) [3]float64 {
		draw := s.prediction.Joint(row).Rand(nil, rng)
		return [3]float64{draw[a.index], draw[b.index], in.values[row]}
	})))
	part.add("surface", "The data", "The same rows, as they were observed.", view.draw(each(rows, func(row int) [3]float64 {
		return [3]float64{a.values[row], b.values[row], in.values[row]}
	})))
}

// A view looks at a box from above one corner, with no perspective.
type view struct {
	names [3]string
	spans [3]dist.Interval
}

// project takes a place in the unit cube to the page.
func project(x, y, z float64) chart.Point {
	const turn, tilt = 0.5, 0.4 // radians
	sin, cos := math.Sincos(turn)
	return chart.Point{X: x*cos + y*sin, Y: (y*cos-x*sin)*math.Sin(tilt) + 0.8*z*math.Cos(tilt)}
}

func (v view) draw(points [][3]float64) *chart.Chart {
	c := chart.New(chart.Half, chart.Axis{Hidden: true, Low: -0.3, High: 1.6}, chart.Axis{Hidden: true, Low: -0.33, High: 1.12})
	c.Height = 300
	c.Line([]chart.Point{
		project(0, 0, 1), project(0, 0, 0), project(1, 0, 0), project(1, 1, 0), project(1, 1, 1), project(0, 1, 1), project(0, 0, 1), chart.Gap,
		project(0, 0, 0), project(0, 1, 0), project(1, 1, 0), chart.Gap, project(0, 1, 0), project(0, 1, 1),
	}, chart.Style{Color: chart.Faint(chart.Grey, 0.7), Size: 0.6})
	// Each axis is labelled just outside one edge of the box.
	for axis, beside := range []func(along float64) chart.Point{
		func(along float64) chart.Point { return project(along, -0.14, 0) },
		func(along float64) chart.Point { return project(1.16, along, 0) },
		func(along float64) chart.Point { return project(-0.08, -0.1, along+0.03) },
	} {
		unit := math.Pow(10, math.Floor(math.Log10(padded(v.spans[axis], 0).Width()))-2)
		c.Text(beside(0.06), number(unit*math.Round(v.spans[axis].Low/unit)))
		c.Text(beside(0.5), v.names[axis])
		c.Text(beside(0.94), number(unit*math.Round(v.spans[axis].High/unit)))
	}
	layers := make([][]chart.Point, len(heights))
	for _, p := range points {
		for axis, span := range v.spans {
			p[axis] = (p[axis] - span.Low) / span.Width()
		}
		if 0 <= p[2] && p[2] <= 1 {
			layer := min(int(p[2]*float64(len(layers))), len(layers)-1)
			layers[layer] = append(layers[layer], project(p[0], p[1], p[2]))
		}
	}
	for i, layer := range layers {
		c.Dots(layer, chart.Style{Color: chart.Faint(heights[i], 0.7), Size: 1.1})
	}
	return c
}

// heights follows the plasma colour map, whose lightness rises steadily.
var heights = []color.NRGBA{
	{R: 13, G: 8, B: 135}, {R: 70, G: 3, B: 159}, {R: 114, G: 1, B: 168}, {R: 156, G: 23, B: 158}, {R: 189, G: 55, B: 134},
	{R: 216, G: 87, B: 107}, {R: 237, G: 121, B: 83}, {R: 251, G: 159, B: 58}, {R: 253, G: 190, B: 42},
}
