package table

// table decides what each column holds, and how the file spells it.
func (b *Builder) table() *Table {
	columns := make([]*Column, len(b.columns))
	numbers := make([]*numberSurvey, len(columns))
	times := make([]*timeSurvey, len(columns))
	from, told := b.origin, b.opts.told()
	inParallel(len(columns), func(j int) {
		d := b.columns[j]
		d.index = nil
		c := &Column{origin: &from, cells: &d.cells, dialect: dialect{told: told, delimiter: b.delimiter}}
		c.spec = Spec{Name: d.name, Missing: told.Missing, Position: j + 1, Width: len(columns)}
		c.spec.Kind, numbers[j], times[j] = inferKind(c.cells, told.Missing)
		c.rowNames = d.rowNames && c.Kind() != Time
		columns[j] = c
	})

	// One program wrote the whole file, so a column that shows its decimal mark
	// or its date order shows that of the others, unless they disagree.
	var shownMarks marks
	var shownOrders orders
	for j, c := range columns {
		if c.Kind() == Number {
			shownMarks |= numbers[j].mark
		} else if c.Kind() == Time && times[j].best != hms {
			shownOrders |= orderNamed(times[j].best.String())
		}
	}
	inParallel(len(columns), func(j int) {
		c := columns[j]
		c.dialect.mark, c.dialect.order = markNamed(shownMarks.String()), orderNamed(shownOrders.String())
		switch c.Kind() {
		case Number:
			c.readNumbers(numbers[j])
		case Time:
			c.readTimes(times[j])
		case Category:
			c.readCategories()
		}
	})
	return b.applySpecs(assemble(columns, b.source))
}

// applySpecs reads the columns that a model knows as the model does.
func (b *Builder) applySpecs(t *Table) *Table {
	if len(b.opts.Specs) == 0 {
		return t
	}
	specs := make(map[*Column]Spec)
	for _, spec := range b.opts.Specs {
		if c, err := t.Column(spec.Name); err == nil {
			specs[c] = c.adopt(spec)
		}
	}
	columns := t.Columns()
	inParallel(len(columns), func(j int) {
		if spec, ok := specs[columns[j]]; ok {
			columns[j] = columns[j].convert(spec)
		}
	})
	return assemble(columns, t.source)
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
