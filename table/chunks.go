package table

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"
)

// Chunks reads files as one table, and yields its rows in order, about 65,000
// rows or half a million cells at a time, so that memory doesn't grow with the
// files. A folder stands for the Parquet files in it. There is at least one chunk,
// and any may be empty. Each one's [Source] has the notes that are new since the
// chunk before.
//
// All chunks have the same columns, and the rows are those of [Options.ReadFile].
// But what that decides from a whole column is decided here by [Options.Specs] and
// the first chunk that shows it. A later cell that contradicts it is an error,
// which the column reports as usual, from [Column.Err] and [Column.As].
func (o Options) Chunks(paths ...string) iter.Seq2[*Table, error] {
	return o.tables(chunk, o.files(paths...))
}

// ReadChunks is [Options.Chunks] for a stream. With [Options.Specs], each batch of
// an Arrow stream is yielded before the next is read.
func (o Options) ReadChunks(r io.Reader) iter.Seq2[*Table, error] {
	return o.tables(chunk, o.stream(r))
}

// tables reads some inputs as tables of about the given size.
func (o Options) tables(size extent, from inputs) iter.Seq2[*Table, error] {
	return func(yield func(*Table, error) bool) {
		if err := o.validate(); err != nil {
			yield(nil, err)
			return
		}
		// Pulling keeps the caller's panics off the stack of a decoder, which recovers.
		next, stop := iter.Pull2(o.pieces(size, from))
		defer stop()
		j := judge{opts: o}
		for p, err, ok := next(); ok; p, err, ok = next() {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(j.table(p), nil) {
				return
			}
		}
	}
}

var errStopped = errors.New("no more rows are wanted")

// pieces joins small files, so that a few rows don't decide for all the rest.
func (o Options) pieces(size extent, from inputs) iter.Seq2[*piece, error] {
	return func(yield func(*piece, error) bool) {
		var held *piece
		var names []string
		var first string
		yielded := false
		add := func(p *piece) error {
			if names == nil {
				for _, d := range p.columns {
					names = append(names, d.name)
				}
				first = p.source.Name
			} else if err := p.arrange(names, first); err != nil {
				return err
			}
			from.label(p)
			if held == nil {
				held = p
			} else {
				held.extend(p)
			}
			if held.urgent || size.isFilledBy(held.rows, len(names), held.bytes) {
				if p, held, yielded = held, nil, true; !yield(p, nil) {
					return errStopped
				}
			}
			return nil
		}
		switch err := from.each(func(in input) error { return o.read(in, size, add) }); {
		case errors.Is(err, errStopped):
		case err != nil:
			yield(nil, err)
		case held != nil && (!yielded || held.rows > 0 || len(held.source.Notes) > 0):
			yield(held, nil)
		}
	}
}

// Concat returns the rows of some tables, one after another. They must have
// columns of the same names and kinds in the same order, as chunks do. Each row
// keeps its place of origin. Each column has the [Spec] that it has in the last
// table, which among chunks holds all that was decided.
func Concat(tables ...*Table) (*Table, error) {
	if len(tables) == 0 || slices.Contains(tables, nil) {
		return nil, errors.New("there is no table to join")
	}
	first, rows := tables[0], 0
	source := first.Source()
	from := &origin{file: source.Name}
	for i, t := range tables {
		if !slices.Equal(t.headings(), first.headings()) {
			return nil, errors.New("cannot join tables whose columns differ in name, kind or order")
		}
		if t.origin() == nil {
			from.add(rows, rows+1, nil)
		}
		from.extend(rows, t.origin(), t.Len())
		if rows += t.Len(); i > 0 {
			source.Notes = append(source.Notes, t.source.Notes...)
		}
	}
	if len(tables) == 1 {
		return first, nil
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
	if !slices.ContainsFunc(parts, func(c *Column) bool { return c.cells == nil || !c.isSpelledLike(&joined) }) {
		joined.cells = new(cells)
		joined.cells.reserve(rows)
		for _, c := range parts {
			joined.cells.extend(c.cells)
		}
		joined.cells.index = nil
		return joined.convert(joined.Spec())
	}

	// With no common spelling to read again, the values themselves are joined.
	var floats []float64
	var texts []string
	var err error
	for _, c := range parts {
		floats, err = append(floats, c.floats...), cmp.Or(err, c.err)
		for row := range c.codes {
			texts = append(texts, c.Text(row))
		}
	}
	result := ownFloats(joined.spec, floats, from)
	if joined.Kind() == Category {
		result = Categories(joined.Name(), texts)
		result.spec, result.origin = joined.spec, from
	}
	result.err, result.rowNames = err, joined.rowNames
	return result
}

// isSpelledLike reports whether c's cells keep their values when they are read as last's are.
func (c *Column) isSpelledLike(last *Column) bool {
	settled := last.dialect.earlier.with(last.settled)
	return (c.settled.mark == 0 || c.settled.mark == settled.mark) && (c.settled.order == 0 || c.settled.order == settled.order) &&
		c.spec.Zone == last.spec.Zone && slices.Equal(c.spec.Missing, last.spec.Missing) &&
		(!c.settled.metNA || slices.Equal(c.spec.Literal, last.spec.Literal))
}
