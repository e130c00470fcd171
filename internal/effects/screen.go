package effects

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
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
	residuals = slices.Clone(residuals)
	noise := typicalVariance(s.dailyMeans(residuals))
	for len(found) < mostOptional {
		best := clearest(candidates, residuals, noise)
		if best < 0 {
			break
		}
		f := candidates[best]
		candidates = slices.Delete(candidates, best, best+1)
		means := f.appendOccurrences(nil, residuals)
		if isCoincidence(means, s.dailyMeans(residuals)) {
			continue
		}
		effect := stat.Mean(means, nil)
		for _, step := range f.Steps {
			if step < len(residuals) {
				residuals[step] -= effect
			}
		}
		found = append(found, f)
	}
	return found
}

// dailyMeans returns the mean residual of the day around each step that has one.
func (s *Series) dailyMeans(residuals []float64) []float64 {
	if s.StepsPerDay > 1 {
		residuals = classical.MovingMean(residuals, s.StepsPerDay)
	}
	return classical.Seen(residuals)
}

// typicalVariance returns the variance of some residuals, from their absolute values. A few events barely move it.
func typicalVariance(residuals []float64) float64 {
	size := floats.Norm(residuals, 1) / float64(len(residuals))
	return math.Pi / 2 * size * size
}

// clearest returns the index of the feature whose squared t statistic most passes what chance could give to one of
// several hundred, or -1. Occurrences that disagree count as noise, so one stray is no effect.
func clearest(features []Feature, residuals []float64, noise float64) int {
	best := -1
	most := 0.0
	var means []float64
	for i := range features {
		means = features[i].appendOccurrences(means[:0], residuals)
		if len(means) < 2 {
			continue
		}
		count := float64(len(means))
		mean, scatter := stat.MeanVariance(means, nil)
		threshold := 14 + 16/count
		if excess := count*mean*mean/(max(noise, scatter)+1e-12) - threshold; excess > most {
			best = i
			most = excess
		}
	}
	return best
}

// appendOccurrences appends the mean residual of each run of the feature's steps.
func (f *Feature) appendOccurrences(dst, residuals []float64) []float64 {
	var sum, steps float64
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
			dst = append(dst, sum/steps)
			sum, steps = 0, 0
		}
	}
	return dst
}

// isCoincidence reports whether a few occurrences could all be as far out by chance, among days like the given ones.
// The t statistic can't tell that where such days are common, as the sales of a slow item are.
func isCoincidence(occurrences, days []float64) bool {
	const few, unlikely = 6, 1e-4
	if len(occurrences) > few {
		return false
	}
	weakest := slices.Min(occurrences)
	if floats.Sum(occurrences) < 0 {
		weakest = slices.Max(occurrences)
	}
	beyond := floats.Count(func(x float64) bool { return x*weakest > weakest*weakest }, days)
	return math.Pow(float64(beyond)/float64(len(days)), float64(len(occurrences))) > unlikely
}
