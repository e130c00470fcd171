package table

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mixden/mixden/internal/plaintext"
)

// A grid is the state of finding a table among rows that may also hold titles,
// gaps and footnotes, as delimited text and worksheets do.
type grid struct {
	sample      []gridRow // held until the header is found
	sampledRows int       // that are filled
	sampleCells int
	started     bool

	header   []Cell // nil if there is none
	headLine int
	left     int  // the first column in use, where notes start
	least    int  // the fewest fields that a row of text may have
	single   bool // one column, so a blank row is a missing value

	empty, comments, repeats int // rows left out
	gaps                     int // blank rows of a single column

	// The rows since the last one that was surely data are the tail. They are
	// dropped if the file ends with them.
	tail      int
	tailNotes int   // those of them that are not empty
	afterGap  bool  // the tail follows, or holds, an empty row
	shortRow  error // to report if the tail turns out to be data
}

func (b *Builder) addToGrid(line int, row []Cell) error {
	g := &b.grid
	switch {
	case g.started:
		return b.addBelowHeader(line, row)
	case line <= b.opts.Skip:
		return nil
	}
	r := newGridRow(line, row, newMarkers(b.opts.Missing))
	if r.filled == 0 && g.sampledRows == 0 {
		g.empty++
		return nil
	}
	g.sample = append(g.sample, r)
	g.sampleCells += len(row) + 1
	if r.filled > 0 {
		g.sampledRows++
	}
	if g.sampledRows < sampleRows && (g.sampleCells < sampleCells || len(g.sample) < 10) {
		return nil
	}
	return b.startGrid()
}

// startGrid sets up the columns, and adds the rows that were held back.
func (b *Builder) startGrid() error {
	g := &b.grid
	first, isHeader := findHeader(g.sample, b.opts)
	if first > 0 {
		b.Notef("skipped %s above the table, from %s", plaintext.Counted(first, "line"), quote(g.sample[0].first()))
	}
	rows := g.sample[first:]
	g.sample, g.started, g.headLine = nil, true, rows[0].line
	b.source.Header = isHeader

	names := make([]string, len(rows[0].cells))
	if isHeader {
		g.header, rows = rows[0].cells, rows[1:]
		if len(rows) > 0 && isRule(rows[0].cells) {
			b.Notef("skipped the rule under the header")
			rows = rows[1:]
		}
		names = b.headerNames(rows)
		if err := b.checkForUnits(names, rows); err != nil {
			return err
		}
	}
	for j, name := range names {
		if err := b.addColumn(name); err != nil {
			return err
		}
		if name != "" || !isHeader && !rows[0].cells[j].isBlank() {
			if g.least == 0 {
				g.left = j
			}
			g.least = j + 1
		}
	}
	g.single = isSingleColumn(names, rows)
	for _, r := range rows {
		if err := b.addBelowHeader(r.line, r.cells); err != nil {
			return err
		}
	}
	return nil
}

// checkForUnits refuses a first row that has text, and no value, in the columns of
// numbers and times. If a model read none of that text, it would answer the row.
func (b *Builder) checkForUnits(names []string, rows []gridRow) error {
	first := slices.IndexFunc(rows, func(r gridRow) bool { return r.filled > 0 })
	if len(b.opts.Specs) == 0 || first < 0 {
		return nil
	}
	r := rows[first]
	body := describeBody(rows)
	if slices.Contains(r.classes, numberCell) || slices.Contains(r.classes, timeCell) || r.isComment() {
		return nil
	}
	for j, name := range names[:min(len(names), len(r.cells), len(body.classes))] {
		spec := slices.IndexFunc(b.opts.Specs, func(s Spec) bool { return Fold(s.Name) == Fold(name) })
		holdsValues := body.classes[j] != textCell
		var markers []string
		if spec >= 0 {
			holdsValues = b.opts.Specs[spec].Kind != Category
			markers = b.opts.Specs[spec].Missing
		}
		text := r.cells[j].text()
		// The model's own inputs report their stray words themselves.
		isInput := spec >= 0 && !slices.Contains(b.opts.Targets, b.opts.Specs[spec].Name)
		if holdsValues && !isInput && r.classes[j] == textCell && !slices.Contains(markers, text) {
			return b.errorAt(r.line, "the row has %s in column %s and no number or time, like a row of units; "+
				"remove it, or if it is data, pass --missing %[1]s", quote(text), quote(name))
		}
	}
	return nil
}

// isRule reports the line of dashes that Markdown and SQL shells print.
func isRule(row []Cell) bool {
	return len(firstText(row)) >= 3 &&
		!slices.ContainsFunc(row, func(c Cell) bool { return strings.Trim(c.text(), "-=+:") != "" })
}

