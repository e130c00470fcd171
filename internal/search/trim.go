package search

import (
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/rowset"
)

// mostChecked is the most rows on which a finished pool is checked.
const mostChecked = 20_000

// trim gives the result the greatest ensemble.Calibration.Trim that no row speaks against, held out or not.
//
// Training leaves specks: components with a tiny weight that lie far away or are very wide. The likelihood doesn't
// feel them, yet they can carry most of the variance. A real heavy tail or second mode has rows in it, and stays.
func (t *Trainer) trim(result *Result, rows []int32) {
	const (
		mostRows  = 150 // that a weight which is trimmed may stand for
		tolerance = 2   // nats in all
	)
	if len(result.Rows) == 0 {
		return
	}
	untrimmed := result.Calibration.OrNone(t.Data.Ranges)
	training := ensemble.FoldPool{Ensemble: &result.Ensemble, Held: rowset.Thin[int32](rows, mostChecked)}
	checks := ensemble.NewHeldOut(t.Data.Data, t.Data.Ranges, append([]ensemble.FoldPool{training}, result.FoldPools...))
	allowed := checks.Loss(untrimmed) + tolerance/checks.Rows()

	n := float64(t.Data.Fold(0).Size())
	trimmed := *untrimmed
	// Networks know few training rows by heart, and few held-out rows can't speak for what is rare.
	heaviest := min(max(n/60_000, 0.01), 0.05)
	trimmed.Trim = min(heaviest, mostRows/n)
	for trimmed.Trim > 1/n && checks.Loss(&trimmed) > allowed {
		trimmed.Trim /= 2.5
	}
	result.Calibration = &trimmed
	for _, pool := range result.FoldPools {
		pool.Calibration = &trimmed
	}
}
