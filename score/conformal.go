package score

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
)

// Conformal collects held-out rows for split-conformal calibration of central intervals. Its zero value is empty and
// ready to use. The rows must have had no part in fitting or choosing the model.
//
// A row's score is how far its value lies outside the model's own central interval, in units of that prediction's
// standard deviation, and is negative inside. This is conformalised quantile regression (Romano, Patterson and Candès
// 2019), scaled so that intervals keep their differences in width. Unlike a score made from the CDF, it still ranks
// values that the model thought impossible.
type Conformal struct {
	// Level is the coverage wanted, such as 0.9. Set it before the first Add.
	Level  float64
	scores []float64
}

// Add records one held-out row. It skips a row whose y is NaN.
func (c *Conformal) Add(m dist.Mixture, y float64) {
	if !math.IsNaN(y) {
		interval := m.Central(c.Level)
		c.scores = append(c.scores, max(interval.Low-y, y-interval.High)/yardstick(m))
	}
}

// Merge adds the rows of other, which must have the same Level, to c.
func (c *Conformal) Merge(other Conformal) { c.scores = append(c.scores, other.scores...) }

// yardstick returns the unit of a prediction's score. The floor serves predictions that are certain of one value.
func yardstick(m dist.Mixture) float64 {
	var floor float64
	if m.Transform != nil {
		floor = 1e-3 * m.Transform.Spread
	}
	return max(m.StdDev(), floor)
}

// Calibrate returns the calibration that the rows so far support. The guarantee needs at least Level / (1 - Level) of
// them: 9 for 90%, and 99 for 99%.
func (c *Conformal) Calibrate() (Calibration, error) {
	if !(0 < c.Level && c.Level < 1) {
		return Calibration{}, fmt.Errorf(
			"the level of a conformal interval is %v; it must lie between 0 and 1, such as 0.9", c.Level)
	}
	const slack = 1 - 1e-12 // keeps rounding from pushing a whole number up to the next
	n := len(c.scores)
	rank := int(math.Ceil(float64(n+1) * c.Level * slack))
	if rank > n {
		return Calibration{}, fmt.Errorf(
			"a conformal interval at level %v needs at least %.0f held-out rows, and there are %d; "+
				"add rows or lower the level",
			c.Level, math.Ceil(c.Level*slack/(1-c.Level*slack)), n)
	}
	sorted := slices.Sorted(slices.Values(c.scores))
	margin := sorted[rank-1]
	if math.IsNaN(sorted[0]) || math.IsInf(margin, 0) {
		return Calibration{}, errors.New("some held-out rows have a value or a prediction that is not finite")
	}
	return Calibration{Level: c.Level, Margin: margin, Rows: n}, nil
}

// Calibration turns predictions into intervals that cover a new value with probability at least Level, provided that
// new rows and held-out rows are exchangeable. The probability is over all rows, not for each one. Without ties it is
// also at most Level + 1/(Rows+1).
type Calibration struct {
	Level float64 `json:"level"`
	// Margin is how far both ends of the central interval move outwards, in standard deviations of the prediction.
	// It is negative if the model's own intervals are too wide.
	Margin float64 `json:"margin"`
	Rows   int     `json:"rows"`
}

// Interval returns the calibrated interval for a prediction. Its ends may lie off the target's grid or past its
// limits, since the guarantee also holds for values that break those rules.
func (c Calibration) Interval(m dist.Mixture) dist.Interval {
	central := m.Central(c.Level)
	margin := c.Margin * yardstick(m)
	low, high := central.Low-margin, central.High+margin
	if margin != 0 {
		// A value whose score ties with Margin must not be lost to rounding.
		pad := 0x1p-50 * (math.Abs(margin) + max(math.Abs(central.Low), math.Abs(central.High)))
		low, high = low-pad, high+pad
	}
	if low > high {
		low = (low + high) / 2
		high = low
	}
	return dist.Interval{Low: low, High: high}
}
