// Package kernel holds every line that knows about the hardware.
//
// Data is kept feature-major, in tiles of 64 rows: a tile is a []Vec, and its
// rows lie across the SIMD lanes. No layer width wastes a lane, and whatever is
// computed for one row is vertical vector code for the tile. Flat vectors, such
// as a network's weights, are padded to whole Vecs and use the same kernels.
//
// The element-wise kernels are written once, as Go, in package plain; the
// module in gen compiles them to AVX-512, AVX2 and NEON. The best set that the
// CPU has is chosen at start-up, and GODEBUG=cpu.avx512f=off or cpu.avx2=off lowers it.
package kernel

import (
	"unsafe"

	"github.com/mixden/mixden/internal/kernel/plain"
)

//go:generate go run -C gen .

// Lanes is the number of rows in a tile.
const Lanes = plain.Lanes

// A Vec holds one feature for each row of a tile.
type Vec = plain.Vec

// Noise is a stream of random numbers for each row of a tile. Any bits seed it.
type Noise = plain.Noise

// Lanes64 is the number of lanes in a Vec64.
const Lanes64 = plain.Lanes64

// A Vec64 is what the float64 kernels work on: components of one mixture, or points on its axis.
type Vec64 = plain.Vec64

// Total adds the lanes of v, in an order that is the same on every CPU.
func Total(v *Vec64) float64 { return (v[0] + v[1] + (v[2] + v[3])) + (v[4] + v[5] + (v[6] + v[7])) }

// Vecs64 views the whole Vec64s at the start of floats.
func Vecs64(floats []float64) []Vec64 {
	if len(floats) < Lanes64 {
		return nil
	}
	return unsafe.Slice((*Vec64)(floats), len(floats)/Lanes64)
}

// NewVecs returns n zeroed Vecs that start on a cache line.
func NewVecs(n int) []Vec { return Vecs(aligned[float32](n * Lanes)) }

// NewFloats64 returns n zeros that start on a cache line.
func NewFloats64(n int) []float64 { return aligned[float64](n) }

func aligned[T float](n int) []T {
	const line = 64
	size := unsafe.Sizeof(T(0))
	floats := make([]T, n+int(line/size))
	return floats[-uintptr(unsafe.Pointer(&floats[0]))%line/size:][:n]
}

// Vecs views the whole Vecs at the start of floats.
func Vecs(floats []float32) []Vec {
	if len(floats) < Lanes {
		return nil
	}
	return unsafe.Slice((*Vec)(floats), len(floats)/Lanes)
}

// Floats views vecs as one flat vector.
func Floats(vecs []Vec) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(vecs))), len(vecs)*Lanes)
}

// RoundUp returns the smallest multiple of unit that is at least n.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
