package kernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestProductOnAnyShapeChangesOnlyItsResult(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 0))
	matrix := func(rows, cols int) Matrix {
		_, data := guarded(rows*cols, func() float32 { return rng.Float32() - 0.5 })
		return []Matrix{{data, cols, 1}, {data, 1, rows}}[rng.IntN(2)]
	}
	for range 300 {
		m, k, n := 1+rng.IntN(20), 1+rng.IntN(40), 1+rng.IntN(50)
		a, b := matrix(m, k), matrix(k, n)
		got, c := guarded(m*(n+1), func() float32 { return sentinel })
		want := slices.Clone(got)
		for i := range m {
			for j := range n {
				var sum float32
				for l := range k {
					sum += a.From(i, l).Data[0] * b.From(l, j).Data[0]
				}
				want[Lanes+i*(n+1)+j] = sum
			}
		}
		Product(Matrix{c, n + 1, 1}, a, b, m, k, n, make([]float32, (m+k)*PaddedRow(n)))
		near(t, fmt.Sprintf("%d×%d×%d: c", m, k, n), got, want, 1e-5)
	}
}

func TestShrinkRows(t *testing.T) {
	x := []float32{3, 4, 0.3, -0.4, 0, 0}
	ShrinkRows(x, 2, 1)
	near(t, "x", x, []float32{2.4, 3.2, 0, 0, 0, 0}, 1e-6)
}
