package table

import (
	"fmt"
	"math"
	"reflect"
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
	rowNames bool
}

// A dialect is what is known of the way a column's file spells values.
type dialect struct {
	told  Spec   // by the reader's options, which nothing overrides
	mark  marks  // as the file shows it; none if it does not
	order orders // likewise

	earlier precedent // set by the chunks before this one

	// A comma between fields makes 1.234 a fraction. A semicolon hints at a
	// decimal comma, so 1.234 is then in doubt.
	delimiter byte
}

// Numbers returns a column that holds a copy of values. NaN is a missing value.
func Numbers(name string, values []float64) *Column {
	return ownFloats(Spec{Name: name, Kind: Number}, slices.Clone(values), nil)
}

// Times returns a column of instants. The zero time is a missing value.
func Times(name string, values []time.Time) *Column {
	seconds := make([]float64, len(values))
	for i, t := range values {
		if seconds[i] = unixSeconds(t); t.IsZero() {
			seconds[i] = math.NaN()
		}
	}
	return ownFloats(Spec{Name: name, Kind: Time}, seconds, nil)
}

func ownFloats(spec Spec, values []float64, from *origin) *Column {
	c := &Column{spec: spec, floats: values, origin: from}
	for row, value := range values {
		if math.IsNaN(value) {
			c.missing++
		} else if math.IsInf(value, 0) && c.err == nil {
			c.reject(row, "is not a finite number")
		}
	}
	return c
}

// Categories returns a column of labels. Only "" is a missing value.
func Categories(name string, values []string) *Column {
	c := &Column{spec: Spec{Name: name, Kind: Category, Literal: []string{}}, codes: make([]int32, len(values))}
	var levels levelSet
	for row, value := range values {
		if c.codes[row] = levels.code(value); value == "" {
			c.missing++
		}
	}
	c.levels = levels.list
	for _, level := range c.levels {
		if categoryMarkers[level] {
			c.spec.Literal = append(c.spec.Literal, level)
		}
	}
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
// read in two ways. It is nil for a sound column.
func (c *Column) Err() error { return c.err }

// IsRowNames reports whether the column is the unnamed index that R and pandas
// write first, which labels rows and measures nothing.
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

// As returns the column as spec's kind, or an error that names the first cell
// that is not of that kind and what to do about it. Take every column through As
// before relying on its values: c.As(c.Spec()) checks a column as it stands.
//
// The spec's decimal mark and date order apply where the file leaves them open.
// The result keeps its name, and its Spec holds every decision that was made.
func (c *Column) As(spec Spec) (*Column, error) {
	spec = c.adopt(spec)
	result := c
	if !reflect.DeepEqual(spec, c.spec) {
		if err := spec.validate(); err != nil {
			return nil, fmt.Errorf("column %s: %w", quote(c.Name()), err)
		}
		result = c.convert(spec)
	}
	if result.err != nil {
		return nil, result.err
	}
	if n := len(result.levels); n > MaxCategories {
		return nil, fmt.Errorf("%scolumn %s has %d categories, over the limit of %d; leave it out with --ignore",
			c.origin.prefix(), quote(c.Name()), n, MaxCategories)
	}
	return result, nil
}

// adopt returns a copy of spec that has the column's own name and place.
func (c *Column) adopt(spec Spec) Spec {
	spec.Name, spec.Position, spec.Width = c.spec.Name, c.spec.Position, c.spec.Width
	return spec.clone()
}

// convert reads the column's cells afresh under a valid spec.
func (c *Column) convert(spec Spec) *Column {
	if c.cells == nil && c.Kind() == Time && spec.Kind == Time {
		return ownFloats(spec, c.floats, c.origin)
	}
	for _, marker := range c.dialect.told.Missing {
		if !slices.Contains(spec.Missing, marker) {
			spec.Missing = append(spec.Missing, marker)
		}
	}
	result := &Column{spec: spec, origin: c.origin, cells: c.spelling(), dialect: c.dialect, rowNames: c.rowNames}
	if spec.Kind == Category && spec.Literal == nil {
		result.spec.Literal = c.spec.Literal
	}
	// Whoever asks for a column as some kind has taken the decision over.
	result.dialect.earlier.guessed = c.dialect.earlier.guessed && spec.Kind == c.Kind()
	result.read(result.survey())
	return result
}

// survey returns the survey that goes with the column's kind, if any does.
func (c *Column) survey() (*numberSurvey, *timeSurvey) {
	switch c.Kind() {
	case Number:
		return surveyNumbers(c.cells, c.spec.Missing), nil
	case Time:
		return nil, surveyTimes(c.cells, c.spec.Missing)
	}
	return nil, nil
}

// read fills in the column from its cells.
func (c *Column) read(numbers *numberSurvey, times *timeSurvey) {
	switch c.Kind() {
	case Number:
		c.readNumbers(numbers)
	case Time:
		c.readTimes(times)
	case Category:
		c.readCategories()
	}
}

// spelling returns the column's cells, or those that a file of it would have.
func (c *Column) spelling() *cells {
	if c.cells != nil {
		return c.cells
	}
	spelled := new(cells)
	spelled.reserve(c.Len())
	for row := range c.Len() {
		if c.Kind() == Number {
			spelled.addNumber(c.floats[row])
		} else {
			spelled.addWord([]byte(c.Text(row)))
		}
	}
	spelled.index = nil
	return spelled
}

// Verbatim returns the column as its file spelled it, to be copied to an output.
// It is a number column if that writes every cell as it was read, and otherwise
// holds text. Name the column in [Options.Verbatim] to keep its padding, its
// exponents and any decimals past the fifteenth digit too.
func (c *Column) Verbatim() *Column {
	if c.cells == nil {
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
		taken.cells, taken.origin = c.cells.take(rows), from
		return taken.convert(c.Spec())
	case c.Kind() == Category:
		texts := make([]string, len(rows))
		for i, row := range rows {
			texts[i] = c.Text(row)
		}
		taken := Categories(c.Name(), texts)
		taken.spec, taken.origin = c.spec, from
		return taken
	}
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = c.floats[row]
	}
	return ownFloats(c.spec, values, from)
}

// fail records what is wrong with a cell.
func (c *Column) fail(row int, problem string) {
	c.err = fmt.Errorf("%s: column %s: %s %s", c.origin.where(row), quote(c.Name()), quote(c.cellText(row)), problem)
}

// reject records a cell that has to be corrected or declared missing.
func (c *Column) reject(row int, problem string) {
	c.fail(row, problem+"; correct it, or pass --missing "+quote(c.cellText(row)))
}

func (c *Column) cellText(row int) string {
	if c.cells == nil {
		return c.Text(row)
	}
	return trim(c.cells.text(row))
}
