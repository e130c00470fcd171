package schema

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/mixden/mixden/table"
)

// Unseen is the raw value of a category that has no level of its own.
const Unseen = -1

// maxLevels bounds the size of a model. Beyond it, the rarest categories are pooled.
const maxLevels = 50_000

// A Category gives each level a code. After the levels come a code for the pool
// of rare categories, if Rare is set, and then one for blanks, if the Input has them.
type Category struct {
	Levels []string `json:"levels"` // commonest first
	Rare   bool     `json:"rare,omitempty"`
	// Added is the number of last levels that a later fit added. Their codes come after all the others.
	Added int `json:"added,omitempty"`

	codes map[string]int // by exact spelling
	folds map[string]int // by table.Fold, to the commonest spelling
}

// spellings counts the rows of each text in a column of categories.
type spellings map[string]int

func (s spellings) add(column *table.Column) {
	counts := make([]int, len(column.Levels()))
	for _, code := range column.Codes() {
		if code >= 0 {
			counts[code]++
		}
	}
	for code, level := range column.Levels() {
		if counts[code] > 0 {
			s[level] += counts[code]
		}
	}
	// Only ids and free text have more than one table can hold. Forgetting the rarest bounds the memory.
	if len(s) <= table.MaxCategories {
		return
	}
	for rare := 1; len(s) > table.MaxCategories/2; rare *= 2 {
		maps.DeleteFunc(s, func(_ string, count int) bool { return count <= rare })
	}
}

func (s spellings) commonestFirst() []string {
	return slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Or(s[b]-s[a], cmp.Compare(a, b)) })
}

// merged returns the counts with the spellings of one category as one, unless the data really uses both.
func (s spellings) merged() spellings {
	counts := maps.Clone(s)
	usual := map[string]string{}
	for _, spelling := range s.commonestFirst() {
		key := table.Fold(spelling)
		first, ok := usual[key]
		if !ok {
			usual[key] = spelling
		} else if counts[spelling] < enough || 5*counts[spelling] < counts[first] || tidy(spelling) == tidy(first) {
			counts[first] += counts[spelling]
			delete(counts, spelling)
		}
	}
	return counts
}

// fitCategory gives a level to each category that repeats among so many filled rows.
// It also returns the tally of the levels' codes.
func fitCategory(texts spellings, filled int) (*Category, Tally) {
	counts := texts.merged()
	c := &Category{}
	codes := Tally{Unit: 1}
	for code, level := range counts.commonestFirst() {
		if counts[level] < 2 || code == maxLevels {
			break
		}
		c.Levels = append(c.Levels, level)
		codes.push(float64(code), float64(counts[level]))
	}
	c.Rare = filled-int(codes.Rows()) >= enough
	return c, codes
}

// flattened counts each code by the root of its rows. An unknown category is more
// like the uncommon ones than their share of the rows suggests.
func flattened(codes Tally) Tally {
	flat := Tally{Unit: 1}
	for i, code := range codes.Values {
		flat.push(code, math.Floor(math.Sqrt(codes.Counts[i])))
	}
	return flat
}

// tidy removes the differences that no reader can see, and so no data can mean.
func tidy(text string) string { return norm.NFC.String(strings.Join(strings.Fields(text), " ")) }

func (c *Category) prepare(typical []float64) error {
	if slices.ContainsFunc(typical, func(code float64) bool { return code < 0 || code >= float64(len(c.Levels)) }) {
		return errors.New("a typical value is no level")
	}
	if c.Added < 0 || c.Added >= len(c.Levels) {
		return errors.New("it has added more levels than there are")
	}
	c.codes = make(map[string]int, len(c.Levels))
	c.folds = make(map[string]int, len(c.Levels))
	for code, level := range slices.Backward(c.Levels) {
		c.codes[level] = code
		c.codes[tidy(level)] = code
		c.folds[table.Fold(level)] = code
	}
	return nil
}

// Level returns the raw value of a level that is spelled exactly, and whether there is one.
func (c *Category) Level(text string) (float64, bool) {
	code, ok := c.codes[text]
	return float64(code), ok
}

// Code returns the raw value of a category: NaN for "", and Unseen for one with no level.
func (c *Category) Code(text string) float64 {
	if text == "" {
		return math.NaN()
	}
	code, ok := c.codes[text]
	if !ok {
		code, ok = c.codes[tidy(text)]
	}
	if !ok {
		code, ok = c.folds[table.Fold(text)]
	}
	if !ok {
		return Unseen
	}
	return float64(code)
}

// codes returns the number of codes of a categorical input.
func (in *Input) codes() int {
	n := len(in.Category.Levels)
	if in.Category.Rare {
		n++
	}
	if in.Blanks {
		n++
	}
	return n
}

func (in *Input) codeOf(raw float64) int {
	c := in.Category
	switch {
	case math.IsNaN(raw):
		return in.codes() - c.Added - 1
	case raw == Unseen:
		return len(c.Levels) - c.Added
	case int(raw) >= len(c.Levels)-c.Added:
		return int(raw) + in.codes() - len(c.Levels)
	}
	return int(raw)
}
