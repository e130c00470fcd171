package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// rowNames is the name of an index column that came without one.
const rowNames = "rownames"

func positionalName(j int) string { return "column" + strconv.Itoa(j+1) }

// nameColumns returns the columns that have a name or a value, and gives them
// distinct names.
func (b *Builder) nameColumns() ([]*draft, error) {
	columns := slices.Clone(b.columns)
	if !b.source.Header {
		return b.nameByPosition(columns)
	}
	unnamed := 0
	for j, d := range columns {
		if d.name == "" && d.isEmpty() {
			columns[j] = nil
			unnamed++
		}
	}
	b.noteEmptyColumns(unnamed)

	taken := make(map[string]bool)
	for _, d := range columns {
		if d != nil {
			taken[d.name] = true
		}
	}
	uses := make(map[string]int)
	for j, d := range columns {
		if d == nil {
			continue
		}
		given := d.name
		d.rowNames = len(uses) == 0 && given == "" && len(columns)-unnamed > 1 || given == "Unnamed: 0" || given == "__index_level_0__"
		if uses[given]++; given != "" && uses[given] == 1 {
			continue
		}
		base := cmp.Or(given, positionalName(j))
		if given == "" && d.rowNames {
			base = rowNames
		}
		d.name = base
		for n := max(uses[given], 2); taken[d.name]; n++ {
			d.name = base + "_" + strconv.Itoa(n)
		}
		taken[d.name] = true
		if given == "" {
			b.Notef("column %d has no name, and is called %s", j+1, quote(d.name))
		} else {
			b.Notef("column %d repeats the name %s, and is called %s", j+1, quote(given), quote(d.name))
		}
	}
	return slices.DeleteFunc(columns, func(d *draft) bool { return d == nil }), nil
}

func (b *Builder) noteEmptyColumns(n int) {
	if n > 0 {
		b.Notef("left out %s with no name", counted(n, "empty column"))
	}
}

// nameByPosition names the columns of a file that has no header. Empty ones are
// dropped only at its edges, so that the rest keep their places.
func (b *Builder) nameByPosition(columns []*draft) ([]*draft, error) {
	if len(columns) == 0 {
		return nil, nil
	}
	names := b.opts.modelNames(len(columns))
	if names == nil {
		width := len(columns)
		for len(columns) > 1 && columns[len(columns)-1].isEmpty() {
			columns = columns[:len(columns)-1]
		}
		// A blank first cell in a line of text is a missing value, not a margin.
		for len(columns) > 1 && b.delimiter == 0 && columns[0].isEmpty() {
			columns = columns[1:]
		}
		b.noteEmptyColumns(width - len(columns))
		names = b.opts.modelNames(len(columns))
	}
	switch {
	case names != nil:
		b.Notef("there is no header, so the columns are taken in the model's order: %s", listNames(names))
	case len(b.opts.Specs) > 0:
		return nil, fmt.Errorf("the file has no header, and its %s cannot be matched to the model's; add a header that names them",
			counted(len(columns), "column"))
	default:
		b.Notef("there is no header, so the columns are named column1, column2 and so on")
	}
	for j, d := range columns {
		if d.name = positionalName(j); names != nil {
			d.name = names[j]
		}
	}
	return columns, nil
}

// modelNames returns names for a headerless file of the given width, or nil. The
// file may hold all the columns of the training file or only those that the model
// uses, and either with or without the targets.
func (o Options) modelNames(width int) []string {
	if len(o.Specs) == 0 {
		return nil
	}
	specs := slices.Clone(o.Specs)
	slices.SortStableFunc(specs, func(a, b Spec) int { return cmp.Compare(a.Position, b.Position) })
	var all, used []string
	if specs[0].Width <= width+len(o.Targets) {
		for j := range specs[0].Width {
			all = append(all, positionalName(j))
		}
	}
	for _, spec := range specs {
		if 0 < spec.Position && spec.Position <= len(all) {
			all[spec.Position-1] = spec.Name
		} else {
			all = nil
		}
		used = append(used, spec.Name)
	}
	inputs := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(o.Targets, name) })
	}
	var found []string
	for _, names := range [][]string{all, inputs(all), used, inputs(used)} {
		if len(names) != width || len(setOf(names...)) != width || slices.ContainsFunc(names, func(n string) bool { return strings.TrimSpace(n) == "" }) {
			continue
		}
		if found != nil && !slices.Equal(found, names) {
			return nil // it could be either
		}
		found = names
	}
	return found
}
