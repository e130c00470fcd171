package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/mixden/mixden/table"
)

// A rowList is a JSON array of objects. It is kept as text until the columns that
// matter are known, so that memory goes to those alone, and only up to the limit on rows.
type rowList struct{ text []byte }

func (l *rowList) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		l.text = bytes.Clone(data)
	}
	return nil
}

// A field is a key that every row must have.
type field struct {
	table.Spec
	// untyped is set for a column that the model doesn't read, whose values say what it is.
	untyped bool
}

// A reader turns one list of rows into a table.
type reader struct {
	list    string // its name in the request
	maxRows int
}

func (r reader) fault(row int, column, format string, args ...any) error {
	p := invalid("%s[%d]: column %q: %s", r.list, row, column, fmt.Sprintf(format, args...))
	p.Row, p.Column = &row, column
	return p
}

// read is stricter than a file's reader, since a program wrote the rows: each
// field must be there, with a value of its type, and only null is a missing value.
func (r reader) read(rows rowList, fields []field) (*table.Table, error) {
	cells, err := r.cells(rows, fields)
	if err != nil {
		return nil, err
	}
	columns := make([]*table.Column, len(fields))
	for i, f := range fields {
		if columns[i], err = r.column(f, cells[i]); err != nil {
			return nil, err
		}
	}
	return table.New(columns...)
}

// cells returns the JSON of each value: [field][row].
func (r reader) cells(rows rowList, fields []field) ([][]json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(rows.text))
	if token, _ := decoder.Token(); token != json.Delim('[') {
		return nil, invalid(`the body needs %q: [{"column": value, ...}, ...]`, r.list)
	}
	cells, object := make([][]json.RawMessage, len(fields)), map[string]json.RawMessage{}
	for row := 0; decoder.More(); row++ {
		if row == r.maxRows {
			return nil, excessive("%s is over the limit of %d rows; send fewer at a time", r.list, r.maxRows)
		}
		clear(object)
		if decoder.Decode(&object) != nil || object == nil {
			p := invalid(`%s[%d] is not an object; write each row as {"column": value, ...}`, r.list, row)
			p.Row = &row
			return nil, p
		}
		var folded map[string]json.RawMessage
		for i, f := range fields {
			cell := object[f.Name]
			if cell == nil {
				if folded == nil {
					folded = foldKeys(object, fields)
				}
				cell = folded[table.Fold(f.Name)]
			}
			if cell == nil {
				return nil, r.fault(row, f.Name, "the key is absent; send null if the value is missing")
			}
			if len(cell) > maxTextBytes {
				return nil, r.fault(row, f.Name, "the value is over the limit of %d bytes", maxTextBytes)
			}
			cells[i] = append(cells[i], cell)
		}
	}
	return cells, nil
}

// foldKeys lets a key match loosely, as a file's header does, unless it is one
// field's exact name or two keys would match alike.
func foldKeys(object map[string]json.RawMessage, fields []field) map[string]json.RawMessage {
	exact, folded := map[string]bool{}, map[string]json.RawMessage{}
	for _, f := range fields {
		exact[f.Name] = true
	}
	for key, cell := range object {
		if fold := table.Fold(key); !exact[key] {
			if _, twice := folded[fold]; twice {
				cell = nil
			}
			folded[fold] = cell
		}
	}
	return folded
}

func (r reader) column(f field, cells []json.RawMessage) (*table.Column, error) {
	if f.untyped {
		f.Kind = kindOf(cells)
	}
	switch f.Kind {
	case table.Number:
		numbers, err := parseAll(r, f, cells, math.NaN(), parseNumber)
		if err != nil {
			return nil, err
		}
		return r.unmarked(f, table.Numbers(f.Name, numbers), cells)
	case table.Time:
		times, err := parseAll(r, f, cells, time.Time{}, func(cell []byte) (time.Time, error) { return parseTime(cell, f.Spec) })
		return table.Times(f.Name, times), err
	}
	texts, err := parseAll(r, f, cells, "", parseText)
	if err != nil {
		return nil, err
	}
	return r.unmarked(f, table.Categories(f.Name, texts), cells)
}

func parseAll[T any](r reader, f field, cells []json.RawMessage, missing T, parse func([]byte) (T, error)) (values []T, err error) {
	values = make([]T, len(cells))
	for row, cell := range cells {
		if isNull(cell) {
			values[row] = missing
		} else if values[row], err = parse(cell); err != nil {
			return nil, r.fault(row, f.Name, "%.60s %v", cell, err)
		}
	}
	return values, nil
}

// unmarked refuses values that the model would take for missing ones, such as "", "NA" or a declared -999.
func (r reader) unmarked(f field, column *table.Column, cells []json.RawMessage) (*table.Column, error) {
	if f.untyped || f.Kind == table.Number && len(f.Missing) == 0 {
		return column, nil
	}
	column, err := column.As(f.Spec)
	for row := 0; err == nil && column.Missing() > 0 && row < len(cells); row++ {
		if column.Text(row) == "" && !isNull(cells[row]) {
			err = r.fault(row, f.Name, "%.60s would be taken for a missing value; send null for that", cells[row])
		}
	}
	return column, err
}

// kindOf makes a column text unless a float64 keeps every value, as it would not a long id.
func kindOf(cells []json.RawMessage) table.Kind {
	const exactDigits = 15
	for _, cell := range cells {
		if !isNull(cell) && (!isNumber(cell) || len(cell) > exactDigits && !bytes.ContainsAny(cell, ".eE")) {
			return table.Category
		}
	}
	return table.Number
}

// The decoder has checked each cell's syntax, so its first byte tells its type.
func isNull(cell []byte) bool   { return cell[0] == 'n' }
func isNumber(cell []byte) bool { return cell[0] == '-' || '0' <= cell[0] && cell[0] <= '9' }

func parseNumber(cell []byte) (float64, error) {
	number, err := strconv.ParseFloat(string(cell), 64)
	if !isNumber(cell) {
		return 0, errors.New("is not a number; send one with no quotes, or null if it is missing")
	} else if err != nil {
		return 0, errors.New("is too large")
	}
	return number, nil
}

// parseText takes numbers and booleans by their spelling, since codes and flags are categories too.
func parseText(cell []byte) (text string, err error) {
	switch cell[0] {
	case '{', '[':
		return "", errors.New("is not a single value")
	case '"':
		err = json.Unmarshal(cell, &text)
		return text, err
	}
	return string(cell), nil
}

// parseTime reads each time by itself, so that no row depends on how the others are spelled.
func parseTime(cell []byte, spec table.Spec) (time.Time, error) {
	text, _ := parseText(cell)
	column, err := table.Categories(spec.Name, []string{text}).As(spec)
	if err != nil || column.Missing() > 0 {
		return time.Time{}, errors.New(`is not a time; write it as "2024-03-31" or "2024-03-31T14:30:00Z"`)
	}
	return time.Parse(time.RFC3339Nano, column.Text(0))
}
