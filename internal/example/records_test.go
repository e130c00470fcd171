package example

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestFewerRowsAreTheStartOfTheSameTable(t *testing.T) {
	for _, g := range Generators() {
		short, err := g.Table(3, 7)
		if err != nil {
			t.Fatal(err)
		}
		long, err := g.Table(g.Rows, 7)
		if err != nil || short.Len() != 3 || long.Len() != g.Rows {
			t.Fatalf("%s: the error is %v, or a table has the wrong length", g.Name, err)
		}
		for i, column := range short.Columns() {
			if got, want := column.Text(2), long.Columns()[i].Text(2); got != want {
				t.Errorf("%s: %s is %s in a short table, and %s in a long one", g.Name, column.Name(), got, want)
			}
		}
	}
}

// The pricing recipe compares a fit with this figure.
func TestAPolicysClaimCosts1500OnAverage(t *testing.T) {
	policies, err := tableOf(newPolicy)(100_000, 1)
	if err != nil {
		t.Fatal(err)
	}
	columns := policies.Columns()
	if cost := floats.Sum(columns[5].Floats()) / floats.Sum(columns[4].Floats()); math.Abs(cost-1500) > 30 {
		t.Errorf("it costs %v", cost)
	}
}
