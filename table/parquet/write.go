package parquet

import (
	"errors"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"

	"github.com/mixden/mixden/table"
	"github.com/mixden/mixden/table/internal/typed"
)

// groupCells bounds a row group, which is held in memory until it is complete.
const groupCells = 2 << 20

type encoder struct {
	out    io.Writer
	writer *parquet.Writer //nolint:staticcheck // a GenericWriter would link in 0.6 MB that takes Go structs apart
}

func newEncoder(w io.Writer) table.Encoder { return &encoder{out: w} }

func (e *encoder) Encode(t *table.Table) error {
	columns := t.Columns()
	if e.writer == nil {
		e.writer = parquet.NewWriter(e.out, schemaOf(columns), parquet.Compression(&parquet.Snappy),
			parquet.MaxRowsPerRowGroup(int64(groupCells/len(columns)+1)))
	}
	const batchRows = 64
	rows := make([]parquet.Row, batchRows)
	for start := 0; start < t.Len(); start += batchRows {
		rows = rows[:min(batchRows, t.Len()-start)]
		for i := range rows {
			rows[i] = rows[i][:0]
			for j, c := range columns {
				value, defined := valueAt(c, start+i), 1
				if value.IsNull() {
					defined = 0
				}
				rows[i] = append(rows[i], value.Level(0, defined, j))
			}
		}
		if _, err := e.writer.WriteRows(rows); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) Close() error {
	if e.writer == nil {
		return errors.New("a Parquet file needs columns; write a table first, even one with no rows")
	}
	return e.writer.Close()
}

func valueAt(c *table.Column, row int) parquet.Value {
	if c.Kind() == table.Category {
		if text := c.Text(row); text != "" {
			return parquet.ByteArrayValue([]byte(text))
		}
		return parquet.NullValue()
	}
	switch value := c.Floats()[row]; {
	case math.IsNaN(value):
		return parquet.NullValue()
	case c.Kind() == table.Time:
		return parquet.Int64Value(typed.Microseconds(value))
	default:
		return parquet.DoubleValue(value)
	}
}

var nodes = map[table.Kind]parquet.Node{
	table.Number:   parquet.Leaf(parquet.DoubleType),
	table.Category: parquet.String(),
	table.Time:     parquet.Timestamp(parquet.Microsecond),
}

func schemaOf(columns []*table.Column) *parquet.Schema {
	root := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		node := parquet.Optional(nodes[c.Kind()])
		root.Group[c.Name()] = node
		root.fields = append(root.fields, parquet.Group{c.Name(): node}.Fields()...)
	}
	return parquet.NewSchema("table", root)
}

// An orderedGroup keeps the order of its fields, which a parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }
