package feature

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

	codes map[string]int // by exact spelling
	folds map[string]int // by table.Fold, to the commonest spelling
}

// fitCategory merges spellings of one category, unless the data really uses
// both, and pools categories seen only once. It also returns the rows that have a level.
func fitCategory(column *table.Column) (c *Category, covered int) {
	counts := map[string]int{}
	for _, code := range column.Codes() {
		if code >= 0 {
			counts[column.Levels()[code]]++
		}
	}
	commonestFirst := func() []string {
		return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	}
	usual := map[string]string{}
	for _, spelling := range commonestFirst() {
		key := table.Fold(spelling)
		if first, ok := usual[key]; !ok {
			usual[key] = spelling
		} else if counts[spelling] < enough || 5*counts[spelling] < counts[first] || tidy(spelling) == tidy(first) {
			counts[first] += counts[spelling]
			delete(counts, spelling)
		}
	}
	c = &Category{}
	rare := 0
	for _, level := range commonestFirst() {
		if counts[level] > 1 && len(c.Levels) < maxLevels {
			c.Levels, covered = append(c.Levels, level), covered+counts[level]
		} else {
			rare += counts[level]
		}
	}
	c.Rare = rare >= enough
	c.index()
	return c, covered
}

// tidy removes the differences that no reader can see, and so no data can mean.
func tidy(text string) string { return norm.NFC.String(strings.Join(strings.Fields(text), " ")) }

func (c *Category) index() {
	c.codes, c.folds = make(map[string]int, len(c.Levels)), make(map[string]int, len(c.Levels))
	for code, level := range slices.Backward(c.Levels) {
		c.codes[level], c.codes[tidy(level)], c.folds[table.Fold(level)] = code, code, code
	}
}

func (c *Category) prepare(donors []float64) error {
	if slices.ContainsFunc(donors, func(code float64) bool { return code < 0 || code >= float64(len(c.Levels)) }) {
		return errors.New("a typical value is no level")
	}
	c.index()
	return nil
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
	switch {
	case math.IsNaN(raw):
		return in.codes() - 1
	case raw == Unseen:
		return len(in.Category.Levels)
	}
	return int(raw)
}
