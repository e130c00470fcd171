package plain

// The scale kernels turn a network output z into a scale above floor, and set
// slope to ∂ ln scale/∂z. They hold z within reach, and keep the slope that
// it has there, so that an output beyond it is still drawn back.
const reach = 20

// ExpScale sets scale = floor + eᶻ.
func ExpScale(scale, slope, z []Vec, floor float32) {
	for k := range scale {
		for i := range Lanes {
			e := exp(clamp(z[k][i], reach))
			scale[k][i], slope[k][i] = floor+e, e/(floor+e)
		}
	}
}

// ELUScale sets scale = floor + ELU(z) + 1.
func ELUScale(scale, slope, z []Vec, floor float32) {
	for k := range scale {
		for i := range Lanes {
			e := exp(min(max(z[k][i], -reach), 0))
			s := floor + e + max(z[k][i], 0)
			scale[k][i], slope[k][i] = s, e/s
		}
	}
}

// SoftplusScale sets scale = floor + ln(1 + eᶻ).
func SoftplusScale(scale, slope, z []Vec, floor float32) {
	for k := range scale {
		for i := range Lanes {
			x := max(z[k][i], -reach)
			e := decay(-abs(x))
			s := floor + max(x, 0) + log1p(e)
			rise := e
			if x > 0 {
				rise = 1
			}
			scale[k][i], slope[k][i] = s, rise/((1+e)*s)
		}
	}
}

// ExpSum sets dst = exp(x - top) and adds it to total: the middle of a softmax.
func ExpSum(dst, x []Vec, top, total *Vec) {
	for k := range dst {
		for i := range Lanes {
			e := decay(x[k][i] - top[i])
			dst[k][i] = e
			total[i] += e
		}
	}
}
