package table

import "strings"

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
	if g.tailNotes > 0 || 1 < g.tail && g.tail < b.rows {
		b.truncate(b.rows - g.tail)
		g.empty += g.tail - g.tailNotes
		if g.tailNotes > 0 {
			b.Notef("skipped %s of notes below the table", counted(g.tailNotes, "line"))
		}
	}
	if label := b.totalLabel(); label != "" {
		b.Notef("left out line %d, which starts with %s and sums up the table", b.origin.line(b.rows-1), quote(label))
		b.truncate(b.rows - 1)
	}
	if g.gaps > 0 {
		b.Notef("took %s for missing values, as there is only one column", counted(g.gaps, "blank row"))
	}
	for _, left := range []struct {
		count int
		what  string
	}{{g.empty, "empty row"}, {g.comments, "comment line"}, {g.repeats, "repeated header"}} {
		if left.count > 0 {
			b.Notef("left out %s", counted(left.count, left.what))
		}
	}
	return nil
}

func (b *Builder) truncate(rows int) {
	b.rows = rows
	for _, d := range b.columns {
		d.truncate(rows)
	}
}

var totalLabels = setOf("total", "totals", "grand total", "sum")

// totalLabel returns the label of the last row if that is a row of totals: it
// starts with such a word, which no other row does, and has no other text.
func (b *Builder) totalLabel() string {
	last, label := b.rows-1, ""
	if last < 2 || b.grid.single {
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
		case !totalLabels[strings.TrimSuffix(Fold(text), ":")]:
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
