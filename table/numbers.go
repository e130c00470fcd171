package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A tally sorts a column's cells by whether they are of some kind. Missing cells
// are in neither count.
type tally struct {
	fitting    int
	stray      int
	strayWords int  // distinct
	varied     bool // the fitting cells have more than fewValues values
}

// fewValues is about the most numbers that a list of categories has among its words.
const fewValues = 30

// A numberSurvey is a column's cells read as numbers, under both decimal marks.
type numberSurvey struct {
	tally
	words   []numeral
	absent  []bool // for each word, whether it marks a missing value
	markers markers
	mark    marks // which the cells show; none if they do not
	codes   bool  // some cell is padded with zeros, as the postcode 02134 is
}

func surveyNumbers(c *cells, missing []string) *numberSurvey {
	s := &numberSurvey{words: make([]numeral, len(c.words)), absent: make([]bool, len(c.words)), markers: newMarkers(missing)}
	var votes [eitherMark + 1]int
	for row, shape := range c.shapes {
		if shape < shapeBlank {
			fits, _ := plainFits(c.values[row], shape)
			votes[fits]++
		}
	}
	counts, _ := c.census()
	for i, word := range c.words {
		word = clean(word)
		if s.absent[i] = isValueMarker(word) || s.markers.hasText(word); s.absent[i] {
			continue
		}
		s.words[i] = parseNumeral(word)
		votes[s.words[i].fits] += counts[i]
		if s.words[i].fits == 0 {
			s.strayWords++
		}
		s.codes = s.codes || isCode(word)
	}
	s.stray, s.fitting = votes[0], votes[point]+votes[comma]+votes[eitherMark]
	s.varied = s.stray > 0 && s.isVaried(c)
	if votes[comma] > votes[point] {
		s.mark = comma
	} else if votes[point] > 0 {
		s.mark = point
	}
	return s
}

// isCode leaves out hours, months and bearings, which are padded too, but are shorter.
func isCode(word string) bool { return len(word) >= 5 && word[0] == '0' && isDigits(word) }

func (s *numberSurvey) isVaried(c *cells) bool {
	seen := make(map[uint64]bool)
	for row, shape := range c.shapes {
		if shape < shapeBlank || shape == shapeWord && s.words[c.word(row)].fits != 0 {
			if seen[math.Float64bits(c.values[row])] = true; len(seen) > fewValues {
				return true
			}
		}
	}
	return false
}

// decimalMark returns the column's mark, or none if nothing settles it. The
// nearest evidence counts for most.
func (c *Column) decimalMark(s *numberSurvey) marks {
	c.dialect.mark = cmp.Or(markNamed(c.dialect.told.Decimal), c.dialect.earlier.mark, s.mark, c.dialect.mark)
	return cmp.Or(c.dialect.mark, markNamed(c.spec.Decimal))
}

// readNumbers fills in a number column from its cells.
func (c *Column) readNumbers(s *numberSurvey) {
	mark := c.decimalMark(s)
	c.spec.DateOrder, c.spec.Zone, c.spec.Literal = "", "", nil
	c.spec.Decimal = mark.String()

	// Most cells already hold their value, and their shape alone shows it.
	var isFinal [shapeWord + 1]bool
	if len(s.markers.values) == 0 && c.dialect.earlier.unit != "%" && !slices.ContainsFunc(s.words, func(n numeral) bool { return n.unit != "" }) {
		for shape := range shapeTyped {
			fits, open := plainFits(1, shape)
			isFinal[shape] = !open && (fits == eitherMark || fits == mark)
		}
	}

	c.floats = c.cells.values
	shared := true
	units := unitCheck{first: -1, bare: -1}
	for row, shape := range c.cells.shapes {
		if isFinal[shape] {
			continue
		}
		value := c.cells.values[row]
		if shape == shapeBlank || shape == shapeWord && s.absent[c.cells.word(row)] {
			c.missing++
			continue
		}
		unit := ""
		if shape == shapeWord {
			n := s.words[c.cells.word(row)]
			value, unit = c.settle(row, n, mark), n.unit
		} else if fits, open := plainFits(value, shape); open || fits != eitherMark && fits != mark {
			value = c.settle(row, plainNumeral(value, shape), mark)
		}

		if s.markers.hasValue(value) {
			value = math.NaN()
			c.missing++
		} else if c.err == nil {
			if math.IsInf(value, 0) {
				c.reject(row, "is not a finite number")
			} else if unit != "" || units.bare < 0 {
				units.see(c, row, value, unit)
			}
		}

		if value != c.cells.values[row] {
			if shared {
				c.floats, shared = slices.Clone(c.floats), false
			}
			c.floats[row] = value
		}
	}
	c.heedEarlierNumbers(s, units.unit)
	if c.err != nil && s.stray > 0 {
		c.err = fmt.Errorf("%w%s", c.err, c.otherRemedy(s))
	}
}

