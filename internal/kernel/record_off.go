//go:build !cuda

package kernel

// Without the tag cuda nothing is ever recorded, and the compiler removes each kernel's test.

func recording() bool { return false }

func record(string, ...any) {}
