package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// A Writer writes a table in parts, so that no result has to be held whole.
type Writer struct {
	encoder Encoder
	columns []heading // of the first part
	err     error
}

type heading struct {
	name string
	kind Kind
}

func (t *Table) headings() []heading {
	headings := make([]heading, len(t.columns))
	for i, c := range t.columns {
		headings[i] = heading{c.Name(), c.Kind()}
	}
	return headings
}

var errClosed = errors.New("the table writer is closed")

var textEncoders = map[string]func(io.Writer) Encoder{
	"csv":   func(w io.Writer) Encoder { return &csvEncoder{w: w, delimiter: ','} },
	"tsv":   func(w io.Writer) Encoder { return &csvEncoder{w: w, delimiter: '\t'} },
	"json":  func(w io.Writer) Encoder { return &jsonEncoder{w: w, array: true} },
	"jsonl": func(w io.Writer) Encoder { return &jsonEncoder{w: w} },
}

// NewWriter returns a Writer of the format csv, tsv, json (one array), jsonl, parquet,
// arrow (an Arrow stream) or feather (an Arrow file). [FormatOf] gives the format for a path.
func NewWriter(w io.Writer, format string) (*Writer, error) {
	newEncoder, ok := textEncoders[format]
	if !ok {
		f, err := formatNamed(format)
		if err != nil {
			return nil, err
		}
		newEncoder = f.NewEncoder
		if newEncoder == nil {
			return nil, fmt.Errorf("%s can be read but not written; use csv, jsonl or parquet", format)
		}
	}
	return &Writer{encoder: newEncoder(w)}, nil
}

// Write adds a table's rows. Its columns must have the names and kinds of the
// first table's. A table with no rows still gives the output its header.
func (w *Writer) Write(t *Table) error {
	if w.err != nil {
		return w.err
	}
	if t == nil || len(t.columns) == 0 {
		return errors.New("cannot write a table that has no columns")
	}
	columns := t.headings()
	for _, c := range t.columns {
		// Infinities can be written, but a cell that was never read would be lost.
		if c.err != nil && c.cells != nil {
			return c.err
		}
	}
	if w.columns == nil {
		w.columns = columns
	}
	if !slices.Equal(columns, w.columns) {
		return errors.New("cannot write a table whose columns differ from those already written")
	}
	w.err = w.encoder.Encode(t)
	return w.err
}

// Close completes the output, and reports any earlier failure to write it. It
// does not close the underlying writer.
func (w *Writer) Close() error {
	if errors.Is(w.err, errClosed) {
		return nil
	}
	if w.err == nil {
		w.err = w.encoder.Close()
	}
	if w.err != nil {
		return w.err
	}
	w.err = errClosed
	return nil
}

// A lineWriter formats rows on all cores, since finding a float's shortest
// digits costs more than writing them, and writes them in order.
type lineWriter struct{ blocks [16][]byte }

func (l *lineWriter) write(w io.Writer, t *Table, appendRow func(dst []byte, row int) []byte) error {
	const blockCells = 4096
	size := blockCells/len(t.columns) + 1
	for start := 0; start < t.Len(); start += size * len(l.blocks) {
		blocks := l.blocks[:min(len(l.blocks), (t.Len()-start+size-1)/size)]
		inParallel(len(blocks), func(i int) {
			text := blocks[i][:0]
			for row := start + i*size; row < min(start+(i+1)*size, t.Len()); row++ {
				text = appendRow(text, row)
			}
			blocks[i] = text
		})
		for _, text := range blocks {
			if _, err := w.Write(text); err != nil {
				return err
			}
		}
	}
	return nil
}
