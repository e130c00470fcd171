package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A scanner streams the type and the style of a sheet's cells, beside excelize,
// which streams their values. To give types and styles, excelize would load the
// whole sheet with every gap filled in; its stream also ends in silence at
// broken XML, which the scanner reports.
type scanner struct {
	io.Closer
	xml   *xml.Decoder
	depth int
	err   error

	line  int // of the current row, from 1
	cells []cellInfo

	unsaved string // the first cell whose formula has no value
	merged  string // the first range that is merged across rows
}

const maxDepth = 100

type cellInfo struct {
	column     int // from 1
	kind       string
	style      int
	hasValue   bool
	hasFormula bool
}

func (c cellInfo) isNumber() bool { return c.kind == "" || c.kind == "n" }

func (w workbook) scan(sheet string) (*scanner, error) {
	part, err := w.openSheet(sheet)
	if err != nil {
		return nil, err
	}
	return &scanner{Closer: part, xml: xml.NewDecoder(part)}, nil
}

const workbookLinks = "_rels/workbook.xml.rels"

// openSheet follows the workbook's link to a sheet's XML.
func (w workbook) openSheet(sheet string) (io.ReadCloser, error) {
	id := ""
	for _, s := range w.WorkBook.Sheets.Sheet {
		if s.Name == sheet {
			id = s.ID
		}
	}
	for _, part := range w.archive.File {
		dir, ok := strings.CutSuffix(part.Name, workbookLinks)
		if !ok {
			continue
		}
		r, err := part.Open()
		if err != nil {
			return nil, err
		}
		var links struct {
			Relationship []struct {
				ID     string `xml:"Id,attr"`
				Target string `xml:",attr"`
			}
		}
		if err := errors.Join(xml.NewDecoder(r).Decode(&links), r.Close()); err != nil {
			return nil, err
		}
		for _, link := range links.Relationship {
			if link.ID == id && path.IsAbs(link.Target) {
				return w.archive.Open(link.Target[1:])
			} else if link.ID == id {
				return w.archive.Open(path.Join(dir, link.Target))
			}
		}
	}
	return nil, fmt.Errorf("sheet %q is missing", sheet)
}

// next reads a row, and reports whether there was one.
func (s *scanner) next() bool {
	s.cells = s.cells[:0]
	inValue := false
	for s.err == nil {
		token, err := s.xml.Token()
		if errors.Is(err, io.EOF) {
			return false
		}
		s.err = err
		last := len(s.cells) - 1
		switch t := token.(type) {
		case xml.StartElement:
			inValue = t.Name.Local == "v" || t.Name.Local == "t"
			s.err = s.start(t)
			if s.depth++; s.depth > maxDepth {
				s.err = errors.New("its XML is nested too deeply")
			}
		case xml.CharData:
			if inValue && last >= 0 {
				s.cells[last].hasValue = true
			}
		case xml.EndElement:
			inValue = false
			s.depth--
			if t.Name.Local == "row" {
				return true
			}
			if t.Name.Local == "c" && last >= 0 && s.unsaved == "" {
				if c := s.cells[last]; c.hasFormula && !c.hasValue && c.isNumber() {
					s.unsaved, _ = excelize.CoordinatesToCellName(c.column, s.line)
				}
			}
		}
	}
	return false
}

func (s *scanner) start(element xml.StartElement) (err error) {
	switch element.Name.Local {
	case "row":
		line := s.line + 1
		if r := attribute(element, "r"); r != "" {
			line, _ = strconv.Atoi(r)
		}
		if line <= s.line || line > excelize.TotalRows {
			return fmt.Errorf("the row after row %d is out of order", s.line)
		}
		s.line = line
	case "c":
		previous := 0
		if len(s.cells) > 0 {
			previous = s.cells[len(s.cells)-1].column
		}
		c := cellInfo{column: previous + 1, kind: attribute(element, "t")}
		if r := attribute(element, "r"); r != "" {
			if c.column, _, err = excelize.CellNameToCoordinates(r); err != nil {
				return err
			}
		}
		if c.column <= previous || c.column > excelize.MaxColumns {
			return fmt.Errorf("a cell of row %d is out of order", s.line)
		}
		if style := attribute(element, "s"); style != "" {
			c.style, err = strconv.Atoi(style)
		}
		s.cells = append(s.cells, c)
	case "f":
		if len(s.cells) > 0 {
			s.cells[len(s.cells)-1].hasFormula = true
		}
	case "mergeCell":
		ref := attribute(element, "ref")
		from, to, _ := strings.Cut(ref, ":")
		_, top, _ := excelize.SplitCellName(from)
		_, bottom, _ := excelize.SplitCellName(to)
		if s.merged == "" && bottom > top {
			s.merged = ref
		}
	}
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
