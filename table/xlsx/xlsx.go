package xlsx

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/mixden/mixden/table"
)

func init() {
	table.RegisterFormat(table.Format{Name: "xlsx", Magic: "PK\x03\x04", Decode: decode})
}

// A workbook is one file, open both in excelize and as the archive that it is.
type workbook struct {
	*excelize.File
	archive  *zip.Reader
	maxCells int64
}

func damaged(err error) error {
	return fmt.Errorf("the workbook is damaged (%w); save it again", err)
}

func decode(b *table.Builder, file io.ReaderAt, size int64, opts table.Options) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return damaged(err)
	}
	limit := table.MaxUnpacked(size)
	if err := checkArchive(archive, limit); err != nil {
		return err
	}
	// With equal limits, excelize puts nothing in temporary files.
	f, err := excelize.OpenReader(io.NewSectionReader(file, 0, size),
		excelize.Options{RawCellValue: true, UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return damaged(err)
	}
	defer f.Close()

	w := workbook{File: f, archive: archive, maxCells: limit}
	sheet, err := w.chooseSheet(b, opts.Sheet)
	if err != nil {
		return err
	}
	b.SetSheet(sheet)
	return w.readSheet(b, sheet)
}

// checkArchive trusts the sizes that the archive states, as archive/zip enforces them.
func checkArchive(archive *zip.Reader, limit int64) error {
	left, isWorkbook := uint64(limit), false
	for _, part := range archive.File {
		if part.UncompressedSize64 > left {
			return fmt.Errorf("the workbook unpacks to over %d bytes, the limit for its size; if it is genuine, save it as CSV", limit)
		}
		left -= part.UncompressedSize64
		isWorkbook = isWorkbook || strings.HasSuffix(part.Name, workbookLinks)
	}
	if !isWorkbook {
		return errors.New("this zip archive is not an xlsx workbook; unpack it, or save it as xlsx or CSV")
	}
	return nil
}

// chooseSheet returns the sheet that was asked for by name or number. By default
// it passes over hidden sheets, empty ones and cover pages.
func (w workbook) chooseSheet(b *table.Builder, asked string) (string, error) {
	sheets := w.GetSheetList()
	if asked != "" {
		for _, sheet := range sheets {
			if table.Fold(sheet) == table.Fold(asked) {
				return sheet, nil
			}
		}
		if n, err := strconv.Atoi(asked); err == nil && 1 <= n && n <= len(sheets) {
			return sheets[n-1], nil
		}
		return "", fmt.Errorf("there is no sheet %q; pass --sheet one of %q", asked, sheets)
	}

	best, most := "", empty
	var used []string
	for _, sheet := range sheets {
		if visible, _ := w.GetSheetVisible(sheet); !visible {
			continue
		}
		content, err := w.glance(sheet)
		if err != nil {
			return "", damaged(err)
		}
		if content > empty {
			used = append(used, sheet)
		}
		if content > most {
			best, most = sheet, content
		}
	}
	if best == "" {
		return "", errors.New("every visible sheet is empty; check the file, or name a hidden sheet with --sheet")
	}
	if len(used) > 1 {
		b.Notef("read the sheet %q of %q; --sheet picks another", best, used)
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

func (w workbook) glance(sheet string) (content, error) {
	const enough = 200 // rows
	s, err := w.scan(sheet)
	if err != nil {
		return empty, err
	}
	defer s.Close()
	found, wide, numeric := empty, 0, 0
	for range enough {
		if !s.next() {
			break
		}
		filled, numbers := 0, 0
		for _, c := range s.cells {
			if c.hasValue {
				filled++
				found = someCells
			}
			if c.hasValue && c.isNumber() {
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

func (w workbook) readSheet(b *table.Builder, sheet string) error {
	s, err := w.scan(sheet)
	if err != nil {
		return damaged(err)
	}
	defer s.Close()
	rows, err := w.Rows(sheet)
	if err != nil {
		return damaged(err)
	}
	defer rows.Close()

	values := newInterpreter(w.File)
	var row []table.Cell
	var cells int64
	line, added := 0, 0
	for s.next() {
		for ; line < s.line; line++ {
			if !rows.Next() {
				return damaged(fmt.Errorf("row %d cannot be read", s.line))
			}
		}
		texts, err := rows.Columns()
		if err != nil {
			return damaged(err)
		}
		if len(texts) == 0 {
			continue // so the formatted but empty rows at the end are never added
		}
		if cells += int64(len(texts)); cells > w.maxCells {
			return fmt.Errorf("the sheet spans over %d cells, the limit for a file of its size; clear the cells outside the table", w.maxCells)
		}
		row = append(row[:0], make([]table.Cell, len(texts))...)
		for _, c := range s.cells {
			if c.column <= len(texts) {
				row[c.column-1] = values.cell(texts[c.column-1], c)
			}
		}
		for added++; added < line; added++ {
			if err := b.Add(added, nil); err != nil {
				return err
			}
		}
		if err := b.Add(line, row); err != nil {
			return err
		}
	}
	if s.err != nil {
		return damaged(s.err)
	}
	if s.unsaved != "" {
		return fmt.Errorf("cell %s has a formula but no saved value; open the workbook in a spreadsheet and save it", s.unsaved)
	}
	if s.merged != "" {
		b.Notef("cells merged across rows, such as %s, give their value to the first row only", s.merged)
	}
	return nil
}
