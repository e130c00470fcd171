package effects

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/classical"
)

// A Feature is something that may move a series, over its past and its future.
type Feature struct {
	Name string
	// Steps lists, in order, where it isn't 0. Values has its value at each, and is nil if all of them are 1.
	Steps  []int
	Values []float64
	// Group names the events that it belongs with, and is empty for a quantity.
	Group string
	// Optional features are many, and count only if the series shows that they do.
	Optional bool
}

func (f *Feature) value(i int) float64 {
	if f.Values == nil {
		return 1
	}
	return f.Values[i]
}

// Flag returns the feature of a column of 0 and 1.
func Flag(name string, values []float64) Feature {
	f := Feature{Name: name, Group: name}
	for step, x := range values {
		if x == 1 {
			f.Steps = append(f.Steps, step)
		}
	}
	return f
}

// Quantity returns the features of a column of numbers: its distance from its median over the past steps, as a share of
// the greatest, and the square of that. They stop growing a little beyond what the past held.
func Quantity(name string, values []float64, past int) []Feature {
	const reach = 1.5
	sorted := classical.Seen(values[:past])
	slices.Sort(sorted)
	if len(sorted) == 0 || sorted[0] == sorted[len(sorted)-1] {
		return nil
	}
	median := sorted[len(sorted)/2]
	unit := max(sorted[len(sorted)-1]-median, median-sorted[0])
	line := Feature{Name: name}
	curve := Feature{Name: name + " squared"}
	for step, x := range values {
		if x != median && !math.IsNaN(x) {
			share := min(max((x-median)/unit, -reach), reach)
			line.Steps = append(line.Steps, step)
			line.Values = append(line.Values, share)
			curve.Values = append(curve.Values, min(share*share, 1))
		}
	}
	curve.Steps = line.Steps
	if len(slices.Compact(sorted)) < 3 {
		return []Feature{line}
	}
	return []Feature{line, curve}
}

// Events returns a feature for each name that some step has, in order of first appearance. at appends a step's names.
func Events(group string, steps int, optional bool, at func(dst []string, step int) []string) (features []Feature) {
	indices := map[string]int{}
	var names []string
	for step := range steps {
		names = at(names[:0], step)
		for _, name := range names {
			i, ok := indices[name]
			if !ok {
				i = len(features)
				indices[name] = i
				features = append(features, Feature{Name: name, Group: group, Optional: optional})
			}
			if f := &features[i]; len(f.Steps) == 0 || f.Steps[len(f.Steps)-1] != step {
				f.Steps = append(f.Steps, step)
			}
		}
	}
	return features
}
