package arrow

import (
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/mixden/mixden/table"
	"github.com/mixden/mixden/table/internal/typed"
)

var types = map[table.Kind]arrow.DataType{
	table.Number:   arrow.PrimitiveTypes.Float64,
	table.Category: arrow.BinaryTypes.String,
	table.Time:     arrow.FixedWidthTypes.Timestamp_us,
}

type batchWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

type encoder struct {
	open    func(*arrow.Schema) (batchWriter, error)
	writer  batchWriter
	builder *array.RecordBuilder
}

func newStreamEncoder(w io.Writer) table.Encoder {
	return &encoder{open: func(s *arrow.Schema) (batchWriter, error) { return ipc.NewWriter(w, ipc.WithSchema(s)), nil }}
}

func newFileEncoder(w io.Writer) table.Encoder {
	return &encoder{open: func(s *arrow.Schema) (batchWriter, error) { return ipc.NewFileWriter(w, ipc.WithSchema(s)) }}
}

func (e *encoder) start(columns []*table.Column) error {
	fields := make([]arrow.Field, len(columns))
	for j, c := range columns {
		fields[j] = arrow.Field{Name: c.Name(), Type: types[c.Kind()], Nullable: true}
	}
	schema := arrow.NewSchema(fields, nil)
	writer, err := e.open(schema)
	if err != nil {
		return err
	}
	e.writer = writer
	e.builder = array.NewRecordBuilder(memory.DefaultAllocator, schema)
	return nil
}

func (e *encoder) Encode(t *table.Table) error {
	columns := t.Columns()
	if e.writer == nil {
		if err := e.start(columns); err != nil {
			return err
		}
	}
	if t.Len() == 0 {
		return nil
	}
	e.builder.Reserve(t.Len())
	for j, c := range columns {
		appendColumn(e.builder.Field(j), c)
	}
	batch := e.builder.NewRecordBatch()
	defer batch.Release()
	return e.writer.Write(batch)
}

func (e *encoder) Close() error {
	if e.writer == nil {
		return errors.New("the Arrow format needs columns; write a table first, even one with no rows")
	}
	return e.writer.Close()
}

func appendColumn(b array.Builder, c *table.Column) {
	present := make([]bool, c.Len())
	for row, value := range c.Floats() {
		present[row] = !math.IsNaN(value)
	}
	switch b := b.(type) {
	case *array.Float64Builder:
		b.AppendValues(c.Floats(), present)
	case *array.TimestampBuilder:
		instants := make([]arrow.Timestamp, c.Len())
		for row, seconds := range c.Floats() {
			if present[row] {
				instants[row] = arrow.Timestamp(typed.Microseconds(seconds))
			}
		}
		b.AppendValues(instants, present)
	case *array.StringBuilder:
		texts := make([]string, c.Len())
		for row := range texts {
			texts[row] = c.Text(row)
			present[row] = texts[row] != ""
		}
		b.AppendValues(texts, present)
	}
}
