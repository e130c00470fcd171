package plain

import "math"

// ReLU replaces x by max(x, 0) and sets slope to the derivative.
func ReLU(x, slope []Vec) {
	for k := range x {
		for i := range Lanes {
			s := float32(0)
			if x[k][i] > 0 {
				s = 1
			}
			x[k][i], slope[k][i] = max(x[k][i], 0), s
		}
	}
}

// Tanh replaces x by tanh x and sets slope to the derivative.
func Tanh(x, slope []Vec) {
	for k := range x {
		for i := range Lanes {
			t := tanh(x[k][i])
			x[k][i], slope[k][i] = t, 1-t*t
		}
	}
}

// SiLU replaces x by x·sigmoid(x) and sets slope to the derivative.
func SiLU(x, slope []Vec) {
	for k := range x {
		for i := range Lanes {
			s := sigmoid(x[k][i])
			y := flush(x[k][i] * s) // an idle lane halves at each pass
			x[k][i], slope[k][i] = y, s+y*(1-s)
		}
	}
}

// Dropout zeroes x and its slope with probability rate, and multiplies the rest by boost.
func Dropout(x, slope []Vec, noise *Noise, rate, boost float32) {
	for k := range x {
		for i := range Lanes {
			noise[i] += weyl
			keep := boost
			if uniform(noise[i]) < rate {
				keep = 0
			}
			x[k][i] *= keep
			slope[k][i] *= keep
		}
	}
}

// Jitter adds triangular noise with mean 0 and standard deviation sd to x.
func Jitter(x []Vec, noise *Noise, sd float32) {
	for k := range x {
		for i := range Lanes {
			const sqrt6 = 2.449489742783178
			first := noise[i] + weyl
			noise[i] = first + weyl
			x[k][i] += sd * sqrt6 * (uniform(first) - uniform(noise[i]))
		}
	}
}

// Waves sets wave = cos 2π(frequency·x + phase), and slope to its derivative by the phase.
func Waves(wave, slope []Vec, x *Vec, frequency, phase []float32) {
	for k := range wave {
		for i := range Lanes {
			sin, cos := sinCos(frequency[k]*x[i] + phase[k])
			wave[k][i], slope[k][i] = cos, sin*(-2*math.Pi)
		}
	}
}

// OneHot sets dst to 1 where a row's code is the feature's level, and to 0 elsewhere.
func OneHot(dst []Vec, code *Vec, level []float32) {
	for k := range dst {
		for i := range Lanes {
			hot := float32(0)
			if code[i] == level[k] {
				hot = 1
			}
			dst[k][i] = hot
		}
	}
}

// NormBackward takes a gradient back through batch normalisation:
// delta = factor·(delta - mean - slope·normal).
func NormBackward(delta, normal []Vec, factor, mean, slope []float32) {
	for k := range delta {
		for i := range Lanes {
			delta[k][i] = factor[k] * (delta[k][i] - mean[k] - slope[k]*normal[k][i])
		}
	}
}
