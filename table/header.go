package table

import (
	"bytes"
	"slices"
	"strings"
)

// The start of a grid decides its delimiter and its header.
const (
	sampleRows  = 100
	sampleCells = 100_000
)

// A class is what a cell looks like on its own.
type class uint8

const (
	blankCell class = iota
	markerCell
	numberCell
	timeCell
	textCell
)

func classify(cell Cell) class {
	if cell.IsNumber {
		return numberCell
	}
	switch text := cell.text(); {
	case cell.unreadable:
		return markerCell
	case text == "":
		return blankCell
	case text == "Na" || strings.EqualFold(text, "missing"):
		return textCell // more often the name of a column
	case isValueMarker(text):
		return markerCell
	case parseNumeral(text).fits != 0:
		return numberCell
	case parseStamp(text).fits&^my != 0: // Jan-20 is as likely to name a column
		return timeCell
	}
	return textCell
}

// A gridRow is one of the first rows of a grid.
type gridRow struct {
	line    int
	cells   []Cell
	classes []class
	filled  int // cells that are not blank
}

func newGridRow(line int, cells []Cell, missing markers) gridRow {
	r := gridRow{line: line, cells: slices.Clone(cells), classes: make([]class, len(cells))}
	for j, cell := range cells {
		r.cells[j].Text = bytes.Clone(cell.Text)
		if r.classes[j] = classify(cell); r.classes[j] == textCell && missing.hasText(cell.text()) {
			r.classes[j] = markerCell
		}
		if r.classes[j] != blankCell {
			r.filled++
		}
	}
	return r
}

func (r gridRow) first() string { return firstText(r.cells) }

func firstText(row []Cell) string {
	for _, cell := range row {
		if !cell.isBlank() {
			return cell.text()
		}
	}
	return ""
}

func (r gridRow) isComment() bool {
	text := r.first()
	return strings.HasPrefix(text, "#") && !isValueMarker(text)
}

// A body describes the data rows of a grid, judged by the later half of its
// sample, where no title can be.
type body struct {
	classes []class // numberCell or timeCell where a column is mostly that, else textCell
	filled  int     // in a typical row
	left    int     // the first column in use
}

func describeBody(rows []gridRow) body {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r gridRow) bool { return r.filled == 0 })
	rows = rows[len(rows)/2:]
	var counts [][textCell + 1]int
	var filled []int
	for _, r := range rows {
		filled = append(filled, r.filled)
		for j, c := range r.classes {
			if j == len(counts) {
				counts = append(counts, [textCell + 1]int{})
			}
			counts[j][c]++
		}
	}
	slices.Sort(filled)
	b := body{classes: make([]class, len(counts)), filled: filled[len(filled)/2], left: -1}
	for j, n := range counts {
		switch {
		case n[numberCell] > 0 && n[numberCell] >= max(n[textCell], n[timeCell]):
			b.classes[j] = numberCell
		case n[timeCell] > 0 && n[timeCell] >= n[textCell]:
			b.classes[j] = timeCell
		default:
			b.classes[j] = textCell
		}
		if b.left < 0 && n[markerCell]+n[numberCell]+n[timeCell]+n[textCell] > 0 {
			b.left = j
		}
	}
	return b
}

// compare counts a row's cells that are values like those below them, and those
// that are labels over such values.
func (b body) compare(r gridRow) (values, labels int) {
	for j, c := range r.classes[:min(len(r.classes), len(b.classes))] {
		switch {
		case b.classes[j] == textCell || c == blankCell || c == markerCell:
		case c == b.classes[j]:
			values++
		case c != numberCell: // a number over times may be a year
			labels++
		}
	}
	return values, labels
}

// fullness counts a row's cells, and the blank that R and pandas put over row names.
func (b body) fullness(r gridRow) int {
	if r.filled > 0 && b.left < len(r.classes) && r.classes[b.left] == blankCell {
		return r.filled + 1
	}
	return r.filled
}

