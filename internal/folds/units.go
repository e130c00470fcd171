package folds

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
	for row, group := range groups {
		if first, ok := firstOf[group]; ok {
			units[row] = first
		} else if group >= 0 {
			firstOf[group] = int32(row)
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
	sets := slices.DeleteFunc(equalSets(hashes(data, 0, width)), func(rows []int32) bool { return len(rows) > most })
	if len(sets) == 0 {
		return nil
	}
	n := float64(data.Len())
	byInputs := sharing(sets, hashes(data, 0, inputs))
	byTargets := sharing(sets, hashes(data, inputs, width))
	independent := slices.Clone(byTargets)
	for column := range inputs {
		for i, shared := range sharing(sets, hashes(data, column, column+1)) {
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

// hashes returns a key for some columns of each row.
func hashes(data *nn.Data, from, to int) []uint64 {
	keys := make([]uint64, data.Len())
	seed := maphash.MakeSeed()
	for row := range keys {
		keys[row] = maphash.Bytes(seed, kernel.Bytes(data.Observed(row)[from:to]))
	}
	return keys
}

// equalSets returns the sets of two or more rows that share a key, in order of their first rows.
func equalSets(keys []uint64) [][]int32 {
	// A map of every row would be slow. Small counters first clear the rows that are alone in their bucket.
	buckets := make([]uint8, 8*len(keys))
	bucket := func(key uint64) *uint8 { return &buckets[key%uint64(len(buckets))] }
	for _, key := range keys {
		*bucket(key) = min(*bucket(key)+1, 2)
	}
	var sets [][]int32
	setOf := map[uint64]int{}
	for row, key := range keys {
		if *bucket(key) < 2 {
			continue
		}
		if _, ok := setOf[key]; !ok {
			setOf[key] = len(sets)
			sets = append(sets, nil)
		}
		sets[setOf[key]] = append(sets[setOf[key]], int32(row))
	}
	return slices.DeleteFunc(sets, func(rows []int32) bool { return len(rows) < 2 })
}

// sharing returns, for each set, how many rows outside it have its key.
func sharing(sets [][]int32, keys []uint64) []float64 {
	counts := map[uint64]int{}
	for _, rows := range sets {
		counts[keys[rows[0]]] = 0
	}
	for _, key := range keys {
		if count, ok := counts[key]; ok {
			counts[key] = count + 1
		}
	}
	shared := make([]float64, len(sets))
	for i, rows := range sets {
		shared[i] = float64(counts[keys[rows[0]]] - len(rows))
	}
	return shared
}

// Tabulated reports whether the rows look like the cells of a frequency table:
// no two are the same, yet their inputs recur, and so do their targets.
func Tabulated(data *nn.Data) bool {
	distinct := func(from, to int) int {
		n := data.Len()
		for _, rows := range equalSets(hashes(data, from, to)) {
			n -= len(rows) - 1
		}
		return n
	}
	inputs := len(data.Inputs(0))
	width := len(data.Observed(0))
	return 2*distinct(0, inputs) <= data.Len() &&
		distinct(0, width) == data.Len() &&
		(inputs == 0 || 5*distinct(inputs, width) <= 4*data.Len())
}
