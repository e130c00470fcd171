package table

import (
	"cmp"
	"fmt"
	"slices"
)

// A precedent is what some rows have settled about their column. Those rows may
// be gone by the time that later ones are read, so it binds the later ones. The
// zero precedent leaves everything open.
type precedent struct {
	guessed bool // the kind comes from the first chunk, and not from a model

	mark    marks
	doubted bool   // some number has another value under the other mark
	unit    string // such as "%" or "$"
	bare    bool   // some number was written with no unit

	order orders
	dates bool // some time was more than a plain number

	metNA bool // so it is decided whether NA is a category
}

func (p precedent) with(later precedent) precedent {
	p.mark, p.order, p.unit = cmp.Or(p.mark, later.mark), cmp.Or(p.order, later.order), cmp.Or(p.unit, later.unit)
	p.bare, p.dates, p.metNA = p.bare || later.bare, p.dates || later.dates, p.metNA || later.metNA
	return p
}

// excludesUnit is the rule of unitCheck, between a cell and earlier chunks.
func (p precedent) excludesUnit(unit string, s shape) bool {
	if unit == "" {
		return p.unit == "%" && s != shapeTyped
	}
	return p.unit != "" && unit != p.unit || unit == "%" && p.bare
}

// heedEarlierNumbers records what a column of numbers has settled, and refuses a
// code that would have made it one of categories, had it come in the first chunk.
func (c *Column) heedEarlierNumbers(s *numberSurvey, unit string) {
	if c.settled.unit = unit; s.mark != 0 || c.settled.doubted {
		c.settled.mark = markNamed(c.spec.Decimal)
	}
	for row := 0; row < c.Len() && unit == "" && !c.settled.bare; row++ {
		c.settled.bare = c.cells.shapes[row] < shapeTyped && c.floats[row] != 0 && !s.markers.hasValue(c.cells.values[row])
	}
	if c.err != nil || !s.codes || !c.dialect.earlier.guessed {
		return
	}
	code := slices.IndexFunc(c.cells.words, func(word string) bool { return isCode(clean(word)) })
	for row, shape := range c.cells.shapes {
		if shape == shapeWord && c.cells.word(row) == code {
			c.fail(row, "is padded with zeros like a code, in a column of numbers"+earlierRowsRemedy("--categorical "+quote(c.Name())))
			return
		}
	}
}

// blameEarlierRows adds to the column's error, if it may be their fault.
func (c *Column) blameEarlierRows(may bool, flag string) {
	if may {
		c.err = fmt.Errorf("%w%s", c.err, earlierRowsRemedy(flag))
	}
}

func earlierRowsRemedy(flag string) string {
	return "; the first rows decided how the column is read, so if they misled, pass " + flag
}
