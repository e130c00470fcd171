package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A numberSurvey is a column's cells read as numbers, under both decimal marks.
type numberSurvey struct {
	numberEvidence
	words   []numeral
	absent  []bool // for each word, whether it marks a missing value
	markers markers
}

// surveyNumbers surveys the column's own cells, with the evidence of its whole file if that is known.
func (c *Column) surveyNumbers() *numberSurvey {
	s := surveyNumbers(c.cells, c.spec.Missing)
	if c.dialect.whole != nil {
		s.numberEvidence = c.dialect.whole.numbers
	} else if s.stray > 0 {
		s.collectValues(c.cells)
	}
	return s
}

// surveyNumbers leaves the tally's values to collectValues, as they matter only beside strays.
func surveyNumbers(c *cells, missing []string) *numberSurvey {
	s := &numberSurvey{words: make([]numeral, len(c.words)), absent: make([]bool, len(c.words))}
	s.markers = newMarkers(missing)
	for row, shape := range c.shapes {
		if shape < shapeBlank {
			fits, _ := plainFits(c.values[row], shape)
			s.votes[fits]++
		}
	}
	counts, _ := c.census()
	for i, word := range c.words {
		word = clean(word)
		s.absent[i] = isValueMarker(word) || s.markers.hasText(word)
		if s.absent[i] {
			continue
		}
		s.words[i] = parseNumeral(word)
		s.votes[s.words[i].fits] += counts[i]
		if s.words[i].fits == 0 {
			s.strayWords = addDistinct(s.strayWords, fewStrays+1, word)
		}
		s.codes = s.codes || isCode(word)
	}
	s.stray = s.votes[0]
	s.fitting = s.votes[point] + s.votes[comma] + s.votes[eitherMark]
	return s
}

// isCode leaves out hours, months and bearings, which are padded too, but are shorter.
func isCode(word string) bool { return len(word) >= 5 && word[0] == '0' && isDigits(word) }

func (s *numberSurvey) collectValues(c *cells) {
	for row := 0; row < c.len() && !s.isVaried(); row++ {
		switch shape := c.shapes[row]; {
		case shape < shapeBlank:
			s.values = addDistinct(s.values, fewValues+1, c.values[row])
		case shape == shapeWord && s.words[c.word(row)].fits != 0:
			n := s.words[c.word(row)]
			s.values = addDistinct(s.values, fewValues+1, n.value(n.fits))
		}
	}
}

// A numberReader gives a column's cells their values.
type numberReader struct {
	*Column
	survey *numberSurvey
	mark   marks // none if nothing settles it
	units  unitCheck
	shared bool // the column's values are still those of its cells
}

// readNumbers fills in a number column from its cells.
func (c *Column) readNumbers(s *numberSurvey) {
	// The nearest evidence of the decimal mark counts for most.
	own := cmp.Or(markNamed(c.dialect.told.Decimal), c.dialect.earlier.mark, s.mark())
	c.dialect.mark = cmp.Or(own, c.dialect.mark)
	r := numberReader{Column: c, survey: s, units: unitCheck{first: -1, bare: -1}, shared: true}
	r.mark = cmp.Or(c.dialect.mark, markNamed(c.spec.Decimal))
	c.spec.Decimal = r.mark.String()
	c.spec.DateOrder = ""
	c.spec.Zone = ""
	c.spec.Literal = nil

	c.floats = c.cells.values
	isFinal := r.finalShapes()
	for row, shape := range c.cells.shapes {
		if !isFinal[shape] {
			r.readCell(row, shape)
		}
	}
	c.inDoubt = c.settled.doubted && own == 0
	c.heedEarlierNumbers(s, r.units.unit)
	if c.err != nil {
		c.adviseOnStray(c.otherRemedy(s))
	}
}

// finalShapes returns the shapes of the cells that already hold their value, as most do.
func (r *numberReader) finalShapes() (isFinal [shapeWord + 1]bool) {
	hasUnits := slices.ContainsFunc(r.survey.words, func(n numeral) bool { return n.unit != "" })
	if len(r.survey.markers.values) > 0 || hasUnits || r.dialect.earlier.unit == "%" {
		return isFinal
	}
	for shape := range shapeTyped {
		fits, open := plainFits(1, shape)
		isFinal[shape] = !open && (fits == eitherMark || fits == r.mark)
	}
	return isFinal
}

