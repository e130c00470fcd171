package table

import (
	"strconv"
	"strings"
	"time"
	"unicode"
)

// orders is a set of ways to read three short numbers.
type orders uint8

const (
	dmy orders = 1 << iota
	mdy
	ymd
	hms      // 18.05.10 can also be a time of day
	anyOrder = dmy | mdy | ymd | hms
)

var eachOrder = [...]orders{dmy, mdy, ymd, hms}

// String names a single order, and gives "" for any other set.
func (o orders) String() string {
	return [anyOrder + 1]string{dmy: "dmy", mdy: "mdy", ymd: "ymd", hms: "hms"}[o]
}

func orderNamed(name string) orders {
	for _, order := range eachOrder {
		if order.String() == name {
			return order
		}
	}
	return 0
}

// A stamp is a cell read as a time, with the order of its date left open.
type stamp struct {
	clock  time.Duration // since midnight; in UTC if zoned
	date   [3]int16      // as written; year, month and day if fixed
	fits   orders        // none if the cell is not a time
	likely orders        // what its separator suggests
	fixed  bool
	zoned  bool
}

// fields returns the date and the time of day under one order.
func (s stamp) fields(order orders) (year, month, day int, clock time.Duration) {
	a, b, c := int(s.date[0]), int(s.date[1]), int(s.date[2])
	switch {
	case s.fixed:
		return a, b, c, s.clock
	case order == hms:
		return 1970, 1, 1, time.Duration(3600*a+60*b+c) * time.Second
	case order == dmy:
		return fullYear(c), b, a, s.clock
	case order == mdy:
		return fullYear(c), a, b, s.clock
	}
	return fullYear(a), b, c, s.clock
}

// fullYear gives a two-digit year its century as [time.Parse] does.
func fullYear(year int) int {
	switch {
	case year < 69:
		return 2000 + year
	case year < 100:
		return 1900 + year
	}
	return year
}

func (s stamp) exists(order orders) bool {
	year, month, day, _ := s.fields(order)
	return 1 <= month && month <= 12 && time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day
}

func (s stamp) seconds(order orders, zone *time.Location) float64 {
	if s.zoned {
		zone = time.UTC
	}
	year, month, day, clock := s.fields(order)
	return unixSeconds(time.Date(year, time.Month(month), day, 0, 0, int(clock/time.Second), int(clock%time.Second), zone))
}

func fixedStamp(year, month, day int) stamp {
	s := stamp{date: [3]int16{int16(year), int16(month), int16(day)}, fixed: true}
	if s.exists(ymd) {
		s.fits, s.likely = anyOrder, anyOrder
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
	beforeColon, _, hasClock := strings.Cut(text, ":")
	if !hasClock {
		return parseDate(text)
	}
	date := strings.TrimRightFunc(beforeColon, isDigit)
	clock, zoned, ok := parseClock(text[len(date):])
	if !ok {
		return stamp{}
	}
	s := fixedStamp(1970, 1, 1)
	if date != "" {
		s = parseDate(strings.TrimSuffix(date, "T"))
	}
	s.clock, s.zoned = clock, zoned
	if !s.fixed {
		s.fits &^= hms
	}
	return s
}

func parseClock(text string) (clock time.Duration, zoned, ok bool) {
	text = strings.ToUpper(strings.Join(strings.Fields(text), ""))
	if end := max(len(text)-3, 0); text[end:] == "UTC" || text[end:] == "GMT" {
		if text = text[:end]; !strings.ContainsAny(text, "+-") {
			text += "Z"
		}
	}
	local, offset := text, ""
	if i := strings.IndexAny(text, "Z+-"); i >= 0 {
		local, offset = text[:i], text[i:]
	}
	layout := "15:04"
	if strings.Count(local, ":") == 2 {
		layout = "15:04:05"
	}
	if strings.HasSuffix(local, "M") {
		layout = "3" + layout[2:] + "PM"
	}
	switch len(offset) {
	case 0:
	case len("+01"):
		layout += "Z07"
	case len("+0100"):
		layout += "Z0700"
	default:
		layout += "Z07:00"
	}
	t, err := time.Parse(layout, text)
	return t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), offset != "", err == nil
}

