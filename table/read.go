package table

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// ReadFile reads the table in a file, and works out its format from its content.
func ReadFile(path string) (*Table, error) { return Options{}.ReadFile(path) }

// Read reads a table from a stream, and works out its format from its content.
func Read(r io.Reader) (*Table, error) { return Options{}.Read(r) }

// ReadFile is [ReadFile] with these options.
func (o Options) ReadFile(path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	o.Name = cmp.Or(o.Name, path)
	switch {
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a file in it", o.Name)
	case info.Mode().IsRegular() && info.Size() > 0:
		return o.read(file, io.NewSectionReader(file, 0, info.Size()))
	}
	return o.read(file, nil)
}

// Read is [Read] with these options.
func (o Options) Read(r io.Reader) (*Table, error) {
	if r == nil {
		return nil, errors.New("cannot read a table from a nil reader")
	}
	o.Name = cmp.Or(o.Name, "input")
	return o.read(r, nil)
}

// read is given the same bytes as a file too, where that is possible.
func (o Options) read(r io.Reader, file *io.SectionReader) (*Table, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	b := newBuilder(o)
	defer b.parsing.Wait()
	if err := b.decode(r, file); err != nil {
		if _, ok := errors.AsType[*lineError](err); ok {
			return nil, err
		}
		return nil, fmt.Errorf("%s: %w", o.Name, err)
	}
	return b.table(), nil
}

// A lineError is an error that already names its file and line.
type lineError struct{ where, problem string }

func (e *lineError) Error() string { return e.where + ": " + e.problem }

// decode unpacks the input, tells its format and reads it to the end.
func (b *Builder) decode(r io.Reader, file *io.SectionReader) error {
	stream, head, err := peek(&countingReader{r, &b.received})
	if err == nil && bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		b.source.Gzip, file = true, nil
		stream, head, err = peek(&gunzipper{packed: stream, received: &b.received})
	}
	if err != nil {
		return err
	}
	name, err := b.opts.formatOf(head)
	if err != nil {
		return err
	}
	if b.opts.Sheet != "" && name != "xlsx" {
		return errors.New("only a workbook has sheets; leave out --sheet")
	}
	if name == "" || name == "csv" || name == "jsonl" {
		if file != nil {
			b.size = file.Size()
		}
		err = b.decodeText(stream, name)
	} else {
		err = b.decodeBinary(stream, file, name)
	}
	if err != nil {
		return err
	}
	return b.finish()
}

func (b *Builder) decodeBinary(stream io.Reader, file *io.SectionReader, name string) (err error) {
	format, err := formatNamed(name)
	if err != nil {
		return err
	}
	if file != nil {
		b.received = file.Size()
	} else {
		data, err := io.ReadAll(stream)
		if err != nil {
			return err
		}
		file = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	// The libraries behind these formats panic on some damaged files.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the %s file is damaged (%v); save it again", name, cause)
		}
	}()
	b.source.Format = name
	return format.Decode(b, file, file.Size(), b.opts)
}

func peek(r io.Reader) (*bufio.Reader, []byte, error) {
	stream := bufio.NewReader(r)
	head, err := stream.Peek(512)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return stream, head, err
}

// signatures are those of files that we may not be able to read. To name them
// is more help than a complaint about their bytes.
var signatures = []struct{ magic, format, advice string }{
	{magic: "PK\x03\x04", format: "xlsx"},
	{magic: "PAR1", format: "parquet"},
	{magic: "\xd0\xcf\x11\xe0", advice: "this is an old or encrypted Excel file; save it as xlsx or CSV, with no password"},
	{magic: "\x28\xb5\x2f\xfd", advice: "this is a zstd archive; unpack it first"},
	{magic: "\xfd7zXZ", advice: "this is an xz archive; unpack it first"},
	{magic: "BZh", advice: "this is a bzip2 archive; unpack it first"},
	{magic: "\x1f\x8b", advice: "this is gzip inside gzip; unpack it first"},
	{magic: "ARROW1", advice: "this is an Arrow file; save it as Parquet"},
	{magic: "SQLite format", advice: "this is an SQLite database; export a table as CSV"},
}

// formatOf names the format of a file that starts with head, or returns "" for
// text, whose format shows only once it is decoded.
func (o Options) formatOf(head []byte) (string, error) {
	if o.Format == "tsv" {
		return "csv", nil
	}
	// A column may be named PAR1, so a signature alone proves nothing.
	isBinary := bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' || '\r' < r && r < ' ' })
	if o.Format != "" || !isBinary {
		return o.Format, nil
	}
	if f, ok := findFormat(func(f Format) bool { return strings.HasPrefix(string(head), f.Magic) }); ok {
		return f.Name, nil
	}
	for _, s := range signatures {
		if !strings.HasPrefix(string(head), s.magic) {
			continue
		}
		if s.advice != "" {
			return "", errors.New(s.advice)
		}
		return s.format, nil
	}
	return "", nil
}

type countingReader struct {
	r     io.Reader
	count *int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	*c.count += int64(n)
	return n, err
}

// A gunzipper unpacks gzip, and stops where it has grown past [MaxUnpacked].
type gunzipper struct {
	packed   io.Reader
	received *int64
	reader   *gzip.Reader
	unpacked int64
}

func (g *gunzipper) Read(p []byte) (n int, err error) {
	if g.reader == nil {
		g.reader, err = gzip.NewReader(g.packed)
	}
	if err == nil {
		n, err = g.reader.Read(p)
	}
	if g.unpacked += int64(n); g.unpacked > MaxUnpacked(*g.received) {
		return 0, fmt.Errorf("%d bytes of gzip unpack to over %d, which is the limit; if the file is genuine, unpack it first",
			*g.received, MaxUnpacked(*g.received))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the gzip data is damaged or cut short (%w); copy the file again", err)
	}
	return n, err
}
