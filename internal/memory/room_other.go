//go:build !linux

package memory

// Room returns the most bytes that the process can still allocate.
func Room() int64 { return Unlimited }
