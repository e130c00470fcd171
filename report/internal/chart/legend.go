package chart

import "slices"

const swatchWidth, swatchHeight = 16, 10

// addLegend sets the legend above the plot, where it hides no data, and returns its height.
func (l *layout) addLegend() float64 {
	const rowHeight, gap = 18, 12
	keys := l.keys()
	if len(keys) == 0 {
		return margin
	}
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.style.Label
	}
	at := Point{margin, rowHeight / 2}
	for i, lines := range fitNames(names, l.width-swatchWidth-3*margin, 1) {
		width := swatchWidth + margin + textWidth(lines[0])
		if at.X > margin && at.X+width > l.width {
			at = Point{margin, at.Y + rowHeight}
		}
		l.legend = append(l.legend, swatch(keys[i], at)...)
		l.labels = append(l.labels, label{text: lines[0], at: Point{at.X + swatchWidth + margin, at.Y}})
		at.X += width + gap
	}
	return at.Y + rowHeight/2
}

// keys returns the first mark with each label, of those that draw something.
func (l *layout) keys() (keys []mark) {
	beyond := false
	for _, m := range l.marks {
		if len(m.pieces) == 0 || len(m.pieces[0]) == 0 {
			continue
		}
		known := slices.ContainsFunc(keys, func(key mark) bool { return key.style.Label == m.style.Label })
		if m.style.Label != "" && !known {
			keys = append(keys, m)
		}
		if m.kind == dotMark && slices.ContainsFunc(m.pieces[0], func(p Point) bool { return !l.inside(p) }) {
			beyond = true
		}
	}
	if beyond {
		keys = append(keys, mark{kind: areaMark, style: Style{Label: beyondLabel, Color: labelColor}})
	}
	return keys
}

// swatch returns a sample of a mark, from the middle of its left side.
func swatch(key mark, at Point) []mark {
	right := Point{at.X + swatchWidth, at.Y}
	style := key.style
	switch {
	case key.kind == lineMark:
		return []mark{{kind: lineMark, pieces: [][]Point{{at, right}}, style: style}}
	case key.kind == dotMark:
		style.Size = min(max(style.Size, 2.5), swatchHeight/2)
		return glyphs([]Point{{at.X + swatchWidth/2, at.Y}}, style)
	case key.pieces == nil:
		return []mark{{kind: areaMark, pieces: [][]Point{arrowhead(right, 0)}, style: style}}
	}
	box := Box{{at.X, at.Y - swatchHeight/2}, {right.X, at.Y + swatchHeight/2}}
	return []mark{{kind: areaMark, pieces: [][]Point{box.outline()}, style: style}}
}
