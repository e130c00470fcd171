package parquet

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/mixden/mixden/table"
)

func init() {
	table.RegisterFormat(table.Format{Name: "parquet", Magic: "PAR1", Decode: decode, NewEncoder: newEncoder})
}

func damaged(err error) error {
	if strings.Contains(err.Error(), "DecryptionConfig") { // the library has no error value for it
		return table.Unsupported("encrypted Parquet", "decrypt it first")
	}
	return fmt.Errorf("the Parquet file is damaged or cut short (%w); copy or save it again", err)
}

func decode(b *table.Builder, r io.ReaderAt, size int64, _ table.Options) error {
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return damaged(err)
	}
	fields, err := addColumns(b, file)
	if err != nil || len(fields) == 0 {
		return err
	}
	if err := check(file, fields); err != nil {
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

// addColumns gives the table the columns that can be read, and returns them.
func addColumns(b *table.Builder, file *parquet.File) ([]field, error) {
	all, err := fieldsOf(file)
	if err != nil {
		return nil, damaged(err)
	}
	var fields []field
	for _, f := range all {
		if f.unsupported != "" {
			b.LeaveOutColumn(f.name, f.unsupported)
			continue
		}
		if err := b.AddDeclaredColumn(f.name, f.declared); err != nil {
			return nil, err
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// readGroup adds a row group, whose first row has the given number.
func readGroup(b *table.Builder, group parquet.RowGroup, fields []field, line int) error {
	const batchCells = 1 << 14
	width := len(fields)
	size := batchCells/width + 1
	columns := make([]parquet.ColumnChunkValueReader, width)
	for j, f := range fields {
		columns[j] = parquet.NewColumnChunkValueReader(group.ColumnChunks()[f.index])
		defer columns[j].Close()
	}
	values := make([]parquet.Value, size)
	batch := make([]table.Cell, size*width)
	for left := group.NumRows(); left > 0; left -= int64(size) {
		rows := int(min(left, int64(size)))
		for j, f := range fields {
			if err := f.read(columns[j], values[:rows], batch[j:], width); err != nil {
				return damaged(err)
			}
		}
		for i := range rows {
			if err := b.Add(line, batch[i*width:][:width]); err != nil {
				return err
			}
			line++
		}
	}
	return nil
}

// read sets every stride-th cell from the column's next values, as many as the buffer holds.
// Each page's values are converted before the next page takes their memory.
func (f field) read(column parquet.ValueReader, buffer []parquet.Value, cells []table.Cell, stride int) error {
	for i := 0; i < len(buffer); {
		n, err := column.ReadValues(buffer[i:])
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if n == 0 {
			return io.ErrUnexpectedEOF
		}
		for _, value := range buffer[i:][:n] {
			cells[i*stride] = table.Cell{}
			if !value.IsNull() {
				cells[i*stride] = f.cell(value)
			}
			i++
		}
	}
	return nil
}
