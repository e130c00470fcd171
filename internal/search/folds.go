package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// A Fold is the rows that a member trains on, and those that judge it.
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
	members := group(units)
	rng := rand.New(rand.NewPCG(seed, 0))
	rng.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	type placed struct {
		key  float64
		rows []int32
	}
	line := make([]placed, len(members))
	for i, rows := range members {
		line[i] = placed{float64(value(rows[0])), rows}
	}
	byKey := func(a, b placed) int { return cmp.Compare(a.key, b.key) }
	slices.SortStableFunc(line, byKey)
	// Each run of ten similar values is dealt one to each tenth of the line.
	for run := range slices.Chunk(line, 10) {
		for i, tenth := range rng.Perm(10)[:len(run)] {
			run[i].key = float64(tenth) + rng.Float64()
		}
	}
	slices.SortStableFunc(line, byKey)
	s := &Split{share: share}
	for _, unit := range line {
		s.starts, s.line = append(s.starts, len(s.line)), append(s.line, unit.rows...)
	}
	return s
}

func group(units []int32) [][]int32 {
	members := make([][]int32, slices.Max(units)+1)
	for row, unit := range units {
		members[unit] = append(members[unit], int32(row))
	}
	return slices.DeleteFunc(members, func(rows []int32) bool { return rows == nil })
}

// Latest returns a Split whose every fold holds out the rows with the greatest
// times. Rows of equal time stay together.
func Latest(times []float64, share float64) *Split {
	s := &Split{line: make([]int32, len(times)), share: share, fixed: true}
	for row := range s.line {
		s.line[row] = int32(row)
	}
	slices.SortStableFunc(s.line, func(a, b int32) int { return cmp.Compare(times[b], times[a]) })
	for i, row := range s.line {
		if i == 0 || times[row] != times[s.line[i-1]] {
			s.starts = append(s.starts, i)
		}
	}
	return s
}

// After returns a Split whose every fold holds out the rows from the given one on.
func After(first, rows int) *Split {
	times := make([]float64, rows)
	for row := first; row < rows; row++ {
		times[row] = 1
	}
	return Latest(times, float64(rows-first)/float64(rows))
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

// Fold returns the i-th fold; after Count of them they repeat.
// With at least two units, neither side is empty.
func (s *Split) Fold(i int) Fold {
	if s.share == 0 {
		return Fold{Rows: s.line}
	}
	count, i := s.Count(), i%s.Count()
	first, end := 0, 0
	for fold := range i + 1 {
		wanted := int(math.Round(float64(fold+1) * s.share * float64(len(s.line))))
		nearest, _ := slices.BinarySearch(s.starts, wanted)
		first, end = end, min(max(nearest, end+1), s.Units()-max(count-1-fold, 0), end+s.Units()-1)
	}
	from, to := s.starts[first], len(s.line)
	if end < s.Units() {
		to = s.starts[end]
	}
	return Fold{Rows: slices.Concat(s.line[:from], s.line[to:]), Held: s.line[from:to]}
}
