package table

import (
	"fmt"
	"slices"
	"sync"
)

// A Builder receives the rows of a file from a [Format], and makes a table of
// them by the same rules for every format. If the format names its columns, each
// row is data. If not, the rows are a grid in which the Builder finds the table.
type Builder struct {
	opts       Options
	pass       *pass
	partitions []partition // that the file lies in
	source     Source
	home       *home
	origin     origin // of the rows in hand
	delimiter  byte   // 0 unless the file is delimited text
	size       int64  // of a text file, if known
	received   int64  // bytes of the file so far, before any unpacking
	parsed     int64  // bytes of text so far

	named    bool // the format names its columns, so every row is data
	columnar bool // and stores them apart, which compresses well
	grid     grid
	columns  []*draft
	rows     int    // in hand
	batch    []Cell // the last rows, one after another, not yet in columns
	spare    []Cell // the batch before, which may still be being parsed
	parsing  sync.WaitGroup

	pieces cutter
	live   bool // the rows come through a pipe, and each batch waits for its answer
}

// A draft is a column that is still being read.
type draft struct {
	cells
	name        string
	verbatim    bool
	rowNames    bool
	declared    Declared
	filledLater bool            // it has values after the first piece, though it may have none in it
	leftOut     bool            // it came too late to be in the table
	earlier     map[string]bool // some words of the pieces before
}

func blankDraft(name string, rows int) *draft {
	d := &draft{name: name}
	for range rows {
		d.addBlank()
	}
	return d
}

func (d *draft) isUnused() bool { return !d.filledLater && d.isEmpty() }

// AddColumn adds a named column, which is blank in any earlier rows.
func (b *Builder) AddColumn(name string) error {
	b.named = true
	b.columnar = true
	b.home.lineless = true
	b.source.Header = true
	return b.addColumn(trim(name))
}

// Declared is what a column's type says that its cells do not show.
type Declared struct {
	Durations  bool   // the numbers are seconds
	Categories bool   // the cells are labels, even if they look like numbers
	Zone       string // the IANA name of the zone whose calendar the times follow; any other name is ignored
}

// AddDeclaredColumn is AddColumn for a format whose columns have types.
func (b *Builder) AddDeclaredColumn(name string, declared Declared) error {
	if err := b.AddColumn(name); err != nil {
		return err
	}
	if _, err := loadZone(declared.Zone); err != nil || declared.Zone == "UTC" {
		declared.Zone = ""
	}
	b.columns[len(b.columns)-1].declared = declared
	return nil
}

// LeaveOutColumn tells the user of a column whose type is unsupported.
func (b *Builder) LeaveOutColumn(name, holds string) {
	b.noteOnce(fmt.Sprintf("left out column %s, which holds an unsupported type: %s", quote(name), holds))
}

func (b *Builder) addColumn(name string) error {
	if len(b.columns) == MaxColumns {
		return fmt.Errorf("the table has more than the limit of %d columns; save only those that you need", MaxColumns)
	}
	if err := b.checkSize(b.rows, len(b.columns)+1); err != nil {
		return err
	}
	b.flush()
	// A column with no name yet may turn out to be one of those to keep.
	key := Fold(name)
	d := blankDraft(name, b.rows)
	d.verbatim = slices.ContainsFunc(b.opts.Verbatim, func(kept string) bool {
		return Fold(kept) == key || name == "" && (Fold(kept) == positionalName(len(b.columns)) || len(b.opts.Specs) > 0)
	})
	b.columns = append(b.columns, d)
	return nil
}

// Add adds the row that is at a line, or at a row number, counted from 1. The
// slice may be used again, but the bytes of its texts must not change.
func (b *Builder) Add(line int, row []Cell) error {
	for j := range row {
		if len(row[j].Text) > MaxCellBytes {
			row[j] = overlongCell
		}
		b.pieces.bytes += len(row[j].Text)
	}
	if b.named {
		return b.addData(line, row)
	}
	return b.addToGrid(line, row)
}

// SetSheet records which sheet of a workbook is being read.
func (b *Builder) SetSheet(name string) { b.source.Sheet = name }

