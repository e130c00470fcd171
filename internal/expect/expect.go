// Package expect has the assertions that the tests of several packages share.
package expect

import (
	"math"
	"testing"
)

// Near fails the test unless got is within the tolerance of want.
func Near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.12g, want %.12g ± %.2g", what, got, want, tolerance)
	}
}
