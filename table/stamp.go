package table

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// orders is a set of ways to read the numbers of a time.
type orders uint8

const (
	dmy orders = 1 << iota
	mdy
	ymd
	hms // 18.05.10 can also be a time of day
	my  // Jan-20 is a month and its year
	yw  // the plain number 202203 is a year and its week

	dateOrders = dmy | mdy | ymd
	anyOrder   = dateOrders | hms | my
)

// eachOrder lists the orders that a stamp can have.
var eachOrder = [...]orders{dmy, mdy, ymd, hms, my}

var orderNames = map[orders]string{dmy: "dmy", mdy: "mdy", ymd: "ymd", hms: "hms", my: "my", yw: "yw"}

// String names a single order, and gives "" for any other set.
func (o orders) String() string { return orderNames[o] }

func orderNamed(name string) orders {
	for order, itsName := range orderNames {
		if itsName == name {
			return order
		}
	}
	return 0
}

func (o orders) first() orders { return o & -o }

// single returns the set if it has just one order, and otherwise none.
func (o orders) single() orders {
	if o != o.first() {
		return 0
	}
	return o
}

// narrow keeps the preferred orders among o, if there are any.
func (o orders) narrow(preferred orders) orders {
	if o&preferred == 0 {
		return o
	}
	return o & preferred
}

// A stamp is a cell read as a time, with the order of its date left open.
type stamp struct {
	clock     time.Duration // since midnight; in UTC if zoned
	offset    int32         // from UTC in seconds, if zoned
	date      [3]int16      // as written; year, month and day if fixed; month and year under my
	fits      orders        // none if the cell is not a time
	likely    orders        // what its separator suggests
	fixed     bool
	shortYear bool // the year has no century
	zoned     bool
	isWeek    bool // it was written as a week, with no day
}

// fields returns the date and the time of day under one order.
func (s stamp) fields(order orders) (year, month, day int, clock time.Duration) {
	a, b, c := int(s.date[0]), int(s.date[1]), int(s.date[2])
	last := c
	if s.shortYear {
		last = fullYear(c)
	}
	switch {
	case s.fixed:
		return a, b, c, s.clock
	case order == hms:
		return 1970, 1, 1, time.Duration(3600*a+60*b+c) * time.Second
	case order == my:
		return fullYear(b), a, 1, 0
	case order == dmy:
		return last, b, a, s.clock
	case order == mdy:
		return last, a, b, s.clock
	}
	return fullYear(a), b, c, s.clock
}

// fullYear gives a two-digit year its century as [time.Parse] does.
func fullYear(year int) int {
	if year < 69 {
		return 2000 + year
	}
	return 1900 + year
}

func (s stamp) exists(order orders) bool {
	year, month, day, _ := s.fields(order)
	return 1 <= month && month <= 12 && time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day
}

// standsForNoDate reports the first and the last year that can be written. Databases
// put 9999-12-31 for "still open", and 0001-01-01 for "never".
func (s stamp) standsForNoDate() bool {
	year, _, _, _ := s.fields(s.fits.first())
	return s.fits != 0 && (year <= 1 || year >= 9999)
}

func (s stamp) seconds(order orders, zone *time.Location) float64 {
	if s.zoned {
		zone = time.UTC
	}
	year, month, day, clock := s.fields(order)
	seconds, nanoseconds := int(clock/time.Second), int(clock%time.Second)
	return unixSeconds(time.Date(year, time.Month(month), day, 0, 0, seconds, nanoseconds, zone))
}

func (s stamp) describe(order orders) string {
	year, month, day, clock := s.fields(order)
	switch order {
	case hms:
		return time.Time{}.Add(clock).Format(time.TimeOnly)
	case my:
		return fmt.Sprintf("%s %d", time.Month(month), year)
	}
	return fmt.Sprintf("%d %s %d", day, time.Month(month), year)
}

func fixedStamp(year, month, day int) stamp {
	s := stamp{date: [3]int16{int16(year), int16(month), int16(day)}, fixed: true}
	if s.exists(ymd) {
		s.fits = anyOrder
		s.likely = anyOrder
	}
	return s
}

// parseStamp reads a date, a time of day, or both. A time of day alone falls on
// 1 January 1970.
func parseStamp(text string) stamp {
	const longest = 64
	if len(text) > longest {
		return stamp{}
	}
	date, clock := cutClock(text)
	if clock == "" {
		return parseDate(date)
	}
	var s stamp
	switch digits := strings.TrimSpace(date); {
	case date == "":
		s = fixedStamp(1970, 1, 1)
	case len(digits) == len("20240315") && isDigits(digits):
		n, _ := strconv.Atoi(digits)
		s = packedStamp(n)
	default:
		s = parseDate(date)
	}
	if !s.setClock(clock) {
		return stamp{}
	}
	if !s.fixed {
		s.fits &= dateOrders
	}
	return s
}

func packedStamp(yyyymmdd int) stamp {
	return fixedStamp(yyyymmdd/100_00, yyyymmdd/100%100, yyyymmdd%100)
}

// numberStamp reads a number that is known to stand for a time: 2024, 202403,
// 20240315, a spreadsheet's count of days from 1954 to 2119, or Unix seconds from
// 1973 to 2286.
func numberStamp(value float64, weeks bool) stamp {
	if year, period, ok := yearAndPeriod(value); ok && weeks {
		return weekStamp(year, period, 1)
	} else if ok {
		return fixedStamp(year, period, 1)
	}
	n := int(min(max(value, 0), 1e8))
	switch {
	case 1e8 <= value && value < 1e10:
		return stampOf(unixTime(value), true)
	case 20_000 <= value && value < 80_000:
		const days1970 = 25569
		return stampOf(unixTime((value-days1970)*24*3600).Round(time.Millisecond), false)
	case float64(n) != value:
	case isUsualYear(n):
		return fixedStamp(n, 1, 1)
	case isUsualYear(n/100_00) || n == 9999_12_31:
		return packedStamp(n)
	}
	return stamp{}
}

// yearAndPeriod splits a number such as 202403.
func yearAndPeriod(value float64) (year, period int, ok bool) {
	if !(1000_00 <= value && value < 3000_00) {
		return 0, 0, false
	}
	n := int(value)
	return n / 100, n % 100, float64(n) == value
}

func stampOf(t time.Time, zoned bool) stamp {
	s := fixedStamp(t.Year(), int(t.Month()), t.Day())
	s.clock = t.Sub(t.Truncate(24 * time.Hour))
	s.zoned = zoned
	return s
}
