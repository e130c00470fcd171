package search

import (
	"cmp"
	"math"
	"slices"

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
// to compare pools by, and many times as fast as the exact integral.
func (t *Trainer) roughCRPS(pools []ensemble.FoldPool, calibration *ensemble.Calibration) (all []float64) {
	var atoms []atom
	for _, pool := range pools {
		calibrated := *pool.Ensemble
		calibrated.Calibration = calibration
		calibrated.Each(t.Data.Data, pool.Held, func(i int, m dist.Mixture) {
			m.Transform = t.Data.Transforms[0]
			atoms = appendAtoms(atoms[:0], m)
			all = append(all, discreteCRPS(atoms, t.Data.Rows.Exact(int(pool.Held[i]), 0)))
		})
	}
	return all
}

// An atom is a value and its probability.
type atom struct{ value, weight float64 }

// appendAtoms stands a few equal atoms in for each component that has weight to speak of.
func appendAtoms(atoms []atom, m dist.Mixture) []atom {
	const lightest = 2e-3
	thirds := [...]float64{-1.09, 0, 1.09} // the mean of each third of a standard normal
	for _, c := range m.Components {
		if c.Weight < lightest {
			continue
		}
		for _, z := range thirds {
			atoms = append(atoms, atom{m.Transform.Value(c.Center + z*c.Scale), c.Weight})
		}
	}
	return atoms
}

// discreteCRPS returns twice the mean pinball loss of some atoms, whose weights need not sum to 1. It sorts them.
func discreteCRPS(atoms []atom, y float64) float64 {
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
