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
	tally
	words   []stamp
	absent  []bool // for each word, whether it marks a missing value
	markers markers
	open    bool   // some cell's reading depends on the order
	best    orders // those that fit the most cells
	likely  orders // those that every cell's separator suggests
}

func surveyTimes(c *cells, missing []string) *timeSurvey {
	s := &timeSurvey{words: make([]stamp, len(c.words)), absent: make([]bool, len(c.words)), markers: newMarkers(missing), likely: anyOrder}
	counts, numbers := c.census()
	s.stray = numbers // years are times only on request
	var votes [len(eachOrder)]int
	for i, word := range c.words {
		word = clean(word)
		if s.absent[i] = isValueMarker(word) || s.markers.hasText(word); s.absent[i] {
			continue
		}
		if s.words[i] = parseStamp(word); s.words[i].fits == 0 {
			s.stray += counts[i]
			s.strayWords++
			continue
		}
		s.fitting += counts[i]
		s.open = s.open || !s.words[i].fixed
		s.likely &= s.words[i].likely
		for k, order := range eachOrder {
			if s.words[i].fits&order != 0 {
				votes[k] += counts[i]
			}
		}
	}
	s.varied = numbers == 0 && len(c.words)-s.strayWords > fewValues
	for k, order := range eachOrder {
		if votes[k] == slices.Max(votes[:]) {
			s.best |= order
		}
	}
	if slices.Max(votes[:]) < s.fitting {
		s.best = s.best.first() // the cells disagree, and a tie must not excuse them all
	}
	return s
}

func (o orders) first() orders { return o & -o }

// narrow keeps the preferred orders among o, if there are any.
func (o orders) narrow(preferred orders) orders { return cmp.Or(o&preferred, o) }

// dateOrders returns the orders that are left once all evidence is weighed. The
// nearest counts for most.
func (c *Column) dateOrders(s *timeSurvey) orders {
	if s.best == hms || s.best&hms != 0 && orderNamed(c.spec.DateOrder) == hms {
		return hms // these are not dates, so the file's date order is beside the point
	}
	if told := cmp.Or(orderNamed(c.dialect.told.DateOrder), c.dialect.earlier.order); told != 0 {
		return told
	}
	if s.best.String() != "" {
		c.dialect.order = s.best
	}
	return s.best.narrow(c.dialect.order).narrow(orderNamed(c.spec.DateOrder)).narrow(s.likely)
}

// readTimes fills in a time column from its cells.
func (c *Column) readTimes(s *timeSurvey) {
	left := c.dateOrders(s)
	c.spec.Decimal, c.spec.Literal = "", nil
	if s.open || c.dialect.told.DateOrder != "" { // 2024-03-04 says nothing about 03/04/2024
		c.spec.DateOrder = left.String()
	}
	if s.open {
		c.settled.order = orderNamed(c.spec.DateOrder)
	}
	c.spec.Zone = cmp.Or(c.spec.Zone, c.dialect.told.Zone)
	zone, err := loadZone(cmp.Or(c.dialect.told.Zone, c.spec.Zone))
	if err != nil {
		c.err, zone = err, time.UTC
	}

	c.settled.dates = s.fitting > 0
	c.floats = make([]float64, c.cells.len())
	for row, shape := range c.cells.shapes {
		var cell stamp
		number, absent := c.cells.values[row], shape == shapeBlank
		if shape == shapeWord {
			word := c.cells.word(row)
			if cell, absent = s.words[word], s.absent[word]; cell.fits == 0 {
				if n := parseNumeral(clean(c.cells.words[word])); n.fits&point != 0 {
					number = n.point
				}
			}
		}
		if absent || s.markers.hasValue(number) {
			c.floats[row] = math.NaN()
			c.missing++
			continue
		}
		if s.fitting == 0 && !c.dialect.earlier.dates && !math.IsNaN(number) { // a stray 2024 among full dates is no date
			cell = numberStamp(number)
		}
		c.floats[row] = c.settleTime(row, cell, left, zone)
	}
}

// settleTime returns the time on which the orders agree, or else NaN.
func (c *Column) settleTime(row int, s stamp, left orders, zone *time.Location) float64 {
	if s.fixed && s.fits != 0 {
		return s.seconds(ymd, zone)
	}
	var first orders
	seconds := math.NaN()
	for _, order := range eachOrder {
		switch {
		case s.fits&left&order == 0:
		case first == 0:
			first, seconds = order, s.seconds(order, zone)
		case s.seconds(order, zone) != seconds:
			if c.err == nil {
				c.fail(row, fmt.Sprintf("could be %s or %s; pass --date-order %s for the first, or --date-order %s for the second",
					s.describe(first), s.describe(order), first, order))
			}
			return math.NaN()
		}
	}
	switch {
	case first != 0 || c.err != nil:
	case s.fits == 0:
		c.reject(row, "is not a date or a time")
		c.blameEarlierRows(c.dialect.earlier.guessed, "--categorical "+quote(c.Name()))
	default:
		c.reject(row, fmt.Sprintf("is not a date in the column's order, %s", left.first()))
		c.blameEarlierRows(c.dialect.earlier.order != 0, "--date-order")
	}
	return seconds
}

func (s stamp) describe(order orders) string {
	year, month, day, clock := s.fields(order)
	if order == hms {
		return time.Time{}.Add(clock).Format(time.TimeOnly)
	}
	return fmt.Sprintf("%d %s %d", day, time.Month(month), year)
}
