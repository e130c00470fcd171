package table

import (
	"strings"

	"github.com/mixden/mixden/internal/plaintext"
)

// finishGrid drops what follows the table, and reports all that was left out.
func (b *Builder) finishGrid() error {
	g := &b.grid
	if !g.started {
		if len(g.sample) == 0 {
			return nil
		}
		if err := b.startGrid(); err != nil {
			return err
		}
	}
	b.flush()
	if g.tailNotes > 0 && b.columns[g.left].repeatsEarlierWord(b.rows-g.tail) {
		// A note does not start with one of the table's categories.
		if g.shortRow != nil {
			return g.shortRow
		}
		g.tail, g.tailNotes = 0, 0
	}
	// One empty row at the end is a question. Many are a spreadsheet's padding.
	if g.tailNotes > 0 || 1 < g.tail && b.hasRowsAbove(g.tail) {
		b.truncate(b.rows - g.tail)
		g.empty += g.tail - g.tailNotes
		if g.tailNotes > 0 {
			b.Notef("skipped %s of notes below the table", plaintext.Counted(g.tailNotes, "line"))
		}
	}
	if label := b.totalLabel(); label != "" {
		b.Notef("left out line %d, which starts with %s and sums up the table", b.origin.line(b.rows-1), quote(label))
		b.truncate(b.rows - 1)
	}
	if g.gaps > 0 {
		b.Notef("took %s for missing values, as there is only one column", plaintext.Counted(g.gaps, "blank row"))
	}
	for _, left := range []struct {
		count int
		what  string
	}{{g.empty, "empty row"}, {g.comments, "comment line"}, {g.repeats, "repeated header"}} {
		if left.count > 0 {
			b.Notef("left out %s", plaintext.Counted(left.count, left.what))
		}
	}
	return nil
}

// hasRowsAbove reports whether any row comes before the last n.
func (b *Builder) hasRowsAbove(n int) bool { return b.pieces.rows+int64(b.rows) > int64(n) }

// repeatsEarlierWord reports whether the rows from start on share a word with
// those before.
func (d *draft) repeatsEarlierWord(start int) bool {
	earlier := d.wordsBefore(start)
	for row := start; row < d.len(); row++ {
		if d.shapes[row] == shapeWord && (d.word(row) < earlier || d.earlier[d.words[d.word(row)]]) {
			return true
		}
	}
	return false
}

// remember keeps, of a piece's words, those that could tell a footer from data: the
// labels of totals, and in the column where notes start, a bounded number of any.
func (d *draft) remember(startsNotes bool) {
	const most, longest = 1 << 16, 100
	if d.earlier == nil {
		d.earlier = make(map[string]bool)
	}
	for _, word := range d.words {
		if len(word) <= longest && (startsNotes && len(d.earlier) < most || isTotalLabel(clean(word))) {
			d.earlier[word] = true
		}
	}
}

func (b *Builder) truncate(rows int) {
	b.rows = rows
	for _, d := range b.columns {
		d.truncate(rows)
	}
}

var totalLabels = setOf("total", "totals", "grand total", "sum")

func isTotalLabel(text string) bool {
	return len(text) <= len("grand total:") && totalLabels[strings.TrimSuffix(Fold(text), ":")]
}

// totalLabel returns the label of the last row if that is a row of totals: it
// starts with such a word, which no other row does, and has no other text.
func (b *Builder) totalLabel() string {
	last, label := b.rows-1, ""
	if last < 0 || !b.hasRowsAbove(2) || b.grid.single {
		return ""
	}
	for _, d := range b.columns {
		text := clean(d.text(last))
		switch {
		case text == "":
		case label != "":
			if classify(Cell{Text: []byte(text)}) == textCell {
				return ""
			}
		case !isTotalLabel(text):
			return ""
		default:
			if d.repeatsEarlierWord(last) {
				return ""
			}
			label = text
		}
	}
	return label
}
