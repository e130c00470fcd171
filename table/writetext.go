package table

import (
	"encoding/json"
	"io"
	"math"
	"strings"
	"unicode/utf8"
)

type csvEncoder struct {
	w         io.Writer
	delimiter byte
	started   bool
	lines     lineWriter
}

func (e *csvEncoder) Encode(t *Table) error {
	if !e.started {
		e.started = true
		var header []byte
		for _, c := range t.columns {
			header = append(appendCSV(header, c.Name()), e.delimiter)
		}
		header[len(header)-1] = '\n'
		if _, err := e.w.Write(header); err != nil {
			return err
		}
	}
	return e.lines.write(e.w, t, func(dst []byte, row int) []byte {
		start := len(dst)
		for i, c := range t.columns {
			if i > 0 {
				dst = append(dst, e.delimiter)
			}
			if c.Kind() != Number {
				dst = appendCSV(dst, c.Text(row))
			} else if value := c.floats[row]; math.IsInf(value, 1) {
				dst = append(dst, "Inf"...)
			} else if !math.IsNaN(value) {
				dst = appendNumber(dst, value)
			}
		}
		if len(dst) == start {
			dst = append(dst, `""`...) // most readers skip a blank line
		}
		return append(dst, '\n')
	})
}

func (e *csvEncoder) Close() error { return nil }

// appendCSV appends a text cell. It quotes every common delimiter, because a
// spreadsheet that splits on another one would find a cell that we never checked.
func appendCSV(dst []byte, text string) []byte {
	if isFormula(text) {
		text = "'" + text
	}
	if !strings.ContainsAny(text, ",;|\t\"\r\n") && trim(text) == text {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	dst = append(dst, strings.ReplaceAll(text, `"`, `""`)...)
	return append(dst, '"')
}

// isFormula reports whether a spreadsheet might evaluate the text.
func isFormula(text string) bool {
	if text != "" && (text[0] == '\t' || text[0] == '\r') {
		return true
	}
	text = trim(text)
	switch first, _ := utf8.DecodeRuneInString(text); first {
	case '=', '@', '＝', '＠', '＋', '－':
		return true
	case '+', '-':
		return len(text) > 1 && parseNumeral(text).fits == 0
	}
	return false
}

// A jsonEncoder writes an object for each row, on a line of its own.
type jsonEncoder struct {
	w       io.Writer
	array   bool // the objects stand in one array
	started bool // some row has been written
	lines   lineWriter
}

func (e *jsonEncoder) Encode(t *Table) error {
	keys := make([][]byte, len(t.columns))
	for i, c := range t.columns {
		keys[i] = append(appendJSON([]byte{','}, c.Name()), ':')
	}
	keys[0][0] = '{'
	err := e.lines.write(e.w, t, func(dst []byte, row int) []byte {
		if e.array && row == 0 && !e.started {
			dst = append(dst, "[\n"...)
		} else if e.array {
			dst = append(dst, ",\n"...)
		}
		for i, c := range t.columns {
			dst = appendJSONCell(append(dst, keys[i]...), c, row)
		}
		if e.array {
			return append(dst, '}')
		}
		return append(dst, "}\n"...)
	})
	e.started = e.started || t.Len() > 0
	return err
}

func (e *jsonEncoder) Close() error {
	if !e.array {
		return nil
	}
	end := "\n]\n"
	if !e.started {
		end = "[]\n"
	}
	_, err := io.WriteString(e.w, end)
	return err
}

func appendJSONCell(dst []byte, c *Column, row int) []byte {
	if c.Kind() != Number {
		if text := c.Text(row); text != "" {
			return appendJSON(dst, text)
		}
		return append(dst, "null"...)
	}
	// JSON has no infinity. Null would pass for a missing value, whereas Go,
	// Python and JavaScript all turn these strings back into the number.
	switch value := c.floats[row]; {
	case math.IsNaN(value):
		return append(dst, "null"...)
	case math.IsInf(value, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(value, -1):
		return append(dst, `"-Infinity"`...)
	default:
		return appendNumber(dst, value)
	}
}

func appendJSON(dst []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return append(dst, quoted...)
}
