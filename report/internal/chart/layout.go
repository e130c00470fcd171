package chart

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A drawing is a chart in pixels, in the order in which it is painted. Its title lies above 0, where a page hides it.
type drawing struct {
	width, height, titleHeight float64
	// plot is the rectangle between the axes, to which data is clipped.
	plot              Box
	grid, data, front []mark
	legend            []mark
	labels            []label
}

// A label is one line of text, placed by its middle or by the middle of one end.
type label struct {
	text string
	at   Point
	// anchor is 0 for the start, 0.5 for the middle and 1 for the end.
	anchor float64
	// upright text reads from the bottom up.
	upright, title bool
}

// A layout is a drawing under way.
type layout struct {
	*Chart
	drawing
	// xSpan and ySpan are the axes' ends, in the data's units.
	xSpan, ySpan [2]float64
}

// Room around the plot, in pixels.
const (
	margin     = 4
	tickGap    = 8
	rightSpace = 12
)

func (c *Chart) layOut(title string, width float64) *drawing {
	l := &layout{Chart: c, drawing: drawing{width: width}}
	l.xSpan[0], l.xSpan[1] = c.X.span()
	l.ySpan[0], l.ySpan[1] = c.Y.span()
	l.addTitle(title)
	l.plot[0].Y = l.addLegend() + lineHeight/2
	l.plot[1].X = width - rightSpace
	l.addYAxis()
	l.addXAxis()
	for _, m := range c.marks {
		l.addMark(m)
	}
	return &l.drawing
}

func (l *layout) addTitle(title string) {
	const spacing = titleSize + 4
	lines := fit(printable(title), 0, (l.width-2*margin)*fontSize/titleSize, 3)
	l.titleHeight = spacing*float64(len(lines)) + 3*margin
	for i, line := range lines {
		at := Point{margin, spacing*(float64(i)+0.5) + 2*margin - l.titleHeight}
		l.labels = append(l.labels, label{text: line, at: at, title: true})
	}
}

// addYAxis also settles the plot's left and bottom edges.
func (l *layout) addYAxis() {
	height := min(cmp.Or(l.Height, heights[l.Size]), 0.9*l.width) - 70
	ticks := l.Y.ticks(min(max(height/45, 2.5), 10))
	if len(l.Y.Names) > 0 {
		ticks = l.Y.nameTicks(0.45*l.width, 3)
		height = max((tallest(ticks)+4)*float64(len(l.Y.Names)), 120)
	}
	l.plot[1].Y = math.Round(l.plot[0].Y + height)
	left := float64(margin)
	if l.Y.Label != "" {
		lines := fit(printable(l.Y.Label), 0, height+lineHeight, 2)
		left += lineHeight * float64(len(lines))
		l.addLines(lines, label{at: Point{left / 2, l.plot[0].Y + height/2}, anchor: 0.5, upright: true})
		left += margin
	}
	l.plot[0].X = math.Ceil(left + widest(ticks) + tickGap)
	for _, t := range ticks {
		y := l.place(Point{Y: t.value}).Y
		l.addGrid(gridColor, Point{l.plot[0].X, y}, Point{l.plot[1].X, y})
		l.addLines(t.lines, label{at: Point{l.plot[0].X - tickGap, y}, anchor: 1})
	}
}

// addXAxis also settles the drawing's height.
func (l *layout) addXAxis() {
	ticks, upright := l.xTicks()
	top := l.plot[1].Y + tickGap
	depth := tallest(ticks)
	if upright {
		depth = widest(ticks)
	}
	for _, t := range ticks {
		x := l.place(Point{X: t.value}).X
		l.addGrid(gridColor, Point{x, l.plot[0].Y}, Point{x, l.plot[1].Y})
		if upright {
			l.addLines(t.lines, label{at: Point{x, top}, anchor: 1, upright: true})
		} else {
			l.addLines(t.lines, label{at: Point{x, top + tallest([]tick{t})/2}, anchor: 0.5})
		}
	}
	if !l.X.Hidden {
		l.addGrid(ruleColor, l.plot[0], Point{l.plot[0].X, l.plot[1].Y}, l.plot[1])
	}
	lines := fit(printable(l.X.Label), 0, l.width-2*margin, 2)
	room := lineHeight * float64(len(lines))
	l.addLines(lines, label{at: Point{(l.plot[0].X + l.plot[1].X) / 2, top + depth + margin + room/2}, anchor: 0.5})
	l.height = math.Ceil(top + depth + room + 2*margin)
}

// xTicks stands names upright if a word of theirs is too wide to lie side by side with the others.
func (l *layout) xTicks() (ticks []tick, upright bool) {
	width := l.plot[1].X - l.plot[0].X
	if len(l.X.Names) == 0 {
		return l.X.spacedTicks(width), false
	}
	const uprightRoom = 120
	slot := width/float64(len(l.X.Names)) - tickGap
	words := strings.Fields(strings.Join(l.X.Names, " "))
	if slot > uprightRoom/2 || !slices.ContainsFunc(words, func(word string) bool { return textWidth(word) > slot }) {
		return l.X.nameTicks(slot, 3), false
	}
	return l.X.nameTicks(uprightRoom, max(int(slot/lineHeight), 1)), true
}

func (l *layout) addGrid(color Color, points ...Point) {
	l.grid = append(l.grid, mark{kind: lineMark, pieces: [][]Point{points}, style: Style{Color: color, Size: 1}})
}

// addLines stacks lines of text around a label's place, and moves level ones in from the drawing's sides.
func (l *layout) addLines(lines []string, place label) {
	for i, line := range lines {
		one := place
		one.text = line
		offset := lineHeight * (float64(i) - float64(len(lines)-1)/2)
		if one.upright {
			one.at.X += offset
		} else {
			width := textWidth(line)
			one.at.X = min(max(one.at.X, one.anchor*width), l.width-(1-one.anchor)*width-1)
			one.at.Y += offset
		}
		l.labels = append(l.labels, one)
	}
}

// shares returns how far along each axis a point lies, from 0 to 1 if it is in the plot.
func (l *layout) shares(p Point) Point {
	return Point{(p.X - l.xSpan[0]) / (l.xSpan[1] - l.xSpan[0]), (p.Y - l.ySpan[0]) / (l.ySpan[1] - l.ySpan[0])}
}

func (l *layout) inside(p Point) bool {
	const slack = 1e-9
	share := l.shares(p)
	return max(math.Abs(share.X-0.5), math.Abs(share.Y-0.5)) <= 0.5+slack
}

// place takes a point to pixels.
func (l *layout) place(p Point) Point {
	const far = 8 // lengths of an axis; painting a longer line would be slow
	share := l.shares(p)
	return Point{
		X: l.plot[0].X + min(max(share.X, -far), far)*(l.plot[1].X-l.plot[0].X),
		Y: l.plot[1].Y - min(max(share.Y, -far), far)*(l.plot[1].Y-l.plot[0].Y),
	}
}
