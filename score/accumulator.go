package score

import (
	"math"

	"github.com/mixden/mixden/dist"
)

// pitBins is the number of equal bins in a Summary's PIT histogram.
const pitBins = 10

// Summary holds the weighted means of the scores of many rows. With no rows, all of it is 0.
type Summary struct {
	Rows int     `json:"rows"`
	NLL  float64 `json:"nll"`
	CRPS float64 `json:"crps"`
	// RMSE is the error of the predicted mean, and MAE that of the median: each is the best guess for its measure.
	RMSE float64 `json:"rmse"`
	MAE  float64 `json:"mae"`
	// Coverage90 is the share of values inside the central 90% interval, ends included, and Width90 its mean width.
	Coverage90 float64 `json:"coverage90"`
	Width90    float64 `json:"width90"`
	// PIT is the share of probability integral transforms in each tenth of [0, 1]. It is flat for a calibrated model,
	// U-shaped for an overconfident one, and humped for a timid one. A value with a mass of its own is spread evenly
	// between P(Y < y) and P(Y ≤ y), so that ties leave it flat with no need for random numbers.
	PIT [pitBins]float64 `json:"pit"`
}

// Accumulator adds up the scores of rows. Its zero value is empty and ready to use.
//
// To score in parallel, give each fixed block of rows its own Accumulator and Merge them in order. The result then
// does not depend on the number of goroutines.
type Accumulator struct {
	weight float64
	// sums holds weighted sums, with that of the squared errors as its RMSE.
	sums Summary
}

// Add scores the prediction m against the observed y. It skips a row whose y is NaN or whose weight is not positive.
func (a *Accumulator) Add(m dist.Mixture, y, weight float64) {
	if math.IsNaN(y) || !(weight > 0) {
		return
	}
	var quantiles [3]float64
	m.Quantiles(quantiles[:], []float64{0.05, 0.5, 0.95})
	interval, miss := dist.Interval{Low: quantiles[0], High: quantiles[2]}, y-m.Mean()
	row := Summary{
		Rows:    1,
		NLL:     NLL(m, y),
		CRPS:    CRPS(m, y),
		RMSE:    miss * miss,
		MAE:     math.Abs(y - quantiles[1]),
		Width90: interval.Width(),
		PIT:     pitShares(m.PIT(y, 0), m.PIT(y, 1)),
	}
	if covers(m, interval, y) {
		row.Coverage90 = 1
	}
	a.weight += weight
	a.sums.addScaled(weight, &row)
}

// pitShares spreads one row evenly over the bins from low to high.
func pitShares(low, high float64) (shares [pitBins]float64) {
	low, high = low*pitBins, high*pitBins
	switch {
	case low < high:
		for bin := range shares {
			shares[bin] = max(min(high, float64(bin+1))-max(low, float64(bin)), 0) / (high - low)
		}
	case high >= 0:
		shares[min(int(high), pitBins-1)] = 1
	}
	return shares
}

// Merge adds the rows of other to a.
func (a *Accumulator) Merge(other Accumulator) {
	a.weight += other.weight
	a.sums.addScaled(1, &other.sums)
}

// Summary returns the scores of the rows so far.
func (a *Accumulator) Summary() Summary {
	s := a.sums
	if s.Rows == 0 {
		return s
	}
	for _, sum := range s.means() {
		*sum /= a.weight
	}
	s.RMSE = math.Sqrt(s.RMSE)
	return s
}

func (s *Summary) addScaled(weight float64, other *Summary) {
	s.Rows += other.Rows
	terms := other.means()
	for i, sum := range s.means() {
		*sum += weight * *terms[i]
	}
}

// means lists the fields that are averaged over rows.
func (s *Summary) means() [6 + pitBins]*float64 {
	fields := [6 + pitBins]*float64{&s.NLL, &s.CRPS, &s.RMSE, &s.MAE, &s.Coverage90, &s.Width90}
	for bin := range s.PIT {
		fields[len(fields)-pitBins+bin] = &s.PIT[bin]
	}
	return fields
}
