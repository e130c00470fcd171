package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/mixden/mixden/table"
)

// mostLevels get a slice each. The rarer levels of a category share one, and a number with more values is cut in
// fifths.
const mostLevels = 10

// A subset is the rows of one slice.
type subset struct {
	column, label string
	pairs         []pair
}

func cutAll(pairs []pair, t *table.Table, names []string) ([]subset, error) {
	var subsets []subset
	for _, name := range names {
		column, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		if err := column.Err(); err != nil {
			return nil, err
		}
		subsets = append(subsets, cut(pairs, column)...)
	}
	return subsets, nil
}

// cut puts each row in one slice of a column.
func cut(pairs []pair, column *table.Column) []subset {
	var filled, blank []pair
	for _, p := range pairs {
		if column.Text(p.a.Row) == "" {
			blank = append(blank, p)
		} else {
			filled = append(filled, p)
		}
	}
	var subsets []subset
	if column.Kind() == table.Category {
		subsets = cutLevels(filled, column)
	} else {
		subsets = cutNumbers(filled, column)
	}
	if blank != nil {
		subsets = append(subsets, subset{column.Name(), "(blank)", blank})
	}
	return subsets
}

// cutLevels lists the commonest levels first.
func cutLevels(pairs []pair, column *table.Column) []subset {
	var subsets []subset
	places := map[string]int{}
	for _, p := range pairs {
		level := column.Text(p.a.Row)
		key := table.Fold(level)
		if _, seen := places[key]; !seen {
			places[key] = len(subsets)
			subsets = append(subsets, subset{column: column.Name(), label: level})
		}
		s := &subsets[places[key]]
		s.pairs = append(s.pairs, p)
	}
	slices.SortStableFunc(subsets, func(a, b subset) int { return len(b.pairs) - len(a.pairs) })
	if len(subsets) <= mostLevels+1 {
		return subsets
	}
	others := subset{column: column.Name(), label: "(others)"}
	for _, s := range subsets[mostLevels:] {
		others.pairs = append(others.pairs, s.pairs...)
	}
	return append(subsets[:mostLevels], others)
}

// cutNumbers keeps equal values together. It sorts the pairs.
func cutNumbers(pairs []pair, column *table.Column) []subset {
	value := func(p pair) float64 { return column.Floats()[p.a.Row] }
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(value(a), value(b)) })
	size := 1
	if len(slices.CompactFunc(slices.Clone(pairs), func(a, b pair) bool { return value(a) == value(b) })) > mostLevels {
		size = int(math.Ceil(float64(len(pairs)) / 5))
	}
	var subsets []subset
	for len(pairs) > 0 {
		n := min(size, len(pairs))
		if len(pairs)-n < size/2 {
			n = len(pairs)
		}
		for n < len(pairs) && value(pairs[n]) == value(pairs[n-1]) {
			n++
		}
		label := column.Text(pairs[0].a.Row)
		if value(pairs[n-1]) != value(pairs[0]) {
			label += " to " + column.Text(pairs[n-1].a.Row)
		}
		subsets = append(subsets, subset{column.Name(), label, pairs[:n]})
		pairs = pairs[n:]
	}
	return subsets
}
