package score_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/expect"
	"github.com/mixden/mixden/score"
)

func correlated(rho float64, transform *dist.Transform) dist.Joint {
	return dist.Joint{
		Transforms: []*dist.Transform{transform, transform},
		Weights:    []float64{1},
		Centers:    []float64{0, 0},
		Scales:     []float64{1, math.Sqrt(1 - rho*rho)},
		Lower:      []float64{rho},
	}
}

func jointLevels(predicted, truth dist.Joint, missing bool) []score.JointLevel {
	rng := rand.New(rand.NewPCG(1, 0))
	var coverage score.JointCoverage
	for range 3000 {
		values := truth.Rand(nil, rng)
		if missing {
			values[0] = math.NaN()
		}
		coverage.Add(predicted, values, 1, rng)
	}
	return coverage.Levels()
}

func TestJointCoverageOfATrueForecast(t *testing.T) {
	for name, levels := range map[string][]score.JointLevel{
		"continuous":     jointLevels(correlated(0.9, nil), correlated(0.9, nil), false),
		"tied":           jointLevels(correlated(0, ratings), correlated(0, ratings), false),
		"partly missing": jointLevels(correlated(0.9, nil), correlated(0, nil), true),
	} {
		for _, level := range levels {
			expect.Near(t, name, level.Coverage, level.Level, 3.5*level.StdErr)
		}
	}
}

func TestJointCoverageSeesAWrongCorrelation(t *testing.T) {
	// Both marginals are right. The 90% region is where u²/1.95 + v²/0.05 < 4.61, which holds 35% of standard u and v.
	ninety := jointLevels(correlated(0.95, nil), correlated(0, nil), false)[17]
	expect.Near(t, "level", ninety.Level, 0.9, 0)
	expect.Near(t, "coverage", ninety.Coverage, 0.35, 0.04)
}
