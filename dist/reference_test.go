package dist_test

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/mixden/mixden/dist"
)

func TestAgainstSciPy(t *testing.T) {
	text, err := os.ReadFile("testdata/reference.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name                                   string
		Mixture                                dist.Mixture
		Values, CDFs, Probs, Levels, Quantiles []float64
		Mean, SD, Skewness, Entropy            float64
	}
	if err := json.Unmarshal(text, &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			m := c.Mixture
			for i, y := range c.Values {
				near(t, "CDF", m.CDF(y), c.CDFs[i], 1e-14)
				near(t, "Prob", m.Prob(y), c.Probs[i], 1e-11)
			}
			for i, p := range c.Levels {
				near(t, "Quantile", m.Quantile(p), c.Quantiles[i], 1e-8*c.SD)
			}
			tolerance := 1e-7
			if onGrid(m) {
				tolerance = 1e-4
			}
			near(t, "Mean", m.Mean(), c.Mean, tolerance*c.SD)
			near(t, "StdDev", m.StdDev(), c.SD, tolerance*c.SD)
			near(t, "Skewness", m.Skewness(), c.Skewness, 1e-6*(1+math.Abs(c.Skewness)))
			near(t, "Entropy", m.Entropy(), c.Entropy, 1e-4)
		})
	}
}
