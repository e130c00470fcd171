package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// A timeSurvey is a column's cells read as times, under every date order.
type timeSurvey struct {
	timeEvidence
	words   []stamp
	absent  []bool // for each word, whether it marks a missing value
	markers markers
}

// surveyTimes surveys the column's own cells, with the evidence of its whole file if that is known.
func (c *Column) surveyTimes() *timeSurvey {
	s := surveyTimes(c.cells, c.spec.Missing)
	if c.dialect.whole != nil {
		s.timeEvidence = c.dialect.whole.times
	}
	return s
}

func surveyTimes(c *cells, missing []string) *timeSurvey {
	s := &timeSurvey{words: make([]stamp, len(c.words)), absent: make([]bool, len(c.words))}
	s.markers = newMarkers(missing)
	counts, numbers := c.census()
	s.numbers = numbers
	s.stray = numbers // years are times only on request
	for i, word := range c.words {
		word = clean(word)
		s.absent[i] = isValueMarker(word) || s.markers.hasText(word)
		if !s.absent[i] {
			s.words[i] = parseStamp(word)
			s.count(word, s.words[i], counts[i])
		}
	}
	for row := 0; row < c.len() && len(s.weeks) < 2; row++ {
		value := c.values[row]
		if c.shapes[row] == shapeWord {
			value = s.numberIn(c, row)
		}
		if _, week, ok := yearAndPeriod(value); ok && 12 < week && week <= 53 {
			s.weeks = addDistinct(s.weeks, 2, week)
		}
	}
	return s
}

// count adds a word, which some cells hold, to the evidence.
func (e *timeEvidence) count(word string, s stamp, cells int) {
	if s.fits == 0 {
		e.stray += cells
		e.strayWords = addDistinct(e.strayWords, fewStrays+1, word)
		return
	}
	e.fitting += cells
	if s.isWeek {
		e.isoWeeks += cells
	}
	if !e.isVaried() {
		e.values = addDistinct(e.values, fewValues+1, s.seconds(s.fits.first(), time.UTC))
	}
	e.open = e.open || !s.fixed
	e.unlikely |= anyOrder &^ s.likely
	for k, order := range eachOrder {
		if s.fits&order != 0 {
			e.votes[k] += cells
		}
	}
	if s.fits == my {
		e.months = addDistinct(e.months, allMonths, s)
	}
}

// numberIn returns the number that a word spells, or NaN.
func (s *timeSurvey) numberIn(c *cells, row int) float64 {
	word := c.word(row)
	if s.words[word].fits != 0 {
		return math.NaN()
	}
	if n := parseNumeral(clean(c.words[word])); n.fits&point != 0 {
		return n.point
	}
	return math.NaN()
}

// Offsets returns the offset from UTC that each cell of a time column states, in
// seconds, with NaN where one states none. It is nil if none does.
func (c *Column) Offsets() []float64 {
	if c.Kind() != Time || c.cells == nil {
		return nil
	}
	var offsets []float64
	words := surveyTimes(c.cells, c.spec.Missing).words
	for row, shape := range c.cells.shapes {
		if shape != shapeWord || !words[c.cells.word(row)].zoned {
			continue
		}
		if offsets == nil {
			offsets = slices.Repeat([]float64{math.NaN()}, c.Len())
		}
		offsets[row] = float64(words[c.cells.word(row)].offset)
	}
	return offsets
}

// isOrderKnown reports whether a flag or the column's spec asks for an order.
func (c *Column) isOrderKnown(order orders) bool {
	return orderNamed(c.dialect.told.DateOrder) == order || orderNamed(c.spec.DateOrder) == order
}

// mayLackYears reports cells like Jan-20 that could as well be days with no year.
func (c *Column) mayLackYears(s *timeSurvey) bool {
	return s.best() == my && !c.isOrderKnown(my) && !s.showsMonths()
}

// ordersLeft returns the orders that are left once all evidence is weighed. The
// nearest counts for most.
func (c *Column) ordersLeft(s *timeSurvey) orders {
	best := s.best()
	// Times of day and months have no day, so the file's date order is beside the point.
	switch {
	case c.mayLackYears(s):
		return 0
	case best == my:
		return my
	case best == hms || best&hms != 0 && orderNamed(c.spec.DateOrder) == hms:
		return hms
	}
	if told := cmp.Or(orderNamed(c.dialect.told.DateOrder)&^(my|yw), c.dialect.earlier.order); told != 0 {
		return told
	}
	c.inDoubt = s.open && best.single() == 0
	c.dialect.order = cmp.Or(best.single(), c.dialect.order)
	return best.narrow(c.dialect.order).narrow(orderNamed(c.spec.DateOrder)).narrow(anyOrder &^ s.unlikely)
}

