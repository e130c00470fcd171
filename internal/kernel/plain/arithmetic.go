package plain

// Fill sets dst = value.
func Fill(dst []Vec, value float32) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] = value
		}
	}
}

// Add sets dst = a + b.
func Add(dst, a, b []Vec) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] = a[k][i] + b[k][i]
		}
	}
}

// Mul sets dst = a·b.
func Mul(dst, a, b []Vec) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] = a[k][i] * b[k][i]
		}
	}
}

// AddMul sets dst += a·b.
func AddMul(dst, a, b []Vec) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] += a[k][i] * b[k][i]
		}
	}
}

// SubMul sets dst -= a·b.
func SubMul(dst, a, b []Vec) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] -= a[k][i] * b[k][i]
		}
	}
}

// Scale sets dst = factor·x + offset.
func Scale(dst, x []Vec, factor, offset float32) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] = factor*x[k][i] + offset
		}
	}
}

// AddScaled sets dst += factor·x.
func AddScaled(dst, x []Vec, factor float32) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] += factor * x[k][i]
		}
	}
}

// AddSign sets dst += step·sign(x).
func AddSign(dst, x []Vec, step float32) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] += step * sign(x[k][i])
		}
	}
}

// Log sets dst = ln x, for positive x.
func Log(dst, x []Vec) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] = log(x[k][i])
		}
	}
}

// Affine sets dst = factor·x + offset, with a factor and an offset for each feature.
func Affine(dst, x []Vec, factor, offset []float32) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] = factor[k]*x[k][i] + offset[k]
		}
	}
}

// RowSub sets dst = row - x, with one value for each row.
func RowSub(dst []Vec, row *Vec, x []Vec) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] = row[i] - x[k][i]
		}
	}
}

// RowMul sets dst = row·x, with one factor for each row.
func RowMul(dst []Vec, row *Vec, x []Vec) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] = row[i] * x[k][i]
		}
	}
}

// RowDiv sets x /= row, with one divisor for each row.
func RowDiv(x []Vec, row *Vec) {
	for k := range x {
		for i := range Lanes {
			x[k][i] /= row[i]
		}
	}
}

// RowMax raises top to each row's largest feature.
func RowMax(x []Vec, top *Vec) {
	for k := range x {
		for i := range Lanes {
			top[i] = max(top[i], x[k][i])
		}
	}
}

// RowSum adds each row's features to total.
func RowSum(x []Vec, total *Vec) {
	for k := range x {
		for i := range Lanes {
			total[i] += x[k][i]
		}
	}
}

// RowDot adds each row's dot product of a and b to total.
func RowDot(a, b []Vec, total *Vec) {
	for k := range a {
		for i := range Lanes {
			total[i] += a[k][i] * b[k][i]
		}
	}
}

// Sum adds each feature's sum over the rows to total.
func Sum(x []Vec, total []float32) {
	for k := range x {
		for i := range Lanes {
			total[k] += x[k][i]
		}
	}
}

// Dot adds each feature's sum of a·b over the rows to total.
func Dot(a, b []Vec, total []float32) {
	for k := range a {
		for i := range Lanes {
			total[k] += a[k][i] * b[k][i]
		}
	}
}

// WeightedSum adds each feature's sum over the rows, weighted by row, to total.
func WeightedSum(x []Vec, row *Vec, total []float32) {
	for k := range x {
		for i := range Lanes {
			total[k] += x[k][i] * row[i]
		}
	}
}

// Div sets dst = a/b.
func Div(dst, a, b []Vec) {
	for k := range dst {
		for i := range Lanes {
			dst[k][i] = a[k][i] / b[k][i]
		}
	}
}
