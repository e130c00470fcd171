package table

import (
	"cmp"
	"errors"
	"slices"
)

// Concat returns the rows of some tables, one after another. They must have
// columns of the same names and kinds in the same order, as chunks do. Each row
// keeps its place of origin. Each column has the [Spec] that it has in the last
// table, which among chunks holds all that was decided.
func Concat(tables ...*Table) (*Table, error) {
	if len(tables) == 0 || slices.Contains(tables, nil) {
		return nil, errors.New("there is no table to join")
	}
	first := tables[0]
	if len(tables) == 1 {
		return first, nil
	}
	source := first.source
	source.Notes = nil
	from := &origin{file: source.Name}
	rows := 0
	for _, t := range tables {
		if !slices.Equal(t.headings(), first.headings()) {
			return nil, errors.New("cannot join tables whose columns differ in name, kind or order")
		}
		if t.origin() == nil {
			from.add(rows, rows+1, nil)
		}
		from.extend(rows, t.origin(), t.Len())
		rows += t.Len()
		source.Notes = append(source.Notes, t.source.Notes...)
	}
	columns := make([]*Column, len(first.columns))
	inParallel(len(columns), func(j int) {
		parts := make([]*Column, len(tables))
		for i, t := range tables {
			parts[i] = t.columns[j]
		}
		columns[j] = concat(parts, rows, from)
	})
	return assemble(columns, source), nil
}

func concat(parts []*Column, rows int, from *origin) *Column {
	joined := *parts[len(parts)-1]
	joined.origin = from
	if slices.ContainsFunc(parts, func(c *Column) bool { return c.cells == nil || !c.isSpelledLike(&joined) }) {
		return concatValues(parts, from)
	}
	joined.cells = new(cells)
	joined.cells.reserve(rows)
	for _, c := range parts {
		joined.cells.extend(c.cells)
		if c.dialect.whole != joined.dialect.whole {
			joined.dialect.whole = nil // it is of only one of the files
		}
	}
	joined.cells.index = nil
	return joined.convert(joined.Spec())
}

// concatValues joins columns that have no common spelling to read again.
func concatValues(parts []*Column, from *origin) *Column {
	var floats []float64
	var texts []string
	var err error
	for _, c := range parts {
		floats = append(floats, c.floats...)
		for row := range c.codes {
			texts = append(texts, c.Text(row))
		}
		err = cmp.Or(err, c.err)
	}
	last := parts[len(parts)-1]
	joined := ownFloats(last.spec, floats, from)
	if last.Kind() == Category {
		joined = ownTexts(last.spec, texts, from)
	}
	joined.err = err
	joined.rowNames = last.rowNames
	return joined
}

// isSpelledLike reports whether c's cells keep their values when they are read as last's are.
func (c *Column) isSpelledLike(last *Column) bool {
	settled := last.dialect.earlier.with(last.settled)
	return (c.settled.mark == 0 || c.settled.mark == settled.mark) &&
		(c.settled.order == 0 || c.settled.order == settled.order) &&
		(!c.settled.metNA || slices.Equal(c.spec.Literal, last.spec.Literal)) &&
		c.spec.Zone == last.spec.Zone &&
		slices.Equal(c.spec.Missing, last.spec.Missing)
}
