package chart

import (
	"math"
	"slices"
)

// addMark takes a mark to pixels.
func (l *layout) addMark(m mark) {
	switch m.kind {
	case textMark:
		l.addLines([]string{fitLine(m.text, 130)}, label{at: l.place(m.pieces[0][0]), anchor: 0.5})
	case dotMark:
		l.addDots(m)
	case cellMark:
		l.addCells(m)
	default:
		placed := mark{kind: m.kind, style: m.style}
		for _, piece := range m.pieces {
			points := make([]Point, len(piece))
			for i, p := range piece {
				points[i] = l.place(p)
			}
			placed.pieces = append(placed.pieces, points)
		}
		l.data = append(l.data, placed)
	}
}

// addCells puts the boxes' sides on whole pixels, so that neighbours meet exactly.
func (l *layout) addCells(m mark) {
	const nudge = 1e-3 // or a side halfway between two pixels could round up in one box, and down in the next
	area := mark{kind: areaMark, style: m.style}
	for _, corners := range m.pieces {
		a, b := l.place(corners[0]), l.place(corners[1])
		middle := (a.Y + b.Y) / 2
		half := max(math.Abs(a.Y-b.Y), m.style.Size) / 2
		box := Box{{math.Round(a.X + nudge), middle - half}, {math.Round(b.X + nudge), middle + half}}
		if box[0].X != box[1].X {
			area.pieces = append(area.pieces, box.outline())
		}
	}
	l.data = append(l.data, area)
}

const beyondLabel = "beyond the axis"

func (l *layout) addDots(m mark) {
	var centers []Point
	arrows := mark{kind: areaMark, style: Style{Label: beyondLabel, Color: Faint(m.style.Color, 1)}}
	for _, p := range m.pieces[0] {
		if l.inside(p) {
			centers = append(centers, l.place(p))
		} else {
			arrows.pieces = append(arrows.pieces, l.arrowTowards(l.place(p)))
		}
	}
	l.data = append(l.data, glyphs(centers, m.style)...)
	l.front = append(l.front, arrows)
}

// arrowTowards returns an arrowhead on the edge of the plot, which points at a place beyond it.
func (l *layout) arrowTowards(p Point) []Point {
	tip := Point{min(max(p.X, l.plot[0].X), l.plot[1].X), min(max(p.Y, l.plot[0].Y), l.plot[1].Y)}
	return arrowhead(tip, math.Atan2(p.Y-tip.Y, p.X-tip.X))
}

func arrowhead(tip Point, angle float64) []Point {
	const length, spread = 8, 0.5
	corner := func(angle float64) Point {
		return Point{tip.X - length*math.Cos(angle), tip.Y - length*math.Sin(angle)}
	}
	return []Point{tip, corner(angle - spread), corner(angle + spread)}
}

// glyphs returns the marks for dots that are already in pixels.
func glyphs(centers []Point, style Style) (marks []mark) {
	if !style.Ring && !style.Cross {
		const batch = 16 // dots in one path share their ink; in separate paths, they darken each other
		for some := range slices.Chunk(centers, batch) {
			marks = append(marks, mark{kind: dotMark, pieces: [][]Point{some}, style: style})
		}
		return marks
	}
	m := mark{kind: lineMark, style: Style{Label: style.Label, Color: style.Color, Size: 1.5}}
	for _, center := range centers {
		around := func(turns float64) Point {
			sin, cos := math.Sincos(2 * math.Pi * turns)
			return Point{center.X + style.Size*cos, center.Y + style.Size*sin}
		}
		if style.Cross {
			m.pieces = append(m.pieces, []Point{around(0.125), around(0.625)}, []Point{around(0.375), around(0.875)})
			continue
		}
		const sides = 24
		ring := make([]Point, sides+1)
		for i := range ring {
			ring[i] = around(float64(i) / sides)
		}
		m.pieces = append(m.pieces, ring)
	}
	return []mark{m}
}
