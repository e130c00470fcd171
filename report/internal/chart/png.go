package chart

import (
	"io"
	"math"
	"slices"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/font/opentype"
)

// zoom is the number of a PNG's pixels to one of the layout's.
const zoom = 2

// WritePNG writes the chart as a picture, under its title.
func (c *Chart) WritePNG(w io.Writer, title string) error {
	d := c.widest(title)
	p := painter{gg.NewContext(int(zoom*d.width), int(zoom*(d.height+d.titleHeight)))}
	p.setColor(paperColor)
	p.Clear()
	p.SetLineCapButt()
	p.Translate(0, zoom*d.titleHeight)
	p.marks(d.grid)
	p.trace(d.plot.outline())
	p.Clip()
	p.marks(d.data)
	p.ResetClip()
	p.marks(slices.Concat(d.front, d.legend))
	for _, l := range d.labels {
		if err := p.label(l); err != nil {
			return err
		}
	}
	return p.EncodePNG(w)
}

// A painter zooms each coordinate itself, because a zoomed context would stretch the letters' pixels.
type painter struct{ *gg.Context }

func (p painter) setColor(c Color) {
	p.SetRGBA255(int(c.light>>16), int(c.light>>8&0xff), int(c.light&0xff), int(255*(1-c.transparency)))
}

func (p painter) trace(points []Point) {
	p.NewSubPath()
	for _, point := range points {
		p.LineTo(zoom*point.X, zoom*point.Y)
	}
}

func (p painter) marks(marks []mark) {
	for _, m := range marks {
		p.setColor(m.style.Color)
		for _, piece := range m.pieces {
			p.piece(m, piece)
		}
		if m.kind != lineMark {
			p.Fill()
			continue
		}
		p.SetDash()
		if m.style.Dashed {
			p.SetDash(zoom*dashLength, zoom*dashGap)
		}
		p.SetLineWidth(zoom * m.style.Size)
		p.Stroke()
	}
}

func (p painter) piece(m mark, points []Point) {
	if m.kind != dotMark {
		p.trace(points)
		return
	}
	for _, center := range points {
		p.DrawCircle(zoom*center.X, zoom*center.Y, zoom*m.style.Size)
	}
}

func (p painter) label(l label) error {
	size := float64(fontSize)
	p.setColor(labelColor)
	if l.title {
		size = titleSize
		p.setColor(Ink)
	}
	face, err := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: zoom * size, DPI: 72})
	if err != nil {
		return err
	}
	p.Push()
	defer p.Pop()
	p.SetFontFace(face)
	p.Translate(math.Round(zoom*l.at.X), math.Round(zoom*l.at.Y))
	if l.upright {
		p.Rotate(-math.Pi / 2)
	}
	p.DrawStringAnchored(l.text, 0, zoom*baselineDrop*fontSize, l.anchor, 0)
	return nil
}
