package mixden_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/mixden/mixden"
)

func TestReleasedPartsLeaveNothingInLaterOnes(t *testing.T) {
	line := func(r *rand.Rand) []float64 {
		x := r.Float64()
		return []float64{x, x + r.NormFloat64()}
	}
	model := ok(mixden.Fit(t.Context(), generate("x y", 100, 1, line), mixden.Config{Hidden: []int{4}, Epochs: 1}))
	rows := generate("x", 9000, 2, func(r *rand.Rand) []float64 {
		if r.IntN(50) == 0 {
			return []float64{math.NaN()}
		}
		return []float64{r.Float64()}
	})
	whole := ok(model.Predict(t.Context(), rows))
	for part, err := range model.PredictParts(t.Context(), rows) {
		for i := range ok(part, err).Len() {
			row := part.Start() + i
			if !reflect.DeepEqual(part.Joint(i), whole.Joint(row)) || part.Unknown(i) != whole.Unknown(row) {
				t.Fatalf("row %d is %v, want %v", row, part.Joint(i), whole.Joint(row))
			}
		}
		part.Release()
	}
}
