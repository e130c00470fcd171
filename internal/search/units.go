package search

import (
	"hash/maphash"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// Units numbers the sets of rows that must stay in one fold: those of one
// group, where groups isn't nil, and copies that chance can't explain.
func Units(data *nn.Data, groups []int32) []int32 {
	units := data.Rows()
	root := func(row int32) int32 {
		for ; units[row] != row; row = units[row] {
			units[row] = units[units[row]]
		}
		return row
	}
	firstOf := map[int32]int32{}
	for row, g := range groups {
		if first, ok := firstOf[g]; ok {
			units[row] = first
		} else if g >= 0 {
			firstOf[g] = int32(row)
		}
	}
	for _, rows := range copies(data) {
		for _, row := range rows[1:] {
			units[root(row)] = root(rows[0])
		}
	}
	for row := range units {
		units[row] = root(int32(row))
	}
	return units
}

// copies returns the sets of equal rows that chance doesn't explain. It does
// explain them if their inputs also occur with other targets and their target is
// common, or if independent columns would give such a row once in a hundred tables.
func copies(data *nn.Data) [][]int32 {
	const (
		rare = 0.01
		most = 100 // nobody copies a row more often
	)
	inputs := len(data.Inputs(0))
	width := len(data.Observed(0))
	keys, counts := hashes(data, 0, width)
	var sets [][]int32
	setOf := map[uint64]int{}
	for row, key := range keys {
		if counts[key] < 2 || counts[key] > most {
			continue
		}
		if _, ok := setOf[key]; !ok {
			setOf[key], sets = len(sets), append(sets, nil)
		}
		sets[setOf[key]] = append(sets[setOf[key]], int32(row))
	}
	if sets == nil {
		return nil
	}
	// others returns, for each set, how many rows outside it share these columns with it.
	others := func(from, to int) []float64 {
		keys, counts := hashes(data, from, to)
		shared := make([]float64, len(sets))
		for i, rows := range sets {
			shared[i] = float64(counts[keys[rows[0]]] - len(rows))
		}
		return shared
	}
	n, byInputs, byTargets := float64(data.Len()), others(0, inputs), others(inputs, width)
	independent := slices.Clone(byTargets)
	for column := range inputs {
		for i, shared := range others(column, column+1) {
			independent[i] *= (shared + 1) / n
		}
	}
	var unexplained [][]int32
	for i, rows := range sets {
		if max(independent[i], byInputs[i]*byTargets[i]/n) < rare {
			unexplained = append(unexplained, rows)
		}
	}
	return unexplained
}

// hashes returns a key for some columns of each row, and how many rows have each key.
func hashes(data *nn.Data, from, to int) (keys []uint64, counts map[uint64]int) {
	keys, counts = make([]uint64, data.Len()), map[uint64]int{}
	seed := maphash.MakeSeed()
	for row := range keys {
		keys[row] = maphash.Bytes(seed, kernel.Bytes(data.Observed(row)[from:to]))
		counts[keys[row]]++
	}
	return keys, counts
}

// Tabulated reports whether the rows look like the cells of a frequency table:
// no two are the same, yet their inputs recur, and so do their targets.
func Tabulated(data *nn.Data) bool {
	distinct := func(from, to int) int {
		_, counts := hashes(data, from, to)
		return len(counts)
	}
	inputs, width := len(data.Inputs(0)), len(data.Observed(0))
	return distinct(0, width) == data.Len() && 2*distinct(0, inputs) <= data.Len() && (inputs == 0 || 5*distinct(inputs, width) <= 4*data.Len())
}
