package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	startsAsJSON   = regexp.MustCompile(`^\s*(\[\s*)?\{\s*["}]`)
	startsAsMarkup = regexp.MustCompile(`(?i)^\s*<(!doctype|html|\?xml|table)`)
)

// decodeText reads delimited text or JSON Lines, whichever it is if the format
// is "".
func (b *Builder) decodeText(r io.Reader, format string) error {
	decoder := encoding.UTF8Validator
	if b.opts.Encoding != "" {
		named, err := htmlindex.Get(b.opts.Encoding)
		if err != nil {
			return fmt.Errorf("%s is not a known encoding; pass --encoding a WHATWG name such as windows-1252", quote(b.opts.Encoding))
		}
		if named != unicode.UTF8 { // whose decoder would hide bad bytes
			decoder = named.NewDecoder()
		}
	}
	w := &window{b: b, r: transform.NewReader(r, unicode.BOMOverride(decoder)), line: 1}
	if err := w.skipLines(b.opts.Skip); err != nil {
		return err
	}
	// A few lines are needed to tell the format and the delimiter.
	for !w.eof && len(w.data) < MaxLineBytes && countLines(w.data) < 10 {
		if err := w.more(); err != nil {
			return err
		}
	}
	switch {
	case format == "jsonl" || format == "" && (startsAsJSON.Match(w.data) || FormatOf(b.opts.Name) == "jsonl"):
		b.source.Format = "jsonl"
		return b.decodeJSON(w)
	case format == "" && startsAsMarkup.Match(w.data):
		return errors.New("this is a web page or XML, not a table; download the raw file, or save it as CSV")
	}
	b.source.Format = "csv"
	return b.decodeDelimited(w)
}

// A window slides over decoded text. Cells point into it, so that reading a row
// allocates nothing.
type window struct {
	b          *Builder
	r          io.Reader
	buf, spare []byte // used by turns
	data       []byte // what is read but not yet consumed
	line       int    // at which data starts
	eof        bool
}

func (w *window) consume(n, lines int) {
	w.data = w.data[n:]
	w.line += lines
	w.b.parsed += int64(n)
}

// more extends w.data, or sets w.eof. It is called when w.data holds no whole row.
func (w *window) more() error {
	if len(w.data) >= MaxLineBytes {
		return w.b.errorAt(w.line, "the row is longer than the limit of %d MiB; check that the file is a table, with no quote left open", MaxLineBytes>>20)
	}
	// Once dispatch returns, only the cells in the current buffer are in use.
	w.b.dispatch()
	size := min(max(4*len(w.buf), 16<<10), 1<<20)      // small files stay cheap
	size = min(max(size, 2*len(w.data)), MaxLineBytes) // long rows fit
	if cap(w.spare) < size {
		w.spare = make([]byte, size)
	}
	w.buf, w.spare = w.spare[:size], w.buf
	start := copy(w.buf, w.data)
	end := start
	var err error
	for end < len(w.buf) && err == nil { // io.ReadFull would take a cut gzip stream for a short one
		var n int
		n, err = w.r.Read(w.buf[end:])
		end += n
	}
	w.data = w.buf[:end]

	if i := bytes.IndexByte(w.data[start:], 0); i >= 0 {
		return w.b.errorAt(w.line+countLines(w.data[:start+i]),
			"found a zero byte, so this is not UTF-8 text; if it is UTF-16, pass --encoding utf-16le or --encoding utf-16be")
	}
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return w.b.errorAt(w.line+countLines(w.data),
			"the text is not UTF-8; name its encoding, such as --encoding windows-1252, or save it as UTF-8")
	case errors.Is(err, io.EOF):
		w.eof = true
		w.data = bytes.TrimSuffix(w.data, []byte{0x1a}) // how DOS ends a file
		return nil
	}
	return err
}

func (w *window) skipLines(count int) error {
	for w.line <= count && (len(w.data) > 0 || !w.eof) {
		i := bytes.IndexAny(w.data, "\r\n")
		if i < 0 {
			i = len(w.data)
		}
		if n, ok := lineEnd(w.data[i:], w.eof); ok {
			w.consume(i+n, 1)
		} else if err := w.more(); err != nil {
			return err
		}
	}
	return nil
}

// lineEnd measures the line end at the start of data, or reports that it needs
// more data. CR CR LF is what Python's csv module often writes on Windows.
func lineEnd(data []byte, eof bool) (n int, ok bool) {
	switch {
	case len(data) > 0 && data[0] == '\n':
		return 1, true
	case bytes.HasPrefix(data, []byte("\r\n")):
		return 2, true
	case bytes.HasPrefix(data, []byte("\r\r\n")):
		return 3, true
	}
	return min(len(data), 1), eof || len(data) >= 3
}

func countLines(text []byte) int {
	if n := bytes.Count(text, []byte{'\n'}); n > 0 {
		return n
	}
	return bytes.Count(text, []byte{'\r'})
}
