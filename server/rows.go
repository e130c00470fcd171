package server

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mixden/mixden/table"
)

// A rowList is a JSON array of objects. It stays a part of the body's text until the columns that matter are known,
// so that memory goes to those alone, and only up to the limit on rows.
type rowList struct{ json gjson.Result }

func (l rowList) given() bool { return l.json.Type != gjson.Null }

// A field is a key that every row must have.
type field struct {
	table.Spec
	// levels holds a category's values in training, each of which is accepted as it stands.
	levels map[string]bool
	// untyped is set for a column that the model doesn't read, whose values say what it is.
	untyped bool
	// optional is set for a key that may be absent, provided that it is absent from every row.
	optional bool
}

func fieldNames(fields []field) (names []string) {
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names
}

// withUntyped returns some fields, and one more for each name that they lack.
func withUntyped(fields []field, names []string) []field {
	fields = slices.Clip(fields)
	for _, name := range names {
		if !slices.ContainsFunc(fields, func(f field) bool { return f.Name == name }) {
			fields = append(fields, field{Spec: table.Spec{Name: name}, untyped: true})
		}
	}
	return fields
}

// A reader turns one list of rows into a table.
type reader struct {
	list    string // its name in the request
	maxRows int
}

func (r reader) fault(row int, column, format string, args ...any) error {
	p := invalid("%s[%d]: column %q: %s", r.list, row, column, fmt.Sprintf(format, args...))
	p.Row = &row
	p.Column = column
	return p
}

func tooManyRows(what string, limit int) error {
	return excessive("%s is over the limit of %d rows; send fewer at a time", what, limit)
}

// read is stricter than a file's reader, since a program wrote the rows: each field must be there, with a value of
// its type, and only null is a missing value.
func (r reader) read(rows rowList, fields []field) (*table.Table, error) {
	cells, err := r.cells(rows, fields)
	if err != nil {
		return nil, err
	}
	var columns []*table.Column
	for i, f := range fields {
		if f.optional && !slices.ContainsFunc(cells[i], func(cell string) bool { return cell != "" }) {
			continue
		}
		column, err := r.column(f, cells[i])
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
		cells[i] = nil
	}
	data, err := table.New(columns...)
	if err != nil {
		return nil, err
	}
	return data.Labeled(r.list), nil
}

// cells returns the JSON of each value, [field][row], which is empty where an optional key is absent.
func (r reader) cells(rows rowList, fields []field) ([][]string, error) {
	if !rows.json.IsArray() {
		return nil, invalid(`the body needs %q: [{"column": value, ...}, ...]`, r.list)
	}
	keys := newKeys(fields)
	cells := make([][]string, len(fields))
	row := 0
	for _, object := range rows.json.ForEach {
		if row == r.maxRows {
			return nil, tooManyRows(r.list, r.maxRows)
		}
		if !object.IsObject() {
			p := invalid(`%s[%d] is not an object; write each row as {"column": value, ...}`, r.list, row)
			p.Row = new(row)
			return nil, p
		}
		for i, cell := range keys.find(object) {
			if cell == "" && !fields[i].optional {
				return nil, r.fault(row, fields[i].Name, absent)
			}
			cells[i] = append(cells[i], cell)
		}
		row++
	}
	return cells, nil
}

const absent = "the key is absent; send null if the value is missing"

// keys finds the fields' values in one row after another.
type keys struct {
	fields []field
	places map[string]int
	found  []string
}

func newKeys(fields []field) keys {
	k := keys{fields: fields, places: make(map[string]int, len(fields)), found: make([]string, len(fields))}
	for i, f := range fields {
		k.places[f.Name] = i
	}
	return k
}

// find returns the JSON of each field's value, or "" for none. The slice is valid until the next call.
func (k keys) find(object gjson.Result) []string {
	clear(k.found)
	for key, value := range object.ForEach {
		if i, ok := k.places[key.Str]; ok {
			k.found[i] = value.Raw
		}
	}
	if slices.Contains(k.found, "") {
		k.findLoosely(object)
	}
	return k.found
}

// findLoosely lets a key match as a file's header does, unless it is one field's exact name or two keys match alike.
func (k keys) findLoosely(object gjson.Result) {
	matches := map[string][]string{}
	for i, f := range k.fields {
		if k.found[i] == "" {
			matches[table.Fold(f.Name)] = nil
		}
	}
	for key, value := range object.ForEach {
		if _, exact := k.places[key.Str]; exact {
			continue
		}
		fold := table.Fold(key.Str)
		if values, wanted := matches[fold]; wanted && len(values) < 2 {
			matches[fold] = append(values, value.Raw)
		}
	}
	for i, f := range k.fields {
		if k.found[i] != "" {
			continue
		}
		if values := matches[table.Fold(f.Name)]; len(values) == 1 {
			k.found[i] = values[0]
		}
	}
}

