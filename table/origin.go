package table

import (
	"fmt"
	"sort"
	"strconv"
)

// An origin maps rows to the place that they came from. A nil origin stands for
// rows built in memory.
type origin struct {
	file     string
	lineless bool  // the source has numbered rows, but no lines
	runs     []run // in order of row; most files need just one
}

// A run is a stretch of rows on consecutive lines.
type run struct{ row, line int }

// add records the line of the next row.
func (o *origin) add(row, line int) {
	if n := len(o.runs); n == 0 || o.runs[n-1].line-o.runs[n-1].row != line-row {
		o.runs = append(o.runs, run{row, line})
	}
}

func (o *origin) line(row int) int {
	if o != nil {
		if i := sort.Search(len(o.runs), func(i int) bool { return o.runs[i].row > row }); i > 0 {
			return o.runs[i-1].line + row - o.runs[i-1].row
		}
	}
	return row + 1
}

func (o *origin) where(row int) string { return o.at(o.line(row)) }

func (o *origin) at(line int) string {
	switch {
	case o == nil || o.file == "":
		return fmt.Sprintf("row %d", line)
	case o.lineless:
		return fmt.Sprintf("%s: row %d", o.file, line)
	}
	return fmt.Sprintf("%s:%d", o.file, line)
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
		taken.file, taken.lineless = o.file, o.lineless
	}
	for i, row := range rows {
		taken.add(i, o.line(row))
	}
	return taken
}

// quote makes text of any length and content fit to show in a message.
func quote(text string) string {
	const shown = 60
	n := 0
	for i := range text {
		if n++; n > shown {
			return strconv.Quote(text[:i] + "…")
		}
	}
	return strconv.Quote(text)
}

// counted returns "1 row" or "2 rows".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
