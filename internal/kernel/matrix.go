package kernel

// Width is the unit of a product's column count: the floats in the widest register.
const Width = 16

type float interface{ float32 | float64 }

// Strided is a view of a matrix: element (i, j) is Data[i*Row + j*Col].
type Strided[T float] struct {
	Data     []T
	Row, Col int
}

// A Matrix has the precision of networks.
type Matrix = Strided[float32]

// A Matrix64 has the precision of their curvature.
type Matrix64 = Strided[float64]

// Tile views vecs as a matrix with a row for each feature and a column for each lane.
func Tile(vecs []Vec) Matrix { return Matrix{Floats(vecs), Lanes, 1} }

// T returns the transposed view.
func (m Strided[T]) T() Strided[T] { return Strided[T]{m.Data, m.Col, m.Row} }

// From returns the view whose first element is (i, j).
func (m Strided[T]) From(i, j int) Strided[T] {
	return Strided[T]{m.Data[i*m.Row+j*m.Col:], m.Row, m.Col}
}

// check panics unless m holds the given rows and columns.
func (m Strided[T]) check(rows, cols int) { _ = m.Data[(rows-1)*m.Row+(cols-1)*m.Col] }

// MatMul sets C = A·B, where A is m×k and B is k×n. A may have any strides, so
// no operand is ever packed. B and C have Col 1, and n is a multiple of Width.
//
// Each sum runs over k in order, so an element's bits don't depend on m, n or
// its place in C.
func MatMul(c, a, b Matrix, m, k, n int) { product(c, a, b, m, k, n, false) }

// MatMulAdd sets C += A·B, under the rules of MatMul. The rows of C may
// overlap, so a width that is no multiple of Width needs only B padded with
// zeros, and some room after C's last row.
func MatMulAdd(c, a, b Matrix, m, k, n int) { product(c, a, b, m, k, n, true) }

// MatMul64 is MatMul in float64.
func MatMul64(c, a, b Matrix64, m, k, n int) { product64(c, a, b, m, k, n, false) }

// MatMulAdd64 is MatMulAdd in float64.
func MatMulAdd64(c, a, b Matrix64, m, k, n int) { product64(c, a, b, m, k, n, true) }

// Widen copies the rows×cols matrix src to dst. Both have Col 1, and cols is a multiple of Width.
func Widen(dst Matrix64, src Matrix, rows, cols int) {
	src.check(rows, cols)
	dst.check(rows, cols)
	if inUse == nil {
		plainWiden(dst, src, rows, cols)
		return
	}
	inUse.widen(&dst.Data[0], &src.Data[0], dst.Row, src.Row, rows, cols)
}

// Transpose writes the transpose of the rows×cols matrix src to dst. Both have
// Col 1, and rows and cols are multiples of 8.
func Transpose(dst, src Matrix, rows, cols int) {
	src.check(rows, cols)
	dst.check(cols, rows)
	if inUse == nil {
		plainTranspose(dst, src, rows, cols)
		return
	}
	for i := 0; i < rows; i += 8 {
		inUse.transpose(&dst.Data[i], &src.Data[i*src.Row], dst.Row, src.Row, cols/8)
	}
}

func plainProduct[T float](c, a, b Strided[T], m, k, n int, add bool) {
	const width = 8 // sums that stay in registers
	for i := range m {
		for j := 0; j < n; j += width {
			var s0, s1, s2, s3, s4, s5, s6, s7 T
			for l := range k {
				x := a.Data[i*a.Row+l*a.Col]
				row := (*[width]T)(b.Data[l*b.Row+j:])
				s0, s1, s2, s3 = s0+x*row[0], s1+x*row[1], s2+x*row[2], s3+x*row[3]
				s4, s5, s6, s7 = s4+x*row[4], s5+x*row[5], s6+x*row[6], s7+x*row[7]
			}
			out := c.Data[i*c.Row+j:]
			for lane, sum := range [width]T{s0, s1, s2, s3, s4, s5, s6, s7} {
				if add {
					sum += out[lane]
				}
				out[lane] = sum
			}
		}
	}
}

func plainTranspose(dst, src Matrix, rows, cols int) {
	for i := range rows {
		for j, x := range src.Data[i*src.Row:][:cols] {
			dst.Data[j*dst.Row+i] = x
		}
	}
}

func plainWiden(dst Matrix64, src Matrix, rows, cols int) {
	for i := range rows {
		for j, x := range src.Data[i*src.Row:][:cols] {
			dst.Data[i*dst.Row+j] = float64(x)
		}
	}
}
