package score

import (
	"math"
	"math/rand/v2"

	"github.com/mixden/mixden/dist"
)

// jointDraws is the number of draws that a row is ranked among. It leaves 20 ranks, so each level that is a multiple
// of 5% is exact for a calibrated model.
const jointDraws = 19

// JointCoverage checks the distribution of several targets together, by the expected coverage of simulation-based
// inference (Hermans et al. 2022). Each target's own coverage can be right while their dependence is wrong; this shows
// it. Its zero value is empty and ready to use.
//
// A row lies in the densest region of some level if at most that share of the draws from its prediction are denser
// than it is.
type JointCoverage struct {
	// ranks holds the weight of the rows that had so many denser draws.
	ranks [jointDraws + 1]float64
	// weights is for the effective number of rows.
	weights Estimate
}

// A JointLevel says how many rows lay in the densest region that should hold a share Level of them.
type JointLevel struct {
	Level    float64 `json:"level"`
	Coverage float64 `json:"coverage"`
	// StdErr is the standard error of Coverage, if the model is calibrated.
	StdErr float64 `json:"se"`
}

// Add ranks the observed values among draws from j. Targets whose value is NaN are left out of both.
func (c *JointCoverage) Add(j dist.Joint, values []float64, weight float64, rng *rand.Rand) {
	draws := make([]float64, jointDraws*len(values))
	j.Sample(draws, rng)
	observed := j.LogProb(values)
	var denser, tied int
	for i := range jointDraws {
		draw := draws[i*len(values):][:len(values)]
		for target, value := range values {
			if math.IsNaN(value) {
				draw[target] = value
			}
		}
		switch logProb := j.LogProb(draw); {
		case logProb > observed:
			denser++
		case logProb == observed:
			tied++
		}
	}
	for rank := denser; rank <= denser+tied; rank++ {
		c.ranks[rank] += weight / float64(tied+1)
	}
	c.weights.Add(1, weight)
}

// Merge adds the rows of other to c.
func (c *JointCoverage) Merge(other JointCoverage) {
	c.weights.Merge(other.weights)
	for rank, weight := range other.ranks {
		c.ranks[rank] += weight
	}
}

// Levels returns the coverage at 5%, 10% and so on up to 95%, or nil if there are no rows.
func (c *JointCoverage) Levels() []JointLevel {
	total := c.weights.w
	if total == 0 {
		return nil
	}
	levels := make([]JointLevel, jointDraws)
	var inside float64
	for rank := range levels {
		inside += c.ranks[rank]
		level := float64(rank+1) / (jointDraws + 1)
		levels[rank] = JointLevel{level, inside / total, math.Sqrt(level*(1-level)*c.weights.ww) / total}
	}
	return levels
}
