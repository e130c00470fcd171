//go:build !amd64

package kernel

// InstructionSet names the kernels in use.
func InstructionSet() string { return "plain Go" }

func product(c, a, b Matrix, m, k, n int, add bool) { plainProduct(c, a, b, m, k, n, add) }

func transpose(dst, src Matrix, rows, cols int) { plainTranspose(dst, src, rows, cols) }
