package kernel

// The kernels in this file only move numbers. Code that a device may run calls them in
// place of copy, clear and loops of its own, which Record would not see.

// Copy copies as many Vecs as both slices hold.
func Copy(dst, src []Vec) {
	if recording() {
		Scale(dst[:min(len(dst), len(src))], src, 1, 0)
		return
	}
	copy(dst, src)
}

// Clear sets dst = 0.
func Clear(dst []Vec) {
	if recording() {
		Fill(dst, 0)
		return
	}
	clear(dst)
}

// CopyFloats is Copy for a part of a flat vector that need not be whole Vecs. src is as long as dst.
func CopyFloats(dst, src []float32) {
	if recording() {
		record("CopyFloats", dst, src)
		return
	}
	copy(dst, src)
}

// Lookup sets each lane of dst to the row of table that the lane's code names. A row has len(dst) numbers.
func Lookup(dst []Vec, code *Vec, table []float32) {
	if recording() {
		record("Lookup", dst, code, table)
		return
	}
	for lane, row := range code {
		for k, x := range table[int(row)*len(dst):][:len(dst)] {
			dst[k][lane] = x
		}
	}
}

// LookupBackward adds each lane of delta to the row of table that the lane's code names.
func LookupBackward(delta []Vec, code *Vec, table []float32) {
	if recording() {
		record("LookupBackward", delta, code, table)
		return
	}
	for lane, row := range code {
		sums := table[int(row)*len(delta):][:len(delta)]
		for k := range sums {
			sums[k] += delta[k][lane]
		}
	}
}
