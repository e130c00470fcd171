package kernel

import "golang.org/x/sys/cpu"

const (
	portable = iota
	avx2
	avx512
)

var inUse = detect()

func detect() int {
	switch x := cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return portable
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL:
		return avx512
	}
	return avx2
}

// InstructionSet names the kernels in use.
func InstructionSet() string { return [...]string{"plain Go", "AVX2", "AVX-512"}[inUse] }

// A panel is a micro-kernel with a fixed number of rows and columns. It sets
// C = A·B, or C += A·B, for blocks×rows rows of C, with sums of depth terms.
// Strides count floats. It finishes each register of C before it reads the next.
type panel[T float] func(c, a, b *T, cRow, aRow, aCol, bRow, blocks, depth int, add bool)

// panelSets holds the micro-kernels of one precision, by instruction set.
type panelSets[T float] [avx512 + 1]struct {
	floats int          // in a register
	panels [][]panel[T] // by rows-1, then registers-1
}

func product(c, a, b Matrix, m, k, n int, add bool) { panelSets32.product(c, a, b, m, k, n, add) }

func product64(c, a, b Matrix64, m, k, n int, add bool) { panelSets64.product(c, a, b, m, k, n, add) }

func (sets *panelSets[T]) product(c, a, b Strided[T], m, k, n int, add bool) {
	if inUse == portable {
		plainProduct(c, a, b, m, k, n, add)
		return
	}
	a.check(m, k)
	b.check(k, n)
	c.check(m, n)
	set := &sets[inUse]
	height, width := len(set.panels), len(set.panels[0])*set.floats
	blocks, rest := m/height, m%height
	for j := 0; j < n; j += width {
		last := min(n-j, width)/set.floats - 1
		if blocks > 0 {
			set.panels[height-1][last](&c.Data[j], &a.Data[0], &b.Data[j], c.Row, a.Row, a.Col, b.Row, blocks, k, add)
		}
		if i := m - rest; rest > 0 {
			set.panels[rest-1][last](&c.Data[i*c.Row+j], &a.Data[i*a.Row], &b.Data[j], c.Row, a.Row, a.Col, b.Row, 1, k, add)
		}
	}
}

func transpose(dst, src Matrix, rows, cols int) {
	if inUse == portable {
		plainTranspose(dst, src, rows, cols)
		return
	}
	for i := 0; i < rows; i += 8 {
		transposeAVX2(&dst.Data[i], &src.Data[i*src.Row], dst.Row, src.Row, cols/8)
	}
}

func widen(dst Matrix64, src Matrix, rows, cols int) {
	if inUse == portable {
		plainWiden(dst, src, rows, cols)
		return
	}
	widenAVX2(&dst.Data[0], &src.Data[0], dst.Row, src.Row, rows, cols)
}
