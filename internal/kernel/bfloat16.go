package kernel

// A bfloat16 has the range of a float32, and 8 of its 24 significant bits. One instruction multiplies two pairs
// of them and adds both products to a float32. So these products pair each term in the first half of a sum with
// its like in the second, and then run as a product in float32 of half the depth does.

// HasBfloat16 reports whether the CPU multiplies bfloat16s. Nothing else in this file may be called unless it does.
func HasBfloat16() bool { return inUse != nil && inUse.paired.panels != nil }

// pair pairs each of the first n numbers of src, at least a Vec, with the one that lies offset further on.
func pair(dst, src []float32, n, offset int) {
	Pair(Vecs(dst[:n]), Vecs(src), Vecs(src[offset:]))
	last := n - Lanes
	Pair(Vecs(dst[last:n]), Vecs(src[last:]), Vecs(src[last+offset:]))
}

// Rounded is the left factor of products, held as bfloat16s.
type Rounded struct {
	pairs, rest Matrix // the rest is the last column or two, unrounded
	k, half     int
}

// Set rounds the m×k matrix A, but for its last column, where a layer has its biases. m and k are at least Width.
// A must not change until the next call.
func (r *Rounded) Set(a Matrix, m, k int) {
	r.k = k
	r.half = (k - 1) / 2
	r.rest = a.From(0, 2*r.half)
	size := (m-1)*a.Row + (r.half-1)*a.Col + 1
	if len(r.pairs.Data) < size {
		r.pairs.Data = aligned[float32](size)
	}
	r.pairs.Row = a.Row
	r.pairs.Col = a.Col
	pair(r.pairs.Data, a.Data, size, r.half*a.Col)
}

// MatMul sets the first lanes of the tile C to the first len(c) rows of A times the tile B,
// which it rounds as A was rounded. scratch holds half as many Vecs as B.
func (r *Rounded) MatMul(c, b []Vec, lanes int, scratch []Vec) {
	Pair(scratch[:r.half], b, b[r.half:])
	MatMul(Tile(c), r.rest, Tile(b[2*r.half:]), len(c), r.k-2*r.half, lanes)
	inUse.paired.product(Tile(c), r.pairs, Tile(scratch), len(c), r.half, lanes, true)
}

// AddOuterRounded is AddOuter on rounded factors, with at least two rows. pairs holds
// as many Vecs as the longer of them, with b's padding.
func AddOuterRounded(sum Matrix, a, b []Vec, rows, cols, lanes int, scratch []float32, pairs []Vec) {
	half := lanes / 2
	width := RoundUp(cols, Width)
	transposed := Matrix{scratch, PaddedRow(cols), 1}
	pair(Floats(pairs), Floats(b[:width]), (width-1)*Lanes+half, half)
	Transpose(transposed, Tile(pairs), width, half)
	pair(Floats(pairs), Floats(a), (rows-1)*Lanes+half, half)
	inUse.paired.product(sum, Tile(pairs), transposed, rows, half, width, true)
}
