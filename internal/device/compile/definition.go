//go:build cuda

package compile

// An access says what a kernel does with an argument.
type access int

const (
	reads   access = 1
	writes  access = 2
	updates        = reads | writes
)

// A definition is the device's form of a function of package plain. Package kernel's
// generator writes them all in elementwise.go.
type definition struct {
	params    []access
	noiseStep uint32 // what each feature adds to a stream of noise
	source    string // CUDA C++ for one element
}
