// Package memory tells how much the process may still allocate. Go can't recover from running out, so large work asks
// first.
package memory

import (
	"fmt"
	"math"
)

// Unlimited is the room on a system that doesn't say what its limits are.
const Unlimited = math.MaxInt64

// Size writes a number of bytes for people.
func Size(bytes int64) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%d MB", bytes>>20)
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/(1<<30))
}
