package table

import (
	"slices"
	"strings"
)

// valueMarkers stand for a missing number or time, in any letter case.
var valueMarkers = setOf("", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "null", "(null)", "#null!",
	"none", "nil", "missing", `\n`, "?", ".", "-", "--", "---", "–", "—")

// categoryMarkers stand for a missing category. They are fewer, and match
// exactly, because "None", "-" and "Na" are everyday categories.
var categoryMarkers = setOf("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", `\N`, "?")

func isValueMarker(text string) bool {
	return len(text) <= len("missing") && valueMarkers[strings.ToLower(text)]
}

// markers are the spellings of a missing value that the user added.
type markers struct {
	texts  []string
	values []float64
}

func newMarkers(texts []string) markers {
	var m markers
	for _, text := range texts {
		text = trim(text)
		m.texts = append(m.texts, text)
		if n := parseNumeral(text); n.fits != 0 {
			m.values = append(m.values, n.value(n.fits))
		}
	}
	return m
}

func (m markers) hasText(text string) bool    { return slices.Contains(m.texts, text) }
func (m markers) hasValue(value float64) bool { return slices.Contains(m.values, value) }

// literalMarkers decides which of the usual markers are real categories. Only NA
// can be, and it is among codes such as US and EU, or where blank cells show
// that the column has another way to say "missing".
func literalMarkers(c *cells) []string {
	hasNA, others, codes, pairs := false, 0, 0, 0
	for _, word := range c.words {
		word = trim(word)
		if categoryMarkers[word] {
			hasNA = hasNA || word == "NA"
			continue
		}
		others++
		if !strings.ContainsFunc(word, func(r rune) bool { return r < 'A' || r > 'Z' }) {
			codes++
			if len(word) == 2 && word != "NO" {
				pairs++
			}
		}
	}
	if hasNA && others > 0 && (pairs > 0 && 2*codes >= others || slices.Contains(c.shapes, shapeBlank)) {
		return []string{"NA"}
	}
	return []string{}
}

func setOf(members ...string) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}
