package report

import (
	"fmt"
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/report/internal/chart"
)

// addSurfaces sets the data beside a draw for each of its rows, with two targets on the floor and the input upright.
func (a *analysis) addSurfaces(part *Section, in *input, x, y *target) {
	const mostDots = 2500
	v := view{
		names: [3]string{x.Name, y.Name, in.name},
		spans: [3]dist.Interval{bulk(x.values, 0), bulk(y.values, 0), bulk(in.values, 0)},
	}
	rng := newRandom()
	var drawn, observed [][3]float64
	for row := range min(a.sampled, mostDots) {
		draw := a.prediction.Joint(row).Rand(nil, rng)
		drawn = append(drawn, [3]float64{draw[x.index], draw[y.index], in.values[row]})
		observed = append(observed, [3]float64{x.values[row], y.values[row], in.values[row]})
	}
	caption := fmt.Sprintf("One draw at each row's %s. The colour runs from blue to orange as that rises.", in.name)
	part.add("surface", "The surface that the model draws", caption, v.draw(drawn))
	part.add("surface", "The data", "The same rows, as they were observed.", v.draw(observed))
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
	c := chart.New(chart.Half,
		chart.Axis{Hidden: true, Low: -0.3, High: 1.6},
		chart.Axis{Hidden: true, Low: -0.33, High: 1.12})
	c.Height = 450
	v.drawBox(c)
	layers := make([][]chart.Point, len(chart.Ramp))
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
		c.Dots(layer, chart.Style{Color: chart.Faint(chart.Ramp[i], 0.7), Size: 1.5})
	}
	return c
}

// drawBox draws the far edges, and labels each axis just outside one of them.
func (v view) drawBox(c *chart.Chart) {
	c.Line([]chart.Point{
		project(0, 0, 1), project(0, 0, 0), project(1, 0, 0), project(1, 1, 0), project(1, 1, 1), project(0, 1, 1),
		project(0, 0, 1), chart.Gap,
		project(0, 0, 0), project(0, 1, 0), project(1, 1, 0), chart.Gap,
		project(0, 1, 0), project(0, 1, 1),
	}, chart.Style{Color: chart.Faint(chart.Grey, 0.7), Size: 0.8})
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
}
