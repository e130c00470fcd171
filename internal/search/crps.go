package search

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
)

// hasCRPS reports whether the target is one number on a line, whose value is known in every row.
func (t *Trainer) hasCRPS() bool {
	transform := t.Data.Transforms[0]
	return len(t.Data.Transforms) == 1 && !transform.Periodic() && transform.Classes == nil &&
		!t.Data.Outcome.Censoring.Any()
}

// roughCRPS returns about the CRPS of each held-out row, in the order of the pools and their rows. It is good enough
// to compare pools by, and many times as fast as the exact integral. For a skewedAmount, it also returns the rows'
// predicted means.
func (t *Trainer) roughCRPS(pools []ensemble.FoldPool, calibration *ensemble.Calibration) (crps, means []float64) {
	// A few atoms can all hit a value on a grid. The least CRPS keeps its logarithm finite, and of no great weight.
	least := max(t.Data.Transforms[0].Step/100, t.Data.Transforms[0].Spread*1e-9)
	wantMeans := t.skewedAmount()
	var atoms []atom
	for _, pool := range pools {
		calibrated := *pool.Ensemble
		calibrated.Calibration = calibration
		calibrated.Each(t.Data.Data, pool.Held, func(i int, m dist.Mixture) {
			m.Transform = t.Data.Transforms[0]
			atoms = appendAtoms(atoms[:0], m)
			crps = append(crps, least+discreteCRPS(atoms, t.Data.Rows.Exact(int(pool.Held[i]), 0)))
			if wantMeans {
				means = append(means, m.Mean())
			}
		})
	}
	return crps, means
}

// An atom is a value and its probability.
type atom struct{ value, weight float64 }

const mostAtoms = 32 // for one component

// normalScores holds, for each count, the mean of each of so many equally likely slices of a standard normal.
var normalScores = func() (scores [mostAtoms + 1][]float64) {
	density := func(level float64) float64 { return distuv.UnitNormal.Prob(distuv.UnitNormal.Quantile(level)) }
	for count := range scores {
		n := float64(count)
		for i := range count {
			scores[count] = append(scores[count], n*(density(float64(i)/n)-density(float64(i+1)/n)))
		}
	}
	return scores
}()

// appendAtoms stands a few equal atoms in for each component that has weight to speak of.
func appendAtoms(atoms []atom, m dist.Mixture) []atom {
	const lightest = 2e-3
	for k, c := range m.Components {
		if c.Weight < lightest {
			continue
		}
		// Heavy components get more, and the numbers vary so that those of like components don't coincide.
		count := min(2+k%3+int(c.Weight*mostAtoms), mostAtoms)
		for _, z := range normalScores[count] {
			atoms = append(atoms, atom{m.Transform.Value(c.Center + z*c.Scale), c.Weight / float64(count)})
		}
	}
	return atoms
}

// discreteCRPS returns twice the mean pinball loss of some atoms, whose weights need not sum to 1. It sorts them.
// A stray target, which is NaN, gives 0.
func discreteCRPS(atoms []atom, y float64) float64 {
	if math.IsNaN(y) || len(atoms) == 0 {
		return 0
	}
	slices.SortFunc(atoms, func(a, b atom) int { return cmp.Compare(a.value, b.value) })
	var total, below, sum float64
	for _, a := range atoms {
		total += a.weight
	}
	for _, a := range atoms {
		level := (below + a.weight/2) / total
		sum += a.weight * math.Max(level*(y-a.value), (level-1)*(y-a.value))
		below += a.weight
	}
	return 2 * sum / total
}
