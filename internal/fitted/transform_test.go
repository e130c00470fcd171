package fitted

import (
	"math"
	"testing"

	"github.com/mixden/mixden/internal/schema"
)

func TestALogarithmHoldsWellBeyondTheTrainingValues(t *testing.T) {
	values := make([]float64, 60)
	for i := range values {
		values[i] = 1000.5 * math.Pow(1.04, float64(i))
	}
	target, err := schema.NewTarget(schema.SummarizeTarget(values), schema.Rules{}, true)
	if err == nil {
		err = Shape(target, schema.Log)
	}
	if err != nil {
		t.Fatal(err)
	}
	doubling := func(y float64) float64 { return smooth(&target.Transform, 2*y) - smooth(&target.Transform, y) }
	for _, y := range []float64{200, 10_000, 100_000} {
		if ratio := doubling(y) / doubling(3000); math.Abs(ratio-1) > 0.05 {
			t.Errorf("a doubling from %g is %.3f times one within the data", y, ratio)
		}
	}
}
