package table

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"
)

var delimiterNames = map[string]byte{
	"comma": ',', "semicolon": ';', "tab": '\t', `\t`: '\t', "pipe": '|', "space": spaces, "none": noDelimiter,
}

// separatorLine is how a file names its delimiter for Excel.
var separatorLine = regexp.MustCompile(`^"?sep=([,;|\t])"?(\r\n|\r|\n)`)

func (b *Builder) decodeDelimited(w *window) error {
	delimiter, err := b.chooseDelimiter(w)
	if err != nil {
		return err
	}
	if b.delimiter = delimiter; delimiter != noDelimiter {
		b.source.Delimiter = string(delimiter)
	}
	s := newSplitter(delimiter)
	var row []Cell
	for len(w.data) > 0 || !w.eof {
		var n, lines int
		row, n, lines, err = s.split(row[:0], w.data, w.eof)
		if errors.Is(err, errNeedMore) {
			if err := w.more(); err != nil {
				return err
			}
			continue
		} else if err != nil {
			return b.errorAt(w.line, "%v", err)
		}
		// A spreadsheet that opened the file with the wrong delimiter has padded
		// its lines with commas.
		if last := len(row) - 1; last > 0 && delimiter != ',' && len(bytes.TrimRight(row[last].Text, ",")) == 0 {
			row[last].Text = nil
		}
		if err := b.Add(w.line, row); err != nil {
			return err
		}
		w.consume(n, lines)
	}
	return nil
}

func (b *Builder) chooseDelimiter(w *window) (byte, error) {
	var declared byte
	if match := separatorLine.FindSubmatch(w.data); match != nil {
		declared = match[1][0]
		w.consume(len(match[0]), 1)
	}
	switch name := b.opts.Delimiter; {
	case delimiterNames[name] != 0:
		return delimiterNames[name], nil
	case len(name) == 1 && name[0] < utf8.RuneSelf && name != `"` && name != "\r":
		return name[0], nil
	case name != "":
		return 0, fmt.Errorf("%s is not a delimiter; pass --delimiter one character, or tab, space or none", quote(name))
	case declared != 0:
		return declared, nil
	}
	// A name with a space or a comma in it looks like two, unless a model knows it.
	if end := bytes.IndexAny(w.data, "\r\n"); end > 0 && len(b.opts.Specs) > 0 {
		line := Fold(string(w.data[:end]))
		if bytes.ContainsAny(w.data[:end], " ,") &&
			slices.ContainsFunc(b.opts.Specs, func(s Spec) bool { return Fold(s.Name) == line }) {
			return noDelimiter, nil
		}
	}
	return detectDelimiter(w.data, w.eof), nil
}

// A trial is the start of a file, split by one delimiter.
type trial struct {
	delimiter byte
	rows      [][]Cell // those that are not blank
	agreeing  int      // rows that have the commonest width, or only blanks past it; none if it is 1
	values    int      // cells of those rows that are numbers or times
	texts     int      // and that are other text
	headed    bool     // the first of those rows could be a header
}

func try(delimiter byte, data []byte, eof bool) trial {
	t := trial{delimiter: delimiter}
	s := newSplitter(delimiter)
	for cells := 0; len(data) > 0 && len(t.rows) < sampleRows && (cells < sampleCells || len(t.rows) < 3); {
		row, n, _, err := s.split(nil, data, eof)
		if errors.Is(err, errTooWide) {
			t.agreeing = sampleRows // so that it is chosen, and the limit is named
			return t
		} else if err != nil {
			break
		}
		if data, cells = data[n:], cells+len(row); len(row) > 0 {
			t.rows = append(t.rows, row)
		}
	}
	width := commonestWidth(t.rows)
	for _, row := range t.rows {
		if len(row) < width || firstText(row[width:]) != "" || width == 1 && delimiter != noDelimiter {
			continue
		}
		for _, cell := range row {
			switch classify(cell) {
			case numberCell, timeCell:
				t.values++
			case textCell:
				t.texts++
			}
		}
		if t.agreeing++; t.agreeing == 1 {
			t.headed = t.values == 0
		}
	}
	return t
}

// commonestWidth favours later rows in a tie, since titles come first.
func commonestWidth(rows [][]Cell) int {
	counts := make(map[int]int)
	width := 0
	for _, row := range rows {
		if counts[len(row)]++; counts[len(row)] >= counts[width] {
			width = len(row)
		}
	}
	return width
}

// score is high when rows agree in width, and their cells make sense.
func (t trial) score() float64 {
	score := float64(t.agreeing) * (1 + float64(t.values)/float64(t.values+t.texts+1))
	if t.headed {
		score *= 2
	}
	return score
}

// detectDelimiter picks the delimiter under which text looks most like a table.
func detectDelimiter(data []byte, eof bool) byte {
	// Commas come last, so that they lose a tie: they are also decimal marks.
	best := trial{delimiter: noDelimiter}
	for _, delimiter := range []byte("\t;|,") {
		if t := try(delimiter, data, eof); t.score() > best.score() && 3*t.agreeing >= len(t.rows) {
			best = t
		}
	}
	// Under a heading, lines such as 1,5 or 2024-03-01 10:00 are one column.
	lines := try(noDelimiter, data, eof)
	if !best.headed && lines.headed && lines.values >= max(lines.texts, best.agreeing-1, 1) {
		return noDelimiter
	}
	// Spaces also occur inside cells, so they must explain more than the rest do.
	t := try(spaces, data, eof)
	switch {
	case best.agreeing > 0:
		lessText := t.texts*best.agreeing < best.texts*t.agreeing
		moreValues := t.values*best.agreeing > best.values*t.agreeing
		if t.agreeing >= best.agreeing && t.values > 0 && lessText ||
			t.agreeing == len(t.rows) && t.agreeing > best.agreeing && moreValues {
			return spaces
		}
	case t.agreeing == len(t.rows) && t.agreeing > 2 && lines.values == 0,
		2*t.agreeing >= len(t.rows) && t.values > lines.values && (t.headed || t.values >= t.texts) && !isOneWordHeading(t):
		return spaces
	case slices.ContainsFunc(lines.rows, func(row []Cell) bool { return bytes.ContainsRune(row[0].Text, ',') }):
		return ',' // and a row of the wrong width is reported, not hidden in a cell
	}
	return best.delimiter
}

// isOneWordHeading tells "size" over cells like "12 kg" from a title over a table.
func isOneWordHeading(t trial) bool {
	return !t.headed && len(t.rows[0]) == 1 && t.texts > 0
}
