package chart

import (
	"fmt"
	"html"
	"io"
	"math"
	"strconv"
	"strings"
)

// Elements returns an svg element for each width at which a page may show the chart. Its viewBox leaves out the
// title, which the page has as a heading. To save it, the page takes the viewBox in data-titled.
func (c *Chart) Elements(title string) string {
	var w svgWriter
	for _, width := range widths[c.Size] {
		d := c.layOut(title, width)
		w.printf(`<svg class="w%v" viewBox="0 0 %v %v" data-titled="%s"`, width, width, d.height, d.titledBox())
		w.content(d)
	}
	return w.String()
}

// WriteSVG writes the chart as a file, under its title.
func (c *Chart) WriteSVG(out io.Writer, title string) error {
	var w svgWriter
	d := c.widest(title)
	w.printf(`<svg width="%v" height="%v" viewBox="%s"`, d.width, d.height+d.titleHeight, d.titledBox())
	w.content(d)
	_, err := io.WriteString(out, w.String())
	return err
}

func (c *Chart) widest(title string) *drawing {
	all := widths[c.Size]
	return c.layOut(title, all[len(all)-1])
}

func (d *drawing) titledBox() string {
	return fmt.Sprintf("0 %v %v %v", -d.titleHeight, d.width, d.height+d.titleHeight)
}

type svgWriter struct{ strings.Builder }

func (w *svgWriter) printf(format string, args ...any) { fmt.Fprintf(w, format, args...) }

// content finishes an svg element whose tag is open.
func (w *svgWriter) content(d *drawing) {
	w.printf(` xmlns="http://www.w3.org/2000/svg" font-family="%s" font-size="%d">`, fontFamily, fontSize)
	w.printf(`<rect y="%v" width="%v" height="%v" fill="%s"/>`,
		-d.titleHeight, d.width, d.height+d.titleHeight, paperColor.hex())
	w.group("grid", d.grid)
	// An inner svg element clips with no need for an id, which would have to be unique in the page.
	x, y := d.plot[0].X, d.plot[0].Y
	width, height := d.plot[1].X-x, d.plot[1].Y-y
	w.printf(`<svg x="%v" y="%v" width="%v" height="%v" viewBox="%[1]v %[2]v %[3]v %[4]v">`, x, y, width, height)
	w.group("data", d.data)
	w.printf("</svg>")
	w.group("front", d.front)
	w.group("legend", d.legend)
	w.printf(`<g fill="%s">`, labelColor.hex())
	for _, l := range d.labels {
		w.label(l)
	}
	w.printf("</g></svg>\n")
}

func (w *svgWriter) group(class string, marks []mark) {
	w.printf(`<g class="%s" fill="none" stroke-linejoin="round">`, class)
	for _, m := range marks {
		if len(m.pieces) > 0 {
			w.mark(m)
		}
	}
	w.printf("</g>")
}

func (w *svgWriter) mark(m mark) {
	style := m.style
	switch m.kind {
	case areaMark:
		w.printf(`<path fill="%s"`, style.Color.hex())
	case dotMark: // a line of no length, with round ends
		w.printf(`<path stroke="%s" stroke-width="%v" stroke-linecap="round"`, style.Color.hex(), 2*style.Size)
	default:
		w.printf(`<path stroke="%s" stroke-width="%v"`, style.Color.hex(), style.Size)
	}
	if style.Dashed {
		w.printf(` stroke-dasharray="%d %d"`, dashLength, dashGap)
	}
	if style.Color.transparency > 0 {
		w.printf(` opacity="%.2f"`, 1-style.Color.transparency)
	}
	if style.Label != "" {
		w.printf(` data-label="%s"`, html.EscapeString(string(printable(style.Label))))
	}
	w.WriteString(` d="`)
	for _, piece := range m.pieces {
		w.piece(m.kind, piece)
	}
	w.WriteString(`"/>`)
}

const dashLength, dashGap = 5, 3

func (w *svgWriter) piece(kind markKind, points []Point) {
	for i, p := range points {
		switch {
		case kind == dotMark:
			w.WriteString("M" + pixels(p.X) + " " + pixels(p.Y) + "h0")
		case i == 0:
			w.WriteString("M" + pixels(p.X) + " " + pixels(p.Y))
		case p.X == points[i-1].X:
			w.WriteString("V" + pixels(p.Y))
		case p.Y == points[i-1].Y:
			w.WriteString("H" + pixels(p.X))
		default:
			w.WriteString("L" + pixels(p.X) + " " + pixels(p.Y))
		}
	}
}

func pixels(x float64) string { return strconv.FormatFloat(math.Round(10*x)/10, 'f', -1, 64) }

// baselineDrop is how far the baseline lies below the middle of a line of text, as a share of the font's size.
const baselineDrop = 0.35

func (w *svgWriter) label(l label) {
	if l.upright {
		w.printf(`<text transform="translate(%s %s) rotate(-90)"`, pixels(l.at.X+baselineDrop*fontSize), pixels(l.at.Y))
	} else {
		w.printf(`<text x="%s" y="%s"`, pixels(l.at.X), pixels(l.at.Y+baselineDrop*fontSize))
	}
	if l.anchor > 0 {
		w.printf(` text-anchor="%s"`, map[float64]string{0.5: "middle", 1: "end"}[l.anchor])
	}
	width := textWidth(l.text)
	if l.title {
		w.printf(` class="title" font-size="%d" fill="%s"`, titleSize, Ink.hex())
		width *= float64(titleSize) / fontSize
	}
	// A reader may have none of the fonts, and then a wider one is squeezed into the room that was laid out.
	if measurable(l.text) {
		w.printf(` textLength="%s" lengthAdjust="spacingAndGlyphs"`, pixels(width))
	}
	w.printf(">%s</text>", html.EscapeString(l.text))
}
