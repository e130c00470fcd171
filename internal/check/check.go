// Package check validates settings, with errors that say what is allowed.
package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Choose returns the named entry of a table of options, or an error that lists them.
func Choose[T any](what, name string, options map[string]T) (T, error) {
	option, ok := options[name]
	if !ok {
		names := slices.Sorted(maps.Keys(options))
		return option, fmt.Errorf("unknown %s %q; choose from %s", what, name, strings.Join(names, ", "))
	}
	return option, nil
}

// Within returns an error unless low ≤ value ≤ high.
func Within[T int | float64](what string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be between %v and %v", what, value, low, high)
}
