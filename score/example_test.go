package score_test

import (
	"fmt"
	"log"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/score"
)

func ExampleAccumulator() {
	forecast := dist.Mixture{Components: []dist.Component{{Weight: 1, Center: 20, Scale: 2}}}
	var scores score.Accumulator
	for _, observed := range []float64{18, 20, 22, 24} {
		scores.Add(forecast, observed, 1)
	}
	s := scores.Summary()
	fmt.Printf("%d rows: NLL %.2f, CRPS %.2f, RMSE %.2f, coverage %.2f\n", s.Rows, s.NLL, s.CRPS, s.RMSE, s.Coverage90)
	// Output: 4 rows: NLL 2.36, CRPS 1.45, RMSE 2.45, coverage 0.75
}

func ExampleConformal() {
	overconfident := dist.Mixture{Components: []dist.Component{{Weight: 1, Center: 20, Scale: 1}}}
	heldOut := score.Conformal{Level: 0.8}
	for _, observed := range []float64{14, 17, 18, 19, 20, 21, 22, 23, 24} {
		heldOut.Add(overconfident, observed)
	}
	calibration, err := heldOut.Calibrate()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f becomes %.1f\n", overconfident.Central(0.8), calibration.Interval(overconfident))
	// Output: {18.7 21.3} becomes {16.0 24.0}
}
