package table

import (
	"slices"
	"strings"
)

// valueMarkers stand for a missing number or time, in any letter case.
var valueMarkers = setOf("", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "null", "(null)",
	"#null!", "none", "nil", "missing", `\n`, "?", ".", "-", "--", "---", "–", "—")

// categoryMarkers stand for a missing category. They are fewer, and match
// exactly, because "None", "-" and "Na" are everyday categories.
var categoryMarkers = setOf("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", `\N`, "?")

// spreadsheetErrors are what a formula that fails leaves in its cell, and in an export of it.
var spreadsheetErrors = setOf("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
	"#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#EXTERNAL!", "#PYTHON!", "#GETTING_DATA", "#ERROR!")

func isSpreadsheetError(text string) bool {
	return strings.HasPrefix(text, "#") && spreadsheetErrors[text]
}

func isValueMarker(text string) bool {
	return len(text) <= len("missing") && valueMarkers[strings.ToLower(text)] || isSpreadsheetError(text)
}

func isCategoryMarker(text string) bool { return categoryMarkers[text] || isSpreadsheetError(text) }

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

// labelEvidence is what a column's cells say about whether NA is one of its categories.
type labelEvidence struct {
	hasNA    bool
	hasBlank bool
	labels   []string // the first distinct ones
}

func (e *labelEvidence) add(c *cells) {
	const enough = 256
	e.hasBlank = e.hasBlank || slices.Contains(c.shapes, shapeBlank)
	for _, word := range c.words {
		word = trim(word)
		if word == "NA" {
			e.hasNA = true
		} else if len(e.labels) < enough && !isCategoryMarker(word) {
			e.labels = addDistinct(e.labels, enough, word)
		}
	}
}

// literalMarkers decides which of the usual markers are real categories. Only NA
// can be, and it is among codes such as US and EU, or where nulls or blank cells
// give the column another way to say "missing".
func (e *labelEvidence) literalMarkers(hasNulls bool) []string {
	var codes, pairs int
	for _, label := range e.labels {
		if strings.ContainsFunc(label, func(r rune) bool { return r < 'A' || r > 'Z' }) {
			continue
		}
		codes++
		if len(label) == 2 && label != "NO" {
			pairs++
		}
	}
	if e.hasNA && len(e.labels) > 0 && (pairs > 0 && 2*codes >= len(e.labels) || e.hasBlank || hasNulls) {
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
