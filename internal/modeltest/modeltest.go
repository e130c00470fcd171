// Package modeltest has what the tests of the packages that question a model share.
package modeltest

import (
	"math/rand/v2"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// Must returns value, or panics if there is an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A Row holds a float64 or a string for each column.
type Row = map[string]any

// Table returns so many generated rows, with the named columns.
func Table(rows int, seed uint64, names []string, generate func(*rand.Rand) Row) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	numbers, texts := map[string][]float64{}, map[string][]string{}
	for range rows {
		for name, value := range generate(rng) {
			if text, ok := value.(string); ok {
				texts[name] = append(texts[name], text)
			} else {
				numbers[name] = append(numbers[name], value.(float64))
			}
		}
	}
	var columns []*table.Column
	for _, name := range names {
		if texts[name] != nil {
			columns = append(columns, table.Categories(name, texts[name]))
		} else {
			columns = append(columns, table.Numbers(name, numbers[name]))
		}
	}
	return Must(table.New(columns...))
}

// Fit returns a quick model of the target y, with one Gaussian component and the given hidden layers.
func Fit(t testing.TB, data *table.Table, hidden ...int) *mixden.Model {
	t.Helper()
	config := mixden.Config{
		Targets:    []string{"y"},
		Hidden:     append([]int{}, hidden...),
		Components: 1,
		Transform:  "none",
		Optimizer:  "lbfgs",
		Epochs:     100,
		Validation: new(0.0),
	}
	return Must(mixden.Fit(t.Context(), data, config))
}

// Floats returns the numbers in a column.
func Floats(t *table.Table, name string) []float64 { return Must(t.Column(name)).Floats() }