func (r reader) column(f field, cells []string) (*table.Column, error) {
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
		return r.times(f, cells)
	}
	texts, err := parseAll(r, f, cells, "", f.parseText)
	if err != nil {
		return nil, err
	}
	return r.unmarked(f, table.Categories(f.Name, texts), cells)
}

// startsAsISO matches the times that can be read in only one way.
var startsAsISO = regexp.MustCompile(`^"\d{4}-\d\d-\d\d`).MatchString

// times reads ISO 8601 as a whole column, which is faster and keeps the offsets that a forecaster heeds. It reads any
// other form cell by cell, so that no row depends on how the others are spelled.
func (r reader) times(f field, cells []string) (*table.Column, error) {
	if !slices.ContainsFunc(cells, func(cell string) bool { return cell != "null" && !startsAsISO(cell) }) {
		texts, err := parseAll(r, f, cells, "", f.parseText)
		if err != nil {
			return nil, err
		}
		if column, err := r.unmarked(f, table.Categories(f.Name, texts), cells); err == nil {
			return column, nil
		}
	}
	times, err := parseAll(r, f, cells, time.Time{}, f.parseTime)
	return table.Times(f.Name, times), err
}

func parseAll[T any](r reader, f field, cells []string, missing T, parse func(gjson.Result) (T, error)) ([]T, error) {
	values := make([]T, len(cells))
	for row, cell := range cells {
		var err error
		switch cell {
		case "":
			return nil, r.fault(row, f.Name, absent)
		case "null":
			values[row] = missing
		default:
			values[row], err = parse(gjson.Parse(cell))
		}
		if err != nil {
			return nil, r.fault(row, f.Name, "%.60s %v", cell, err)
		}
	}
	return values, nil
}

// unmarked refuses values that the model would take for missing ones, such as "", "NA" or a declared -999.
func (r reader) unmarked(f field, column *table.Column, cells []string) (*table.Column, error) {
	if f.untyped || f.Kind == table.Number && len(f.Missing) == 0 {
		return column, nil
	}
	read, err := column.As(f.Spec)
	if err != nil || read.Missing() == 0 {
		return read, err
	}
	for row, cell := range cells {
		if cell != "null" && read.Text(row) == "" {
			return nil, r.fault(row, f.Name, "%.60s would be taken for a missing value; send null for that", cell)
		}
	}
	return read, nil
}

// kindOf makes a column text unless a float64 keeps every value, as it would not a long id.
func kindOf(cells []string) table.Kind {
	const exactDigits = 15
	for _, cell := range cells {
		isLongInteger := len(cell) > exactDigits && !strings.ContainsAny(cell, ".eE")
		if cell != "null" && (gjson.Parse(cell).Type != gjson.Number || isLongInteger) {
			return table.Category
		}
	}
	return table.Number
}

func parseNumber(cell gjson.Result) (float64, error) {
	switch {
	case cell.Type != gjson.Number:
		return 0, errors.New("is not a number; send one with no quotes, or null if it is missing")
	case math.IsInf(cell.Num, 0):
		return 0, errors.New("is too large")
	}
	return cell.Num, nil
}

// parseText takes numbers and booleans by their spelling, since codes and flags are categories too.
func (f field) parseText(cell gjson.Result) (string, error) {
	text := cell.Raw
	switch cell.Type {
	case gjson.JSON:
		return "", errors.New("is not a single value")
	case gjson.String:
		text = strings.ToValidUTF8(cell.Str, "\ufffd")
	}
	if len(text) > maxTextBytes && !f.levels[text] {
		return "", fmt.Errorf("is over the limit of %d bytes", maxTextBytes)
	}
	return text, nil
}

// parseTime reads each time by itself, so that no row depends on how the others are spelled.
func (f field) parseTime(cell gjson.Result) (time.Time, error) {
	text, _ := f.parseText(cell)
	column, err := table.Categories(f.Name, []string{text}).As(f.Spec)
	if err != nil || column.Missing() > 0 {
		return time.Time{}, errors.New(`is not a time; write it as "2024-03-31" or "2024-03-31T14:30:00Z"`)
	}
	return time.Parse(time.RFC3339Nano, column.Text(0))
}
