package cli

import (
	"io"
	"math"
	"strconv"

	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/internal/plaintext"
	"github.com/mixden/mixden/table"
)

// textFormat is a table for a person to read, with aligned columns and rounded numbers.
const textFormat = "text"

// textBlock rows are aligned together under a header of their own, so that memory stays flat.
const textBlock = 1000

type textWriter struct {
	w       io.Writer
	header  []string
	rows    [][]string
	started bool
}

func (t *textWriter) Write(part *table.Table) error {
	columns := part.Columns()
	t.header = lists.Map(columns, (*table.Column).Name)
	for row := range part.Len() {
		t.rows = append(t.rows, lists.Map(columns, func(column *table.Column) string { return textCell(column, row) }))
		if len(t.rows) < textBlock {
			continue
		}
		if err := t.writeBlock(); err != nil {
			return err
		}
	}
	return nil
}

func (t *textWriter) Close() error {
	if t.header == nil || t.started && len(t.rows) == 0 {
		return nil
	}
	return t.writeBlock()
}

func textCell(column *table.Column, row int) string {
	if column.Kind() != table.Number || math.IsNaN(column.Floats()[row]) {
		return column.Text(row)
	}
	return plaintext.Figure(column.Floats()[row])
}

// writeBlock aligns columns of numbers to the right, and the others to the left.
func (t *textWriter) writeBlock() error {
	align := make([]byte, len(t.header))
	for i := range align {
		align[i] = 'r'
		for _, row := range t.rows {
			if _, err := strconv.ParseFloat(row[i], 64); err != nil && row[i] != "" {
				align[i] = 'l'
				break
			}
		}
	}
	var p plaintext.Page
	p.Grid(string(align), append([][]string{t.header}, t.rows...))
	t.rows = t.rows[:0]
	t.started = true
	_, err := io.WriteString(t.w, p.String())
	return err
}
