package table

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// A frameColumn is a column as pandas writes it to JSON by default: {"0": 1.5, "1": 2}.
type frameColumn struct {
	name   string
	labels []string // of the rows
	values []json.RawMessage
}

// parseFrame returns the columns of an object whose members all have the same
// whole numbers as keys. Any other object is one row, and it returns nil.
func parseFrame(object []byte) []frameColumn {
	names, members := parseMembers(object)
	isText := func(label string) bool { return !isDigits(strings.TrimPrefix(label, "-")) }
	var columns []frameColumn
	for i, name := range names {
		labels, values := parseMembers(members[i])
		switch {
		case len(labels) == 0:
			return nil
		case i == 0 && slices.ContainsFunc(labels, isText):
			return nil
		case i > 0 && !slices.Equal(labels, columns[0].labels):
			return nil
		}
		columns = append(columns, frameColumn{name, labels, values})
	}
	return columns
}

// parseMembers returns an object's members in order, and none for any other text.
func parseMembers(object []byte) (keys []string, values []json.RawMessage) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if start, _ := decoder.Token(); start != json.Delim('{') {
		return nil, nil
	}
	for decoder.More() {
		token, _ := decoder.Token()
		key, isKey := token.(string)
		var value json.RawMessage
		if !isKey || decoder.Decode(&value) != nil {
			return nil, nil
		}
		keys = append(keys, key)
		values = append(values, value)
	}
	return keys, values
}

// addIfFrame adds the rows of an object that holds a table by column, if the window has no more.
func (d *jsonDecoder) addIfFrame(w *window, object []byte) (isFrame bool, err error) {
	if err := skipSeparators(w); err != nil || len(w.data) > 0 {
		return false, err
	}
	columns := parseFrame(object)
	if columns == nil {
		return false, nil
	}
	return true, d.addFrame(columns)
}

// addFrame adds each row of the columns as the object that it would be in JSON Lines.
func (d *jsonDecoder) addFrame(columns []frameColumn) error {
	d.b.home.lineless = true
	for row := range columns[0].values {
		object := []byte{'{'}
		for _, c := range columns {
			object = append(appendJSON(object, c.name), ':')
			object = append(append(object, c.values[row]...), ',')
		}
		object[len(object)-1] = '}'
		if err := d.addRow(row+1, object); err != nil {
			return err
		}
	}
	return nil
}
