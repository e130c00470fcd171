package plain

import "math"

// Pair rounds two numbers to bfloat16, the upper half of a float32, and packs both into dst.
func Pair(dst, upper, lower []Vec) {
	for k := range dst {
		for i := range Lanes {
			const half = 1 << 15 // of the last place that is kept
			high := math.Float32bits(upper[k][i]) + half
			low := math.Float32bits(lower[k][i]) + half
			dst[k][i] = math.Float32frombits(high&0xffff0000 | low>>16)
		}
	}
}
