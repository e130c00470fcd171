// Package rowset makes lists of row numbers.
package rowset

// Upto returns the rows 0 to n-1.
func Upto(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}
