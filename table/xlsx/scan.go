package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// The limits of a sheet.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
	maxDepth   = 100 // of its XML
)

// A scanner streams the rows of a sheet.
type scanner struct {
	io.Closer
	xml   *xml.Decoder
	depth int
	err   error

	line   int // of the current row, from 1
	hidden bool
	cells  []storedCell

	merged string // the first range that is merged across rows
}

// A storedCell is a cell as its sheet holds it.
type storedCell struct {
	column     int // from 1
	kind       string
	style      int
	value      string
	hasValue   bool // even an empty one
	hasFormula bool
}

func (c storedCell) isNumber() bool { return c.kind == "" || c.kind == "n" }

func (w *workbook) scan(s sheet) (*scanner, error) {
	decoder, part, err := w.open(s.part)
	if err != nil {
		return nil, err
	}
	return &scanner{Closer: part, xml: decoder}, nil
}

// next reads a row, and reports whether there was one.
func (s *scanner) next() bool {
	s.cells = s.cells[:0]
	for s.err == nil {
		token, err := s.xml.Token()
		if errors.Is(err, io.EOF) {
			return false
		}
		s.err = err
		switch t := token.(type) {
		case xml.StartElement:
			s.err = s.start(t)
		case xml.EndElement:
			s.depth--
			if t.Name.Local == "row" {
				return true
			}
		}
	}
	return false
}

func (s *scanner) start(element xml.StartElement) error {
	name := element.Name.Local
	if len(s.cells) > 0 && (name == "v" || name == "is") {
		return s.readValue(element)
	}
	s.depth++
	switch {
	case s.depth > maxDepth:
		return errors.New("its XML is nested too deeply")
	case name == "row":
		return s.startRow(element)
	case name == "c":
		return s.startCell(element)
	case name == "f" && len(s.cells) > 0:
		s.cells[len(s.cells)-1].hasFormula = true
	case name == "mergeCell" && s.merged == "":
		area := attribute(element, "ref")
		from, to, isArea := strings.Cut(area, ":")
		if isArea && strings.TrimLeft(from, letters) != strings.TrimLeft(to, letters) {
			s.merged = area
		}
	}
	return nil
}

// readValue reads an element to its end.
func (s *scanner) readValue(element xml.StartElement) error {
	c := &s.cells[len(s.cells)-1]
	c.hasValue = true
	if element.Name.Local == "v" {
		return s.xml.DecodeElement(&c.value, &element)
	}
	var inline richText
	err := s.xml.DecodeElement(&inline, &element)
	c.value = inline.String()
	return err
}

func (s *scanner) startRow(element xml.StartElement) error {
	line := s.line + 1
	if r := attribute(element, "r"); r != "" {
		line, _ = strconv.Atoi(r)
	}
	if line <= s.line || line > maxRows {
		return fmt.Errorf("the row after row %d is out of order", s.line)
	}
	s.line = line
	s.hidden = isTrue(attribute(element, "hidden"))
	return nil
}

func (s *scanner) startCell(element xml.StartElement) error {
	previous := 0
	if len(s.cells) > 0 {
		previous = s.cells[len(s.cells)-1].column
	}
	c := storedCell{column: previous + 1, kind: attribute(element, "t")}
	if r := attribute(element, "r"); r != "" {
		c.column = columnOf(r)
	}
	if c.column <= previous || c.column > maxColumns {
		return fmt.Errorf("a cell of row %d is out of order", s.line)
	}
	var err error
	if style := attribute(element, "s"); style != "" {
		c.style, err = strconv.Atoi(style)
	}
	s.cells = append(s.cells, c)
	return err
}

const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// columnOf returns the column of a cell such as AB12, from 1.
func columnOf(cell string) int {
	column := 0
	for _, letter := range strings.ToUpper(cell) {
		if letter < 'A' || letter > 'Z' || column > maxColumns {
			break
		}
		column = len(letters)*column + int(letter-'A') + 1
	}
	return column
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
