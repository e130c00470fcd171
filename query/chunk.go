package query

import (
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/table"
)

// A chunk is a table of data, with the columns that a plan needs of it.
type chunk struct {
	data     *table.Table
	before   int         // the number of rows in earlier chunks
	operands [][]float64 // [place in plan.reads][row]
	kept     *table.Table
}

// bind finds the plan's columns in a table. previous is the chunk before it, or nil.
func (p *plan) bind(data *table.Table, keys []string, previous *chunk) (*chunk, error) {
	c := &chunk{data: data}
	for _, h := range p.reads {
		values, err := h.read(data)
		if err != nil {
			return nil, err
		}
		c.operands = append(c.operands, values)
	}
	for _, place := range p.levels {
		if err := c.checkLevels(p.reads[place].name, c.operands[place]); err != nil {
			return nil, err
		}
	}
	var earlier []*table.Column
	if previous != nil {
		c.before = previous.before + previous.data.Len()
		earlier = previous.kept.Columns()
	}
	return c, c.keep(slices.Concat(keys, p.query.Keep), p.query.KeepAsText, earlier)
}

func (c *chunk) checkLevels(name string, levels []float64) error {
	for row, level := range levels {
		if math.IsNaN(level) {
			continue
		}
		if err := checkLevel(level); err != nil {
			return fmt.Errorf("%s: column %q: %w", c.data.Where(row), name, err)
		}
	}
	return nil
}

// keep copies columns as they were spelled, in the kinds that they had in any earlier chunk.
func (c *chunk) keep(names []string, allAsText bool, earlier []*table.Column) (err error) {
	columns := make([]*table.Column, len(names))
	for i, name := range names {
		column, err := c.data.Column(name)
		if err != nil {
			return err
		}
		columns[i] = column.Verbatim()
		switch {
		case columns[i].Err() != nil:
			return columns[i].Err()
		case allAsText || earlier != nil && earlier[i].Kind() == table.Category:
			columns[i] = asText(columns[i])
		case earlier != nil && earlier[i].Kind() != columns[i].Kind():
			return c.notCopiedAsNumber(column, columns[i])
		}
	}
	c.kept, err = table.New(columns...)
	return err
}

func asText(column *table.Column) *table.Column {
	if column.Kind() == table.Category {
		return column
	}
	texts := make([]string, column.Len())
	for row := range texts {
		texts[row] = column.Text(row)
	}
	return table.Categories(column.Name(), texts)
}

// notCopiedAsNumber names the first cell that a kept column of numbers would spell in another way.
func (c *chunk) notCopiedAsNumber(read, spelled *table.Column) error {
	row := 0
	for ; row < read.Len()-1; row++ {
		text := spelled.Text(row)
		_, isNumber := Value(text).number()
		if text != read.Text(row) || text != "" && !isNumber {
			break
		}
	}
	return fmt.Errorf("%s: column %q: %.60q can't be copied as a number, as the rows before it were; pass --keep-as-text",
		c.data.Where(row), read.Name(), spelled.Text(row))
}

// result returns a table of the kept columns at the given rows, and then of cells, which is [row][heading].
func (c *chunk) result(rows []int, headings []heading, cells []float64) (*table.Table, error) {
	columns := c.kept.Take(rows).Columns()
	values := make([]float64, len(rows))
	for j, h := range headings {
		for i := range values {
			values[i] = cells[i*len(headings)+j]
		}
		columns = append(columns, h.column(values))
	}
	return newResult(columns)
}

func newResult(columns []*table.Column) (*table.Table, error) {
	result, err := table.New(columns...)
	if err != nil {
		return nil, fmt.Errorf("the result's columns clash: %w", err)
	}
	return result, nil
}
