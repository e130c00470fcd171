package kernel

import "unsafe"

// Bytes views floats as they lie in memory.
func Bytes(floats []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(floats))), 4*len(floats))
}
