package kernel

// Lookup sets each lane of dst to the row of table that the lane's code names. A row has len(dst) numbers.
func Lookup(dst []Vec, code *Vec, table []float32) {
	for lane, row := range code {
		for k, x := range table[int(row)*len(dst):][:len(dst)] {
			dst[k][lane] = x
		}
	}
}

// LookupBackward adds each lane of delta to the row of table that the lane's code names.
func LookupBackward(delta []Vec, code *Vec, table []float32) {
	for lane, row := range code {
		sums := table[int(row)*len(delta):][:len(delta)]
		for k := range sums {
			sums[k] += delta[k][lane]
		}
	}
}
