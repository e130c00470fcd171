package arrow

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/mixden/mixden/table"
	"github.com/mixden/mixden/table/internal/typed"
)

const (
	streamMagic = "\xff\xff\xff\xff"
	fileMagic   = "ARROW1"
)

func init() {
	table.RegisterFormat(table.Format{
		Name:         "arrow",
		Magic:        streamMagic,
		Decode:       decodeFile,
		DecodeStream: decodeStream,
		NewEncoder:   newStreamEncoder,
	})
	table.RegisterFormat(table.Format{Name: "feather", Decode: decodeFile, NewEncoder: newFileEncoder})
}

// damaged says that the data is, unless the error is that it is unsupported or too large.
func damaged(err error) error {
	if tooLarge, ok := errors.AsType[*batchTooLarge](err); ok {
		return tooLarge
	}
	if unsupported, ok := errors.AsType[*table.UnsupportedError](err); ok {
		return unsupported
	}
	return fmt.Errorf("the Arrow data is damaged or cut short (%w); send or save it again", err)
}

func decodeStream(b *table.Builder, stream io.Reader) error {
	if _, err := addStream(b, stream); err != nil {
		return err
	}
	switch _, err := io.ReadFull(stream, make([]byte, 1)); {
	case err == nil:
		return errors.New("more data follows the end of the Arrow stream; send all the batches as one stream")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

// addStream adds the columns and the rows of a stream, and counts its batches.
func addStream(b *table.Builder, stream io.Reader) (batches int, _ error) {
	messages := newGuard(stream)
	reader, err := ipc.NewReaderFromMessageReader(messages, ipc.WithAllocator(messages))
	if err != nil {
		return 0, damaged(err)
	}
	defer reader.Release()
	pandas, _ := reader.Schema().Metadata().GetValue(typed.PandasKey)
	s := schemaReader{b: b, pandasTypes: typed.PandasTypes(pandas)}
	if err := s.add(reader.Schema().Fields(), "", nil); err != nil {
		return 0, err
	}
	for line := 1; reader.Next(); line += int(reader.RecordBatch().NumRows()) {
		if err := addBatch(b, reader.RecordBatch(), s.fields, line); err != nil {
			return 0, err
		}
		batches++
	}
	if reader.Err() != nil {
		return 0, damaged(reader.Err())
	}
	return batches, nil
}

// A field is an Arrow column that becomes a column of the table.
type field struct {
	path []int // to it, through any structs
	bind binder
}

// A schemaReader gives a table its columns.
type schemaReader struct {
	b           *table.Builder
	pandasTypes map[string]string
	fields      []field
}

// add adds the members of the schema, or of the struct at a path.
func (s *schemaReader) add(members []arrow.Field, prefix string, outer []int) error {
	for i, member := range members {
		path := append(slices.Clip(outer), i)
		var err error
		if group, ok := member.Type.(*arrow.StructType); ok {
			err = s.add(group.Fields(), prefix+member.Name+".", path)
		} else {
			err = s.addColumn(member, prefix+member.Name, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *schemaReader) addColumn(member arrow.Field, name string, path []int) error {
	bind := binderOf(member)
	typeName := member.Type.Name()
	if pandasType := s.pandasTypes[name]; typed.IsPeriod(pandasType) && member.Type.ID() == arrow.INT64 {
		bind = periodBinder(pandasType)
		typeName = fmt.Sprintf("%.40s", pandasType)
	}
	if bind == nil {
		s.b.LeaveOutColumn(name, typeName)
		return nil
	}
	s.fields = append(s.fields, field{path, bind})
	return s.b.AddDeclaredColumn(name, declaredBy(member.Type))
}

// addBatch adds a batch, whose first row has the given number.
func addBatch(b *table.Builder, batch arrow.RecordBatch, fields []field, line int) error {
	if len(fields) == 0 {
		return nil
	}
	columns := make([]cells, len(fields))
	for j, f := range fields {
		columns[j] = f.cells(batch.Column(f.path[0]), f.path[1:])
	}
	row := make([]table.Cell, len(fields))
	for i := range int(batch.NumRows()) {
		for j, cell := range columns {
			row[j] = cell(i)
		}
		if err := b.Add(line+i, row); err != nil {
			return err
		}
	}
	return b.EndBatch()
}

func (f field) cells(a arrow.Array, path []int) cells {
	if len(path) == 0 {
		return withNulls(a, f.bind(a))
	}
	return withNulls(a, f.cells(a.(*array.Struct).Field(path[0]), path[1:]))
}

func withNulls(a arrow.Array, cell cells) cells {
	if a.NullN() == 0 {
		return cell
	}
	return func(i int) table.Cell {
		if a.IsNull(i) {
			return table.Cell{}
		}
		return cell(i)
	}
}
