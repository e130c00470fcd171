package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Style says how a mark looks. One with a Label gets an entry in the legend.
type Style struct {
	Label string
	Color color.NRGBA
	// Size is a line's width or a dot's radius, in points.
	Size   float64
	Dashed bool
	// Ring and Cross are dots that leave what is under them in view.
	Ring, Cross bool
}

func (s Style) line() draw.LineStyle {
	style := draw.LineStyle{Color: s.Color, Width: vg.Length(s.Size)}
	if s.Dashed {
		style.Dashes = []vg.Length{3.5, 2.5}
	}
	return style
}

// A Point is in the axes' units.
type Point struct{ X, Y float64 }

// Points pairs two lists of the same length.
func Points(xs, ys []float64) []Point {
	points := make([]Point, len(xs))
	for i := range points {
		points[i] = Point{xs[i], ys[i]}
	}
	return points
}

func (p Point) finite() bool { return finite(p.X) && finite(p.Y) }

// A mark draws on a canvas, with a function that finds a point's place on it.
type mark func(canvas draw.Canvas, place func(Point) vg.Point)

// Plot implements plot.Plotter.
func (m mark) Plot(canvas draw.Canvas, p *plot.Plot) {
	const far = 1e4 // in lengths of the axis; clipping loses its precision beyond that
	m(canvas, func(at Point) vg.Point {
		return vg.Point{X: canvas.X(min(max(p.X.Norm(at.X), -far), far)), Y: canvas.Y(min(max(p.Y.Norm(at.Y), -far), far))}
	})
}

func (c *Chart) add(points []Point, m mark) {
	for _, p := range points {
		if p.finite() {
			c.X.cover(p.X)
			c.Y.cover(p.Y)
		}
	}
	c.marks = append(c.marks, m)
}

func (c *Chart) addKey(label string, sample func(draw.Canvas, vg.Rectangle)) {
	if label != "" && !slices.ContainsFunc(c.keys, func(k key) bool { return k.label == label }) {
		c.keys = append(c.keys, key{label, sample})
	}
}

// Gap breaks a line.
var Gap = Point{math.NaN(), math.NaN()}

// Line joins points, but for those on either side of a Gap.
func (c *Chart) Line(points []Point, style Style) {
	c.add(points, func(canvas draw.Canvas, place func(Point) vg.Point) {
		lines := [][]vg.Point{nil}
		for _, p := range points {
			if last := &lines[len(lines)-1]; p.finite() {
				*last = append(*last, place(p))
			} else {
				lines = append(lines, nil)
			}
		}
		var path vg.Path // one for all the pieces, which keeps an SVG small
		for _, line := range canvas.ClipLinesXY(slices.DeleteFunc(lines, func(line []vg.Point) bool { return len(line) < 2 })...) {
			trace(&path, line)
		}
		canvas.SetLineStyle(style.line())
		canvas.Stroke(path)
	})
	c.addKey(style.Label, func(canvas draw.Canvas, box vg.Rectangle) {
		middle := (box.Min.Y + box.Max.Y) / 2
		canvas.StrokeLine2(legible(style).line(), box.Min.X, middle, box.Max.X, middle)
	})
}

func trace(path *vg.Path, points []vg.Point) {
	for i, p := range points {
		if i == 0 {
			path.Move(p)
		} else {
			path.Line(p)
		}
	}
}

// legible strengthens a style that is meant to be seen many times over.
func legible(s Style) Style {
	s.Color.A = max(s.Color.A, 150)
	return s
}

// Vertical draws a line across the chart at a value of x, and Horizontal at one of y.
func (c *Chart) Vertical(x float64, style Style) {
	c.X.cover(x)
	c.rule(Point{x, -1e299}, Point{x, 1e299}, style)
}

// Horizontal is like Vertical.
func (c *Chart) Horizontal(y float64, style Style) {
	c.Y.cover(y)
	c.rule(Point{-1e299, y}, Point{1e299, y}, style)
}

func (c *Chart) rule(from, to Point, style Style) {
	x, y := c.X, c.Y
	c.Line([]Point{from, to}, style)
	c.X, c.Y = x, y // its far ends are no data
}

// Dots marks each point.
func (c *Chart) Dots(points []Point, style Style) {
	dots := func(canvas draw.Canvas, style Style, centers []vg.Point) {
		if style.Ring || style.Cross {
			shape := map[bool]draw.GlyphDrawer{true: draw.RingGlyph{}, false: draw.CrossGlyph{}}[style.Ring]
			for _, center := range centers {
				for _, radius := range []float64{style.Size, style.Size - 0.4} { // twice, since glyphs have hairlines
					canvas.DrawGlyph(draw.GlyphStyle{Color: style.Color, Radius: vg.Length(radius), Shape: shape}, center)
				}
			}
			return
		}
		const batch = 16 // dots in one path share their ink; in separate paths, they darken each other
		canvas.SetColor(style.Color)
		for some := range slices.Chunk(centers, batch) {
			var path vg.Path
			for _, center := range some {
				path.Move(vg.Point{X: center.X + vg.Length(style.Size), Y: center.Y})
				path.Arc(center, vg.Length(style.Size), 0, 2*math.Pi)
				path.Close()
			}
			canvas.Fill(path)
		}
	}
	c.add(points, func(canvas draw.Canvas, place func(Point) vg.Point) {
		var centers []vg.Point
		for _, p := range points {
			if p.finite() && canvas.Contains(place(p)) {
				centers = append(centers, place(p))
			}
		}
		dots(canvas, style, centers)
	})
	c.addKey(style.Label, func(canvas draw.Canvas, box vg.Rectangle) {
		sample := legible(style)
		sample.Size = min(max(sample.Size, 2), 3.6)
		dots(canvas, sample, []vg.Point{box.Min.Add(box.Max).Scale(0.5)})
	})
}

// Band fills the space between two curves.
func (c *Chart) Band(xs, lows, highs []float64, style Style) {
	upper := Points(xs, highs)
	slices.Reverse(upper)
	c.fill(append(Points(xs, lows), upper...), style)
}

// Box fills the rectangle that has two opposite corners.
func (c *Chart) Box(a, b Point, style Style) { c.fill([]Point{a, {b.X, a.Y}, b, {a.X, b.Y}}, style) }

func (c *Chart) fill(outline []Point, style Style) {
	c.add(outline, func(canvas draw.Canvas, place func(Point) vg.Point) {
		var corners []vg.Point
		for _, p := range outline {
			if p.finite() {
				corners = append(corners, place(p))
			}
		}
		if len(corners) > 2 {
			canvas.FillPolygon(style.Color, canvas.ClipPolygonXY(corners))
		}
	})
	c.addKey(style.Label, func(canvas draw.Canvas, box vg.Rectangle) {
		canvas.SetColor(style.Color)
		canvas.Fill(box.Path())
	})
}

// Text centres a label on a point.
func (c *Chart) Text(at Point, label string) {
	c.add([]Point{at}, func(canvas draw.Canvas, place func(Point) vg.Point) {
		style := textStyle(8.5)
		style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
		if at.finite() {
			canvas.FillText(style, place(at), fit(label, style, 90))
		}
	})
}
