package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// eightBits rounds x to 8 significant bits.
func eightBits(x float32) float64 {
	fraction, exponent := math.Frexp(float64(x))
	return math.Ldexp(math.Round(fraction*256), exponent-8)
}

func TestARoundedProductIsThatOfRoundedFactors(t *testing.T) {
	if !HasBfloat16() {
		t.Skip("the CPU has no bfloat16")
	}
	rng := rand.New(rand.NewPCG(7, 0))
	draw := func() float32 { return rng.Float32() - 0.5 }
	var rounded Rounded
	for range 200 {
		m, k, lanes := Width+rng.IntN(20), Width+rng.IntN(60), Width*(1+rng.IntN(4))
		_, aData := guarded(m*k, draw)
		a := []Matrix{{aData, k, 1}, {aData, 1, m}}[rng.IntN(2)]
		_, b := guarded(k*Lanes, draw)
		got, c := guarded(m*Lanes, draw)
		want := slices.Clone(got)
		for i := range m {
			for j := range lanes {
				var sum float64
				for l := range k {
					x, y := a.Data[i*a.Row+l*a.Col], b[l*Lanes+j]
					if l < (k-1)&^1 {
						sum += eightBits(x) * eightBits(y)
					} else {
						sum += float64(x) * float64(y)
					}
				}
				want[(1+i)*Lanes+j] = float32(sum)
			}
		}
		rounded.Set(a, m, k)
		rounded.MatMul(Vecs(c), Vecs(b), lanes, NewVecs(k/2))
		near(t, fmt.Sprintf("%d×%d×%d: c", m, k, lanes), got, want, 1e-6)
	}
}

func TestARoundedOuterProductIsThatOfRoundedFactors(t *testing.T) {
	if !HasBfloat16() {
		t.Skip("the CPU has no bfloat16")
	}
	rng := rand.New(rand.NewPCG(8, 0))
	draw := func() float32 { return rng.Float32() - 0.5 }
	for range 100 {
		rows, cols, lanes := 2+rng.IntN(20), 1+rng.IntN(100), Width*(1+rng.IntN(4))
		width := RoundUp(cols, Width)
		_, a := guarded(rows*Lanes, draw)
		_, b := guarded(width*Lanes, draw)
		clear(b[cols*Lanes:])
		got, sum := guarded((rows-1)*cols+width, draw)
		want := slices.Clone(got)
		for i := range rows {
			for j := range cols {
				for lane := range lanes {
					want[Lanes+i*cols+j] += float32(eightBits(a[i*Lanes+lane]) * eightBits(b[j*Lanes+lane]))
				}
			}
		}
		scratch := make([]float32, Lanes*PaddedRow(cols))
		AddOuterRounded(Matrix{sum, cols, 1}, Vecs(a), Vecs(b), rows, cols, lanes, scratch, NewVecs(max(rows, width)))
		near(t, fmt.Sprintf("%d×%d×%d: sum", rows, cols, lanes), got, want, 1e-5)
	}
}
