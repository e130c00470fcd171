package laplace_test

import (
	"fmt"
	"log"
	"math"

	"github.com/mixden/mixden/laplace"
)

// The integral of x¹⁰e⁻ˣ is 10! = 3628800, and its Laplace approximation is Stirling's formula.
func ExampleUnivariate() {
	q, logNormalizer, err := laplace.Univariate(func(x float64) float64 { return 10*math.Log(x) - x }, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mode %.3f, sd %.3f, integral %.4g\n", q.Mu, q.Sigma, math.Exp(logNormalizer))
	// Output: mode 10.000, sd 3.162, integral 3.599e+06
}

// The posterior of a logistic regression with a flat prior, on the bioassay data of Racine et al. (1986).
func ExampleApproximate() {
	dose, deaths, animals := []float64{-0.86, -0.30, -0.05, 0.73}, []float64{0, 1, 3, 5}, 5.0
	q, err := laplace.Approximate(laplace.Density{LogProb: func(w []float64) (sum float64) {
		for i, x := range dose {
			logit := w[0] + w[1]*x
			sum += deaths[i]*logit - animals*math.Log1p(math.Exp(logit))
		}
		return sum
	}}, []float64{0, 0})
	if err != nil {
		log.Fatal(err)
	}
	for i, name := range []string{"intercept", "slope"} {
		marginal := q.MarginalNormalSingle(i, nil)
		fmt.Printf("%s %.2f ± %.2f\n", name, marginal.Mu, marginal.Sigma)
	}
	// Output:
	// intercept 0.85 ± 1.02
	// slope 7.75 ± 4.87
}

func ExampleAt() {
	saddle := laplace.Density{LogProb: func(x []float64) float64 { return x[0]*x[0] - x[1]*x[1] }}
	_, err := laplace.At(saddle, []float64{0, 0})
	fmt.Println(err)
	// Output: laplace: no maximum: the log-density curves upwards at [0 0]
}
