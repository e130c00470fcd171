package table

// A scan is what a first pass over all the rows of a table has found.
type scan struct {
	evidence map[string]*evidence // by column
	layout   layout
}

// A layout tells of the columns that the first rows of a table do not show.
type layout struct {
	files map[string][]plannedColumn // for each file in which some column is filled only later
	names []string                   // of the whole table, if a later file adds to them
}

// A plannedColumn is a column of a file, as it is after the file's last row.
type plannedColumn struct {
	name   string
	filled bool // it has a value, though it had none in the first piece
}

// A pass is one reading of all the files of a table.
type pass struct {
	layout
	// found is nil unless the pass is a scan. It takes the columns that come too late,
	// which any other pass refuses.
	found *layout
	noted map[string]bool // the notes that would be the same for every file
}

func newPass(known layout) *pass { return &pass{layout: known, noted: make(map[string]bool)} }

// scanAll gathers the evidence of all rows. Columns that come late can change the
// names of the others, so it starts again once it knows those of each file, and
// again once it knows those of the table.
func (r *reading) scanAll() (*scan, error) {
	s := new(scan)
	for {
		p := newPass(s.layout)
		p.found = &layout{files: make(map[string][]plannedColumn)}
		if err := s.gather(r, p); err != nil {
			return nil, err
		}
		switch {
		case len(p.found.files) > 0 && s.layout.files == nil:
			s.layout.files = p.found.files
		case p.found.names != nil && s.layout.names == nil:
			s.layout.names = p.found.names
		default:
			return s, nil
		}
	}
}

func (s *scan) gather(r *reading, pass *pass) error {
	s.evidence = make(map[string]*evidence)
	for p, err := range r.pieces(pass) {
		if err != nil {
			return err
		}
		for _, d := range p.columns {
			if s.evidence[d.name] == nil {
				s.evidence[d.name] = new(evidence)
			}
		}
		inParallel(len(p.columns), func(j int) {
			d := p.columns[j]
			s.evidence[d.name].add(&d.cells, r.opts.Missing)
		})
	}
	return nil
}

// addPlannedColumns readies the first piece of a file for the columns that a scan has found in it.
func (b *Builder) addPlannedColumns() error {
	for j, planned := range b.pass.files[b.opts.Name] {
		if j == len(b.columns) {
			if err := b.addColumn(planned.name); err != nil {
				return err
			}
		}
		b.columns[j].filledLater = planned.filled
	}
	return nil
}

// recordLateColumns tells a scan of the file's columns, if any was filled after the first piece.
func (b *Builder) recordLateColumns() {
	if b.pass.found == nil {
		return
	}
	planned := make([]plannedColumn, len(b.columns))
	late := false
	for j, d := range b.columns {
		planned[j] = plannedColumn{d.name, d.filledLater}
		late = late || d.filledLater
	}
	if late {
		b.pass.found.files[b.opts.Name] = planned
	}
}
