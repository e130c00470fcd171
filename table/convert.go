package table

import (
	"fmt"
	"reflect"
	"slices"
)

// As returns the column as spec's kind, or an error that names the first cell
// that is not of that kind and what to do about it. Take every column through As
// before relying on its values: c.As(c.Spec()) checks a column as it stands.
//
// The spec's decimal mark and date order apply where the file leaves them open.
// The result keeps its name, and its Spec holds every decision that was made.
func (c *Column) As(spec Spec) (*Column, error) {
	if c.dialect.declared.Durations && !spec.Duration && spec.Position > 0 {
		return nil, fmt.Errorf("%scolumn %s holds durations, but the model knows it as plain numbers in no known "+
			"unit; give it those numbers, or fit the model again", c.origin.prefix(), quote(c.Name()))
	}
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
	spec.Name = c.spec.Name
	spec.Position = c.spec.Position
	spec.Width = c.spec.Width
	spec.Duration = spec.Duration || c.spec.Duration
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

// A survey is a column's cells read as its kind. Categories need none.
type survey struct {
	numbers *numberSurvey
	times   *timeSurvey
}

func (c *Column) survey() survey {
	switch c.Kind() {
	case Number:
		return survey{numbers: c.surveyNumbers()}
	case Time:
		return survey{times: c.surveyTimes()}
	}
	return survey{}
}

// read fills in the column from its cells.
func (c *Column) read(s survey) {
	switch c.Kind() {
	case Number:
		c.readNumbers(s.numbers)
	case Time:
		c.readTimes(s.times)
	case Category:
		c.readCategories()
	}
	c.spec.Duration = c.spec.Duration || c.dialect.declared.Durations
	if i := slices.IndexFunc(c.cells.words, func(word string) bool { return isSpreadsheetError(trim(word)) }); i >= 0 {
		c.settled.errorCell = trim(c.cells.words[i])
	}
	c.failUnreadable()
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
