package xlsx

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/mixden/mixden/table"
)

func init() {
	table.RegisterFormat(table.Format{Name: "xlsx", Magic: "PK\x03\x04", Decode: decode})
}

func decode(b *table.Builder, file io.ReaderAt, size int64, opts table.Options) error {
	w, err := openWorkbook(file, size)
	if err != nil {
		return err
	}
	var chosen sheet
	if opts.Sheet != "" {
		chosen, err = w.findSheet(opts.Sheet)
	} else {
		chosen, err = w.chooseSheet(b)
	}
	if err != nil {
		return err
	}
	b.SetSheet(chosen.name)
	return w.readSheet(b, chosen)
}

// findSheet returns the sheet that was asked for by name or number.
func (w *workbook) findSheet(asked string) (sheet, error) {
	var names []string
	for _, s := range w.sheets {
		if table.Fold(s.name) == table.Fold(asked) {
			return s, nil
		}
		names = append(names, s.name)
	}
	if n, err := strconv.Atoi(asked); err == nil && 1 <= n && n <= len(w.sheets) {
		return w.sheets[n-1], nil
	}
	return sheet{}, fmt.Errorf("there is no sheet %q; pass --sheet one of %q", asked, names)
}

// chooseSheet passes over hidden sheets, empty ones and cover pages.
func (w *workbook) chooseSheet(b *table.Builder) (sheet, error) {
	var best sheet
	var used []string
	most := empty
	for _, s := range w.sheets {
		if !s.visible {
			continue
		}
		content, err := w.glance(s)
		if err != nil {
			return sheet{}, damaged(err)
		}
		if content > empty {
			used = append(used, s.name)
		}
		if content > most {
			best = s
			most = content
		}
	}
	if most == empty {
		return sheet{}, errors.New("every visible sheet is empty; check the file, or name a hidden sheet with --sheet")
	}
	if len(used) > 1 {
		b.Notef("read the sheet %q of %q; --sheet picks another", best.name, used)
	}
	return best, nil
}

// content ranks sheets by how much they look like a table.
type content int

const (
	empty content = iota
	someCells
	someRows    // of several cells
	someNumbers // in such rows
)

func (w *workbook) glance(at sheet) (content, error) {
	const enough = 200 // rows
	s, err := w.scan(at)
	if err != nil {
		return empty, err
	}
	defer s.Close()
	found := empty
	var wide, numeric int // rows
	for rows := 0; rows < enough && s.next(); rows++ {
		var filled, numbers int
		for _, c := range s.cells {
			if !w.isFilled(c) {
				continue
			}
			found = someCells
			filled++
			if c.isNumber() {
				numbers++
			}
		}
		if filled > 1 {
			wide++
			numeric += min(numbers, 1)
		}
	}
	switch {
	case numeric > 1:
		found = someNumbers
	case wide > 1:
		found = someRows
	}
	return found, s.err
}

func (w *workbook) readSheet(b *table.Builder, at sheet) error {
	s, err := w.scan(at)
	if err != nil {
		return damaged(err)
	}
	defer s.Close()

	var row []table.Cell
	var cells int64
	var lastLine, hidden int
	for s.next() {
		row, err = w.appendRow(row[:0], s.cells)
		if err != nil {
			return damaged(fmt.Errorf("row %d: %w", s.line, err))
		}
		if len(row) == 0 {
			continue // so the formatted but empty rows at the end are never added
		}
		cells += int64(len(row))
		if cells > w.maxCells {
			return fmt.Errorf("the sheet spans over %d cells, the limit for a file of its size; "+
				"clear the cells outside the table", w.maxCells)
		}
		if err := addAfterGap(b, lastLine, s.line, row); err != nil {
			return err
		}
		lastLine = s.line
		if s.hidden {
			hidden++
		}
	}
	if s.err != nil {
		return damaged(s.err)
	}
	if hidden > 0 {
		b.Notef("the sheet hides or filters out %d of its rows, and they are read like the rest", hidden)
	}
	if s.merged != "" {
		b.Notef("cells merged across rows, such as %.30s, give their value to the first row only", s.merged)
	}
	return nil
}

// addAfterGap adds a row, and before it the empty ones that a sheet does not store.
func addAfterGap(b *table.Builder, lastLine, line int, row []table.Cell) error {
	for gap := lastLine + 1; gap < line; gap++ {
		if err := b.Add(gap, nil); err != nil {
			return err
		}
	}
	return b.Add(line, row)
}
