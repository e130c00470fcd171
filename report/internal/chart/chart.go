// Package chart gives gonum/plot the report's look, and the few kinds of mark that it needs.
//
// A [Chart] is a list of marks in the data's units. Marks skip values that are not
// finite and are clipped to the axes, so no data can make drawing fail.
package chart

import (
	"bytes"
	"image/color"
	"io"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// The colours are from Okabe and Ito's set, which colour-blind readers can tell apart.
var (
	Blue      = rgb(0x0072b2)
	Vermilion = rgb(0xd55e00)
	Green     = rgb(0x009e73)
	Orange    = rgb(0xe69f00)
	Ink       = rgb(0x1c2430)
	Grey      = rgb(0x7b8594)
	// Series colours lines that have no meaning but to differ.
	Series = []color.NRGBA{Blue, Vermilion, Green, Orange, rgb(0xcc79a7), rgb(0x56b4e9), Ink}

	labelColor, ruleColor, gridColor = rgb(0x4a5563), rgb(0xb9c0ca), rgb(0xeceff2)
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

// Faint returns a colour at an opacity from 0 to 1.
func Faint(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * min(max(opacity, 0), 1))
	return c
}

// A Size is a share of the page's width. Each has a shape that gives text the same size on the page.
type Size string

// The sizes.
const (
	Full  Size = "full"
	Half  Size = "half"
	Third Size = "third"
)

// A Chart is a pair of axes and what is drawn between them.
type Chart struct {
	X, Y Axis
	Size Size
	// Height is in points. If it is 0, it suits the size.
	Height float64

	marks []mark
	keys  []key
}

// New returns an empty chart.
func New(size Size, x, y Axis) *Chart { return &Chart{X: x, Y: y, Size: size} }

func (c *Chart) dimensions() (width, height vg.Length) {
	size := map[Size]vg.Point{Full: {X: 770, Y: 380}, Half: {X: 366, Y: 250}, Third: {X: 232, Y: 215}}[c.Size]
	if c.Height > 0 {
		size.Y = vg.Length(c.Height)
	}
	return size.X, size.Y
}

// SVG returns the chart as one svg element, fit for a file or for a page.
func (c *Chart) SVG() string {
	canvas := vgsvg.New(c.dimensions())
	c.draw(draw.New(canvas))
	var file bytes.Buffer
	_, _ = canvas.WriteTo(&file) // a buffer can't fail
	_, element, _ := strings.Cut(file.String(), "<svg")
	return "<svg" + svgRepairs.Replace(element)
}

// svgRepairs can't match a user's text, in which quotes and angle brackets are escaped.
var svgRepairs = strings.NewReplacer(
	// Few machines have the font that the text was measured in, but Arial has the same widths.
	`"font-family:Liberation Sans`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif`,
	`<image `, `<image preserveAspectRatio="none" `,
	`"data:image/jpg`, `"data:image/png`, // which it is
)

// WriteSVG writes that element as a file.
func (c *Chart) WriteSVG(w io.Writer) error {
	_, err := io.WriteString(w, c.SVG())
	return err
}

// WritePNG writes the chart at two pixels to the point.
func (c *Chart) WritePNG(w io.Writer) error {
	canvas := vgimg.NewWith(vgimg.UseWH(c.dimensions()), vgimg.UseDPI(144))
	c.draw(draw.New(canvas))
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

func (c *Chart) draw(canvas draw.Canvas) {
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	canvas = draw.Crop(canvas, 3, -6, 4, -3)
	canvas.Max.Y -= drawKeys(canvas, c.keys)

	p := plot.New()
	p.BackgroundColor = nil
	c.X.apply(&p.X, canvas.Size(), false)
	c.Y.apply(&p.Y, canvas.Size(), true)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = gridColor, gridColor
	p.Add(grid)
	for _, m := range c.marks {
		p.Add(m)
	}
	p.Draw(canvas)
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: labelColor, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

// fit makes a user's text one line that XML allows, and cuts its middle out until it fits a width.
func fit(label string, style text.Style, width vg.Length) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, label))
	label = string(runes)
	for keep := min(len(runes)/2, 100); keep > 1 && style.Width(label) > width; keep-- {
		label = string(runes[:keep]) + "…" + string(runes[len(runes)-keep+1:])
	}
	return label
}

// A key is one entry of the legend.
type key struct {
	label  string
	sample func(canvas draw.Canvas, box vg.Rectangle)
}

// drawKeys sets the legend above the plot, where it hides no data, and returns its height.
func drawKeys(canvas draw.Canvas, keys []key) vg.Length {
	const lineHeight, sampleWidth, gap = 13, 12, 8
	if len(keys) == 0 {
		return 0
	}
	style := textStyle(8.5)
	style.YAlign = draw.YCenter
	at := vg.Point{X: canvas.Min.X, Y: canvas.Max.Y - lineHeight/2}
	for _, k := range keys {
		label := fit(k.label, style, canvas.Size().X-sampleWidth-gap)
		width := sampleWidth + 3 + style.Width(label)
		if at.X+width > canvas.Max.X {
			at = vg.Point{X: canvas.Min.X, Y: at.Y - lineHeight}
		}
		k.sample(canvas, vg.Rectangle{Min: vg.Point{X: at.X, Y: at.Y - 4}, Max: vg.Point{X: at.X + sampleWidth, Y: at.Y + 4}})
		canvas.FillText(style, vg.Point{X: at.X + sampleWidth + 3, Y: at.Y + 0.8}, label)
		at.X += width + gap
	}
	return canvas.Max.Y - at.Y + lineHeight
}
