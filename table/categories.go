package table

import (
	"math"
	"slices"
	"strings"
)

// A levelSet numbers categories in order of first appearance.
type levelSet struct {
	list  []string
	index map[string]int32
}

func (s *levelSet) code(level string) int32 {
	if level == "" {
		return -1
	}
	code, ok := s.index[level]
	if !ok {
		if s.index == nil {
			s.index = make(map[string]int32)
		}
		code = int32(len(s.list))
		s.index[level] = code
		s.list = append(s.list, level)
	}
	return code
}

// surveyLabels returns the evidence of the column's whole file if that is known, or else of its own cells.
func (c *Column) surveyLabels() *labelEvidence {
	if c.dialect.whole != nil {
		return &c.dialect.whole.labels
	}
	own := new(labelEvidence)
	own.add(c.cells)
	return own
}

// readCategories fills in a category column from its cells.
func (c *Column) readCategories() {
	if c.spec.Literal == nil {
		c.spec.Literal = c.surveyLabels().literalMarkers(c.dialect.declared.Categories)
	}
	c.spec.Decimal = ""
	c.spec.DateOrder = ""
	c.spec.Zone = ""
	c.settled.metNA = slices.ContainsFunc(c.cells.words, func(word string) bool { return trim(word) == "NA" })
	missing := newMarkers(c.spec.Missing)

	type spelling struct {
		bits  uint64
		shape shape
	}
	var levels levelSet
	numbers := make(map[spelling]int32)
	const unseen = -2
	words := slices.Repeat([]int32{unseen}, len(c.cells.words))

	c.codes = make([]int32, c.cells.len())
	for row, s := range c.cells.shapes {
		code := int32(-1)
		switch s {
		case shapeBlank:
		case shapeWord:
			word := c.cells.word(row)
			if words[word] == unseen {
				words[word] = levels.code(c.level(row, missing))
			}
			code = words[word]
		default:
			key := spelling{math.Float64bits(c.cells.values[row]), s}
			var seen bool
			code, seen = numbers[key]
			if !seen {
				code = levels.code(c.level(row, missing))
				numbers[key] = code
			}
		}
		c.codes[row] = code
		if code < 0 {
			c.missing++
		}
	}
	c.levels = levels.list
}

// level returns a cell's category, or "" if it is missing. It depends on the
// cell and the spec alone, so that one row reads the same as it does among many.
func (c *Column) level(row int, missing markers) string {
	text := clean(c.cells.text(row))
	if missing.hasText(text) || isCategoryMarker(text) && !slices.Contains(c.spec.Literal, text) {
		return ""
	}
	if len(missing.values) > 0 {
		if n := parseNumeral(text); n.fits != 0 && missing.hasValue(n.value(n.fits)) {
			return ""
		}
	}
	// Whole numbers become 1.0 in pandas once their column has a gap. Other
	// zeros stay, since 1.1 and 1.10 may be two codes; Fold matches them if not.
	if whole, ok := strings.CutSuffix(text, ".0"); ok && isDigits(strings.TrimPrefix(whole, "-")) {
		return whole
	}
	return text
}
