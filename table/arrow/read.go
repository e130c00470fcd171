package arrow

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/mixden/mixden/table"
)

// A file is its magic, a stream, and an index that a reader in order has no use for.
const streamMagic, fileMagic = "\xff\xff\xff\xff", "ARROW1\x00\x00"

func init() {
	table.RegisterFormat(table.Format{Name: "arrow", Magic: streamMagic, DecodeStream: decode, NewEncoder: newEncoder})
}

func damaged(err error) error {
	if tooLarge, ok := errors.AsType[*batchTooLarge](err); ok {
		return tooLarge
	}
	return fmt.Errorf("the Arrow data is damaged or cut short (%w); send or save it again", err)
}

func decode(b *table.Builder, r io.Reader) error {
	stream := bufio.NewReader(r)
	head, _ := stream.Peek(len(fileMagic)) // an error comes again with the first message
	isFile := string(head) == fileMagic
	if isFile {
		_, _ = stream.Discard(len(head))
	}
	messages := newGuard(stream)
	reader, err := ipc.NewReaderFromMessageReader(messages, ipc.WithAllocator(messages))
	if err != nil {
		return damaged(err)
	}
	defer reader.Release()
	fields, err := addColumns(b, reader.Schema().Fields(), "", nil)
	if err != nil || len(fields) == 0 {
		return err
	}
	for line := 1; reader.Next(); line += int(reader.RecordBatch().NumRows()) {
		if err := addBatch(b, reader.RecordBatch(), fields, line); err != nil {
			return err
		}
	}
	if reader.Err() != nil {
		return damaged(reader.Err())
	}
	switch _, err := stream.Peek(1); {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case err != nil && isFile:
		return damaged(io.ErrUnexpectedEOF)
	case err == nil && !isFile:
		return errors.New("more data follows the end of the Arrow stream; send all the batches as one stream")
	}
	return nil
}

// A field is an Arrow column that becomes a column of the table.
type field struct {
	path []int // to it, through any structs
	bind binder
}

func addColumns(b *table.Builder, members []arrow.Field, prefix string, path []int) (fields []field, err error) {
	for i, member := range members {
		name, path := prefix+member.Name, append(slices.Clip(path), i)
		var more []field
		if group, ok := member.Type.(*arrow.StructType); ok {
			more, err = addColumns(b, group.Fields(), name+".", path)
		} else if bind := binderOf(member); bind != nil {
			more, err = []field{{path, bind}}, b.AddColumn(name)
		} else {
			b.Notef("left out column %q, which holds values of the type %s", name, member.Type.Name())
		}
		if err != nil {
			return nil, err
		}
		fields = append(fields, more...)
	}
	return fields, nil
}

// addBatch adds a batch, whose first row has the given number.
func addBatch(b *table.Builder, batch arrow.RecordBatch, fields []field, line int) error {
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
