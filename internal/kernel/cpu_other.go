//go:build !amd64

package kernel

// InstructionSet names the kernels in use.
func InstructionSet() string { return "plain Go" }

func product(c, a, b Matrix, m, k, n int, add bool) { plainProduct(c, a, b, m, k, n, add) }

func product64(c, a, b Matrix64, m, k, n int, add bool) { plainProduct(c, a, b, m, k, n, add) }

func transpose(dst, src Matrix, rows, cols int) { plainTranspose(dst, src, rows, cols) }

func widen(dst Matrix64, src Matrix, rows, cols int) { plainWiden(dst, src, rows, cols) }
