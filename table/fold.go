package table

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns the key by which names and categories are matched. Two texts
// have the same key if they differ only in letter case, padding, the spaces
// between words or Unicode normalisation, or if they spell the same plain
// number: 02134, 2134 and 2134.00 are one code, as saved by different programs.
func Fold(s string) string {
	if isASCII(s) {
		s = strings.ToLower(s)
	} else {
		s = norm.NFKC.String(cases.Fold().String(norm.NFKC.String(s)))
	}
	if strings.ContainsFunc(s, isPadding) {
		s = strings.Join(strings.FieldsFunc(s, isPadding), " ")
	}
	return foldNumber(s)
}

// foldNumber drops the zeros that do not change a number's value. It works on
// the text, because ids can have more digits than a float64.
func foldNumber(s string) string {
	digits := strings.TrimPrefix(s, "-")
	sign := s[:len(s)-len(digits)]
	whole, fraction, marked := strings.Cut(digits, ".")
	if !marked {
		whole, fraction, marked = strings.Cut(digits, ",")
		if len(fraction) == 3 {
			return s // the comma may separate thousands
		}
	}
	if !isDigits(whole) || marked && !isDigits(fraction) {
		return s
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		return sign + whole + "." + fraction
	}
	return sign + whole
}

// isPadding reports white space, including the invisible kinds that come with
// pasted text, joined files and fixed-width exports.
func isPadding(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' || r == 0
}

func trim(s string) string { return strings.TrimFunc(s, isPadding) }

// clean returns what a cell means to say. Exports write ="007" to keep Excel from
// dropping the zeros.
func clean(text string) string {
	if text = trim(text); len(text) > 2 && strings.HasPrefix(text, `="`) && strings.Index(text[2:], `"`) == len(text)-3 {
		return trim(text[2 : len(text)-1])
	}
	return text
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isDigits(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return s != ""
}

// nearest returns the name that is most like a mistyped one, or "" if none is
// close.
func nearest(typed string, names []string) string {
	const longest = 100 // the distance costs the product of two lengths
	want := []rune(Fold(typed))
	if len(want) == 0 || len(want) > longest {
		return ""
	}
	best, least := "", len(want)/3+2
	for _, name := range names {
		key := Fold(name)
		if len(key) > 4*longest {
			continue
		}
		d := editDistance(want, []rune(key))
		if len(want) >= 3 && strings.Contains(key, string(want)) {
			d = min(d, 2) // "weight" for "Weight (g)"
		}
		if d < least && d < len(want) {
			best, least = name, d
		}
	}
	return best
}

// editDistance is the Levenshtein distance.
func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
