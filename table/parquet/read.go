package parquet

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/mixden/mixden/table"
)

func init() {
	table.RegisterFormat(table.Format{Name: "parquet", Magic: "PAR1", Decode: decode, NewEncoder: newEncoder})
}

func damaged(err error) error {
	return fmt.Errorf("the Parquet file is damaged or cut short (%w); copy or save it again", err)
}

// A field is a Parquet column that becomes a column of the table.
type field struct {
	index int // among the file's leaves
	cell  func(parquet.Value) table.Cell
}

func decode(b *table.Builder, r io.ReaderAt, size int64, _ table.Options) error {
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return damaged(err)
	}
	var fields []field
	for _, path := range file.Schema().Columns() {
		name := strings.Join(path, ".")
		leaf, _ := file.Schema().Lookup(path...)
		cell := converter(leaf.Node.Type())
		if cell == nil || leaf.MaxRepetitionLevel > 0 {
			b.Notef("left out column %q, which holds lists, half-precision numbers or binary data", name)
			continue
		}
		if err := b.AddColumn(name); err != nil {
			return err
		}
		fields = append(fields, field{leaf.ColumnIndex, cell})
	}
	if len(fields) == 0 {
		return nil
	}
	if err := checkSize(file, fields); err != nil {
		return err
	}
	line := 1
	for _, group := range file.RowGroups() {
		if err := readGroup(b, group, fields, line); err != nil {
			return err
		}
		line += int(group.NumRows())
	}
	return nil
}

// checkSize reads every page's header, because the library allocates whatever a
// header asks for.
func checkSize(file *parquet.File, fields []field) error {
	limit := table.MaxUnpacked(file.Size())
	var bytes, cells int64
	stream := bufio.NewReader(nil)
	for _, group := range file.Metadata().RowGroups {
		for _, f := range fields {
			chunk := &group.Columns[f.index].MetaData
			start := chunk.DataPageOffset
			if chunk.DictionaryPageOffset != 0 {
				start = chunk.DictionaryPageOffset
			}
			stream.Reset(io.NewSectionReader(file, start, chunk.TotalCompressedSize))
			decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(stream))
			for _, err := stream.Peek(1); err == nil; _, err = stream.Peek(1) {
				var page format.PageHeader
				if err := decoder.Decode(&page); err != nil {
					return damaged(err)
				}
				if _, err := stream.Discard(int(page.CompressedPageSize)); err != nil {
					return damaged(err)
				}
				bytes += int64(max(page.UncompressedPageSize, page.DictionaryPageHeader.V.NumValues, 0))
				cells += int64(max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues, 0))
				if max(bytes, cells) > limit {
					return fmt.Errorf("the file unpacks to over %d bytes or cells, the limit for its size; if it is genuine, save it as CSV", limit)
				}
			}
		}
	}
	return nil
}

// readGroup adds a row group, whose first row has the given number.
func readGroup(b *table.Builder, group parquet.RowGroup, fields []field, line int) error {
	const batchCells = 1 << 14
	size := batchCells/len(fields) + 1
	columns := make([]parquet.ColumnChunkValueReader, len(fields))
	for j, f := range fields {
		columns[j] = parquet.NewColumnChunkValueReader(group.ColumnChunks()[f.index])
		defer columns[j].Close()
	}
	values := make([]parquet.Value, size)
	batch := make([]table.Cell, size*len(fields))
	for left := group.NumRows(); left > 0; left -= int64(size) {
		rows := int(min(left, int64(size)))
		for j, f := range fields {
			for i := 0; i < rows; {
				n, err := columns[j].ReadValues(values[:rows-i])
				if err != nil && !errors.Is(err, io.EOF) {
					return damaged(err)
				} else if n == 0 {
					return damaged(io.ErrUnexpectedEOF)
				}
				for _, value := range values[:n] {
					cell := table.Cell{}
					if !value.IsNull() {
						cell = f.cell(value)
					}
					batch[i*len(fields)+j] = cell
					i++
				}
			}
		}
		for i := range rows {
			if err := b.Add(line, batch[i*len(fields):][:len(fields)]); err != nil {
				return err
			}
			line++
		}
	}
	return nil
}
