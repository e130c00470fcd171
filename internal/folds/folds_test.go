package folds

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mixden/mixden/internal/rowset"
)

func TestFoldsHoldEachRowOnceAndKeepUnitsWhole(t *testing.T) {
	units := make([]int32, 500)
	for row := range units {
		units[row] = int32(row * row % 97)
	}
	split := Shuffle(units, func(row int32) float32 { return float32(row) }, 0.2, 1)
	var held []int32
	for i := range split.Count() {
		fold := split.Fold(i)
		held = append(held, fold.Held...)
		trained := rowset.Gather(units, fold.Rows)
		leaks := slices.ContainsFunc(fold.Held, func(row int32) bool { return slices.Contains(trained, units[row]) })
		if leaks || len(fold.Held)+len(fold.Rows) != len(units) {
			t.Errorf("fold %d splits a unit, or loses a row", i)
		}
	}
	slices.Sort(held)
	if !slices.Equal(held, rowset.Upto(len(units))) {
		t.Error("the folds don't hold each row once")
	}
}

func TestClustersAreFoundOnlyWhereColumnsAgree(t *testing.T) {
	for visits, want := range map[int]int{1: 0, 10: 100} {
		rng := rand.New(rand.NewPCG(1, 1))
		columns := make([][]float64, 4)
		for range 1000 / visits {
			age, height, weight := float64(rng.IntN(60)), float64(rng.IntN(40)), math.Round(12*rng.NormFloat64())
			for range visits {
				for i, value := range []float64{age, height, weight, float64(rng.IntN(5))} {
					columns[i] = append(columns[i], value)
				}
			}
		}
		switch c := FindClusters(columns, []bool{true, true, true, true}); {
		case c == nil && want == 0:
		case c == nil || c.Count != want || slices.Contains(c.Columns, 3):
			t.Errorf("with %d visits each, found %+v", visits, c)
		}
	}
}

func TestTwoMeasuresOfOneThingAreNoCluster(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	columns := make([][]float64, 2)
	for range 2000 {
		celsius := math.Round(8 * rng.NormFloat64())
		columns[0] = append(columns[0], celsius)
		columns[1] = append(columns[1], math.Round(32+1.8*celsius))
	}
	if c := FindClusters(columns, []bool{true, true}); c != nil {
		t.Errorf("found %d clusters", c.Count)
	}
}
