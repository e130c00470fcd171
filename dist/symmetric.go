package dist

import "math"

// symmetric is a small matrix, as its lower triangle row by row. gonum's takes longer to check one than to solve it.
type symmetric []float64

func newSymmetric(n int) symmetric { return make(symmetric, triangle(n+1)) }

// row returns a row up to the diagonal.
func (m symmetric) row(i int) []float64 { return m[triangle(i+1):][:i+1] }

// addOuter adds weight · x xᵀ to the rows that x covers.
func (m symmetric) addOuter(weight float64, x []float64) {
	at := 0
	for i, a := range x {
		for _, b := range x[:i+1] {
			m[at] += weight * a * b
			at++
		}
	}
}

// norm returns √(xᵀ m x).
func (m symmetric) norm(x []float64) float64 {
	var sum float64
	for i, a := range x {
		row := m.row(i)
		sum += a * (2*dot(row[:i], x) + row[i]*a)
	}
	return math.Sqrt(max(sum, 0))
}

// solve sets x to m⁻¹ b, and m to its Cholesky factor. It reports whether m was safely positive definite.
func (m symmetric) solve(x, b []float64) bool {
	for i := range x {
		row := m.row(i)
		for j := range i {
			row[j] = (row[j] - dot(row[:j], m.row(j))) / m.row(j)[j]
		}
		pivot := row[i] - dot(row[:i], row)
		if !(pivot > 1e-15*row[i]) {
			return false
		}
		row[i] = math.Sqrt(pivot)
		x[i] = (b[i] - dot(row[:i], x)) / row[i]
	}
	for i := len(x) - 1; i >= 0; i-- {
		row := m.row(i)
		x[i] /= row[i]
		for j := range i {
			x[j] -= row[j] * x[i]
		}
	}
	return true
}

// dot runs over the length of a.
func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
