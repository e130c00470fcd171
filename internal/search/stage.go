package search

import (
	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/rowset"
)

// mostHeld is the most held-out rows of a fold that are scored: more would only take longer.
const mostHeld = 4096

// A stage is some runs at one point of their training and, once they are scored, how they did on held-out rows.
type stage struct {
	runs        []run
	scored      bool
	calibration *ensemble.Calibration
	loss        float64
}

// A Result is an ensemble, and what is known of it.
type Result struct {
	ensemble.Ensemble
	// Rows holds the rows that each member was last trained on.
	Rows [][]int32
	// FoldPools are pools like the ensemble, each with rows that it never trained on.
	FoldPools []ensemble.Trial
}

// score calibrates the runs' pools on their held-out rows.
func score(data *dataset.Set, runs []run) stage {
	s := stage{runs: runs, scored: true}
	s.calibration, s.loss = ensemble.Calibrate(data.Data, data.Ranges, s.foldPools())
	return s
}

// foldPools pools the trained runs that hold out the same rows.
func (s stage) foldPools() []ensemble.Trial {
	var pools []ensemble.Trial
	byFold := map[int]*ensemble.Ensemble{}
	for _, r := range s.runs {
		if r.member == nil || len(r.fold.Held) == 0 {
			continue
		}
		pool := byFold[r.fold.Number]
		if pool == nil {
			pool = &ensemble.Ensemble{Calibration: s.calibration}
			byFold[r.fold.Number] = pool
			held := rowset.Thin[int32](r.fold.Held, mostHeld)
			pools = append(pools, ensemble.Trial{Ensemble: pool, Fold: r.fold.Number, Held: held})
		}
		pool.Members = append(pool.Members, r.member)
	}
	return pools
}

// result returns the trained runs as an ensemble, or nil if there are none.
func (s stage) result() *Result {
	result := &Result{Ensemble: ensemble.Ensemble{Calibration: s.calibration}, FoldPools: s.foldPools()}
	for _, r := range s.runs {
		if r.member != nil {
			result.Members = append(result.Members, r.member)
			result.Rows = append(result.Rows, r.fold.Rows)
		}
	}
	if result.Members == nil {
		return nil
	}
	return result
}
