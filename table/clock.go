package table

import (
	"strconv"
	"strings"
	"time"
)

// cutClock splits a time into its date and its time of day. Either may be empty.
func cutClock(text string) (date, clock string) {
	for i := 1; i+1 < len(text); i++ {
		if (text[i] == 'T' || text[i] == 't') && isDigits(text[i-1:i]) && isDigits(text[i+1:i+2]) {
			return text[:i], text[i+1:]
		}
	}
	beforeColon, _, hasColon := strings.Cut(text, ":")
	if !hasColon {
		return text, ""
	}
	date = strings.TrimRightFunc(beforeColon, isDigit)
	return strings.TrimSuffix(date, "T"), text[len(date):]
}

// setClock reads a time of day, and any offset from UTC, and reports whether it could.
func (s *stamp) setClock(text string) bool {
	text = strings.ToUpper(strings.Join(strings.Fields(text), ""))
	if strings.HasSuffix(text, "UTC") || strings.HasSuffix(text, "GMT") {
		text = text[:len(text)-len("UTC")]
		if !strings.ContainsAny(text, "+-") {
			text += "Z"
		}
	}
	end := strings.IndexAny(text, "Z+-")
	s.zoned = end >= 0
	if !s.zoned {
		end = len(text)
	}
	clock, isClock := parseLocalClock(text[:end])
	offset, isOffset := parseOffset(text[end:])
	s.clock = clock - offset
	s.offset = int32(offset / time.Second)
	return isClock && isOffset
}

func parseLocalClock(text string) (time.Duration, bool) {
	const halfDay = 12 * time.Hour
	isAfternoon := strings.HasSuffix(text, "PM")
	if !isAfternoon && !strings.HasSuffix(text, "AM") {
		return parseHours(text)
	}
	clock, ok := parseHours(text[:len(text)-len("AM")])
	ok = ok && clock < halfDay+time.Hour
	clock %= halfDay
	if isAfternoon {
		clock += halfDay
	}
	return clock, ok
}

func parseOffset(text string) (time.Duration, bool) {
	if text == "" || text[0] == 'Z' {
		return 0, len(text) <= len("Z")
	}
	offset, ok := parseHours(text[1:])
	if text[0] == '-' {
		offset = -offset
	}
	return offset, ok && len(text) >= len("+01") && isDigits(text[1:3])
}

// parseHours reads hours, and perhaps minutes and seconds, with or without colons. As in
// ISO 8601, 24:00 is the end of the day, and a leap second is numbered 60.
func parseHours(text string) (time.Duration, bool) {
	var fraction string
	if i := strings.IndexAny(text, ".,"); i >= 0 {
		text, fraction = text[:i], text[i:]
	}
	fields, count := clockFields(text)
	if count == 0 || fraction != "" && (count < 3 || !isDigits(fraction[1:])) {
		return 0, false
	}
	hours, minutes, seconds := fields[0], fields[1], fields[2]
	clock := time.Duration(3600*hours+60*minutes+seconds) * time.Second
	for i, unit := 1, time.Second/10; i < len(fraction); i, unit = i+1, unit/10 {
		clock += time.Duration(fraction[i]-'0') * unit
	}
	isLeap := seconds == 60 && minutes%15 == 14 // every zone is a whole number of quarter hours from UTC
	return clock, minutes < 60 && (seconds < 60 || isLeap) && (hours < 24 || clock == 24*time.Hour)
}

// clockFields reads one to three numbers of two digits, and returns a count of 0 for any other text.
func clockFields(text string) (fields [3]int, count int) {
	hasColons := strings.Contains(text, ":")
	if strings.Index(text, ":") == 1 {
		text = "0" + text
	}
	for text != "" {
		separated := true
		if count > 0 && hasColons {
			text, separated = strings.CutPrefix(text, ":")
		}
		if !separated || count == len(fields) || len(text) < 2 || !isDigits(text[:2]) {
			return fields, 0
		}
		fields[count], _ = strconv.Atoi(text[:2])
		count++
		text = text[2:]
	}
	return fields, count
}
