package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/folds"
	"github.com/mixden/mixden/internal/glm"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/table"
)

// Random folds score rows whose neighbours in time, or in a cluster, were trained on. This file measures how much worse
// a model does without such neighbours. Each of a few more folds holds out both kinds of row, so that one model is
// compared with itself, and it needn't be as good as the final one.

// firstBlocked numbers the runs on blocked folds apart from the members and the race.
const firstBlocked = 2 * ensemble.MaxMembers

// A blockedFold holds out whole periods or clusters, and some scattered rows among those that it trains on.
type blockedFold struct{ rows, scattered, blocked []int32 }

// newBlockedFold divides rows by what place says of each: it is blocked if positive, and unused if negative.
func newBlockedFold(rows []int32, place func(row int32) int) (f blockedFold) {
	for _, row := range rows {
		switch p := place(row); {
		case p > 0:
			f.blocked = append(f.blocked, row)
		case p < 0:
		case rowset.Hash(uint64(row))%8 == 0:
			f.scattered = append(f.scattered, row)
		default:
			f.rows = append(f.rows, row)
		}
	}
	f.blocked = rowset.Thin[int32](f.blocked, mostHeld)
	f.scattered = rowset.Thin[int32](f.scattered, mostHeld)
	return f
}

// planDependence finds the widening for rows that are later than the training rows, or in a new cluster.
func (t *Trainer) planDependence(ctx context.Context, plan *Plan) (err error) {
	const fewestRows = 50
	data := t.Data
	if data.HoldsOutGivenRows() || t.Overrides.FixesLength() || data.Table.Len() < fewestRows ||
		data.Outcome.HasClasses() || data.Transforms[0].Periodic() {
		return nil
	}
	plan.Dependence.Time, err = t.forwardInTime(ctx, plan)
	if err != nil {
		return err
	}
	plan.Dependence.Clusters, err = t.byCluster(ctx, plan)
	return err
}

// forwardInTime predicts the later rows from three origins, with the trend and the seasons going on or stopped there.
func (t *Trainer) forwardInTime(ctx context.Context, plan *Plan) (*predict.Wander, error) {
	const reach = 0.2 // of the rows, after each origin
	input, order := t.timeAxis()
	if order == nil {
		return nil, nil
	}
	times := t.Data.Rows.Inputs[input]
	at := func(share float64) float64 { return times[order[min(int(share*float64(len(order))), len(order)-1)]] }
	var blocked []blockedFold
	var horizons []float64
	for _, origin := range []float64{0.65, 0.77, 0.89} {
		from, to := at(origin), at(origin+reach)
		f := newBlockedFold(order, func(row int32) int {
			if times[row] > to {
				return -1
			}
			return max(cmp.Compare(times[row], from), 0)
		})
		if len(f.blocked) > 0 {
			blocked = append(blocked, f)
		}
		for _, row := range f.blocked {
			horizons = append(horizons, times[row]-from)
		}
	}
	pools, err := t.trainBlocked(ctx, plan, blocked)
	if err != nil || len(pools) == 0 {
		return nil, err
	}
	w := &predict.Wander{Input: input, Horizon: stat.Mean(horizons, nil)}
	t.fitWander(w, pools)
	return w, nil
}

// stopHandicaps multiply each choice's CRPS, so that the seasons alone go on unless something else is clearly better.
// A false trend errs without bound, and stopping a real season costs far more than following a false one.
var stopHandicaps = map[schema.Stop]float64{schema.StopNothing: 1.2, schema.StopTrend: 1, schema.StopTrendAndYear: 1.3}

// fitWander sets the stops and the variances under which the rows after the pools' origins have the least CRPS.
func (t *Trainer) fitWander(w *predict.Wander, pools []blockedPool) {
	targets := t.Data.Data.Targets()
	near := make([]misses, targets)
	for _, pool := range pools {
		t.addMisses(near, pool.Ensemble, &t.Data.Encoder, pool.scattered, nil)
	}
	// The final model's calibration gives every row what the scattered ones need.
	calibrations := make([]float64, targets)
	for target := range near {
		calibrations[target] = near[target].bestVariance()
	}
	least := math.Inf(1)
	w.Variances = make([]float64, targets)
	for _, stops := range t.Data.Encoder.Inputs[w.Input].Time.Stops() {
		variances := make([]float64, targets)
		loss := math.Log(stopHandicaps[stops])
		for target, far := range t.laterMisses(w, pools, stops) {
			far.widen(calibrations[target])
			best := far.bestVariance()
			if far.gainsFrom(best) {
				// The more of the error the rows share, the fewer of them are independent. At worst there are a few
				// periods, and the variance is that of Student's t on as few: 1.5 times what they showed.
				shared := best / (best + far.typicalVariance())
				variances[target] = best * (1 + shared*shared/2)
			}
			if len(far) > 0 {
				loss += math.Log(far.crps(best)) / float64(targets)
			}
		}
		if loss <= least {
			least = loss
			w.Stops = stops
			w.Variances = variances
		}
	}
}

// laterMisses returns each target's misses on the rows after the pools' origins.
func (t *Trainer) laterMisses(w *predict.Wander, pools []blockedPool, stops schema.Stop) []misses {
	// An origin that hasn't seen every season tells less about the final model, and needs more variance than it will.
	const unseasonedWeight, unseasonedGrowth = 0.25, 2
	period := t.Data.Encoder.Inputs[w.Input].Time
	times := t.Data.Rows.Inputs[w.Input]
	far := make([]misses, t.Data.Data.Targets())
	for _, pool := range pools {
		last := times[pool.rows[len(pool.rows)-1]]
		t.addMisses(far, pool.Ensemble, t.Data.Encoder.Stopping(w.Input, stops, last), pool.blocked,
			func(m *miss, row int32) {
				m.growth = w.Growth(times[row] - last)
				if period.MissesSeasons(last) {
					m.weight *= unseasonedWeight
					m.growth *= unseasonedGrowth
				}
			})
	}
	return far
}

