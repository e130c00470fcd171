package folds

import (
	"math/rand/v2"
	"testing"

	"github.com/mixden/mixden/internal/rowset"
)

func TestOnlyRowsThatRepeatEachOtherAreThinned(t *testing.T) {
	const groups, size = 300, 5
	rng := rand.New(rand.NewPCG(1, 1))
	var units []int32
	var shared, own []float32
	for group := range int32(groups) {
		level := float32(rng.NormFloat64())
		for range size {
			units = append(units, group)
			shared = append(shared, level)
			own = append(own, float32(rng.NormFloat64()))
		}
	}
	for want, values := range map[int][]float32{groups: shared, groups * size: own} {
		value := func(row int32) float32 { return values[row] }
		if got := Shuffle(units, value, 0.1, 0).Independent(rowset.Upto(len(units)), value, 10); len(got) != want {
			t.Errorf("%d rows were kept, want %d", len(got), want)
		}
	}
}
