package dist_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
)

// Below its knee, a taper from 0 is a logarithm. So a Gaussian there is log-normal, and a
// narrow component past the taper's end is a point mass with its own weight.
func TestATaperAndANarrowComponentMakeAHurdleLogNormal(t *testing.T) {
	transform := &dist.Transform{Spread: 1, Min: new(0.0), MinTaper: 1} // y = exp(z - 1) for z < 1
	m := gaussians(transform, 0.3, -2, 0.4, 0.7, -20, 1e-4)
	positive := distuv.LogNormal{Mu: -3, Sigma: 0.4}
	mean := 0.3 * positive.Mean()
	square := 0.3 * (positive.Variance() + positive.Mean()*positive.Mean())

	near(t, "CDF(0)", m.CDF(0), 0.7, 1e-12)
	near(t, "median", m.Median(), 0, 0)
	near(t, "Quantile(0.97)", m.Quantile(0.97), positive.Quantile(0.9), 1e-8)
	near(t, "density", m.Prob(0.04), 0.3*positive.Prob(0.04), 1e-7)
	near(t, "Mean", m.Mean(), mean, 1e-9)
	near(t, "StdDev", m.StdDev(), math.Sqrt(square-mean*mean), 1e-9)
}

func TestAValuePastATaperedLimitIsAStray(t *testing.T) {
	m := gaussians(&dist.Transform{Spread: 1, Min: new(0.0), MinTaper: 0.5}, 1, 1, 1)
	near(t, "LogProb", m.LogProb(-1), math.Log(dist.StrayMass)+distuv.UnitNormal.LogProb(-2), 1e-12)
}

func TestTapersAreValidated(t *testing.T) {
	for name, transform := range map[string]*dist.Transform{
		"no limit":    {Spread: 1, MinTaper: 1},
		"negative":    {Spread: 1, Max: new(1.0), MaxTaper: -1},
		"overlapping": {Spread: 1, Min: new(0.0), Max: new(1.0), MinTaper: 0.6, MaxTaper: 0.6},
	} {
		if transform.Validate() == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
