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

// Thin returns at most n of the rows, evenly spaced.
func Thin[Out, In int | int32](rows []In, n int) []Out {
	kept := make([]Out, min(n, len(rows)))
	for i := range kept {
		kept[i] = Out(rows[i*len(rows)/len(kept)])
	}
	return kept
}
