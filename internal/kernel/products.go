package kernel

import "math"

// The products in this file take any number of columns. Each copies one operand to
// scratch if MatMul's rules ask for that.

// PaddedRow returns the room in scratch for a row of the given width. It is an odd number
// of cache lines, so that the rows spread over all the cache's sets.
func PaddedRow(width int) int { return RoundUp(width, Width) | Width }

// AddOuter adds to the rows×cols matrix sum the outer product of a and b in each of the first lanes,
// which are a multiple of Width. b has zeros beyond cols up to a multiple of Width, sum has as much
// room after its last row, and scratch holds Lanes·PaddedRow(cols) numbers.
func AddOuter(sum Matrix, a, b []Vec, rows, cols, lanes int, scratch []float32) {
	width := RoundUp(cols, Width)
	transposed := Matrix{scratch, PaddedRow(cols), 1}
	Transpose(transposed, Tile(b[:width]), width, lanes)
	MatMulAdd(sum, Tile(a), transposed, rows, lanes, width)
}

// Product sets C = A·B, where A is m×k and B is k×n, and changes nothing outside C. A and B may have
// any strides, and C has Col 1. scratch holds (m+k)·PaddedRow(n) numbers.
func Product(c, a, b Matrix, m, k, n int, scratch []float32) {
	width := RoundUp(n, Width)
	row := PaddedRow(n)
	if b.Col != 1 || len(b.Data) < (k-1)*b.Row+width {
		packed := Matrix{scratch[m*row:], row, 1}
		pack(packed, b, k, n)
		b = packed
	}
	if width == n {
		MatMul(c, a, b, m, k, n)
		return
	}
	MatMul(Matrix{scratch, row, 1}, a, b, m, k, width) // the columns beyond n are of no use
	for i := range m {
		copy(c.Data[i*c.Row:][:n], scratch[i*row:])
	}
}

// pack copies the rows×cols matrix src to dst, which has Col 1.
func pack(dst, src Matrix, rows, cols int) {
	var doneRows, doneCols int
	if src.Row == 1 && rows >= 8 && cols >= 8 {
		doneRows, doneCols = rows&^7, cols&^7
		Transpose(dst, src.T(), doneCols, doneRows)
	}
	for i := range rows {
		first := 0
		if i < doneRows {
			first = doneCols
		}
		for j := first; j < cols; j++ {
			dst.Data[i*dst.Row+j] = src.Data[i*src.Row+j*src.Col]
		}
	}
}

// ShrinkRows shortens each row of x, as a vector of cols numbers, by cut, or to zero if it is shorter.
func ShrinkRows(x []float32, cols int, cut float32) {
	for ; len(x) > 0; x = x[cols:] {
		squares := float32(1e-30)
		for _, w := range x[:cols] {
			squares += w * w
		}
		factor := max(1-cut/float32(math.Sqrt(float64(squares))), 0)
		for j := range x[:cols] {
			x[j] *= factor
		}
	}
}
