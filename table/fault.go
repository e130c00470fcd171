package table

import (
	"fmt"
	"math"
	"strings"
)

// A CellError tells of a cell that gives no value. [Column.Err] and [Column.As] return one.
type CellError struct {
	Where  string // as [Table.Where] gives it
	Row    int    // the index in the column
	Column string
	Text   string // as the cell was spelled; "" if it could not be read at all

	// Problem goes on from the cell's text, as in "is not a number".
	Problem string
	// Advice says what to do. Only it names flags of the command.
	Advice string

	stray bool // the advice has still to be chosen, once the whole column is read
}

func (e *CellError) Error() string {
	subject := "the cell"
	if e.Text != "" {
		subject = quote(e.Text)
	}
	return fmt.Sprintf("%s: column %s: %s %s; %s", e.Where, quote(e.Column), subject, e.Problem, e.Advice)
}

// fail records what is wrong with a cell.
func (c *Column) fail(row int, problem, advice string) {
	err := &CellError{Where: c.origin.where(row), Row: row, Column: c.Name(), Text: c.cellText(row)}
	err.Problem = problem
	err.Advice = advice
	c.err = err
}

// failStray records a cell that is not of the column's kind. The hint may be empty.
func (c *Column) failStray(row int, problem, hint string) {
	c.fail(row, problem, hint)
	c.err.(*CellError).stray = true //nolint:errorlint // fail has just made it
}

func (c *Column) failInfinite(row int) { c.fail(row, "is not a finite number", c.markerAdvice(row)) }

func (c *Column) markerAdvice(row int) string {
	return "correct it, or pass --missing " + quote(c.cellText(row))
}

var acceptedForms = map[Kind]string{
	Number: "write the column's numbers as 1234.5, 1,234.5, 1.234,5, 1e-3, $12 or 12%, with no other unit",
	Time: "write the column's times as 2024-03-15, 2024-03-15 18:30, 15/03/2024, 15 Mar 2024, " +
		"2024-03, 2024-W11, 2024Q1 or 18:30",
}

// adviseOnStray completes the error for a stray cell. To declare that cell missing is
// a remedy only if the column is otherwise sound, or it would throw the data away.
func (c *Column) adviseOnStray(hint string) {
	err, ok := c.err.(*CellError) //nolint:errorlint // fail has just made it
	if !ok || !err.stray {
		return
	}
	advice := c.markerAdvice(err.Row)
	if c.isMostlyUnread() {
		advice = acceptedForms[c.Kind()]
	}
	for _, more := range []string{err.Advice, hint} {
		if more != "" {
			advice += "; " + more
		}
	}
	err.Advice = advice
}

// isMostlyUnread reports that no cell has a value, or that most have none and they are all kinds of text.
func (c *Column) isMostlyUnread() bool {
	var spellings []string
	read := 0
	for row, value := range c.floats {
		if !math.IsNaN(value) {
			read++
		} else if text := c.cellText(row); len(spellings) <= fewStrays && !isValueMarker(text) {
			spellings = addDistinct(spellings, fewStrays+1, text)
		}
	}
	return read == 0 || 2*read < c.Len()-c.missing && len(spellings) > fewStrays
}

// failUnreadable records the first cell that the format could not read, if there is one.
func (c *Column) failUnreadable() {
	if len(c.cells.unreadable) == 0 {
		return
	}
	first := c.cells.unreadable[0]
	problem, advice, _ := strings.Cut(first.reason, "; ")
	c.fail(first.row, problem, advice)
	c.missing -= len(c.cells.unreadable)
}

func (c *Column) cellText(row int) string {
	if c.cells == nil {
		return c.Text(row)
	}
	return trim(c.cells.text(row))
}
