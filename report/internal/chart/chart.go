// Package chart draws the report's figures, as SVG and as PNG.
//
// A [Chart] is a list of marks in the data's units. It is laid out in pixels once for each width
// at which it may be shown, so that text keeps its size on a phone. Marks skip values that are not
// finite and are clipped to the axes, so no data can make drawing fail.
package chart

import (
	"math"
	"slices"
)

// A Size is a share of the page's width.
type Size string

// The sizes.
const (
	Full  Size = "full"
	Half  Size = "half"
	Third Size = "third"
)

// widths lists the layouts of each size in pixels, the narrowest first. page.css chooses among them.
var widths = map[Size][]float64{Third: {320}, Half: {320, 510}, Full: {320, 510, 1080}}

var heights = map[Size]float64{Third: 300, Half: 350, Full: 500}

// A Chart is a pair of axes and what is drawn between them.
type Chart struct {
	X, Y Axis
	Size Size
	// Height is in pixels. If it is 0, it suits the size. Names on the Y axis set it themselves.
	Height float64

	marks []mark
}

// New returns an empty chart.
func New(size Size, x, y Axis) *Chart { return &Chart{X: x, Y: y, Size: size} }

// A Style says how a mark looks. One with a Label gets an entry in the legend.
type Style struct {
	Label string
	Color Color
	// Size is a line's width or a dot's radius, in pixels.
	Size   float64
	Dashed bool
	// Ring and Cross are dots that leave what is under them in view.
	Ring, Cross bool
}

// A Point is in the axes' units, or after layout in pixels from the top left.
type Point struct{ X, Y float64 }

// Gap breaks a line.
var Gap = Point{math.NaN(), math.NaN()}

// Points pairs two lists of the same length.
func Points(xs, ys []float64) []Point {
	points := make([]Point, len(xs))
	for i := range points {
		points[i] = Point{xs[i], ys[i]}
	}
	return points
}

// finite also rules out values whose difference would overflow.
func finite(x float64) bool { return math.Abs(x) < 1e300 }

func (p Point) finite() bool { return finite(p.X) && finite(p.Y) }

// A Box is a rectangle, given by two opposite corners.
type Box [2]Point

func (b Box) outline() []Point { return []Point{b[0], {b[1].X, b[0].Y}, b[1], {b[0].X, b[1].Y}} }

type markKind int

const (
	lineMark markKind = iota
	areaMark
	dotMark
	// A cellMark's pieces are the corners of boxes, and its style's size their least height. It becomes an areaMark.
	cellMark
	textMark
)

// A mark is some pieces in one style: the runs of a line, the outlines of an area, or batches of dots.
type mark struct {
	kind   markKind
	pieces [][]Point
	style  Style
	text   string
}

func (c *Chart) add(m mark) {
	for _, piece := range m.pieces {
		for _, p := range piece {
			c.X.cover(p.X)
			c.Y.cover(p.Y)
		}
	}
	c.marks = append(c.marks, m)
}

func finitePoints(points []Point) []Point {
	return slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return !p.finite() })
}

// Line joins points, but for those on either side of a Gap.
func (c *Chart) Line(points []Point, style Style) {
	var runs [][]Point
	start := 0
	for end := range len(points) + 1 {
		if end < len(points) && points[end].finite() {
			continue
		}
		if end-start > 1 {
			runs = append(runs, points[start:end])
		}
		start = end + 1
	}
	c.add(mark{kind: lineMark, pieces: runs, style: style})
}

// endless is beyond any axis.
const endless = 1e299

// Vertical draws a line across the chart at a value of x.
func (c *Chart) Vertical(x float64, style Style) {
	c.X.cover(x)
	c.rule(Point{x, -endless}, Point{x, endless}, style)
}

// Horizontal draws a line across the chart at a value of y.
func (c *Chart) Horizontal(y float64, style Style) {
	c.Y.cover(y)
	c.rule(Point{-endless, y}, Point{endless, y}, style)
}

func (c *Chart) rule(from, to Point, style Style) {
	if from.finite() && style.Size > 0 {
		c.marks = append(c.marks, mark{kind: lineMark, pieces: [][]Point{{from, to}}, style: style})
	}
}

// Dots marks each point. One that lies beyond an axis becomes an arrowhead at the edge.
func (c *Chart) Dots(points []Point, style Style) {
	c.add(mark{kind: dotMark, pieces: [][]Point{finitePoints(points)}, style: style})
}

// Band fills the space between two curves.
func (c *Chart) Band(xs, lows, highs []float64, style Style) {
	upper := Points(xs, highs)
	slices.Reverse(upper)
	c.fill(append(Points(xs, lows), upper...), style)
}

// Box fills the rectangle that has two opposite corners.
func (c *Chart) Box(a, b Point, style Style) { c.fill(Box{a, b}.outline(), style) }

func (c *Chart) fill(outline []Point, style Style) {
	if outline = finitePoints(outline); len(outline) > 2 {
		c.add(mark{kind: areaMark, pieces: [][]Point{outline}, style: style})
	}
}

// Cells is like Tiles, but each box is thick enough to see, even if it has no height.
func (c *Chart) Cells(boxes []Box, style Style) {
	style.Size = 3
	c.Tiles(boxes, style)
}

// Tiles fills many boxes with no seams between them.
func (c *Chart) Tiles(boxes []Box, style Style) {
	m := mark{kind: cellMark, style: style}
	for _, box := range boxes {
		if box[0].finite() && box[1].finite() {
			m.pieces = append(m.pieces, box[:])
		}
	}
	c.add(m)
}

// Text centres a short label on a point.
func (c *Chart) Text(at Point, text string) {
	if at.finite() {
		c.add(mark{kind: textMark, pieces: [][]Point{{at}}, text: text})
	}
}
