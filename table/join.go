package table

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
)

var errStopped = errors.New("no more rows are wanted")

// pieces yields the rows of all the inputs, in pieces that have the same columns.
func (r *reading) pieces(pass *pass) iter.Seq2[*piece, error] {
	return func(yield func(*piece, error) bool) {
		j := &joiner{reading: r, pass: pass, yield: yield, names: slices.Clip(pass.names)}
		err := r.from.each(func(in input) error { return r.opts.read(in, r.size, pass, j.add) })
		switch {
		case errors.Is(err, errStopped):
		case err != nil:
			yield(nil, err)
		case j.held != nil && (!j.yielded || j.held.rows > 0 || len(j.held.source.Notes) > 0):
			j.held.last = true
			yield(j.held, nil)
		}
	}
}

// A joiner joins small files, so that a few rows don't decide for all the rest.
type joiner struct {
	*reading
	pass  *pass
	yield func(*piece, error) bool

	first     string          // the first file
	names     []string        // of the table's columns
	durations map[string]bool // for each column that has had a value, whether it holds durations
	held      *piece
	yielded   bool
}

func (j *joiner) add(p *piece) error {
	if err := j.align(p); err != nil {
		return err
	}
	j.from.label(p)
	if j.held == nil {
		j.held = p
	} else {
		j.held.extend(p)
	}
	full := j.held
	if !full.urgent && !j.size.isFilledBy(full.rows, len(j.names), full.bytes) {
		return nil
	}
	j.held = nil
	j.yielded = true
	if !j.yield(full, nil) {
		return errStopped
	}
	return nil
}

// align gives a piece the table's columns, in their order.
func (j *joiner) align(p *piece) error {
	if j.durations == nil {
		j.first = p.source.Name
		j.durations = make(map[string]bool)
	}
	// JSON leaves out a key that has no value, so its files may have different keys.
	keyed := p.source.Format == "jsonl"
	if j.names == nil || keyed && (!j.yielded || j.pass.found != nil) {
		j.addNames(p)
	}
	byName := make(map[string]*draft, len(p.columns))
	for _, d := range p.columns {
		byName[d.name] = d
	}
	aligned := make([]*draft, len(j.names))
	for i, name := range j.names {
		aligned[i] = byName[name]
		delete(byName, name)
		switch {
		case aligned[i] != nil:
		case keyed:
			aligned[i] = blankDraft(name, p.rows)
		default:
			return fmt.Errorf("it lacks the column %s of %s; give all the files the same columns", quote(name), j.first)
		}
	}
	for _, d := range p.columns {
		if byName[d.name] != nil {
			return fmt.Errorf("it has a column %s, and %s has none; give all the files the same columns",
				quote(d.name), j.first)
		}
	}
	p.columns = aligned
	return j.checkDurations(p)
}

// addNames adds a piece's new columns to the table.
func (j *joiner) addNames(p *piece) {
	known := setOf(j.names...)
	for _, d := range p.columns {
		if known[d.name] {
			continue
		}
		j.names = append(j.names, d.name)
		if j.held != nil {
			j.held.columns = append(j.held.columns, blankDraft(d.name, j.held.rows))
		}
		if j.yielded {
			j.pass.found.names = j.names
		}
	}
}

// checkDurations refuses to join seconds with numbers whose unit is not known.
func (j *joiner) checkDurations(p *piece) error {
	for _, d := range p.columns {
		if d.isEmpty() {
			continue
		}
		if earlier, ok := j.durations[d.name]; ok && earlier != d.declared.Durations {
			return fmt.Errorf("column %s holds durations in only some of the files; give it one type", quote(d.name))
		}
		j.durations[d.name] = d.declared.Durations
	}
	return nil
}

// extend adds the rows of a piece that has the same columns.
func (p *piece) extend(next *piece) {
	inParallel(len(p.columns), func(j int) {
		p.columns[j].extend(&next.columns[j].cells)
		p.columns[j].declared = cmp.Or(p.columns[j].declared, next.columns[j].declared)
	})
	p.origin.extend(p.rows, &next.origin, next.rows)
	p.rows += next.rows
	p.bytes += next.bytes
	p.urgent = next.urgent
	p.source.Notes = append(p.source.Notes, next.source.Notes...)
}