// parseDate classes each field as a year (Y), a short number (n), a month's name
// (M) or a quarter (Q), and reads the date by that pattern.
func parseDate(text string) stamp {
	if len(text) == len("2024Q1") && text[4] == 'Q' {
		text = text[:4] + "-" + text[4:]
	}
	var f [3]int
	pattern := make([]byte, 0, len(f))
	for field := range strings.FieldsFuncSeq(text, isDateSeparator) {
		class, value := classifyDateField(field)
		if class == 'W' && len(pattern) == 0 {
			continue
		}
		if class == 0 || len(pattern) == len(f) {
			return stamp{}
		}
		f[len(pattern)] = value
		pattern = append(pattern, class)
	}
	switch string(pattern) {
	case "Ynn", "YMn":
		return fixedStamp(f[0], f[1], f[2])
	case "nMY", "nMn":
		return fixedStamp(fullYear(f[2]), f[1], f[0])
	case "MnY", "Mnn":
		return fixedStamp(fullYear(f[2]), f[0], f[1])
	case "YM":
		return fixedStamp(f[0], f[1], 1)
	case "MY":
		return fixedStamp(f[1], f[0], 1)
	case "YQ":
		return fixedStamp(f[0], 3*f[1]-2, 1)
	case "QY":
		return fixedStamp(f[1], 3*f[0]-2, 1)
	case "Yn":
		if len(text) == len("2024-03") && strings.ContainsAny(text, "-/") {
			return fixedStamp(f[0], f[1], 1)
		}
	case "nY":
		if len(text) == len("03/2024") && strings.ContainsAny(text, "-/") {
			return fixedStamp(f[1], f[0], 1)
		}
	case "nnY", "nnn":
		return openStamp(f, strings.TrimRightFunc(text, isDateSeparator))
	}
	return stamp{}
}

// openStamp reads a date of three numbers that does not start with a full year.
func openStamp(f [3]int, text string) stamp {
	s := stamp{date: [3]int16{int16(f[0]), int16(f[1]), int16(f[2])}}
	shortYear, padded := f[2] < 100, len(text) == len("01.02.03")
	possible := dmy | mdy
	if shortYear && padded {
		possible |= ymd
	}
	switch {
	case shortYear && (len(text) < 2 || !isDigits(text[len(text)-2:])):
		return stamp{}
	case strings.Count(text, "/") == 2:
		s.likely = dmy | mdy
	case strings.Count(text, "-") == 2:
		s.likely = possible
	case strings.Count(text, ".") == 2 && (padded || !shortYear): // 1.2.10 is a version
		s.likely = dmy
		if f[0] < 24 && f[1] < 60 && f[2] < 60 {
			s.fits = hms
		}
	default:
		return stamp{}
	}
	for _, order := range eachOrder {
		if possible&order != 0 && s.exists(order) {
			s.fits |= order
		}
	}
	return s
}

func isDateSeparator(r rune) bool {
	return r == '-' || r == '/' || r == '.' || r == ',' || unicode.IsSpace(r)
}

// classifyDateField also knows the name of a weekday (W).
func classifyDateField(field string) (class byte, value int) {
	suffix := strings.TrimLeftFunc(field, isDigit)
	if digits := field[:len(field)-len(suffix)]; digits != "" {
		value, _ = strconv.Atoi(digits)
		switch {
		case len(field) == 4 && suffix == "" && 1000 <= value && value < 3000:
			return 'Y', value
		case len(digits) <= 2 && (suffix == "" || suffix == "st" || suffix == "nd" || suffix == "rd" || suffix == "th"):
			return 'n', value
		}
		return 0, 0
	}
	if len(field) == 2 && field[0] == 'Q' && '1' <= field[1] && field[1] <= '4' {
		return 'Q', int(field[1] - '0')
	}
	abbreviates := func(name string) bool {
		return 3 <= len(field) && len(field) <= len(name) && strings.EqualFold(field, name[:len(field)])
	}
	for month := time.January; month <= time.December; month++ {
		if abbreviates(month.String()) {
			return 'M', int(month)
		}
	}
	for day := range time.Saturday + 1 {
		if abbreviates(day.String()) {
			return 'W', 0
		}
	}
	return 0, 0
}

// numberStamp reads a number that is known to stand for a time: 2024, 202403,
// 20240315, a spreadsheet's count of days from 1954 to 2119, or Unix seconds from
// 1973 to 2286.
func numberStamp(value float64) stamp {
	n := int(min(max(value, 0), 1e8))
	switch {
	case 1e8 <= value && value < 1e10:
		return stampOf(unixTime(value), true)
	case 20_000 <= value && value < 80_000:
		const days1970 = 25569
		return stampOf(unixTime((value-days1970)*24*3600).Round(time.Millisecond), false)
	case float64(n) != value:
	case 1000 <= n && n < 3000:
		return fixedStamp(n, 1, 1)
	case 1000_00 <= n && n < 3000_00:
		return fixedStamp(n/100, n%100, 1)
	case 1000_00_00 <= n && n < 3000_00_00:
		return fixedStamp(n/100_00, n/100%100, n%100)
	}
	return stamp{}
}

func stampOf(t time.Time, zoned bool) stamp {
	s := fixedStamp(t.Year(), int(t.Month()), t.Day())
	s.clock, s.zoned = t.Sub(t.Truncate(24*time.Hour)), zoned
	return s
}
