// Package folds divides rows into those that a member trains on and those that it holds out.
package folds

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/internal/rowset"
)

// A Fold is the rows that a member trains on, and those that it is scored on.
type Fold struct{ Rows, Held []int32 }

// A Split makes folds that each hold out about the same share of the rows.
// It lines the rows up, and each fold holds the next stretch of the line.
type Split struct {
	line   []int32
	starts []int // in line, of each unit: rows that must stay together
	share  float64
	fixed  bool // every fold holds the start of the line
}

// Shuffle returns a Split that keeps rows of the same unit together, and
// gives each stretch about the same spread of values. Units are numbered from 0.
func Shuffle(units []int32, value func(row int32) float32, share float64, seed uint64) *Split {
	// Each unit is a chain of rows, which is named by its first.
	firsts := slices.Repeat([]int32{-1}, int(slices.Max(units))+1)
	next := make([]int32, len(units))
	for row, unit := range slices.Backward(units) {
		next[row] = firsts[unit]
		firsts[unit] = int32(row)
	}
	firsts = slices.DeleteFunc(firsts, func(row int32) bool { return row < 0 })

	rng := rand.New(rand.NewPCG(seed, 0))
	rng.Shuffle(len(firsts), func(i, j int) { firsts[i], firsts[j] = firsts[j], firsts[i] })
	const evenByChance = 200_000 // units
	if len(firsts) < evenByChance {
		stratify(firsts, value, rng)
	}
	s := &Split{share: share, line: make([]int32, 0, len(units)), starts: make([]int, len(firsts))}
	for i, first := range firsts {
		s.starts[i] = len(s.line)
		for row := first; row >= 0; row = next[row] {
			s.line = append(s.line, row)
		}
	}
	return s
}

// stratify deals each run of ten rows of similar value one to each tenth of the line.
func stratify(rows []int32, value func(row int32) float32, rng *rand.Rand) {
	type placed struct {
		key float64
		row int32
	}
	line := make([]placed, len(rows))
	for i, row := range rows {
		line[i] = placed{float64(value(row)), row}
	}
	byKey := func(a, b placed) int { return cmp.Compare(a.key, b.key) }
	slices.SortStableFunc(line, byKey)
	for run := range slices.Chunk(line, 10) {
		for i, tenth := range rng.Perm(10)[:len(run)] {
			run[i].key = float64(tenth) + rng.Float64()
		}
	}
	slices.SortStableFunc(line, byKey)
	for i := range rows {
		rows[i] = line[i].row
	}
}

// Latest returns a Split whose every fold holds out the rows with the greatest
// times. Rows of equal time stay together.
func Latest(times []float64, share float64) *Split {
	s := &Split{line: rowset.Upto(len(times)), share: share, fixed: true}
	slices.SortFunc(s.line, func(a, b int32) int { return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b)) })
	for i, row := range s.line {
		if i == 0 || times[row] != times[s.line[i-1]] {
			s.starts = append(s.starts, i)
		}
	}
	return s
}

// Holding returns a Split whose every fold holds out the given ones of so many rows.
func Holding(held []int32, rows int) *Split {
	isHeld := make([]bool, rows)
	for _, row := range held {
		isHeld[row] = true
	}
	rest := slices.DeleteFunc(rowset.Upto(rows), func(row int32) bool { return isHeld[row] })
	return &Split{
		line:   slices.Concat(held, rest),
		starts: []int{0, len(held)},
		share:  float64(len(held)) / float64(rows),
		fixed:  true,
	}
}

// Units returns the number of sets of rows that must stay together.
func (s *Split) Units() int { return len(s.starts) }

// Count returns the number of folds that hold different rows.
func (s *Split) Count() int {
	if s.fixed || s.share == 0 {
		return 1
	}
	return max(min(int(1/s.share+1e-9), s.Units()), 1)
}

// Whole returns the fold that holds nothing out.
func (s *Split) Whole() Fold { return Fold{Rows: s.line} }

// Fold returns the i-th fold; after Count of them they repeat.
// With at least two units, neither side is empty.
func (s *Split) Fold(i int) Fold {
	if s.share == 0 {
		return s.Whole()
	}
	var first, end int // units
	for fold := range i%s.Count() + 1 {
		wanted := int(math.Round(float64(fold+1) * s.share * float64(len(s.line))))
		nearest, _ := slices.BinarySearch(s.starts, wanted)
		later := s.Count() - 1 - fold // folds, which each need a unit
		first = end
		end = min(max(nearest, first+1), s.Units()-later, first+s.Units()-1)
	}
	from := s.starts[first]
	to := len(s.line)
	if end < s.Units() {
		to = s.starts[end]
	}
	return Fold{Rows: slices.Concat(s.line[:from], s.line[to:]), Held: s.line[from:to]}
}
