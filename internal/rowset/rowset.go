// Package rowset makes lists of row numbers.
package rowset

import "github.com/mixden/mixden/internal/kernel"

// Upto returns the rows 0 to n-1.
func Upto(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// Thin returns at most n of the rows, evenly spaced.
func Thin[Out, In int | int32](rows []In, n int) []Out {
	kept := make([]Out, min(n, len(rows)))
	for i := range kept {
		kept[i] = Out(rows[i*len(rows)/len(kept)])
	}
	return kept
}

// Tiles returns the number of tiles that hold so many rows.
func Tiles(rows int) int { return (rows + kernel.Lanes - 1) / kernel.Lanes }

// Tile returns the rows of one tile. The last may be short.
func Tile(rows []int32, tile int) []int32 {
	return rows[tile*kernel.Lanes : min(len(rows), (tile+1)*kernel.Lanes)]
}

// Gather returns the values at the given rows.
func Gather[T any, Row int | int32](values []T, rows []Row) []T {
	gathered := make([]T, len(rows))
	for i, row := range rows {
		gathered[i] = values[row]
	}
	return gathered
}

// Hash gives each row a random number that depends on nothing else. It is SplitMix64's output function.
func Hash(row uint64) uint64 {
	x := (row + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
