package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/mixden/mixden/internal/atomicfile"
)

// ReadFile reads the table in a file, and works out its format from its content.
// A folder stands for the files in it, in the order of their names, and a
// subfolder such as year=2024 adds a column to the files in it.
func ReadFile(path string) (*Table, error) { return Options{}.ReadFile(path) }

// Read reads a table from a stream, and works out its format from its content.
func Read(r io.Reader) (*Table, error) { return Options{}.Read(r) }

// ReadFile is [ReadFile] with these options.
func (o Options) ReadFile(path string) (*Table, error) { return only(o.tables(whole, o.files(path))) }

// Read is [Read] with these options.
func (o Options) Read(r io.Reader) (*Table, error) { return only(o.tables(whole, o.stream(r))) }

func only(tables iter.Seq2[*Table, error]) (t *Table, err error) {
	for t, err = range tables {
		break
	}
	return t, err
}

// read hands an input's rows to emit, in pieces of up to the given size.
func (o Options) read(in input, size extent, pass *pass, emit func(*piece) error) error {
	o.Name = in.name
	b := &Builder{
		opts:       o,
		pass:       pass,
		partitions: in.partitions,
		source:     Source{Name: o.Name},
		home:       &home{file: o.Name},
		pieces:     cutter{size: size, emit: emit},
	}
	defer b.parsing.Wait()
	err := b.decode(in.r, in.file)
	if _, placed := errors.AsType[*lineError](err); err == nil || placed {
		return err
	}
	return fmt.Errorf("%s: %w", o.Name, err)
}

// A lineError is an error that already names its file and line.
type lineError struct{ where, problem string }

func (e *lineError) Error() string { return e.where + ": " + e.problem }

// decode unpacks the input, tells its format and reads it to the end.
func (b *Builder) decode(r io.Reader, file *io.SectionReader) error {
	b.live = file == nil && len(b.opts.Specs) > 0
	buffer := readAhead
	if file != nil { // for a row or two, a large buffer would cost more than the reading
		buffer = int(min(max(file.Size(), 4<<10), readAhead))
	}
	stream, head, err := peek(&countingReader{r, &b.received}, buffer)
	if err == nil && bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		b.source.Gzip = true
		file = nil
		stream, head, err = peek(&gunzipper{packed: stream, received: &b.received}, readAhead)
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
		err = b.decodeBinary(stream, head, file, name)
	}
	if err != nil {
		return err
	}
	return b.finish()
}

func (b *Builder) decodeBinary(stream io.Reader, head []byte, file *io.SectionReader, name string) (err error) {
	format, err := formatNamed(name)
	if err != nil {
		return err
	}
	// The libraries behind these formats panic on some damaged files.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the %s file is damaged (%v); save it again", name, cause)
		}
	}()
	b.source.Format = name
	switch {
	case format.DecodeStream != nil && (format.Decode == nil || bytes.HasPrefix(head, []byte(format.Magic))):
		return format.DecodeStream(b, stream)
	case file != nil:
		b.received = file.Size()
	default:
		const inMemory = 16 << 20
		spilled, release, err := atomicfile.Spill(stream, inMemory)
		if err != nil {
			return err
		}
		defer release()
		file = spilled
	}
	return format.Decode(b, file, file.Size(), b.opts)
}

const readAhead = 64 << 10 // bytes

// peek returns the start of r. It waits for no more of a streamed format than its
// signature, since the rest may come only once the first rows are answered.
func peek(r io.Reader, buffer int) (*bufio.Reader, []byte, error) {
	stream := bufio.NewReaderSize(r, buffer)
	head, err := stream.Peek(8)
	if f, ok := formatStarting(head); err == nil && (!ok || f.DecodeStream == nil) {
		head, err = stream.Peek(512)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return stream, head, err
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
	g.unpacked += int64(n)
	if limit := MaxUnpacked(*g.received); g.unpacked > limit {
		return 0, fmt.Errorf("%d bytes of gzip unpack to over %d, the limit; if the file is genuine, unpack it first",
			*g.received, limit)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the gzip data is damaged or cut short (%w); copy the file again", err)
	}
	return n, err
}
