package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mixden/mixden/internal/plaintext"
)

// ErrNoColumn is wrapped by the error for a name that no column has.
var ErrNoColumn = errors.New("no column")

// A Table is a list of columns with distinct names and the same number of rows.
// It never changes.
type Table struct {
	columns []*Column
	exact   map[string]*Column
	folded  map[string][]*Column
	source  Source
}

// A Source tells how a table was read. It is zero for one built in memory.
type Source struct {
	Name      string `json:"name,omitempty"`
	Format    string `json:"format,omitempty"` // csv (any delimited text), jsonl, xlsx, parquet or arrow
	Gzip      bool   `json:"gzip,omitempty"`
	Delimiter string `json:"delimiter,omitempty"` // " " for runs of spaces and tabs; "" for a single column
	Sheet     string `json:"sheet,omitempty"`
	Header    bool   `json:"header"` // whether the file named its columns

	// Notes has a sentence for each thing that was left out or renamed.
	Notes []string `json:"notes,omitempty"`
}

// New returns a table of the given columns.
func New(columns ...*Column) (*Table, error) {
	seen := make(map[string]bool, len(columns))
	for i, c := range columns {
		switch {
		case c == nil:
			return nil, fmt.Errorf("column %d is nil", i+1)
		case c.Name() == "":
			return nil, fmt.Errorf("column %d has no name", i+1)
		case seen[c.Name()]:
			return nil, fmt.Errorf("two columns are named %s", quote(c.Name()))
		case c.Len() != columns[0].Len():
			return nil, fmt.Errorf("column %s has %s, but column %s has %d",
				quote(c.Name()), plaintext.Counted(c.Len(), "row"), quote(columns[0].Name()), columns[0].Len())
		}
		seen[c.Name()] = true
	}
	return assemble(slices.Clone(columns), Source{}), nil
}

func assemble(columns []*Column, source Source) *Table {
	t := &Table{columns: columns, source: source}
	t.exact = make(map[string]*Column)
	t.folded = make(map[string][]*Column)
	for _, c := range columns {
		key := Fold(c.Name())
		t.exact[c.Name()] = c
		t.folded[key] = append(t.folded[key], c)
	}
	return t
}

// FromRows returns a table of numbers, with a value for each name in each row.
func FromRows(names []string, rows [][]float64) (*Table, error) {
	for i, row := range rows {
		if len(row) != len(names) {
			return nil, fmt.Errorf("row %d has %s for %s",
				i+1, plaintext.Counted(len(row), "value"), plaintext.Counted(len(names), "name"))
		}
	}
	return fromFunc(names, len(rows), func(i, j int) float64 { return rows[i][j] })
}

// A Matrix is the part of gonum's mat.Matrix that [FromMatrix] needs.
type Matrix interface {
	Dims() (rows, columns int)
	At(row, column int) float64
}

// FromMatrix returns a table of numbers, with a name for each column of m.
func FromMatrix(names []string, m Matrix) (*Table, error) {
	if m == nil {
		return nil, errors.New("the matrix is nil")
	}
	rows, columns := m.Dims()
	if columns != len(names) {
		return nil, fmt.Errorf("the matrix has %s for %s",
			plaintext.Counted(columns, "column"), plaintext.Counted(len(names), "name"))
	}
	return fromFunc(names, rows, m.At)
}

func fromFunc(names []string, rows int, at func(i, j int) float64) (*Table, error) {
	columns := make([]*Column, len(names))
	for j, name := range names {
		values := make([]float64, rows)
		for i := range values {
			values[i] = at(i, j)
		}
		columns[j] = ownFloats(Spec{Name: name, Kind: Number}, values, nil)
	}
	return New(columns...)
}

// Len returns the number of rows.
func (t *Table) Len() int {
	if len(t.columns) == 0 {
		return 0
	}
	return t.columns[0].Len()
}

// Columns returns the columns in order, in a slice of the caller's own.
func (t *Table) Columns() []*Column { return slices.Clone(t.columns) }

// Source tells how the table was read.
func (t *Table) Source() Source {
	source := t.source
	source.Notes = slices.Clone(source.Notes)
	return source
}

// Column returns the column that has exactly this name, or else the only one
// that matches it by [Fold].
func (t *Table) Column(name string) (*Column, error) {
	if c, ok := t.exact[name]; ok {
		return c, nil
	}
	matches := t.folded[Fold(name)]
	if len(matches) == 1 {
		return matches[0], nil
	}
	if len(matches) > 1 {
		return nil, fmt.Errorf("%s%s could be column %s or %s; spell it exactly",
			t.origin().prefix(), quote(name), quote(matches[0].Name()), quote(matches[1].Name()))
	}
	return nil, fmt.Errorf("%s%w %s; %s", t.origin().prefix(), ErrNoColumn, quote(name), t.suggest(name))
}

func (t *Table) suggest(typed string) string {
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = c.Name()
	}
	if len(names) == 0 {
		return "the table is empty"
	}
	if t.source.Format != "" && !t.source.Header {
		return "the file seems to have no header, so its columns are " + listNames(names) +
			"; if it has one, pass --header yes"
	}
	if name := nearest(typed, names); name != "" {
		return "did you mean " + quote(name) + "?"
	}
	return "the columns are " + listNames(names)
}

func listNames(names []string) string {
	const shown = 10
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, quote(name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > shown {
		list += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return list
}

// Take returns a table of the given rows, which may repeat and must be in range.
// Each keeps its place of origin, and each column its [Spec].
func (t *Table) Take(rows []int) *Table {
	origins := make(map[*origin]*origin)
	columns := make([]*Column, len(t.columns))
	for i, c := range t.columns {
		if origins[c.origin] == nil {
			origins[c.origin] = c.origin.take(rows)
		}
		columns[i] = c.take(rows, origins[c.origin])
	}
	return assemble(columns, t.source)
}

// Labeled returns the table with its rows placed as the elements of an array, so
// that [Table.Where] and the errors of its columns say name[39] for index 39.
func (t *Table) Labeled(name string) *Table {
	from := &origin{runs: []run{{row: 0, line: 1, home: &home{file: name, indexed: true}}}}
	columns := make([]*Column, len(t.columns))
	for i, c := range t.columns {
		labeled := *c
		labeled.origin = from
		if cause, ok := errors.AsType[*CellError](c.err); ok {
			moved := *cause
			moved.Where = from.where(cause.Row)
			labeled.err = &moved
		}
		columns[i] = &labeled
	}
	return assemble(columns, t.source)
}

// Where returns the place of a row, for messages: "sales.csv:41", or "row 40"
// for index 39 of a table built in memory.
func (t *Table) Where(row int) string { return t.origin().where(row) }

func (t *Table) origin() *origin {
	for _, c := range t.columns {
		if c.origin != nil {
			return c.origin
		}
	}
	return nil
}
