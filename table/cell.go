package table

import (
	"bytes"
	"fmt"
	"strconv"
)

// A Cell is one value as a [Format] found it. The zero Cell is blank. A time is
// given as ISO 8601 text, with a zone only if the file has one.
type Cell struct {
	Text     []byte
	Number   float64
	IsNumber bool

	unreadable bool // and Text says why
}

// UnreadableCell returns a cell that gives no value. It makes its column faulty, so
// it is an error only if the column is used. The problem goes on from "the cell".
func UnreadableCell(problem, advice string) Cell {
	return Cell{Text: []byte(problem + "; " + advice), unreadable: true}
}

var overlongCell = UnreadableCell(fmt.Sprintf("is longer than the limit of %d MiB", MaxCellBytes>>20),
	"shorten it, or check for a quote left open")

// IntegerCell returns the cell for a whole number. One that a float64 would round
// is given as text, so that an id keeps its digits.
func IntegerCell(n int64) Cell {
	if -1e15 < n && n < 1e15 {
		return Cell{Number: float64(n), IsNumber: true}
	}
	return Cell{Text: strconv.AppendInt(nil, n, 10)}
}

func (c Cell) isBlank() bool {
	if c.IsNumber || len(c.Text) > 0 && isVisibleASCII(c.Text[0]) {
		return false
	}
	return len(bytes.TrimFunc(c.Text, isPadding)) == 0
}

func isVisibleASCII(c byte) bool { return ' ' < c && c < 0x7f }

func (c Cell) text() string {
	switch {
	case c.IsNumber:
		return formatNumber(c.Number)
	case c.unreadable:
		return ""
	}
	return clean(string(c.Text))
}
