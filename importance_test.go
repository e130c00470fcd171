package mixden_test

import (
	"testing"

	"github.com/mixden/mixden"
)

// Shuffling an input whose coefficient is b adds 2b² to the squared error, and so b²/σ² to the NLL.
func TestImportanceFindsAFewInputsAmongMany(t *testing.T) {
	f := func(x []float64) float64 { return 2*x[7] + x[150] }
	model := fit(t, manyInputs(300, 200, 1, 1, f), mixden.Config{Model: "bayes", Hidden: []int{0}, Prior: "ard"})
	ranked := ok(model.Importance(t.Context(), manyInputs(1000, 200, 2, 1, f)))
	if len(ranked) != 200 || ranked[0].Name != "x7" || ranked[1].Name != "x150" || !ranked[199].Screened {
		t.Fatalf("got %d inputs, starting with %v", len(ranked), ranked[:3])
	}
	variance := 1 / model.Info().Evidence.Beta
	about(t, "the first's rise", ranked[0].NLL*variance, 4, 1)
	about(t, "the second's rise", ranked[1].NLL*variance, 1, 0.35)
	about(t, "the third's rise", ranked[2].NLL, 0, 0.05)
}