// A timeReader gives a column's cells their values.
type timeReader struct {
	*Column
	survey  *timeSurvey
	left    orders
	zone    *time.Location
	numbers bool // plain numbers stand for times
	weeks   bool // and 202203 for a week, not a month
}

// readTimes fills in a time column from its cells.
func (c *Column) readTimes(s *timeSurvey) {
	r := timeReader{Column: c, survey: s, left: c.ordersLeft(s)}
	r.numbers = s.fitting == 0 && !c.dialect.earlier.dates // a stray 2024 among full dates is no date
	r.weeks = r.numbers && (c.isOrderKnown(yw) || len(s.weeks) == 2)
	switch {
	case r.weeks || s.fitting > 0 && s.isoWeeks == s.fitting:
		c.spec.DateOrder = yw.String()
	case s.open:
		c.spec.DateOrder = r.left.String()
		c.settled.order = r.left.single()
	case orderNamed(c.dialect.told.DateOrder)&dateOrders != 0: // 2024-03-04 says nothing about 03/04/2024
		c.spec.DateOrder = r.left.String()
	}
	c.spec.Decimal = ""
	c.spec.Literal = nil
	c.spec.Zone = cmp.Or(c.spec.Zone, c.dialect.told.Zone)
	c.settled.dates = s.fitting > 0

	r.zone, c.err = loadZone(cmp.Or(c.dialect.told.Zone, c.spec.Zone))
	r.zone = cmp.Or(r.zone, time.UTC)
	c.floats = make([]float64, c.cells.len())
	for row := range c.floats {
		if cell, present := r.stampAt(row); present {
			c.floats[row] = r.settle(row, cell)
		} else {
			c.floats[row] = math.NaN()
			c.missing++
		}
	}
	c.adviseOnStray("")
}

// stampAt returns a row's cell as a time, unless it is missing.
func (r *timeReader) stampAt(row int) (cell stamp, present bool) {
	number := r.cells.values[row]
	switch r.cells.shapes[row] {
	case shapeBlank:
		return stamp{}, false
	case shapeWord:
		word := r.cells.word(row)
		if r.survey.absent[word] {
			return stamp{}, false
		}
		cell = r.survey.words[word]
		number = r.survey.numberIn(r.cells, row)
	}
	if r.survey.markers.hasValue(number) {
		return stamp{}, false
	}
	if r.numbers && !math.IsNaN(number) {
		cell = numberStamp(number, r.weeks)
	}
	if cell.standsForNoDate() {
		r.settled.noDate = cmp.Or(r.settled.noDate, r.cellText(row))
		return stamp{}, false
	}
	return cell, true
}

// settle returns the time on which the orders agree, or else NaN.
func (r *timeReader) settle(row int, s stamp) float64 {
	if s.fixed && s.fits != 0 {
		return s.seconds(ymd, r.zone)
	}
	first := (s.fits & r.left).first()
	if first == 0 {
		r.failTime(row, s)
		return math.NaN()
	}
	seconds := s.seconds(first, r.zone)
	for _, order := range eachOrder {
		if s.fits&r.left&order == 0 || order == first || s.seconds(order, r.zone) == seconds {
			continue
		}
		if r.err == nil {
			r.fail(row, fmt.Sprintf("could be %s or %s", s.describe(first), s.describe(order)),
				fmt.Sprintf("pass --date-order %s for the first, or --date-order %s for the second", first, order))
		}
		return math.NaN()
	}
	return seconds
}

// failTime records a cell that none of the column's orders fits, if it is the first fault.
func (r *timeReader) failTime(row int, s stamp) {
	earlier := r.dialect.earlier
	switch {
	case r.err != nil:
	case s.fits == 0:
		r.failStray(row, "is not a date or a time", blameEarlierRows(earlier.guessed, "--categorical "+quote(r.Name())))
	case r.left == 0:
		r.fail(row, fmt.Sprintf("could be %s, or a day with no year", s.describe(my)),
			"pass --date-order my for the first, or write the year")
	default:
		r.failStray(row, fmt.Sprintf("is not a date in the column's order, %s", r.left.first()),
			blameEarlierRows(earlier.order != 0 && r.dialect.whole == nil, "--date-order"))
	}
}
