package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mixden/mixden/internal/plaintext"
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
	var kept []*draft
	for _, d := range columns {
		if d.name != "" || !d.isUnused() {
			kept = append(kept, d)
		}
	}
	b.noteEmptyColumns(len(columns) - len(kept))
	markRowNames(kept)

	taken := make(map[string]bool)
	for _, d := range kept {
		taken[d.name] = true
	}
	uses := make(map[string]int)
	for j, d := range columns {
		given := d.name
		if given == "" && d.isUnused() {
			continue
		}
		uses[given]++
		if given != "" && uses[given] == 1 {
			continue
		}
		base := cmp.Or(given, positionalName(j))
		if given == "" && d.rowNames && d == kept[0] {
			base = rowNames
		}
		d.name = base
		for n := max(uses[given], 2); taken[d.name]; n++ {
			d.name = base + "_" + strconv.Itoa(n)
		}
		taken[d.name] = true
		if given == "" {
			b.noteOnce(fmt.Sprintf("column %d has no name, and is called %s", j+1, quote(d.name)))
		} else {
			b.noteOnce(fmt.Sprintf("column %d repeats the name %s, and is called %s", j+1, quote(given), quote(d.name)))
		}
	}
	return kept, nil
}

var (
	// pandasIndex is how pandas names a level of its index in Parquet and Arrow, if it has no name.
	pandasIndex = regexp.MustCompile(`^__index_level_\d+__$`)
	// pandasUnnamed is how it names a column that it has read with no name.
	pandasUnnamed = regexp.MustCompile(`^Unnamed: \d+(\.\d+)?$`)
)

// markRowNames finds the columns of an index, which label the rows. They have no name
// of their own, and they come first or, as the inner level of an index, number the rows.
func markRowNames(columns []*draft) {
	leading := len(columns) > 1
	for _, d := range columns {
		unnamed := d.name == "" || pandasUnnamed.MatchString(d.name)
		leading = leading && unnamed
		d.rowNames = pandasIndex.MatchString(d.name) || d.name == "Unnamed: 0" || leading || unnamed && d.numbersRows()
	}
	if leading { // no column has a name, so that says nothing of any but the first
		for _, d := range columns[1:] {
			d.rowNames = false
		}
	}
}

// numbersRows reports whether the first cells are many distinct whole numbers.
func (c *cells) numbersRows() bool {
	const fewest, most = 10, 100
	seen := make(map[float64]bool)
	for _, value := range c.values[:min(c.len(), most)] {
		if seen[value] || value < 0 || value != math.Trunc(value) {
			return false
		}
		seen[value] = true
	}
	return len(seen) >= fewest
}

func (b *Builder) noteEmptyColumns(n int) {
	if n > 0 {
		b.Notef("left out %s with no name", plaintext.Counted(n, "empty column"))
	}
}

// nameByPosition names the columns of a file that has no header. Empty ones are
// dropped only at its edges, so that the rest keep their places.
func (b *Builder) nameByPosition(columns []*draft) ([]*draft, error) {
	if len(columns) == 0 {
		return nil, nil
	}
	names := b.modelNames(len(columns))
	if names == nil {
		width := len(columns)
		for len(columns) > 1 && columns[len(columns)-1].isUnused() {
			columns = columns[:len(columns)-1]
		}
		// A blank first cell in a line of text is a missing value, not a margin.
		for len(columns) > 1 && b.delimiter == 0 && columns[0].isUnused() {
			columns = columns[1:]
		}
		b.noteEmptyColumns(width - len(columns))
		names = b.modelNames(len(columns))
	}
	switch {
	case names != nil:
		b.noteOnce("there is no header, so the columns are taken in the model's order: " + listNames(names))
	case len(b.opts.Specs) > 0:
		return nil, fmt.Errorf("the file has no header, and its %s cannot be matched to the model's; "+
			"add a header that names them",
			plaintext.Counted(len(columns), "column"))
	default:
		b.noteOnce("there is no header, so the columns are named column1, column2 and so on")
	}
	for j, d := range columns {
		d.name = positionalName(j)
		if names != nil {
			d.name = names[j]
		}
	}
	return columns, nil
}

// modelNames is Options.modelNames for a file whose partitions add columns after its own.
func (b *Builder) modelNames(width int) []string {
	names := b.opts.modelNames(width + len(b.partitions))
	if names == nil {
		return nil
	}
	if !slices.EqualFunc(names[width:], b.partitions, func(name string, p partition) bool { return name == p.name }) {
		return nil
	}
	return names[:width]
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
	isBlank := func(name string) bool { return strings.TrimSpace(name) == "" }
	var found []string
	for _, names := range [][]string{all, inputs(all), used, inputs(used)} {
		if len(names) != width || len(setOf(names...)) != width || slices.ContainsFunc(names, isBlank) {
			continue
		}
		if found != nil && !slices.Equal(found, names) {
			return nil // it could be either
		}
		found = names
	}
	return found
}