func (r *numberReader) readCell(row int, shape shape) {
	if shape == shapeBlank || shape == shapeWord && r.survey.absent[r.cells.word(row)] {
		r.missing++
		return
	}
	value := r.cells.values[row]
	unit := ""
	if shape == shapeWord {
		n := r.survey.words[r.cells.word(row)]
		value = r.settle(row, n)
		unit = n.unit
	} else if fits, open := plainFits(value, shape); open || fits != eitherMark && fits != r.mark {
		value = r.settle(row, plainNumeral(value, shape))
	}

	switch {
	case r.survey.markers.hasValue(value):
		value = math.NaN()
		r.missing++
	case r.err != nil:
	case math.IsInf(value, 0):
		r.failInfinite(row)
	case unit != "" || r.units.bare < 0:
		r.units.see(r.Column, row, value, unit)
	}

	if value == r.cells.values[row] {
		return
	}
	if r.shared {
		r.floats = slices.Clone(r.floats)
		r.shared = false
	}
	r.floats[row] = value
}

// settle returns a cell's value under the column's mark, or else NaN.
func (r *numberReader) settle(row int, n numeral) float64 {
	r.settled.doubted = r.settled.doubted || n.open()
	if n.open() && math.Abs(n.point) < math.Abs(n.comma) && r.dialect.mark == 0 {
		// The cell is like 1.234, and the rest of its file is no guide. Most of
		// the world's data means a fraction by that.
		if r.dialect.delimiter == ',' || r.mark == 0 && r.dialect.delimiter != ';' {
			r.spec.Decimal = point.String()
			return n.point
		}
	}
	switch {
	case n.fits&r.mark != 0:
		return n.value(r.mark)
	case n.fits != 0 && r.mark == 0 && !n.open():
		return n.value(n.fits)
	case r.err != nil:
	case n.fits == 0:
		r.failStray(row, "is not a number", "")
	case r.mark == 0:
		r.fail(row, fmt.Sprintf("could be %s or %s", formatNumber(n.point), formatNumber(n.comma)),
			`pass --decimal "." for the first, or --decimal "," for the second`)
	default:
		r.failStray(row, fmt.Sprintf("is not a number with the decimal mark %q", r.mark),
			blameEarlierRows(r.dialect.earlier.mark != 0 && r.dialect.whole == nil, "--decimal"))
	}
	return math.NaN()
}

// otherRemedy covers stray words that may be no fault of the cells.
func (c *Column) otherRemedy(s *numberSurvey) string {
	startsWithWord := c.cells.shapes[0] == shapeWord && s.words[c.cells.word(0)].fits == 0 && !s.absent[c.cells.word(0)]
	switch line := c.origin.line(0); {
	case s.stray == 0:
	case c.dialect.earlier.guessed:
		return blameEarlierRows(true, "--categorical "+quote(c.Name()))
	case s.stray > 1 && s.fitting > fewValues && !s.isVaried():
		return "if the column holds categories, fit with --categorical " + quote(c.Name())
	case s.stray == 1 && s.fitting > 1 && startsWithWord && c.dialect.delimiter != 0 && !c.dialect.earlier.started:
		return fmt.Sprintf("if line %d is the header, pass --skip %d, and if it gives units, remove it", line, line-1)
	}
	return ""
}

// A unitCheck finds numbers that are not on one scale: dollars among euros, or
// 12 among percentages. Zero is the same on every scale.
type unitCheck struct {
	unit        string
	first, bare int // the first rows with and without a unit, or -1
}

func (u *unitCheck) see(c *Column, row int, value float64, unit string) {
	const advice = "write the whole column in one unit"
	switch {
	case value == 0 || math.IsNaN(value):
		return
	case c.dialect.earlier.excludesUnit(unit, c.cells.shapes[row]):
		c.fail(row, "is not in the unit of earlier rows", advice)
		return
	case unit == "":
		u.bare = row
	case u.first < 0:
		u.unit = unit
		u.first = row
	}
	other := u.first
	if unit != "" && unit == u.unit {
		other = u.bare
	}
	// A bare fraction among percentages is how a spreadsheet stores one.
	bareAmongPercents := u.unit == "%" && u.bare >= 0 && c.cells.shapes[u.bare] != shapeTyped
	if unit != "" && unit != u.unit || bareAmongPercents {
		c.fail(row, fmt.Sprintf("is not in the unit of %s, above it", quote(c.cellText(other))), advice)
	}
}
