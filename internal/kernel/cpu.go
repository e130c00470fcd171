package kernel

// An instructionSet holds the assembly that is scheduled by hand, for one kind of CPU.
type instructionSet struct {
	name     string
	panels32 panelSet[float32]
	panels64 panelSet[float64]
	paired   panelSet[float32] // take two bfloat16s for each float32 of A and B; empty on most CPUs
	// transpose turns 8 rows of src, in blocks of 8 columns, into 8 columns of dst.
	transpose func(dst, src *float32, dstRow, srcRow, blocks int)
	widen     func(dst *float64, src *float32, dstRow, srcRow, rows, cols int)
	// peak does peakFlops operations in each turn, and touches no memory.
	peak      func(turns int)
	peakFlops int
}

// inUse is nil where there is only plain Go.
var inUse = detect()

// InstructionSet names the kernels in use.
func InstructionSet() string {
	if inUse == nil {
		return "plain Go"
	}
	return inUse.name
}

// A panel is a micro-kernel with a fixed number of rows and columns. It sets
// C = A·B, or C += A·B, for blocks×rows rows of C, with sums of depth terms.
// Strides count floats. It finishes each row of C before it reads the next.
type panel[T float] func(c, a, b *T, cRow, aRow, aCol, bRow, blocks, depth int, add bool)

// A panelSet holds the micro-kernels of one precision. Those of one row come in
// greater widths, since they have no other way to keep enough sums in flight.
type panelSet[T float] struct {
	unit   int          // columns
	panels [][]panel[T] // by rows-1, then units-1
}

func product(c, a, b Matrix, m, k, n int, add bool) {
	if inUse == nil {
		plainProduct(c, a, b, m, k, n, add)
		return
	}
	inUse.panels32.product(c, a, b, m, k, n, add)
}

func product64(c, a, b Matrix64, m, k, n int, add bool) {
	if inUse == nil {
		plainProduct(c, a, b, m, k, n, add)
		return
	}
	inUse.panels64.product(c, a, b, m, k, n, add)
}

func (set *panelSet[T]) product(c, a, b Strided[T], m, k, n int, add bool) {
	if m == 0 {
		return
	}
	a.check(m, k)
	b.check(k, n)
	c.check(m, n)
	height := min(m, len(set.panels))
	blocks := m / height
	rest := m % height
	width := len(set.panels[height-1]) * set.unit
	for j := 0; j < n; j += width {
		last := min(n-j, width)/set.unit - 1
		tall := set.panels[height-1][last]
		tall(&c.Data[j], &a.Data[0], &b.Data[j], c.Row, a.Row, a.Col, b.Row, blocks, k, add)
		if rest > 0 {
			i := m - rest
			short := set.panels[rest-1][last]
			short(&c.Data[i*c.Row+j], &a.Data[i*a.Row], &b.Data[j], c.Row, a.Row, a.Col, b.Row, 1, k, add)
		}
	}
}
