package kernel

// Go runs on no arm64 CPU that lacks NEON.
func detect() *instructionSet { return &neon }
