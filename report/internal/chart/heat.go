package chart

import (
	"image"
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// shades run from white to blue. Only their lightness matters, and dark marks show on all of them.
func shades() color.Palette {
	stops := []color.NRGBA{rgb(0xffffff), rgb(0xd3e6f4), rgb(0x9ccae6), rgb(0x5ba5d6), rgb(0x2b7fc0)}
	const steps = 16 // between two stops
	var palette color.Palette
	for i := range steps * (len(stops) - 1) {
		a, b := stops[i/steps], stops[i/steps+1]
		mix := func(a, b uint8) uint8 { return uint8((int(a)*(steps-i%steps) + int(b)*(i%steps)) / steps) }
		palette = append(palette, color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 0xff})
	}
	return palette
}

// Heat shades the whole plot, by values from 0 to 1 that are [column][row from the bottom].
// Both axes must have their span set.
func (c *Chart) Heat(values [][]float64, label string) {
	const crisp = 200 // viewers blur an image as they stretch it, so a few large cells get many pixels each
	palette, columns, rows := shades(), len(values), len(values[0])
	wide, tall := max(crisp/columns, 1), max(crisp/rows, 1)
	picture := image.NewPaletted(image.Rect(0, 0, columns*wide, rows*tall), palette)
	for x := range columns * wide {
		for y := range rows * tall {
			if value := values[x/wide][rows-1-y/tall]; value > 0 {
				picture.SetColorIndex(x, y, uint8(min(value, 1)*float64(len(palette)-1)))
			}
		}
	}
	c.add(nil, func(canvas draw.Canvas, _ func(Point) vg.Point) {
		canvas.DrawImage(draw.Crop(canvas, 0.25, 0, 0.25, 0).Rectangle, picture) // clear of the axes' lines
	})
	c.addKey(label, func(canvas draw.Canvas, box vg.Rectangle) {
		ramp := image.NewPaletted(image.Rect(0, 0, len(palette), 8), palette)
		for i := range ramp.Pix {
			ramp.Pix[i] = uint8(i % len(palette))
		}
		canvas.DrawImage(box, ramp)
	})
}

// Contour draws the line on which values, laid out as for Heat, cross a level.
// It is marching squares, with no joining of the pieces, which only dashes would need.
func (c *Chart) Contour(values [][]float64, level float64, style Style) {
	columns, rows := len(values), len(values[0])
	var pieces []Point
	for x := range columns - 1 {
		for y := range rows - 1 {
			corners, crossings := [5][2]int{{x, y}, {x + 1, y}, {x + 1, y + 1}, {x, y + 1}, {x, y}}, 0
			for i, from := range corners[:4] {
				to := corners[i+1]
				a, b := values[from[0]][from[1]], values[to[0]][to[1]]
				if (a < level) == (b < level) {
					continue
				}
				along := func(axis Axis, from, to, cells int) float64 {
					return axis.Low + (axis.High-axis.Low)*(float64(from)+0.5+float64(to-from)*(level-a)/(b-a))/float64(cells)
				}
				pieces = append(pieces, Point{along(c.X, from[0], to[0], columns), along(c.Y, from[1], to[1], rows)})
				if crossings++; crossings%2 == 0 {
					pieces = append(pieces, Gap)
				}
			}
		}
	}
	c.Line(pieces, style)
}
