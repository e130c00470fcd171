// Package plain holds the element-wise kernels as plain Go. Each exported
// function is three things at once: a kernel's specification, its fallback on
// CPUs without vector code, and the source that ../gen compiles to assembly.
// Callers use the function of the same name in package kernel.
//
// To add or change a kernel, edit it here and run go generate ./internal/kernel.
// The compiler accepts this shape alone:
//
//	func Name(first []Vec, ...) {
//		for k := range first {
//			for i := range Lanes {
//				...
//			}
//		}
//	}
//
// A parameter is a []Vec, used as x[k][i]; a *Vec or *Noise, one value for each
// row, used as x[i]; a []float32, one value for each feature, read as x[k] or
// summed into with x[k] +=; or a float32. The body may use float32 and uint32
// arithmetic, min, max, an if on one <, > or == that sets locals, and the
// unexported functions of this package, which are inlined.
//
// A kernel in float64 ranges over Lanes64, and has Vec64, float64 and uint64 in
// place of Vec, float32 and uint32. It can't sum into x[k] or multiply integers.
//
// A NaN is sure to pass through min and max only as their second argument.
// Arguments may be the same slice, but may not overlap in any other way.
// Assembly fuses a*b+c, so its last bit may differ from Go's.
package plain

// Lanes is the number of rows in a tile.
const Lanes = 64

// A Vec holds one feature for each row of a tile.
type Vec = [Lanes]float32

// Noise is a stream of random numbers for each row of a tile.
type Noise = [Lanes]uint32

// Lanes64 is the number of float64s in the widest register.
const Lanes64 = 8

// A Vec64 holds components of one mixture, or points on its axis.
type Vec64 = [Lanes64]float64