func isSingleColumn(names []string, rows []gridRow) bool {
	used := make(map[int]bool)
	for j, name := range names {
		if name != "" {
			used[j] = true
		}
	}
	for _, r := range rows {
		for j, c := range r.classes {
			if c != blankCell {
				used[j] = true
			}
		}
	}
	return len(used) == 1
}

// headerNames returns a name for each column of the rows under the header.
func (b *Builder) headerNames(rows []gridRow) []string {
	var names []string
	for _, cell := range b.grid.header {
		names = append(names, cell.text())
	}
	if b.delimiter == 0 {
		return names
	}
	// NumPy and gnuplot write the header as a comment.
	if rest, ok := strings.CutPrefix(names[0], "# "); ok && !strings.HasPrefix(Fold(rest), "of ") {
		names[0] = trim(rest)
	} else if names[0] == "#" && b.delimiter == spaces && len(rows) > 0 && len(rows[0].cells) == len(names)-1 {
		names = names[1:]
	}
	if hasUnheadedRowNames(rows, len(names), b.delimiter) {
		names = slices.Insert(names, 0, "")
	}
	return names
}

// hasUnheadedRowNames recognises R's write.table, whose header is one field short.
// An unquoted 1,234 in every row also makes one field too many, so between commas
// only row numbers are believed.
func hasUnheadedRowNames(rows []gridRow, width int, delimiter byte) bool {
	seen := make(map[string]bool)
	lastUsed := false
	for _, r := range rows {
		if r.filled == 0 {
			continue
		}
		name := r.cells[0].text()
		if len(r.cells) != width+1 || seen[name] || delimiter == ',' && name != formatNumber(float64(len(seen)+1)) {
			return false
		}
		seen[name] = true
		lastUsed = lastUsed || r.classes[width] != blankCell
	}
	return lastUsed && len(seen) > 1
}

// addBelowHeader sorts a row into data, a gap or a remark.
func (b *Builder) addBelowHeader(line int, row []Cell) error {
	g := &b.grid
	first, filled := -1, 0 // counted up to 3
	for j := 0; j < len(row) && filled < 3; j++ {
		if !row[j].isBlank() {
			if filled++; filled == 1 {
				first = j
			}
		}
	}
	isShort := b.delimiter != 0 && len(row) < g.least
	switch {
	case g.single && filled == 0:
		g.gaps++
		return b.addData(line, nil)
	case filled == 0:
		g.afterGap = true
		if len(b.opts.Specs) == 0 || isShort {
			g.empty++
			return nil
		}
		g.tail++
		return b.addData(line, nil)
	case isComment(row[first].Text) && (isShort || b.delimiter == spaces && len(row) != len(b.columns)):
		g.comments++
		return nil
	case !g.single && g.repeatsHeader(row):
		g.repeats++
		return nil
	}

	if isShort && g.shortRow == nil {
		g.shortRow = b.widthError(line, len(row))
	}
	isSparse := filled < 3 && 2*filled <= g.least && !g.single
	switch {
	case (isShort || g.afterGap) && isSparse && first <= g.left &&
		b.hasRowsAbove(g.tail) && classify(row[first]) == textCell:
		g.tail++
		g.tailNotes++
	case g.shortRow != nil:
		return g.shortRow
	default:
		g.tail, g.tailNotes, g.afterGap = 0, 0, false
	}
	if err := b.widen(line, row); err != nil {
		return err
	}
	return b.addData(line, row)
}

func isComment(text []byte) bool { return len(text) > 0 && text[0] == '#' }

// repeatsHeader finds the headers that are left where files were joined.
func (g *grid) repeatsHeader(row []Cell) bool {
	if len(row) != len(g.header) {
		return false
	}
	for j := range row {
		// A byte-order mark may have come along.
		if row[j].IsNumber || !bytes.Equal(bytes.TrimPrefix(row[j].Text, []byte("\ufeff")), g.header[j].Text) {
			return false
		}
	}
	return slices.ContainsFunc(row, func(c Cell) bool { return classify(c) == textCell })
}

// widen makes room for cells beyond the last column. In text they mean that a
// delimiter has split a cell, and shifted those after it.
func (b *Builder) widen(line int, row []Cell) error {
	for j := len(b.columns); j < len(row); j++ {
		if row[j].isBlank() {
			continue
		}
		if b.delimiter != 0 {
			return b.widthError(line, len(row))
		}
		for len(b.columns) <= j {
			if err := b.addColumn(""); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Builder) widthError(line, fields int) error {
	remedy := "give every row a field for each column"
	if fields > len(b.columns) {
		remedy = "quote any cell that holds " + quote(string(b.delimiter))
	}
	return b.errorAt(line, "the row has %s, but line %d has %d; %s, or pass --delimiter or --skip if the file was misread",
		plaintext.Counted(fields, "field"), b.grid.headLine, len(b.columns), remedy)
}
