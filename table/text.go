package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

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
func (b *Builder) decodeText(r *bufio.Reader, format string) error {
	w, err := b.newWindow(r)
	if err != nil {
		return err
	}
	if err := w.skipLines(b.opts.Skip); err != nil {
		return err
	}
	// A few lines are needed to tell the format and the delimiter.
	for !w.eof && len(w.data) < MaxLineBytes && countLines(w.data) < 10 {
		if err := w.more(); err != nil {
			return err
		}
	}
	isNamedJSON := strings.HasPrefix(FormatOf(b.opts.Name), "json")
	switch {
	case format == "jsonl" || format == "" && (isNamedJSON || startsAsJSON.Match(w.data)):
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

	encoding string // "" for UTF-8
	marked   bool   // a byte-order mark gave the encoding
}

var byteOrderMarks = map[string]string{"\xef\xbb\xbf": "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be"}

// newWindow decodes text in the encoding that its byte-order mark names, or else the options.
func (b *Builder) newWindow(r *bufio.Reader) (*window, error) {
	w := &window{b: b, line: 1}
	name := cmp.Or(b.opts.Encoding, "utf-8")
	head, _ := r.Peek(3) // an error comes again with the text
	for mark, marked := range byteOrderMarks {
		if bytes.HasPrefix(head, []byte(mark)) {
			name = marked
			w.marked = true
			_, _ = r.Discard(len(mark))
		}
	}
	named, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("%s is not a known encoding; pass --encoding a WHATWG name such as windows-1252",
			quote(name))
	}
	w.r = transform.NewReader(r, encoding.UTF8Validator) // UTF-8's decoder would hide bad bytes
	if named != unicode.UTF8 {
		w.r = transform.NewReader(r, named.NewDecoder())
		w.encoding = name
	}
	return w, nil
}

// checkText checks the text that has just been read, from start on, with the error of reading it.
func (w *window) checkText(start int, err error) error {
	bad := -1
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		bad = len(w.data)
	} else if w.encoding != "" {
		bad = bytes.Index(w.data, []byte("\ufffd")) // which a decoder puts for bytes that mean nothing
	}
	line := func(i int) int { return w.line + countLines(w.data[:i]) }
	name := cmp.Or(w.encoding, "UTF-8")
	switch zero := bytes.IndexByte(w.data[start:], 0); {
	case zero >= 0:
		return w.b.errorAt(line(start+zero), "found a zero byte, so this is not UTF-8 text; "+
			"if it is UTF-16, pass --encoding utf-16le or --encoding utf-16be")
	case bad < 0:
		return nil
	case w.marked:
		return w.b.errorAt(line(bad), "the text is not %s, though its byte-order mark says so; "+
			"correct this line, or save the whole file as UTF-8", name)
	case w.encoding != "":
		return w.b.errorAt(line(bad), "the text is not %s; pass another --encoding, or save it as UTF-8", name)
	}
	return w.b.errorAt(line(bad),
		"the text is not UTF-8; name its encoding, such as --encoding windows-1252, or save it as UTF-8")
}

func (w *window) consume(n, lines int) {
	w.data = w.data[n:]
	w.line += lines
	w.b.parsed += int64(n)
}

// more extends w.data, or sets w.eof. It is called when w.data holds no whole row.
func (w *window) more() error {
	if len(w.data) >= MaxLineBytes {
		return w.b.errorAt(w.line, "the row is longer than the limit of %d MiB; "+
			"check that the file is a table, with no quote left open", MaxLineBytes>>20)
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

	if err := w.checkText(start, err); err != nil {
		return err
	}
	if errors.Is(err, io.EOF) {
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
