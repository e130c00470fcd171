package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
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
	errOpenQuote = errors.New(`a quote opens here and is never closed; close it, or write a quote inside a quoted cell as ""`)
	errTooWide   = fmt.Errorf("the row has more than the limit of %d columns; check its delimiter and line ends", MaxColumns)
)

// split appends the cells of the first row in data, which are none for a blank
// line, and returns the bytes and the lines that the row takes.
func (s *splitter) split(row []Cell, data []byte, eof bool) (_ []Cell, n, lines int, err error) {
	i := s.skipPadding(data, 0)
	if i < len(data) && data[i] != '\r' && data[i] != '\n' {
		for i = 0; ; i++ {
			if len(row) == MaxColumns {
				return row, 0, 0, errTooWide
			}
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
			row = append(row, Cell{})
			row[len(row)-1].Text = text // in place, which is twice as fast as copying a Cell
			if i = end; s.delimiter == spaces {
				if i = s.skipPadding(data, end); i < len(data) && !s.ends[data[i]] {
					i--
				}
			}
			if i == len(data) || data[i] == '\n' || data[i] == '\r' {
				break
			}
		}
	}
	n, ok := lineEnd(data[i:], eof)
	if !ok {
		return row, 0, 0, errNeedMore
	}
	return row, i + n, lines + 1, nil
}

func (s *splitter) skipPadding(data []byte, i int) int {
	for i < len(data) && s.pads[data[i]] {
		i++
	}
	return i
}

// plain returns the end of the unquoted cell that starts at i.
func (s *splitter) plain(data []byte, i int) int {
	// Eight bytes at a time, skip all but the delimiter and the control bytes up to CR.
	delimiters := eachByte * uint64(s.delimiter)
	for ; i+8 <= len(data); i += 8 {
		word := binary.LittleEndian.Uint64(data[i:])
		if found := bytesBelow(word^delimiters, 1) | bytesBelow(word, '\r'+1); found != 0 {
			i += bits.TrailingZeros64(found) / 8
			break
		}
	}
	for i < len(data) && !s.ends[data[i]] {
		i++
	}
	return i
}

// bytesBelow sets the top bit of the first byte of word that is less than n, and
// perhaps of later ones.
func bytesBelow(word, n uint64) uint64 { return (word - eachByte*n) &^ word & (eachByte * 0x80) }

// quoted reads the cell whose opening quote is at start. It returns an end of 0
// for a cell such as `"Big" Joe`, whose quotes are part of its text.
func (s *splitter) quoted(data []byte, start int, eof bool) (text []byte, end int, err error) {
	escaped := false
	for end = start + 1; ; end++ {
		i := bytes.IndexByte(data[end:], '"')
		if i < 0 && eof {
			return nil, 0, errOpenQuote
		} else if i < 0 {
			return nil, 0, errNeedMore
		}
		if end += i + 1; end == len(data) || data[end] != '"' {
			break
		}
		escaped = true
	}
	text = data[start+1 : end-1]
	if s.delimiter != spaces {
		end = s.skipPadding(data, end)
	}
	if end < len(data) && !s.ends[data[end]] {
		if countLines(text) > 0 {
			return nil, 0, errOpenQuote // this quote opens a cell of a later row
		}
		return nil, 0, nil
	}
	if escaped {
		text = bytes.ReplaceAll(text, []byte(`""`), []byte(`"`))
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	return text, end, nil
}
