package table

import (
	"cmp"
	"fmt"
	"slices"
)

// A judge decides what each column of a piece holds, and how the file spells it.
// It reads later pieces as it read the first.
type judge struct {
	opts     Options
	whole    map[string]*evidence // of all rows, by column; nil unless they were scanned
	previous []decision           // for each column; nil before the first piece

	// One program wrote the whole file, so a column that shows its decimal mark
	// or its date order shows that of the others, unless they disagree.
	marks  marks
	orders orders
}

// A decision is how a column was read in the last piece.
type decision struct {
	spec Spec
	precedent
}

// table reads a piece. Later pieces follow it only once it is given to follow.
func (j *judge) table(p *piece) *Table {
	columns := make([]*Column, len(p.columns))
	surveys := make([]survey, len(columns))
	from := p.origin
	inParallel(len(columns), func(i int) {
		columns[i], surveys[i] = j.startColumn(p, i)
		columns[i].origin = &from
	})
	for _, s := range surveys {
		if s.numbers != nil {
			j.marks |= s.numbers.mark()
		} else if s.times != nil {
			j.orders |= s.times.best().single() & dateOrders
		}
	}
	inParallel(len(columns), func(i int) {
		columns[i].dialect.mark = markNamed(j.marks.String())
		columns[i].dialect.order = j.orders.single()
		columns[i].read(surveys[i])
	})
	if j.previous == nil {
		j.applySpecs(columns)
	}
	return assemble(columns, p.source)
}

// startColumn returns a column of a piece that has its kind, but no values yet.
func (j *judge) startColumn(p *piece, i int) (*Column, survey) {
	d := p.columns[i]
	d.index = nil
	told := j.opts.told()
	c := &Column{
		cells:   &d.cells,
		dialect: dialect{told: told, whole: j.whole[d.name], delimiter: p.delimiter, declared: d.declared},
	}
	var s survey
	if j.previous == nil {
		c.spec = Spec{Name: d.name, Missing: told.Missing, Position: i + 1, Width: len(p.columns)}
		c.spec.Zone = cmp.Or(told.Zone, d.declared.Zone)
		c.spec.Kind, s = c.inferKind()
	} else {
		c.spec = j.previous[i].spec
		c.dialect.earlier = j.previous[i].precedent
		s = c.survey()
	}
	c.rowNames = d.rowNames && c.Kind() != Time
	return c, s
}

// inferKind also returns the survey that goes with the kind.
func (c *Column) inferKind() (Kind, survey) {
	if c.dialect.declared.Categories {
		return Category, survey{}
	}
	numbers := c.surveyNumbers()
	if numbers.isMostly() && !numbers.codes || numbers.fitting+numbers.stray == 0 {
		return Number, survey{numbers: numbers}
	}
	if times := c.surveyTimes(); times.isMostly() && !c.mayLackYears(times) {
		return Time, survey{times: times}
	}
	return Category, survey{}
}

// applySpecs reads the first piece's columns that a model knows as the model does.
func (j *judge) applySpecs(columns []*Column) {
	specs := j.specsOf(assemble(columns, Source{}))
	inParallel(len(columns), func(i int) {
		if spec, known := specs[columns[i]]; known {
			columns[i] = columns[i].convert(columns[i].adopt(spec))
		}
	})
}

// specsOf returns the model's spec for each column that it knows.
func (j *judge) specsOf(t *Table) map[*Column]Spec {
	specs := make(map[*Column]Spec)
	for _, spec := range j.opts.Specs {
		if c, err := t.Column(spec.Name); err == nil {
			specs[c] = spec
		}
	}
	return specs
}

// isInDoubt reports whether later rows could change what a model gets from this piece.
func (j *judge) isInDoubt(t *Table) bool {
	for _, spec := range j.opts.Specs {
		c, err := t.Column(spec.Name)
		mayComeLater := t.source.Format == "jsonl" && !slices.Contains(j.opts.Targets, spec.Name)
		if err == nil && c.inDoubt || err != nil && mayComeLater {
			return true
		}
	}
	return false
}

// follow has later pieces read as this one was, and notes what it is the first to show.
func (j *judge) follow(t *Table) {
	if j.previous == nil {
		j.previous = make([]decision, len(t.columns))
		specs := j.specsOf(t)
		for i, c := range t.columns {
			_, known := specs[c]
			j.previous[i].guessed = !known && j.whole == nil
		}
	}
	for i, c := range t.columns {
		d := &j.previous[i]
		t.source.Notes = append(t.source.Notes, d.notesOn(c)...)
		d.spec = c.Spec()
		d.precedent = d.with(c.settled)
		if c.Kind() == Category && d.guessed && !d.metNA {
			d.spec.Literal = nil
		}
	}
}

// notesOn tells, once for a column, of the cells that are missing though they may not look it.
func (d *decision) notesOn(c *Column) []string {
	var notes []string
	if cell := c.settled.errorCell; cell != "" && d.errorCell == "" {
		notes = append(notes, fmt.Sprintf("column %s: took spreadsheet errors, such as %s, for missing values",
			quote(c.Name()), cell))
	}
	if cell := c.settled.noDate; cell != "" && d.noDate == "" {
		notes = append(notes, fmt.Sprintf("column %s: took %s, which stands for no date, for a missing value",
			quote(c.Name()), quote(cell)))
	}
	return notes
}
