package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
)

// A miss is a held-out row's latent prediction, taken as normal, against its target.
type miss struct {
	size     float64 // the distance from the mean to the target
	variance float64
	slope    float64 // the target's units in a latent one, around the two
	growth   float64 // the multiple of an added variance that the row gets
	weight   float64
}

func newMiss(transform *dist.Transform, mean, variance, target float64) miss {
	margin := math.Sqrt(variance) / 2
	low, high := min(mean, target)-margin, max(mean, target)+margin
	slope := (transform.Value(high) - transform.Value(low)) / (high - low)
	return miss{size: math.Abs(target - mean), variance: variance, slope: slope, growth: 1}
}

// crps returns about the row's CRPS in the target's units, with a variance added. On a log scale small targets have
// the greatest latent errors, and without the slope they would widen the large ones.
func (m miss) crps(added float64) float64 {
	sd := math.Sqrt(m.variance + m.growth*added)
	z := m.size / sd
	return m.slope * sd * (z*math.Erf(z/math.Sqrt2) + 2*distuv.UnitNormal.Prob(z) - 1/math.SqrtPi)
}

// misses holds those of one target.
type misses []miss

// addMisses adds the rows whose target is known to within a bounded cell, and is on no point mass.
// adjust, unless it is nil, may change each miss.
func (t *Trainer) addMisses(byTarget []misses, pool *ensemble.Ensemble, encoder *schema.Encoder, rows []int32,
	adjust func(m *miss, row int32),
) {
	data := t.Data.Data
	p := pool.NewPredictor()
	asked := data.Like(kernel.Lanes)
	raw := make([]float64, len(encoder.Inputs))
	for tile := range slices.Chunk(rows, kernel.Lanes) {
		for lane, row := range tile {
			encoder.Encode(asked.Inputs(lane), schema.Row(raw, t.Data.Rows.Inputs, int(row)), 0)
		}
		p.Forward(asked, rowset.Upto(len(tile)))
		for lane, row := range tile {
			for target, transform := range t.Data.Transforms {
				low, high := data.Cell(int(row), target)
				mean, variance := p.Mean(p.Pool(lane), target), p.Variance(p.Pool(lane), target)
				if high-low > math.MaxFloat32 || data.MassAt(row, t.Data.Targets[0].PointMasses) >= 0 || variance == 0 {
					continue
				}
				m := newMiss(transform, float64(mean), float64(variance), float64(data.Middle(row, target)))
				m.weight = float64(data.Weight(int(row)))
				if adjust != nil {
					adjust(&m, row)
				}
				byTarget[target] = append(byTarget[target], m)
			}
		}
	}
}

// mean returns the weighted mean of some measure of the misses, and its standard error.
func (ms misses) mean(measure func(miss) float64) (mean, standardError float64) {
	if len(ms) < 2 {
		return 0, math.Inf(1)
	}
	values := make([]float64, len(ms))
	weights := make([]float64, len(ms))
	for i, m := range ms {
		values[i] = measure(m)
		weights[i] = m.weight
	}
	mean, sd := stat.PopMeanStdDev(values, weights)
	return mean, sd / math.Sqrt(float64(len(ms)))
}

// variance returns that of a normal distribution with the same mean size, and its standard error. A mean square would
// be decided by the few worst rows, and widen all the others for them.
func (ms misses) variance() (variance, standardError float64) {
	if len(ms) < 2 {
		return 0, math.Inf(1)
	}
	size, standardError := ms.mean(func(m miss) float64 { return m.size })
	return math.Pi / 2 * size * size, math.Pi * size * standardError
}

// crps returns the mean CRPS with a variance added.
func (ms misses) crps(added float64) float64 {
	var sum, weight float64
	for _, m := range ms {
		sum += m.weight * m.crps(added)
		weight += m.weight
	}
	return sum / weight
}

// typicalVariance returns the geometric mean of the predicted variances.
func (ms misses) typicalVariance() float64 {
	mean, _ := ms.mean(func(m miss) float64 { return math.Log(m.variance) })
	return math.Exp(mean)
}

// bestVariance returns about the added variance that gives the least CRPS.
func (ms misses) bestVariance() (best float64) {
	const step = 1.4
	least := ms.crps(0)
	for added := ms.typicalVariance() / 16; ; added *= step {
		crps := ms.crps(added)
		if !(crps < least) {
			return best
		}
		best, least = added, crps
	}
}

// gainsFrom reports whether the best added variance lowers the CRPS by more than chance would. At the least of a
// parabola, a gain of one standard error puts the variance two of its own above 0.
func (ms misses) gainsFrom(best float64) bool {
	gain, standardError := ms.mean(func(m miss) float64 { return m.crps(0) - m.crps(best) })
	return gain > standardError
}

// widen adds the same variance to every miss.
func (ms misses) widen(variance float64) {
	for i := range ms {
		ms[i].variance += variance
	}
}
