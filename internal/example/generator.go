package example

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mixden/mixden/table"
)

// A Generator makes tables of one kind. The same seed gives the same table, and fewer rows give the start of it.
type Generator struct {
	Name, Summary string
	// Rows is the size that shows the table well.
	Rows  int
	Table func(rows int, seed uint64) (*table.Table, error)
}

// Generator returns the maker of a problem's tables.
func (p *Problem) Generator() Generator {
	return Generator{Name: p.Name, Summary: p.Summary, Rows: p.Rows, Table: p.Table}
}

// Generators lists the Records, and then the Problems.
func Generators() []Generator {
	generators := slices.Clone(Records)
	for _, p := range Problems {
		generators = append(generators, p.Generator())
	}
	return generators
}

// GeneratorNamed returns a generator by its name.
func GeneratorNamed(name string) (Generator, error) {
	var names []string
	for _, g := range Generators() {
		if g.Name == name {
			return g, nil
		}
		names = append(names, g.Name)
	}
	return Generator{}, fmt.Errorf("there is no example %q; choose from %s", name, strings.Join(names, ", "))
}

// tableOf makes tables from a function that draws one row.
func tableOf[T any](draw func(r random, row int) T) func(int, uint64) (*table.Table, error) {
	return func(rows int, seed uint64) (*table.Table, error) {
		r := random{rand.New(rand.NewPCG(seed, 0))}
		records := make([]T, rows)
		for row := range records {
			records[row] = draw(r, row)
		}
		return table.FromStructs(records)
	}
}
