package search

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/rowset"
)

// mostHeld is the most held-out rows of a fold that are scored: more would only take longer.
const mostHeld = 4096

// A stage is some runs at one point of their training and, once they are scored, how they did on held-out rows.
type stage struct {
	runs []run
	// regression is the share of the pool that goes to the regression.
	regression float64

	scored      bool
	calibration *ensemble.Calibration
	nll         float64
	// loss is what the search goes by: the mean of the NLL and the logarithm of the CRPS. Both are in nats, and
	// rise alike if all errors grow. The NLL alone would be blind to how far off a miss is. A mean that
	// is far from the rows' adds to it.
	loss float64
	// losses and weights have an element for each held-out row.
	losses, weights []float64
	rows            float64 // the number of independent, equally weighted rows that those are worth
}

// A Result is an ensemble, and what is known of it.
type Result struct {
	ensemble.Ensemble
	// Rows holds the rows that each network was last trained on.
	Rows [][]int32
	// FoldPools are pools like the ensemble, each with rows that it never trained on.
	FoldPools []ensemble.FoldPool
}

// folds returns the different folds of the runs that hold rows out.
func (s stage) folds() (folds []*dataset.Fold) {
	for _, r := range s.runs {
		seen := slices.ContainsFunc(folds, func(f *dataset.Fold) bool { return f.Number == r.fold.Number })
		if !seen && len(r.fold.Held) > 0 {
			folds = append(folds, r.fold)
		}
	}
	return folds
}

// score calibrates the pools of some runs and the regression on their held-out rows. Their folds must be prepared.
func (t *Trainer) score(runs []run, regression float64) stage {
	s := stage{runs: runs, regression: regression, scored: true}
	pools := t.foldPools(s)
	held := ensemble.NewHeldOut(t.Data.Data, t.Data.Ranges, pools)
	held.Discount(cmp.Or(t.independence, 1))
	s.rows = held.Rows()
	s.calibration, s.nll = held.Calibrate()
	s.loss = s.nll
	s.losses = held.Losses(s.calibration)
	for _, pool := range pools {
		for _, row := range pool.Held {
			s.weights = append(s.weights, float64(t.Data.Data.Weight(int(row))))
		}
	}
	if t.hasCRPS() {
		crps, means := t.roughCRPS(pools, s.calibration)
		s.addCRPS(crps)
		if means != nil {
			s.loss += t.imbalancePrice(stat.Mean(means, s.weights))
		}
	}
	return s
}

// addCRPS makes each row's CRPS a part of the loss.
func (s *stage) addCRPS(crps []float64) {
	mean := stat.Mean(crps, s.weights)
	s.loss = (s.nll + math.Log(mean)) / 2
	for i := range s.losses {
		s.losses[i] = (s.losses[i] + crps[i]/mean - 1 + math.Log(mean)) / 2
	}
}

// foldPools pools the trained runs that hold out the same rows, and the regression that does.
func (t *Trainer) foldPools(s stage) (pools []ensemble.FoldPool) {
	for _, fold := range s.folds() {
		pool := &ensemble.Ensemble{Calibration: s.calibration, Extrapolation: t.extrapolations[fold.Number]}
		for _, r := range s.runs {
			if r.member != nil && r.fold.Number == fold.Number {
				pool.Members = append(pool.Members, r.member)
			}
		}
		if s.regression > 0 {
			pool.Members = pooled(pool.Members, t.textbook.byFold[fold.Number], s.regression)
		}
		if pool.Members != nil {
			held := rowset.Thin[int32](fold.Held, mostHeld)
			pools = append(pools, ensemble.FoldPool{Ensemble: pool, Fold: fold.Number, Held: held})
		}
	}
	return pools
}

// result returns a stage's trained runs and the regression as an ensemble, or nil if there is neither.
func (t *Trainer) result(s stage) *Result {
	result := &Result{Ensemble: ensemble.Ensemble{Calibration: s.calibration, Extrapolation: t.extrapolation}}
	for _, r := range s.runs {
		if r.member != nil {
			result.Members = append(result.Members, r.member)
			result.Rows = append(result.Rows, r.fold.Rows)
		}
	}
	if s.regression > 0 {
		result.Members = pooled(result.Members, t.textbook.whole, s.regression)
	}
	if result.Members == nil {
		return nil
	}
	return result
}
