package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Whole numbers near 2²⁰ have sums of products that float64 holds exactly, and float32 doesn't.
func TestProducts64AreExactOnWholeNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	draw := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(rng.IntN(1<<21) - 1<<20)
		}
		return values
	}
	for range 200 {
		m := 1 + rng.IntN(20)
		k := 1 + rng.IntN(40)
		n := Width * (1 + rng.IntN(5))
		add := rng.IntN(2) == 0
		a := []Matrix64{{draw(m * k), k, 1}, {draw(m * k), 1, m}}[rng.IntN(2)]
		b := Matrix64{draw(k * n), n, 1}
		c := Matrix64{draw((m + 2) * (n + 2)), n + 2, 1}
		want := slices.Clone(c.Data)
		for i := range m {
			for j := range n {
				sum := &want[(i+1)*c.Row+j+1]
				if !add {
					*sum = 0
				}
				for l := range k {
					*sum += a.From(i, l).Data[0] * b.From(l, j).Data[0]
				}
			}
		}
		product64(c.From(1, 1), a, b, m, k, n, add)
		if !slices.Equal(c.Data, want) {
			t.Fatalf("%d×%d×%d, add %v: got %v, want %v", m, k, n, add, c.Data, want)
		}
	}
}

func TestWiden(t *testing.T) {
	const rows, cols, srcRow, dstRow = 5, 3 * Width, 51, 57
	_, src := guarded(rows*srcRow, rand.New(rand.NewPCG(5, 0)).Float32)
	got := slices.Repeat([]float64{sentinel}, (rows+1)*dstRow)
	want := slices.Clone(got)
	plainWiden(Matrix64{want, dstRow, 1}, Matrix{src, srcRow, 1}, rows, cols)
	Widen(Matrix64{got, dstRow, 1}, Matrix{src, srcRow, 1}, rows, cols)
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
