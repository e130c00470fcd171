package table

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
	eitherMark = point | comma
)

func markNamed(name string) marks {
	switch name {
	case ".":
		return point
	case ",":
		return comma
	}
	return 0
}

func (m marks) String() string { return [...]string{point: ".", comma: ",", eitherMark: ""}[m] }

// A numeral is a cell read as a number under each decimal mark.
type numeral struct {
	fits         marks // none if the cell is not a number
	point, comma float64
	unit         string // a currency or "%"
}

func (n numeral) value(mark marks) float64 {
	if mark == comma {
		return n.comma
	}
	return n.point
}

// open reports whether the value depends on the mark, as that of 1,234 does.
func (n numeral) open() bool { return n.fits == eitherMark && n.point != n.comma }

// parseNumeral reads a number as people write it: with separated thousands, a
// currency or percent sign, or an accountant's minus.
func parseNumeral(text string) numeral {
	if !isASCII(text) {
		text = width.Fold.String(text) // East Asian keyboards type １２３
	}
	start := strings.IndexFunc(text, isDigit)
	if start < 0 {
		return parseInfinity(text)
	}
	end := strings.LastIndexFunc(text, isDigit) + 1
	if start > 0 && (text[start-1] == '.' || text[start-1] == ',') {
		start--
	}
	if end < len(text) && text[end] == '.' {
		end++
	}
	sign, unit, ok := parseAffixes(text[:start], text[end:])
	if !ok {
		return numeral{}
	}

	body, exponent := text[start:end], 0
	if i := strings.IndexAny(body, "eE"); i >= 0 {
		e, err := strconv.ParseInt(body[i+1:], 10, 16)
		if err != nil {
			return numeral{}
		}
		body, exponent = body[:i], int(e)
	}
	if unit == "%" {
		exponent -= 2 // as spreadsheets store it
	}
	n := numeral{unit: unit}
	if value, ok := parseDigits(body, point, exponent); ok {
		n.fits, n.point = n.fits|point, sign*value
	}
	if value, ok := parseDigits(body, comma, exponent); ok {
		n.fits, n.comma = n.fits|comma, sign*value
	}
	return n
}

func parseInfinity(text string) numeral {
	switch strings.ToLower(strings.TrimLeft(text, "+-")) {
	case "inf", "infinity", "∞":
		value := math.Inf(1)
		if text[0] == '-' {
			value = -value
		}
		return numeral{fits: eitherMark, point: value, comma: value}
	}
	return numeral{}
}

// currencies are those that are written with letters.
var currencies = setOf("USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK",
	"PLN", "CZK", "BRL", "MXN", "US$", "R$", "A$", "C$", "kr", "kr.", "zł", "Kč")

// parseAffixes reads what stands before and after a number's digits.
func parseAffixes(before, after string) (sign float64, unit string, ok bool) {
	sign, signs := 1, 0
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		before, after = strings.Replace(before, "(", "", 1), strings.Replace(after, ")", "", 1)
		sign, signs = -1, 1
	}
	if strings.Contains(after, "+") {
		return 0, "", false // 65+ is a range
	}
	unit = strings.Map(func(r rune) rune {
		switch {
		case r == '-' || r == '−' || r == '–':
			sign, signs = -1, signs+1
		case r == '+':
			signs++
		case !isPadding(r):
			return r
		}
		return -1
	}, before+after)
	symbol := []rune(unit)
	isUnit := unit == "" || unit == "%" || currencies[unit] || len(symbol) == 1 && unicode.Is(unicode.Sc, symbol[0])
	return sign, unit, isUnit && signs <= 1
}

// parseDigits returns body × 10^exponent, given the decimal mark.
func parseDigits(body string, mark marks, exponent int) (float64, bool) {
	whole, fraction, _ := strings.Cut(body, mark.String())
	if fraction != "" && !isDigits(fraction) {
		return 0, false
	}
	if whole != "" && !isDigits(whole) {
		if whole = joinThousands(whole, eitherMark&^mark); whole == "" {
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(whole+"."+fraction+"e"+strconv.Itoa(exponent), 64)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

// joinThousands returns the digits of 1,234,567 or of the Indian 12,34,567, and
// "" for any other grouping.
func joinThousands(text string, spare marks) string {
	for _, separator := range []string{spare.String(), " ", "\u00a0", "\u202f", "\u2009", "'", "’"} {
		if !strings.Contains(text, separator) {
			continue
		}
		groups := strings.Split(text, separator)
		last := len(groups) - 1
		size := 3
		if separator == "," && len(groups[1]) == 2 {
			size = 2
		}
		if len(groups[0]) > size || text[0] == '0' || len(groups[last]) != 3 {
			return ""
		}
		for i, group := range groups {
			if !isDigits(group) || 0 < i && i < last && len(group) != size {
				return ""
			}
		}
		return strings.Join(groups, "")
	}
	return ""
}

// appendNumber appends the shortest text that reads back as the same float64,
// with an exponent only where JSON encoders use one.
func appendNumber(dst []byte, value float64) []byte {
	if size := math.Abs(value); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(dst, value, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, value, 'f', -1, 64)
}

func formatNumber(value float64) string { return string(appendNumber(nil, value)) }
