package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
)

// decodeJSON reads one object for each row. It also accepts objects that span
// lines or stand in one array, and Python's NaN and Infinity, which is why it
// walks objects itself and leaves only strings to encoding/json.
func (b *Builder) decodeJSON(w *window) error {
	d := jsonDecoder{b: b, exact: make(map[string]int), folded: make(map[string]int)}
	b.named = true
	b.source.Header = true
	for {
		object, err := d.nextObject(w)
		if object == nil {
			return err
		}
		line := w.line
		w.consume(len(object), countLines(object))
		if d.rows == 0 && !d.inArray {
			object = bytes.Clone(object) // the window may move on
			if isFrame, err := d.addIfFrame(w, object); isFrame || err != nil {
				return err
			}
		}
		if err := d.addRow(line, object); err != nil {
			return err
		}
	}
}

// skipSeparators moves the window to the next thing that is not a space or a comma, or to the end.
func skipSeparators(w *window) error {
	for {
		n := len(w.data) - len(bytes.TrimLeft(w.data, " \t\r\n,\ufeff"))
		w.consume(n, countLines(w.data[:n]))
		if len(w.data) >= len("\ufeff") || w.eof {
			return nil
		}
		if err := w.more(); err != nil {
			return err
		}
	}
}

// nextObject moves the window to the next row's object, and returns it. It is nil after the last.
func (d *jsonDecoder) nextObject(w *window) ([]byte, error) {
	for {
		if err := skipSeparators(w); err != nil {
			return nil, err
		}
		switch {
		case len(w.data) == 0 && d.inArray:
			return nil, errors.New("the JSON array is never closed, so the file may be cut short; copy it again")
		case len(w.data) == 0:
			return nil, nil
		case w.data[0] == '[' && !d.inArray, w.data[0] == ']' && d.inArray:
			d.inArray = !d.inArray
			w.consume(1, 0)
			continue
		case w.data[0] != '{':
			text, _, _ := bytes.Cut(w.data, []byte{'\n'})
			return nil, d.b.errorAt(w.line, `%s is not a JSON object; write each row as {"name": value, ...}`,
				quote(string(text)))
		}
		if n := valueEnd(w.data); n > 0 {
			return w.data[:n], nil
		}
		if w.eof {
			return nil, d.b.errorAt(w.line, "the JSON object that starts here is never closed; complete it or remove it")
		}
		if len(w.data) >= MaxLineBytes && d.rows == 0 {
			return nil, Unsupported(fmt.Sprintf("one JSON object of over %d MiB", MaxLineBytes>>20),
				`write an object for each row, as pandas does with orient="records"`)
		}
		if err := w.more(); err != nil {
			return nil, err
		}
	}
}

// valueEnd returns the length of the string, array or object at the start of
// data, or 0 if it does not end there.
func valueEnd(data []byte) int {
	depth, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
		if depth == 0 && !inString {
			if i == 0 {
				return 0
			}
			return i + 1
		}
	}
	return 0
}

type jsonDecoder struct {
	b       *Builder
	exact   map[string]int // columns by key
	folded  map[string]int
	row     []Cell
	setAt   []int // for each column, the last row that had its key
	rows    int
	inArray bool
	rest    []byte // of the current object
}

func (d *jsonDecoder) addRow(line int, object []byte) error {
	clear(d.row)
	d.rows++
	d.rest = object
	if err := d.object(nil); err != nil {
		return d.b.errorAt(line, "%v", err)
	}
	return d.b.Add(line, d.row)
}

// accept consumes c, if it is next.
func (d *jsonDecoder) accept(c byte) bool {
	ok := d.next() == c
	if ok {
		d.rest = d.rest[1:]
	}
	return ok
}

func (d *jsonDecoder) next() byte {
	if d.rest = bytes.TrimSpace(d.rest); len(d.rest) == 0 {
		return 0
	}
	return d.rest[0]
}

func (d *jsonDecoder) syntaxError() error {
	return fmt.Errorf("the JSON is not valid at %s; correct it", quote(string(d.rest)))
}

// object sets a cell for each member. A nested member's column is "outer.inner".
func (d *jsonDecoder) object(prefix []byte) error {
	const longestPrefix = 1000
	if len(prefix) > longestPrefix {
		return errors.New("objects are nested too deeply to be a table; flatten them")
	}
	d.accept('{')
	for !d.accept('}') {
		key, ok := d.text()
		if !ok || !d.accept(':') {
			return d.syntaxError()
		}
		if prefix != nil {
			key = append(bytes.Clone(prefix), key...)
		}
		if err := d.member(key); err != nil {
			return err
		}
		if !d.accept(',') && d.next() != '}' {
			return d.syntaxError()
		}
	}
	return nil
}

func (d *jsonDecoder) member(key []byte) error {
	var cell Cell
	ok := false
	switch d.next() {
	case '{':
		return d.object(append(bytes.Clone(key), '.'))
	case '[':
		n := valueEnd(d.rest)
		cell.Text, d.rest, ok = d.rest[:n], d.rest[n:], n > 0
	case '"':
		cell.Text, ok = d.text()
	default:
		cell, ok = d.literal()
	}
	if !ok {
		return d.syntaxError()
	}
	j, err := d.column(key)
	if err != nil {
		return err
	}
	if d.setAt[j] == d.rows {
		return fmt.Errorf("the key %s occurs twice in one object; remove one", quote(string(key)))
	}
	d.row[j], d.setAt[j] = cell, d.rows
	return nil
}

func (d *jsonDecoder) text() ([]byte, bool) {
	if d.next() != '"' {
		return nil, false
	}
	n := valueEnd(d.rest)
	if n == 0 {
		return nil, false
	}
	text := d.rest[1 : n-1]
	if bytes.IndexByte(text, '\\') >= 0 {
		var unescaped string
		if json.Unmarshal(d.rest[:n], &unescaped) != nil {
			return nil, false
		}
		text = []byte(unescaped)
	}
	d.rest = d.rest[n:]
	return text, true
}

func (d *jsonDecoder) literal() (cell Cell, ok bool) {
	n := max(bytes.IndexAny(d.rest, ",} \t\r\n"), 0)
	switch text := d.rest[:n]; string(text) {
	case "null", "NaN":
	case "true", "false":
		cell.Text = text
	default:
		value, err := strconv.ParseFloat(string(text), 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return Cell{}, false
		}
		if cell = (Cell{Number: value, IsNumber: true}); n > exactDigits && !bytes.ContainsAny(text, ".eE") {
			cell = Cell{Text: text} // an id, which a float64 would round
		}
	}
	d.rest = d.rest[n:]
	return cell, true
}

// column finds or adds a key's column. Keys that match by Fold are one column,
// unless one object has both.
func (d *jsonDecoder) column(key []byte) (int, error) {
	if j, ok := d.exact[string(key)]; ok {
		return j, nil
	}
	name := string(key)
	j, ok := d.folded[Fold(name)]
	if !ok || d.setAt[j] == d.rows {
		j = len(d.row)
		if j == len(d.b.columns) { // or else a scan has added it
			if err := d.b.addColumn(trim(name)); err != nil {
				return 0, err
			}
		}
		d.row = append(d.row, Cell{})
		d.setAt = append(d.setAt, 0)
		d.folded[Fold(name)] = j
	}
	d.exact[name] = j
	return j, nil
}
