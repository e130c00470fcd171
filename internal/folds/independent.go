package folds

import (
	"math"
	"slices"
)

// Independent returns as many of each unit's rows as tell something of their own: all of them if the rows of a unit
// are no more alike than any others, and one if they are copies. It keeps about fewest rows at least.
func (s *Split) Independent(rows []int32, value func(row int32) float32, fewest int) []int32 {
	if s.fixed || s.Units() == len(s.line) {
		return rows
	}
	size := float64(len(s.line)) / float64(s.Units())
	designEffect := 1 + (size-1)*s.correlation(value) // Kish's
	share := max(1/designEffect, float64(fewest)/float64(len(rows)))
	if !(share < 0.7) {
		return rows
	}
	kept := make([]bool, len(s.line))
	for i := range s.Units() {
		unit := s.unit(i)
		for _, row := range unit[:max(int(math.Round(share*float64(len(unit)))), 1)] {
			kept[row] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return !kept[row] })
}

func (s *Split) unit(i int) []int32 {
	if i+1 == len(s.starts) {
		return s.line[s.starts[i]:]
	}
	return s.line[s.starts[i]:s.starts[i+1]]
}

// correlation returns that of the values of two rows in one unit, or 0 if it is negative.
func (s *Split) correlation(value func(row int32) float32) float64 {
	var within, total, squares float64
	for i := range s.Units() {
		var sum, unitSquares float64
		for _, row := range s.unit(i) {
			x := float64(value(row))
			sum += x
			unitSquares += x * x
		}
		within += unitSquares - sum*sum/float64(len(s.unit(i)))
		total += sum
		squares += unitSquares
	}
	n := float64(len(s.line))
	variance := (squares - total*total/n) / (n - 1)
	return max(1-within/(n-float64(s.Units()))/variance, 0)
}
