package effects

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/internal/classical"
)

// mostOptional bounds the number of optional features that one pass of screening takes.
const mostOptional = 24

// screen returns the optional features that stand out in some residuals, and that aren't among those taken. It takes
// the clearest first, and removes its effect before it looks again.
func (s *Series) screen(residuals []float64, taken []Feature) (found []Feature) {
	candidates := slices.DeleteFunc(slices.Clone(s.Features), func(f Feature) bool {
		return !f.Optional || slices.ContainsFunc(taken, func(g Feature) bool { return g.Name == f.Name })
	})
	if len(candidates) == 0 {
		return nil
	}
	residuals = slices.Clone(residuals)
	noise := dailyNoise(residuals, max(s.StepsPerDay, 1))
	for len(found) < mostOptional {
		best := -1
		var most, effect float64
		for i := range candidates {
			if mean, excess := standsOut(&candidates[i], residuals, noise); excess > most {
				best = i
				most = excess
				effect = mean
			}
		}
		if best < 0 {
			break
		}
		for _, step := range candidates[best].Steps {
			if step < len(residuals) {
				residuals[step] -= effect
			}
		}
		found = append(found, candidates[best])
		candidates = slices.Delete(candidates, best, best+1)
	}
	return found
}

// dailyNoise returns the variance of a day's mean residual. A few events barely move it.
func dailyNoise(residuals []float64, stepsPerDay int) float64 {
	sizes := classical.Seen(classical.MovingMean(residuals, stepsPerDay))
	for i, size := range sizes {
		sizes[i] = math.Abs(size)
	}
	return math.Pi / 2 * math.Pow(stat.Mean(sizes, nil), 2)
}

// standsOut returns the mean residual of a feature's occurrences, and by how much its squared t statistic passes what
// chance could give to one of several hundred features. Occurrences that disagree count as noise, so one stray is no effect.
func standsOut(f *Feature, residuals []float64, noise float64) (mean, excess float64) {
	var count, squares, sum, steps float64
	for i, step := range f.Steps {
		if step >= len(residuals) {
			break
		}
		if !math.IsNaN(residuals[step]) {
			sum += residuals[step]
			steps++
		}
		ends := i+1 == len(f.Steps) || f.Steps[i+1] != step+1 || step+1 == len(residuals)
		if ends && steps > 0 {
			count++
			mean += sum / steps
			squares += sum * sum / (steps * steps)
			sum, steps = 0, 0
		}
	}
	if count < 2 {
		return 0, 0
	}
	mean /= count
	scatter := (squares - count*mean*mean) / (count - 1)
	threshold := 14 + 16/count
	return mean, count*mean*mean/(max(noise, scatter)+1e-12) - threshold
}
