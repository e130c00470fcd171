package search

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
)

// A pool of many like components must not be judged otherwise than one component, or the search would favour either.
func TestTheRoughCRPSIsNearTheClosedForm(t *testing.T) {
	normal := distuv.UnitNormal
	for _, copies := range []int{1, 2, 6, 30} {
		components := slices.Repeat([]dist.Component{{Weight: 1 / float64(copies), Scale: 1}}, copies)
		var got, want float64
		for level := 0.005; level < 1; level += 0.01 {
			y := normal.Quantile(level)
			got += discreteCRPS(appendAtoms(nil, dist.Mixture{Components: components}), y)
			want += y*(2*level-1) + 2*normal.Prob(y) - 1/math.Sqrt(math.Pi)
		}
		if math.Abs(got/want-1) > 0.02 {
			t.Errorf("with %d components, the mean CRPS is %g, want %g", copies, got/100, want/100)
		}
	}
}
