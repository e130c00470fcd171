package table

import (
	"fmt"
	"sort"
	"strconv"
)

// An origin maps rows to the place that they came from. A nil origin stands for
// rows built in memory.
type origin struct {
	file string // of the table as a whole
	runs []run  // in order of row; most files need just one
}

// A home is a file, or memory if it has no name.
type home struct {
	file     string
	lineless bool // the source has numbered rows, but no lines
	indexed  bool // it is an array, whose rows count from 0
}

// A run is a stretch of rows on consecutive lines.
type run struct {
	row, line int
	home      *home
}

// add records the line of the next row.
func (o *origin) add(row, line int, h *home) {
	if n := len(o.runs); n == 0 || o.runs[n-1].line-o.runs[n-1].row != line-row || o.runs[n-1].home != h {
		o.runs = append(o.runs, run{row, line, h})
	}
}

func (o *origin) locate(row int) (line int, h *home) {
	if o != nil {
		if i := sort.Search(len(o.runs), func(i int) bool { return o.runs[i].row > row }); i > 0 {
			return o.runs[i-1].line + row - o.runs[i-1].row, o.runs[i-1].home
		}
	}
	return row + 1, nil
}

func (o *origin) line(row int) int {
	line, _ := o.locate(row)
	return line
}

func (o *origin) where(row int) string {
	line, h := o.locate(row)
	return h.at(line)
}

func (h *home) at(line int) string {
	switch {
	case h == nil || h.file == "":
		return fmt.Sprintf("row %d", line)
	case h.indexed:
		return fmt.Sprintf("%s[%d]", h.file, line-1)
	case h.lineless:
		return fmt.Sprintf("%s: row %d", h.file, line)
	}
	return fmt.Sprintf("%s:%d", h.file, line)
}

// prefix starts a message about the file as a whole.
func (o *origin) prefix() string {
	if o == nil || o.file == "" {
		return ""
	}
	return o.file + ": "
}

func (o *origin) take(rows []int) *origin {
	taken := new(origin)
	if o != nil {
		taken.file = o.file
	}
	for i, row := range rows {
		line, h := o.locate(row)
		taken.add(i, line, h)
	}
	return taken
}

// extend records that the rows from start on are the first n of other.
func (o *origin) extend(start int, other *origin, n int) {
	if other == nil {
		return
	}
	for _, r := range other.runs {
		if r.row < n {
			o.add(start+r.row, r.line, r.home)
		}
	}
}

// quote makes text of any length and content fit to show in a message.
func quote(text string) string {
	const shown = 60
	n := 0
	for i := range text {
		n++
		if n > shown {
			return strconv.Quote(text[:i] + "…")
		}
	}
	return strconv.Quote(text)
}
