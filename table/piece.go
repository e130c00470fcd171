package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// An extent bounds a piece of a table: its rows, its cells and the bytes of their text.
type extent struct{ rows, cells, bytes int }

var (
	whole = extent{math.MaxInt, math.MaxInt, math.MaxInt}
	// chunk is enough rows to judge a column by, and a few megabytes.
	chunk = extent{rows: 1 << 16, cells: 1 << 19, bytes: 8 << 20}
)

func (e extent) rowsOf(width int) int { return min(e.rows, e.cells/max(width, 1)) }

func (e extent) isFilledBy(rows, width, bytes int) bool {
	return rows > 0 && (rows >= e.rows || rows*width >= e.cells || bytes >= e.bytes)
}

// A piece is successive rows as their file spelled them, with named columns.
type piece struct {
	columns     []*draft
	rows, bytes int
	origin      origin
	source      Source // with the notes that are new since the piece before
	delimiter   byte
	urgent      bool // it must not wait for more rows
	last        bool // no rows follow it
}

// A cutter is the state of handing a Builder's rows on in pieces.
type cutter struct {
	size extent
	emit func(*piece) error

	shown []*draft // the columns of the first piece
	bytes int      // of text in the rows in hand

	count, previous int   // the pieces so far, and the rows of the last
	rows            int64 // in all of them
	notes           int   // that they carried
}

// EndBatch tells the Builder that the format has no more rows at hand. Where they
// are questions to a model that come through a pipe, [Options.ReadChunks] yields
// them now, so that the sender can wait for the answers.
func (b *Builder) EndBatch() error {
	if !b.live || b.pieces.size == whole || b.rows == 0 {
		return nil
	}
	return b.cut(true)
}

// cut hands on the rows in hand.
func (b *Builder) cut(more bool) error {
	c := &b.pieces
	b.flush()
	settleColumns := b.checkLateColumns
	if c.count == 0 {
		settleColumns = b.chooseColumns
	}
	if err := settleColumns(); err != nil {
		return err
	}
	p := &piece{rows: b.rows, bytes: c.bytes, origin: b.origin, source: b.source, delimiter: b.delimiter, urgent: more}
	p.source.Notes = slices.Clone(b.source.Notes[c.notes:])
	for _, d := range c.shown {
		p.columns = append(p.columns, &draft{cells: d.cells, name: d.name, rowNames: d.rowNames, declared: d.declared})
	}
	p.addPartitions(b.partitions)

	for j, d := range b.columns {
		if more && !b.named {
			d.remember(j == b.grid.left)
		}
		d.cells = cells{}
	}
	c.count++
	c.previous = b.rows
	c.rows += int64(b.rows)
	c.notes = len(b.source.Notes)
	c.bytes = 0
	b.rows = 0
	b.origin = origin{}
	return c.emit(p)
}

// chooseColumns decides, at the first piece, which columns the table has.
func (b *Builder) chooseColumns() error {
	if err := b.addPlannedColumns(); err != nil {
		return err
	}
	var err error
	b.pieces.shown, err = b.nameColumns()
	if err == nil && len(b.pieces.shown) == 0 {
		return errors.New("the file holds no table; check that it is the right one, and was saved")
	}
	return err
}

// checkLateColumns deals with values in columns that the first piece lacked.
func (b *Builder) checkLateColumns() error {
	if len(b.columns) == len(b.pieces.shown) {
		return nil
	}
	shown := make(map[*draft]bool)
	for _, d := range b.pieces.shown {
		shown[d] = true
	}
	for j, d := range b.columns {
		switch {
		case shown[d] || d.leftOut || d.isEmpty():
		case b.pass.found != nil:
			d.filledLater = true
		default:
			if err := b.leaveOutLateColumn(j); err != nil {
				return err
			}
		}
	}
	return nil
}

// leaveOutLateColumn does so if there is a model, and it can do without the column.
func (b *Builder) leaveOutLateColumn(j int) error {
	d := b.columns[j]
	line := b.origin.line(max(slices.IndexFunc(d.shapes, func(s shape) bool { return s != shapeBlank }), 0))
	what := "column " + quote(d.name)
	remedy := "give the first row that key too, with null as its value"
	if d.name == "" {
		what = fmt.Sprintf("column %d", j+1)
		remedy = "give it a name in the header"
	}
	isKnown := slices.ContainsFunc(b.opts.Specs, func(s Spec) bool { return Fold(s.Name) == Fold(d.name) })
	if isKnown || len(b.opts.Specs) == 0 || !b.source.Header {
		return b.errorAt(line, "%s has its first value here, after the first rows decided what the columns are; %s",
			what, remedy)
	}
	d.leftOut = true
	b.Notef("left out %s, which starts at line %d and is not one of the model's", what, line)
	return nil
}
