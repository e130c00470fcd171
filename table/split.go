package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"strings"
)

// Two delimiters stand for more than their byte.
const (
	spaces      = ' '  // any run of spaces and tabs
	noDelimiter = '\n' // a single column
)

// A splitter cuts delimited text into cells. It agrees with encoding/csv on all
// that RFC 4180 allows. It is here because that package allocates for each row,
// drops blank lines and does not end a line at a bare CR.
type splitter struct {
	delimiter byte
	ends      [256]bool // the bytes that end an unquoted cell
	pads      [256]bool // the bytes that may stand around a quoted one
	bareCR    bool      // ended the last row, so a search for LF may be long and futile
}

func newSplitter(delimiter byte) *splitter {
	s := &splitter{delimiter: delimiter}
	s.ends['\n'], s.ends['\r'], s.ends[delimiter] = true, true, true
	s.pads[' '], s.pads['\t'] = true, delimiter != '\t'
	if delimiter == spaces {
		s.ends['\t'] = true
	}
	return s
}

var (
	errNeedMore  = errors.New("the row is not complete")
	errOpenQuote = errors.New(
		`a quote opens here and is never closed; close it, or write a quote inside a quoted cell as ""`,
	)
	errTooWide = fmt.Errorf(
		"the row has more than the limit of %d columns; check its delimiter and line ends",
		MaxColumns,
	)
)

// split appends the cells of the first row in data, which are none for a blank
// line, and returns the bytes and the lines that the row takes.
func (s *splitter) split(row []Cell, data []byte, eof bool) (_ []Cell, n, lines int, err error) {
	end := s.skipPadding(data, 0)
	if end < len(data) && data[end] != '\r' && data[end] != '\n' {
		if line := s.simpleLine(data); line != nil {
			row, end = s.splitSimple(row, line), len(line)
		} else if row, end, lines, err = s.splitAny(row, data, eof); err != nil {
			return row, 0, 0, err
		}
	}
	n, ok := lineEnd(data[end:], eof)
	if !ok {
		return row, 0, 0, errNeedMore
	}
	s.bareCR = n == 1 && data[end] == '\r'
	return row, end + n, lines + 1, nil
}

// simpleLine returns the first line if each delimiter in it ends a cell, else nil.
func (s *splitter) simpleLine(data []byte) []byte {
	if s.delimiter == spaces || s.bareCR {
		return nil
	}
	// No longer line is taken, so none can have too many columns.
	end := bytes.IndexByte(data[:min(len(data), MaxColumns)], '\n')
	if end <= 0 {
		return nil
	}
	if data[end-1] == '\r' {
		end--
	}
	line := data[:end]
	if bytes.IndexByte(line, '"') >= 0 || bytes.IndexByte(line, '\r') >= 0 {
		return nil
	}
	return line
}

// splitSimple looks for delimiters in eight bytes at a time.
func (s *splitter) splitSimple(row []Cell, line []byte) []Cell {
	const low7 = eachByte * 0x7f
	first, count := len(row), bytes.Count(line, []byte{s.delimiter})+1
	row = append(row, make([]Cell, count)...)
	cells, delimiters := row[first:], eachByte*uint64(s.delimiter)
	j, start, i := 0, 0, 0
	for ; i+8 <= len(line); i += 8 {
		word := binary.LittleEndian.Uint64(line[i:]) ^ delimiters
		// The top bit of each byte of word that is zero.
		for found := ^(word&low7 + low7 | word | low7); found != 0; found &= found - 1 {
			end := i + bits.TrailingZeros64(found)/8
			cells[j].Text, start = line[start:end], end+1
			j++
		}
	}
	for ; i < len(line); i++ {
		if line[i] == s.delimiter {
			cells[j].Text, start = line[start:i], i+1
			j++
		}
	}
	cells[j].Text = line[start:]
	return row
}

// splitAny returns where the row ends, and how many line ends its cells hold.
func (s *splitter) splitAny(row []Cell, data []byte, eof bool) (_ []Cell, i, lines int, err error) {
	for ; len(row) < MaxColumns; i++ {
		first := s.skipPadding(data, i)
		if s.delimiter == spaces {
			i = first
		}
		var text []byte
		end := 0
		if first < len(data) && data[first] == '"' {
			if text, end, err = s.quoted(data, first, eof); err != nil {
				return row, 0, 0, err
			}
			lines += countLines(text)
		}
		if end == 0 {
			end = s.plain(data, i)
			text = data[i:end]
		}
		row = append(row, Cell{Text: text})
		if i = end; s.delimiter == spaces {
			if i = s.skipPadding(data, end); i < len(data) && !s.ends[data[i]] {
				i-- // to the last of the spaces
			}
		}
		if i == len(data) || data[i] == '\n' || data[i] == '\r' {
			return row, i, lines, nil
		}
	}
	return row, 0, 0, errTooWide
}

func (s *splitter) skipPadding(data []byte, i int) int {
	for i < len(data) && s.pads[data[i]] {
		i++
	}
	return i
}

// plain returns the end of the unquoted cell that starts at i.
func (s *splitter) plain(data []byte, i int) int {
	for i < len(data) && !s.ends[data[i]] {
		i++
	}
	return i
}

// quoted reads the cell whose opening quote is at start. It returns an end of 0
// for a cell such as `"Big" Joe`, whose quotes are part of its text.
func (s *splitter) quoted(data []byte, start int, eof bool) (text []byte, end int, err error) {
	body := data[start+1:]
	closing := closingQuote(body)
	if closing < 0 && !eof {
		return nil, 0, errNeedMore
	}
	if end, ok := s.cellEnd(data, start+1+closing+1); ok && closing >= 0 {
		return unquote(body[:closing], doubledQuotes), end, nil
	}
	// Spark writes a quote inside a cell as \", which RFC 4180 can't read.
	if first := bytes.IndexByte(body, '"'); first > 0 && body[first-1] == '\\' {
		if match := backslashedCell.Find(body); match != nil {
			if end, ok := s.cellEnd(data, start+1+len(match)); ok {
				return unquote(match[:len(match)-1], backslashedQuotes), end, nil
			}
		} else if !eof && !bytes.ContainsAny(body, "\r\n") {
			return nil, 0, errNeedMore
		}
	}
	if closing < 0 || countLines(body[:closing]) > 0 { // in which case that quote opens a cell of a later row
		return nil, 0, errOpenQuote
	}
	return nil, 0, nil
}

// closingQuote returns the index of the first quote that is not doubled, or -1.
func closingQuote(body []byte) int {
	for end := 0; ; end += 2 {
		i := bytes.IndexByte(body[end:], '"')
		if i < 0 {
			return -1
		}
		end += i
		if end+1 == len(body) || body[end+1] != '"' {
			return end
		}
	}
}

// cellEnd returns the end of a cell whose closing quote is just before i, if it does end there.
func (s *splitter) cellEnd(data []byte, i int) (int, bool) {
	if s.delimiter != spaces {
		i = s.skipPadding(data, i)
	}
	return i, i == len(data) || s.ends[data[i]]
}

var (
	// backslashedCell matches the rest of a cell, on one line, up to a quote with no backslash before it.
	backslashedCell = regexp.MustCompile(`^(?:[^"\\\r\n]|\\.)*"`)

	doubledQuotes     = strings.NewReplacer(`""`, `"`, "\r\n", "\n")
	backslashedQuotes = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

func unquote(text []byte, escapes *strings.Replacer) []byte {
	if bytes.IndexByte(text, '"') < 0 && bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return []byte(escapes.Replace(string(text)))
}