// isSparse reports a row that is too empty to be the header.
func (b body) isSparse(r gridRow) bool { return 2*b.fullness(r) <= b.filled }

// findHeader returns the index of the table's first row, below any titles, and
// whether that row is a header. Some row must be filled.
func findHeader(rows []gridRow, opts Options) (first int, isHeader bool) {
	b := describeBody(rows)
	first = slices.IndexFunc(rows, func(r gridRow) bool { return r.filled > 0 })
	if opts.Header == WithoutHeader {
		return first, false
	}
	candidates := rows
	if opts.Skip > 0 {
		candidates = rows[:first+1]
	}
	if i := findNames(candidates, b, opts.Specs); i >= 0 {
		return i, true
	}
	if i := findLabels(candidates, b); i >= 0 {
		return i, true
	}

	// Nothing stands out as a header, so the table starts at the first row that
	// is not a title.
	for i, r := range candidates {
		if values, labels := b.compare(r); values > labels || !b.isSparse(r) && !strings.HasPrefix(r.first(), "# ") {
			first = i
			break
		}
	}
	allText := !slices.ContainsFunc(b.classes, func(c class) bool { return c != textCell })
	trainedWithout := len(opts.Specs) > 0 && opts.Specs[0].Name == positionalName(opts.Specs[0].Position-1)
	return first, opts.Header == WithHeader || allText && !trainedWithout || isNumberedHeader(rows[first:])
}

// findNames returns the row that holds most of a model's column names, or -1.
func findNames(rows []gridRow, b body, specs []Spec) int {
	if len(specs) == 0 {
		return -1
	}
	names := make(map[string]bool)
	for _, spec := range specs {
		names[Fold(spec.Name)] = true
	}
	best, most := -1, 0
	for i, r := range rows {
		n := 0
		for j, cell := range r.cells {
			if r.classes[j] != numberCell && r.classes[j] != blankCell && names[Fold(cell.text())] {
				n++
			}
		}
		if n > most && (n == len(names) && n > 1 || !b.isSparse(r)) {
			best, most = i, n
		}
	}
	return best
}

// findLabels returns the row that has text over the numbers and times, or -1.
// Notes can have such text too, so a row must be fuller than those above it,
// unless a blank row or a comment sign sets those apart.
func findLabels(rows []gridRow, b body) int {
	header, fullest, dataRows := -1, 0, 0
	for i, r := range rows {
		if r.filled == 0 {
			fullest = 0
			continue
		}
		values, labels := b.compare(r)
		fullness := b.fullness(r)
		if labels > 0 && !b.isSparse(r) && fullness > fullest {
			// Only a clear header may displace another, or follow what may be data.
			if header < 0 && dataRows == 0 ||
				values == 0 && (header < 0 || rows[header].isComment() || fullness >= b.fullness(rows[header])) {
				header, dataRows = i, 0
			}
		}
		if header != i && values > 0 && fullness >= b.filled {
			if dataRows++; dataRows == 3 || header >= 0 && !rows[header].isComment() && b.fullness(rows[header]) >= b.filled {
				break
			}
		}
		if !r.isComment() {
			fullest = max(fullest, fullness)
		}
	}
	return header
}

// isNumberedHeader recognises the 0, 1, 2 that pandas writes for an array, and
// years as the names of columns.
func isNumberedHeader(rows []gridRow) bool {
	if len(rows) < 2 {
		return false
	}
	var numbers []float64
	overYears := false
	for j, cell := range rows[0].cells {
		if rows[0].classes[j] == numberCell {
			numbers = append(numbers, parseNumeral(cell.text()).point)
			overYears = overYears || j < len(rows[1].cells) && isYear(parseNumeral(rows[1].cells[j].text()).point)
		}
	}
	for i, n := range numbers {
		if n != numbers[0]+float64(i) {
			return false
		}
	}
	return len(numbers) >= 3 && numbers[0] == 0 || len(numbers) >= 2 && isYear(numbers[0]) && !overYears
}

func isYear(n float64) bool { return 1800 <= n && n <= 2200 && n == float64(int(n)) }
