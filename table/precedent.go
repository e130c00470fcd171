package table

import (
	"cmp"
	"slices"
)

// A precedent is what some rows have settled about their column. Those rows may
// be gone by the time that later ones are read, so it binds the later ones. The
// zero precedent leaves everything open.
type precedent struct {
	started bool // there are such rows
	guessed bool // the kind comes from the first chunk, and not from a model

	mark    marks
	doubted bool   // some number has another value under the other mark
	unit    string // such as "%" or "$"
	bare    bool   // some number was written with no unit

	order orders
	dates bool // some time was more than a plain number

	metNA bool // so it is decided whether NA is a category

	errorCell string // the first spreadsheet error
	noDate    string // the first date that stands for none
}

func (p precedent) with(later precedent) precedent {
	p.started = true
	p.mark = cmp.Or(p.mark, later.mark)
	p.unit = cmp.Or(p.unit, later.unit)
	p.bare = p.bare || later.bare
	p.order = cmp.Or(p.order, later.order)
	p.dates = p.dates || later.dates
	p.metNA = p.metNA || later.metNA
	p.errorCell = cmp.Or(p.errorCell, later.errorCell)
	p.noDate = cmp.Or(p.noDate, later.noDate)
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
	c.settled.unit = unit
	if s.mark() != 0 || c.settled.doubted {
		c.settled.mark = markNamed(c.spec.Decimal)
	}
	for row := 0; row < c.Len() && unit == "" && !c.settled.bare; row++ {
		isMarker := s.markers.hasValue(c.cells.values[row])
		c.settled.bare = c.cells.shapes[row] < shapeTyped && c.floats[row] != 0 && !isMarker
	}
	if c.err != nil || !s.codes || !c.dialect.earlier.guessed {
		return
	}
	code := slices.IndexFunc(c.cells.words, func(word string) bool { return isCode(clean(word)) })
	for row, shape := range c.cells.shapes {
		if shape == shapeWord && c.cells.word(row) == code {
			c.fail(row, "is padded with zeros like a code, in a column of numbers",
				blameEarlierRows(true, "--categorical "+quote(c.Name())))
			return
		}
	}
}

// blameEarlierRows returns the advice for a fault that may be theirs, or else "".
func blameEarlierRows(may bool, flag string) string {
	if !may {
		return ""
	}
	return "the first rows decided how the column is read, so if they misled, pass " + flag
}
