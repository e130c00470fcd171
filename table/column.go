package table

import (
	"math"
	"slices"
	"time"
)

// A Column is a named list of values of one [Kind]. It never changes.
type Column struct {
	spec    Spec
	floats  []float64
	codes   []int32
	levels  []string
	missing int
	err     error

	origin   *origin
	cells    *cells // nil for a column built in memory
	dialect  dialect
	settled  precedent // by these rows, for later ones
	inDoubt  bool      // other rows of the column could change how these are read
	rowNames bool
}

// A dialect is what is known of the way a column's file spells values.
type dialect struct {
	told  Spec   // by the reader's options, which nothing overrides
	mark  marks  // as the file shows it; none if it does not
	order orders // likewise

	earlier precedent // set by the chunks before this one
	whole   *evidence // of all the rows, if these are a chunk of a file that was scanned

	// A comma between fields makes 1.234 a fraction. A semicolon hints at a
	// decimal comma, so 1.234 is then in doubt.
	delimiter byte
	declared  Declared
}

// Numbers returns a column that holds a copy of values. NaN is a missing value.
func Numbers(name string, values []float64) *Column {
	return ownFloats(Spec{Name: name, Kind: Number}, slices.Clone(values), nil)
}

// Times returns a column of instants. The zero time is a missing value.
func Times(name string, values []time.Time) *Column {
	seconds := make([]float64, len(values))
	for i, t := range values {
		seconds[i] = timeValue(t)
	}
	return ownFloats(Spec{Name: name, Kind: Time}, seconds, nil)
}

func timeValue(t time.Time) float64 {
	if t.IsZero() {
		return math.NaN()
	}
	return unixSeconds(t)
}

// ownFloats returns a column that takes the values over.
func ownFloats(spec Spec, values []float64, from *origin) *Column {
	c := &Column{spec: spec, floats: values, origin: from}
	for row, value := range values {
		if math.IsNaN(value) {
			c.missing++
		} else if math.IsInf(value, 0) && c.err == nil {
			c.failInfinite(row)
		}
	}
	return c
}

// Categories returns a column of labels. Only "" is a missing value.
func Categories(name string, values []string) *Column {
	c := ownTexts(Spec{Name: name, Kind: Category, Literal: []string{}}, values, nil)
	for _, level := range c.levels {
		if isCategoryMarker(level) {
			c.spec.Literal = append(c.spec.Literal, level)
		}
	}
	return c
}

func ownTexts(spec Spec, values []string, from *origin) *Column {
	c := &Column{spec: spec, codes: make([]int32, len(values)), origin: from}
	var levels levelSet
	for row, value := range values {
		c.codes[row] = levels.code(value)
		if value == "" {
			c.missing++
		}
	}
	c.levels = levels.list
	return c
}

// Name returns the column's name.
func (c *Column) Name() string { return c.spec.Name }

// Kind returns the type of the column's values.
func (c *Column) Kind() Kind { return c.spec.Kind }

// Len returns the number of rows.
func (c *Column) Len() int { return len(c.floats) + len(c.codes) }

// Floats returns a number column's values, or a time column's as Unix seconds,
// with NaN where one is missing or unreadable. It is nil for categories.
func (c *Column) Floats() []float64 { return c.floats }

// Codes returns each row's index in [Column.Levels], or -1 where it is missing.
// It is nil for numbers and times.
func (c *Column) Codes() []int32 { return c.codes }

// Levels returns the distinct categories, in order of first appearance.
func (c *Column) Levels() []string { return c.levels }

// Missing returns the number of rows that have no value.
func (c *Column) Missing() int { return c.missing }

// Spec returns what was decided about the column.
func (c *Column) Spec() Spec { return c.spec.clone() }

// Err describes the first cell that is not of the column's kind, or that can be
// read in two ways. It is nil for a sound column, and otherwise a [*CellError].
func (c *Column) Err() error { return c.err }

// IsRowNames reports whether the column is part of an unnamed index, as R and pandas
// write one, which labels rows and measures nothing.
func (c *Column) IsRowNames() bool { return c.rowNames }

// Text returns a row's value as text: a category, a number in its shortest form,
// a time in RFC 3339 form, or "" if it is missing. While [Column.Err] is not nil,
// a cell that gave no value is returned as it was spelled.
func (c *Column) Text(row int) string {
	if c.Kind() == Category {
		if c.codes[row] < 0 {
			return ""
		}
		return c.levels[c.codes[row]]
	}
	switch value := c.floats[row]; {
	case math.IsNaN(value) && c.err != nil && c.cells != nil:
		return c.cells.text(row)
	case math.IsNaN(value):
		return ""
	case c.Kind() == Time:
		return unixTime(value).Format(time.RFC3339Nano)
	default:
		return formatNumber(value)
	}
}

// Verbatim returns the column as its file spelled it, to be copied to an output.
// It is a number column if that writes every cell as it was read, and otherwise
// holds text. Name the column in [Options.Verbatim] to keep its padding, its
// exponents and any decimals past the fifteenth digit too.
//
// If some cell could not be read at all, the result's Err says so, and it can't be written.
func (c *Column) Verbatim() *Column {
	if c.cells == nil {
		copied := *c
		copied.err = nil // an infinity can be copied
		return &copied
	}
	if len(c.cells.unreadable) > 0 {
		return c
	}
	texts := make([]string, c.Len())
	numeric := c.Kind() == Number && c.err == nil
	for row := range texts {
		texts[row] = c.cells.text(row)
		numeric = numeric && texts[row] == c.Text(row)
	}
	if numeric {
		return ownFloats(Spec{Name: c.Name(), Kind: Number}, c.floats, c.origin)
	}
	verbatim := Categories(c.Name(), texts)
	verbatim.origin = c.origin
	return verbatim
}

func (c *Column) take(rows []int, from *origin) *Column {
	switch {
	case c.cells != nil:
		taken := *c
		taken.cells = c.cells.take(rows)
		taken.origin = from
		return taken.convert(c.Spec())
	case c.Kind() == Category:
		texts := make([]string, len(rows))
		for i, row := range rows {
			texts[i] = c.Text(row)
		}
		return ownTexts(c.spec, texts, from)
	}
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = c.floats[row]
	}
	return ownFloats(c.spec, values, from)
}
