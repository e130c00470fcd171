// Package kernel holds every line that knows about the hardware.
//
// Data is kept feature-major, in tiles of 64 rows: a tile is a []Vec, and its
// rows lie across the SIMD lanes. No layer width wastes a lane, and whatever is
// computed for one row is vertical vector code for the tile. Flat vectors, such
// as a network's weights, are padded to whole Vecs and use the same kernels.
//
// The element-wise kernels are written once, as Go, in package plain; the
// module in gen compiles them to AVX-512 and AVX2. The best set that the CPU
// has is chosen at start-up, and GODEBUG=cpu.avx512f=off or cpu.avx2=off lowers it.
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