// timeAxis returns the time input along which the first target is most alike from row to row, and the rows that have
// it, in its order. Those are nil if there is no such input.
func (t *Trainer) timeAxis() (input int, order []int32) {
	least := math.Inf(1)
	for i, in := range t.Data.Encoder.Inputs {
		if in.Kind != table.Time || in.Idle || in.BlankShare > 0.5 {
			continue
		}
		times := t.Data.Rows.Inputs[i]
		rows := slices.DeleteFunc(t.Data.Data.Rows(), func(row int32) bool { return math.IsNaN(times[row]) })
		slices.SortFunc(rows, func(a, b int32) int {
			return cmp.Or(cmp.Compare(times[a], times[b]), cmp.Compare(rowset.Hash(uint64(a)), rowset.Hash(uint64(b))))
		})
		var steps float64
		for j := 1; j < len(rows); j++ {
			steps += math.Abs(float64(t.Data.Data.Middle(rows[j], 0) - t.Data.Data.Middle(rows[j-1], 0)))
		}
		if step := steps / float64(len(rows)); step < least {
			least, input, order = step, i, rows
		}
	}
	return input, order
}

// byCluster predicts a quarter of the clusters from the others, until about sixty have been predicted.
func (t *Trainer) byCluster(ctx context.Context, plan *Plan) (*predict.Clusters, error) {
	const parts = 4
	clusters := t.Data.Clusters()
	if clusters == nil {
		return nil, nil
	}
	keys := slices.Compact(slices.Sorted(slices.Values(clusters.Keys)))
	const fewestEach = 3.5 // rows, on average; with fewer, random folds hold out many whole clusters as it is
	if float64(len(clusters.Keys)) < fewestEach*float64(len(keys)) {
		return nil, nil
	}
	blocked := make([]blockedFold, between(60*parts/float64(len(keys)), 1, parts))
	for part := range blocked {
		blocked[part] = newBlockedFold(t.Data.Data.Rows(), func(row int32) int {
			if i, _ := slices.BinarySearch(keys, clusters.Keys[row]); i%parts == part {
				return 1
			}
			return 0
		})
	}
	pools, err := t.trainBlocked(ctx, plan, blocked)
	if err != nil {
		return nil, err
	}
	variances := t.excessVariances(pools)
	if slices.Max(variances) == 0 {
		return nil, nil
	}
	return predict.NewClusters(clusters.Columns, keys, variances), nil
}

// excessVariances returns, for each target, by how much the variance of the blocked rows' latent errors exceeds
// that of the scattered ones. It is 0 if chance explains the difference.
func (t *Trainer) excessVariances(pools []blockedPool) []float64 {
	// A lone network does somewhat worse on any rows away from its own, which a pool's disagreement covers already.
	const allowance = 1.5
	variances := make([]float64, t.Data.Data.Targets())
	near := make([]misses, len(variances))
	far := make([]misses, len(variances))
	for _, pool := range pools {
		t.addMisses(near, pool.Ensemble, &t.Data.Encoder, pool.scattered, nil)
		t.addMisses(far, pool.Ensemble, &t.Data.Encoder, pool.blocked, nil)
	}
	for target := range variances {
		nearVariance, nearError := near[target].variance()
		farVariance, farError := far[target].variance()
		if excess := farVariance - allowance*nearVariance; excess > 2*math.Hypot(nearError, farError) {
			variances[target] = excess
		}
	}
	return variances
}

// A blockedPool is the plan's first network after one cycle on a blocked fold, and its regression.
type blockedPool struct {
	blockedFold
	*ensemble.Ensemble
}

// trainBlocked returns a pool for each fold that has enough rows.
func (t *Trainer) trainBlocked(ctx context.Context, plan *Plan, blocked []blockedFold) ([]blockedPool, error) {
	const mostSteps = 600
	blocked = slices.DeleteFunc(blocked, func(f blockedFold) bool { return len(f.rows) < dataset.FewestRows })
	runs := make([]run, len(blocked))
	for i, f := range blocked {
		runs[i] = run{Place: plan.Members[0], fold: &dataset.Fold{Fold: folds.Fold{Rows: f.rows}}, number: firstBlocked + i}
	}
	if plan.Regression < 1 {
		var err error
		if runs, err = t.cycle(ctx, runs, min(sum(plan.Cycles), mostSteps), 0); err != nil {
			return nil, err
		}
	}
	pools := make([]blockedPool, len(blocked))
	team.Each(t.Checkpointer.Threads, len(pools), func(_, i int) {
		var regression *glm.Model
		var trend []glm.Predictor
		if t.textbook != nil {
			regression = t.textbook.whole.Refit(t.textbook.problem, blocked[i].rows)
			trend = regression.Trend()
		}
		pools[i].blockedFold = blocked[i]
		pools[i].Ensemble = &ensemble.Ensemble{
			Members:       pooled([]*ensemble.Member{runs[i].member}, regression, plan.Regression),
			Extrapolation: ensemble.NewExtrapolation(t.Data.Data, blocked[i].rows, len(t.extrapolation.Low), trend),
		}
	})
	return pools, ctx.Err()
}
