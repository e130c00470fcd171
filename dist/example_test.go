package dist_test

import (
	"fmt"
	"log"
	"math"

	"github.com/mixden/mixden/dist"
)

func ExampleMixture() {
	minutes := dist.Mixture{Components: []dist.Component{
		{Weight: 0.35, Center: 55, Scale: 6},
		{Weight: 0.65, Center: 80, Scale: 6},
	}}
	fmt.Printf("mean %.2f, 95%% quantile %.1f, P(Y > 90) %.3f\n", minutes.Mean(), minutes.Quantile(0.95),
		minutes.Survival(90))
	fmt.Printf("modes %.2f\n", minutes.Modes())
	fmt.Printf("densest 90%% %.1f\n", minutes.HighestDensity(0.9))
	// Output:
	// mean 71.25, 95% quantile 88.6, P(Y > 90) 0.031
	// modes [{80.00 0.65} {55.01 0.35}]
	// densest 90% [{46.9 63.6} {68.9 90.5}]
}

// Counts are a grid with a lower limit. The latent mass below the limit becomes the probability of zero.
func ExampleTransform() {
	visits := dist.Mixture{
		Components: []dist.Component{{Weight: 1, Center: 0, Scale: 1}},
		Transform:  &dist.Transform{Center: 0.5, Spread: 2, Step: 1, Min: new(0.0)},
	}
	fmt.Printf("P(0) = %.2f\n", visits.Prob(0))
	fmt.Println(visits.Quantiles(nil, []float64{0.05, 0.6, 0.95}))
	// Output:
	// P(0) = 0.50
	// [0 1 4]
}

func ExampleJoint_Given() {
	angles := dist.Joint{
		Transforms: make([]*dist.Transform, 2),
		Weights:    []float64{0.6, 0.4},
		Centers:    []float64{0.3, 1.2, 1.5, -1.2},
		Scales:     []float64{0.05, 0.05, 0.05, 0.05},
	}
	fmt.Printf("solutions %.1f\n", angles.Modes())
	shoulder, err := angles.Given([]float64{math.NaN(), -1.2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("shoulder %.1f\n", shoulder.Mean(nil))
	// Output:
	// solutions [{[0.3 1.2] 0.6} {[1.5 -1.2] 0.4}]
	// shoulder [1.5]
}