// Notef tells the user of something that was left out or changed.
func (b *Builder) Notef(format string, args ...any) {
	const most = 100
	if n := len(b.source.Notes); n < most {
		b.source.Notes = append(b.source.Notes, fmt.Sprintf(format, args...))
	} else if n == most {
		b.source.Notes = append(b.source.Notes, "further notes are not shown")
	}
}

// noteOnce is for a note that every file of a table would repeat.
func (b *Builder) noteOnce(note string) {
	if !b.pass.noted[note] {
		b.pass.noted[note] = true
		b.Notef("%s", note)
	}
}

func (b *Builder) errorAt(line int, format string, args ...any) error {
	return &lineError{b.home.at(line), fmt.Sprintf(format, args...)}
}

// checkSize stops a small, sparse file from describing an enormous table.
func (b *Builder) checkSize(rows, columns int) error {
	limit := max(MaxUnpacked(0), maxCellsPerByte*max(b.received, b.parsed))
	if b.columnar {
		limit = MaxUnpacked(b.received)
	}
	if (b.pieces.rows+int64(rows))*int64(columns) > limit {
		return fmt.Errorf("the table has over %d cells, the limit for a file of its size; "+
			"remove the stray cells or keys, or save it as CSV", limit)
	}
	return nil
}

// addData adds a row of the table itself, padded or cut to its width.
func (b *Builder) addData(line int, row []Cell) error {
	// The rows in hand are surely data once a row that is no footnote follows them.
	if b.grid.tail == 0 && b.pieces.size.isFilledBy(b.rows, len(b.columns), b.pieces.bytes) {
		if err := b.cut(true); err != nil {
			return err
		}
	}
	width := len(b.columns) // which the first cut can add to
	if err := b.checkSize(b.rows+1, width); err != nil {
		return err
	}
	b.batch = append(b.batch, row[:min(len(row), width)]...)
	for range width - len(row) {
		b.batch = append(b.batch, Cell{})
	}
	b.origin.add(b.rows, line, b.home)
	b.rows++
	const batchCells = 1 << 15 // enough to repay waking a core, and still in cache
	if len(b.batch) >= batchCells {
		b.dispatch()
	}
	return nil
}

// dispatch waits for the batch before this one, and has this one parsed while the
// next is being cut. Columns share nothing, so they are parsed on all cores.
func (b *Builder) dispatch() {
	b.parsing.Wait()
	if len(b.batch) == 0 {
		return
	}
	batch := b.batch
	columns := b.columns
	rows := b.rows
	room := b.expectedRows()
	b.batch = b.spare[:0]
	b.spare = batch
	b.parsing.Go(func() {
		inParallel(len(columns), func(j int) {
			if cap(columns[j].values) < rows {
				columns[j].reserve(room)
			}
			columns[j].parse(batch[j:], len(columns))
		})
	})
}

// flush brings the columns up to date.
func (b *Builder) flush() {
	b.dispatch()
	b.parsing.Wait()
}

func (d *draft) parse(batch []Cell, stride int) {
	local := d.cells // neighbouring drafts share cache lines
	for i := 0; i < len(batch); i += stride {
		switch cell := &batch[i]; {
		case cell.IsNumber:
			local.addNumber(cell.Number)
		case cell.unreadable:
			local.addUnreadable(cell.Text)
		case d.verbatim:
			local.addWord(cell.Text)
		default:
			local.addText(cell.Text)
		}
	}
	d.cells = local
}

// expectedRows is the room to make in each column. Columns that grow by steps
// leave as much garbage as data, so a file's size is used to get there at once.
func (b *Builder) expectedRows() int {
	const enough = 256 << 10 // bytes, to judge the length of a row by
	if b.pieces.previous >= b.rows {
		return b.pieces.previous
	}
	if b.size == 0 || b.parsed < enough || b.pieces.count > 0 {
		return b.rows + b.rows/2
	}
	all := int(1.1 * float64(b.rows) * float64(max(b.size, b.parsed)) / float64(b.parsed))
	return min(all, max(b.pieces.size.rowsOf(len(b.columns))+1, b.rows+b.rows/2))
}

// finish is called after the last row.
func (b *Builder) finish() error {
	if !b.named {
		if err := b.finishGrid(); err != nil {
			return err
		}
	}
	if err := b.cut(false); err != nil {
		return err
	}
	b.recordLateColumns()
	return nil
}
