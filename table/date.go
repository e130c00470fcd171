package table

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// parseDate classes each field as a year (Y), a short number (n), a month's name
// (M) or a quarter (Q), and reads the date by that pattern.
func parseDate(text string) stamp {
	if s := parseWeek(text); s.fits != 0 {
		return s
	}
	if len(text) == len("2024Q1") && text[4] == 'Q' {
		text = text[:4] + "-" + text[4:]
	}
	if len(text) == len("2024M03") && text[4] == 'M' && isDigits(text[5:]) {
		text = text[:4] + "-" + text[5:]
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
	case "nMY":
		return fixedStamp(f[2], f[1], f[0])
	case "nMn":
		return fixedStamp(fullYear(f[2]), f[1], f[0])
	case "MnY":
		return fixedStamp(f[2], f[0], f[1])
	case "Mnn":
		return fixedStamp(fullYear(f[2]), f[0], f[1])
	case "nnY", "nnn":
		return openStamp(f, pattern[2] == 'n', strings.TrimRightFunc(text, isDateSeparator))
	}
	return periodStamp(string(pattern), f[0], f[1], text)
}

// periodStamp reads a date of two fields as the first day of a month or a quarter.
func periodStamp(pattern string, a, b int, text string) stamp {
	if pattern == "MY" || pattern == "QY" || pattern == "nY" || pattern == "nM" {
		pattern = pattern[1:] + pattern[:1]
		a, b = b, a
	}
	switch {
	case pattern == "Mn" && (isDigits(text[:2]) || isDigits(text[len(text)-2:])):
		return stamp{date: [3]int16{int16(a), int16(b)}, fits: my, likely: my}
	case !isUsualYear(a): // with so little else to go by, another number is no year
	case pattern == "YM", pattern == "Yn" && len(text) == len("2024-03") && strings.ContainsAny(text, "-/"):
		return fixedStamp(a, b, 1)
	case pattern == "YQ":
		return fixedStamp(a, 3*b-2, 1)
	}
	return stamp{}
}

func isUsualYear(year int) bool { return 1000 <= year && year < 3000 }

// openStamp reads a date of three numbers that does not start with a full year.
func openStamp(f [3]int, shortYear bool, text string) stamp {
	s := stamp{date: [3]int16{int16(f[0]), int16(f[1]), int16(f[2])}, shortYear: shortYear}
	padded := len(text) == len("01.02.03")
	possible := dmy | mdy
	if shortYear && padded {
		possible |= ymd
	}
	switch {
	case shortYear && !isDigits(text[len(text)-2:]):
		return stamp{}
	case strings.Count(text, "/") == 2:
		s.likely = dmy | mdy
	case strings.Count(text, "-") == 2:
		s.likely = possible
	case strings.Count(text, ".") == 2 && (padded || !shortYear): // 1.2.10 is a version
		s.likely = dmy
		if shortYear && f[0] < 24 && f[1] < 60 && f[2] < 60 {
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

var isoWeek = regexp.MustCompile(`^(\d{4})[- ]?[Ww](\d\d?)(?:-?([1-7]))?\s*$`)

// parseWeek reads 2021-W01-3, or 2021-W01 for its Monday, with or without the dashes.
func parseWeek(text string) stamp {
	if len(text) < len("2021W1") || !strings.ContainsAny(text[4:6], "Ww") {
		return stamp{}
	}
	match := isoWeek.FindStringSubmatch(text)
	if match == nil {
		return stamp{}
	}
	year, _ := strconv.Atoi(match[1])
	week, _ := strconv.Atoi(match[2])
	day, _ := strconv.Atoi(match[3])
	s := weekStamp(year, week, max(day, 1))
	s.isWeek = day == 0
	return s
}

// weekStamp returns a day of an ISO week, from 1 for Monday.
func weekStamp(year, week, day int) stamp {
	inFirstWeek := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)
	sinceMonday := (int(inFirstWeek.Weekday()) + 6) % 7
	t := inFirstWeek.AddDate(0, 0, 7*(week-1)+day-1-sinceMonday)
	if itsYear, _ := t.ISOWeek(); itsYear != year || !isUsualYear(year) {
		return stamp{}
	}
	return stampOf(t, false)
}

func isDateSeparator(r rune) bool {
	return r == '-' || r == '/' || r == '.' || r == ',' || unicode.IsSpace(r)
}

var ordinalSuffixes = setOf("", "st", "nd", "rd", "th")

// classifyDateField also knows the name of a weekday (W).
func classifyDateField(field string) (class byte, value int) {
	suffix := strings.TrimLeftFunc(field, isDigit)
	if digits := field[:len(field)-len(suffix)]; digits != "" {
		value, _ = strconv.Atoi(digits)
		switch {
		case len(digits) == 4 && suffix == "":
			return 'Y', value
		case len(digits) <= 2 && ordinalSuffixes[suffix]:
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