// otherRemedy covers stray words that may be no fault of the cells.
func (c *Column) otherRemedy(s *numberSurvey) string {
	startsWithWord := c.cells.shapes[0] == shapeWord && s.words[c.cells.word(0)].fits == 0 && !s.absent[c.cells.word(0)]
	switch line := c.origin.line(0); {
	case c.dialect.earlier.guessed:
		return earlierRowsRemedy("--categorical " + quote(c.Name()))
	case s.stray > 1 && s.fitting > fewValues && !s.varied:
		return "; if the column holds categories, fit with --categorical " + quote(c.Name())
	case s.stray == 1 && s.fitting > 1 && startsWithWord && c.dialect.delimiter != 0:
		return fmt.Sprintf("; if line %d is the header, pass --skip %d, and if it gives units, remove it", line, line-1)
	}
	return ""
}

// settle returns a cell's value under the column's mark, or else NaN.
func (c *Column) settle(row int, n numeral, mark marks) float64 {
	c.settled.doubted = c.settled.doubted || n.open()
	if n.open() && math.Abs(n.point) < math.Abs(n.comma) && c.dialect.mark == 0 {
		// The cell is like 1.234, and the rest of its file is no guide. Most of
		// the world's data means a fraction by that.
		if c.dialect.delimiter == ',' || mark == 0 && c.dialect.delimiter != ';' {
			c.spec.Decimal = point.String()
			return n.point
		}
	}
	switch {
	case n.fits&mark != 0:
		return n.value(mark)
	case n.fits != 0 && mark == 0 && !n.open():
		return n.value(n.fits)
	case c.err != nil:
	case n.fits == 0:
		c.reject(row, "is not a number")
	case mark == 0:
		c.fail(row, fmt.Sprintf(`could be %s or %s; pass --decimal "." for the first, or --decimal "," for the second`,
			formatNumber(n.point), formatNumber(n.comma)))
	default:
		c.reject(row, fmt.Sprintf("is not a number with the decimal mark %q", mark))
		c.blameEarlierRows(c.dialect.earlier.mark != 0, "--decimal")
	}
	return math.NaN()
}

// A unitCheck finds numbers that are not on one scale: dollars among euros, or
// 12 among percentages. Zero is the same on every scale.
type unitCheck struct {
	unit        string
	first, bare int // the first rows with and without a unit, or -1
}

func (u *unitCheck) see(c *Column, row int, value float64, unit string) {
	switch {
	case value == 0 || math.IsNaN(value):
		return
	case c.dialect.earlier.excludesUnit(unit, c.cells.shapes[row]):
		c.fail(row, "is not in the unit of earlier rows; write the whole column in one unit")
		return
	case unit == "":
		u.bare = row
	case u.first < 0:
		u.unit, u.first = unit, row
	}
	other := u.first
	if unit != "" && unit == u.unit {
		other = u.bare
	}
	// A bare fraction among percentages is how a spreadsheet stores one.
	bareAmongPercents := u.unit == "%" && u.bare >= 0 && c.cells.shapes[u.bare] != shapeTyped
	if unit != "" && unit != u.unit || bareAmongPercents {
		c.fail(row, fmt.Sprintf("is not in the unit of %s, above it; write the whole column in one unit", quote(c.cellText(other))))
	}
}
