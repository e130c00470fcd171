package table

// A judge decides what each column of a piece holds, and how the file spells it.
// It reads later pieces as it read the first.
type judge struct {
	opts     Options
	previous []ruling // for each column; nil before the first piece

	// One program wrote the whole file, so a column that shows its decimal mark
	// or its date order shows that of the others, unless they disagree.
	marks  marks
	orders orders
}

// A ruling is how a column was read in the last piece.
type ruling struct {
	spec Spec
	precedent
}

func (j *judge) table(p *piece) *Table {
	columns := make([]*Column, len(p.columns))
	numbers := make([]*numberSurvey, len(columns))
	times := make([]*timeSurvey, len(columns))
	from, told := p.origin, j.opts.told()
	inParallel(len(columns), func(i int) {
		d := p.columns[i]
		d.index = nil
		c := &Column{origin: &from, cells: &d.cells, dialect: dialect{told: told, delimiter: p.delimiter}}
		if j.previous == nil {
			c.spec = Spec{Name: d.name, Missing: told.Missing, Position: i + 1, Width: len(columns)}
			c.spec.Kind, numbers[i], times[i] = inferKind(c.cells, told.Missing)
		} else {
			c.spec, c.dialect.earlier = j.previous[i].spec, j.previous[i].precedent
			numbers[i], times[i] = c.survey()
		}
		c.rowNames = d.rowNames && c.Kind() != Time
		columns[i] = c
	})
	for i, c := range columns {
		if c.Kind() == Number {
			j.marks |= numbers[i].mark
		} else if c.Kind() == Time && times[i].best != hms {
			j.orders |= orderNamed(times[i].best.String())
		}
	}
	inParallel(len(columns), func(i int) {
		c := columns[i]
		c.dialect.mark, c.dialect.order = markNamed(j.marks.String()), orderNamed(j.orders.String())
		c.read(numbers[i], times[i])
	})
	if j.previous == nil {
		j.applySpecs(columns)
	}
	for i, c := range columns {
		j.previous[i].follow(c)
	}
	return assemble(columns, p.source)
}

// applySpecs reads the first piece's columns that a model knows as the model does.
func (j *judge) applySpecs(columns []*Column) {
	t, specs := assemble(columns, Source{}), make(map[*Column]Spec)
	for _, spec := range j.opts.Specs {
		if c, err := t.Column(spec.Name); err == nil {
			specs[c] = c.adopt(spec)
		}
	}
	j.previous = make([]ruling, len(columns))
	inParallel(len(columns), func(i int) {
		spec, known := specs[columns[i]]
		if known {
			columns[i] = columns[i].convert(spec)
		}
		j.previous[i].guessed = !known
	})
}

// follow adds what a piece's column has settled.
func (r *ruling) follow(c *Column) {
	r.spec, r.precedent = c.Spec(), r.with(c.settled)
	if c.Kind() == Category && r.guessed && !r.metNA {
		r.spec.Literal = nil
	}
}

// inferKind also returns the survey that goes with the kind.
func inferKind(c *cells, missing []string) (Kind, *numberSurvey, *timeSurvey) {
	numbers := surveyNumbers(c, missing)
	if numbers.isMostly() && !numbers.codes || numbers.fitting+numbers.stray == 0 {
		return Number, numbers, nil
	}
	if times := surveyTimes(c, missing); times.isMostly() {
		return Time, nil, times
	}
	return Category, nil, nil
}

// isMostly tells a column with a few faulty cells, which must be reported, from
// one of categories such as 2, 4 and "5more". A word or two that is common among
// many different values, as "<LOD" can be, is a fault too.
func (t tally) isMostly() bool {
	switch {
	case t.fitting == 0:
		return false
	case t.stray <= 1:
		return true
	}
	return 10*t.stray <= t.fitting || t.strayWords <= 3 && t.varied
}
