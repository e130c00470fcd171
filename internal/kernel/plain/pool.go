package plain

// Clamp sets dst to x, held between low and high.
func Clamp(dst, x []Vec, low, high float32) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] = min(max(x[k][i], low), high)
		}
	}
}

// Inflate adds caution·disagreement to doubt, which is a variance, and then sets
// scale² = gain·scale² + noise + unit·doubt.
func Inflate(scale, doubt []Vec, disagreement *Vec, gain, noise, caution, unit float32) {
	for k := range scale {
		for i := range Lanes {
			d := doubt[k][i] + caution*disagreement[i]
			doubt[k][i], scale[k][i] = d, sqrt(gain*scale[k][i]*scale[k][i]+noise+unit*d)
		}
	}
}
