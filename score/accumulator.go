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
	// Bias is the mean of the predicted means less that of the values, and BiasError its standard error.
	Bias      float64 `json:"bias"`
	BiasError float64 `json:"bias_se"`
	// Balance is the predicted total over the actual total, and BalanceError its standard error. They are 0 if values
	// of both signs cancel most of that total, since the ratio then means nothing.
	Balance      float64 `json:"balance,omitzero"`
	BalanceError float64 `json:"balance_se,omitzero"`
	// Coverage90 is the mean of [Row.Coverage] for the central 90% interval, and Width90 that interval's mean width.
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
	rows int
	// sums and pit are weighted.
	sums [terms]float64
	pit  [pitBins]float64
	// miss is the predicted mean less the value.
	miss Estimate
}

// The terms that an Accumulator adds up.
const (
	nllTerm = iota
	crpsTerm
	squaredErrorTerm
	absoluteErrorTerm
	coverageTerm
	widthTerm
	valueTerm
	sizeTerm // the absolute value
	terms
)

// Add scores the prediction m against the observed y. It skips a row whose y is NaN or whose weight is not positive.
func (a *Accumulator) Add(m dist.Mixture, y, weight float64) {
	if !math.IsNaN(y) && weight > 0 {
		a.AddRow(Of(m, y), weight)
	}
}

// AddRow adds a row that is already scored.
func (a *Accumulator) AddRow(row Row, weight float64) {
	miss := row.Mean - row.Value
	a.rows++
	a.miss.Add(miss, weight)
	for term, value := range [terms]float64{
		nllTerm:           row.NLL,
		crpsTerm:          row.CRPS,
		squaredErrorTerm:  miss * miss,
		absoluteErrorTerm: math.Abs(row.Median - row.Value),
		coverageTerm:      row.Coverage(0.9),
		widthTerm:         row.Width90,
		valueTerm:         row.Value,
		sizeTerm:          math.Abs(row.Value),
	} {
		a.sums[term] += weight * value
	}
	a.addPIT(row.PIT, weight)
}

// addPIT spreads one row evenly over the bins that its PIT spans.
func (a *Accumulator) addPIT(pit dist.Interval, weight float64) {
	switch {
	case pit.Width() > 0:
		for i := range a.pit {
			bin := dist.Interval{Low: float64(i) / pitBins, High: float64(i+1) / pitBins}
			a.pit[i] += weight * (overlap(pit, bin) / pit.Width())
		}
	case pit.High >= 0:
		a.pit[min(int(pit.High*pitBins), pitBins-1)] += weight
	}
}

// Merge adds the rows of other to a.
func (a *Accumulator) Merge(other Accumulator) {
	a.rows += other.rows
	a.miss.Merge(other.miss)
	for term, sum := range other.sums {
		a.sums[term] += sum
	}
	for bin, sum := range other.pit {
		a.pit[bin] += sum
	}
}

// Summary returns the scores of the rows so far.
func (a *Accumulator) Summary() Summary {
	if a.rows == 0 {
		return Summary{}
	}
	mean := func(term int) float64 { return a.sums[term] / a.miss.w }
	s := Summary{
		Rows:       a.rows,
		NLL:        mean(nllTerm),
		CRPS:       mean(crpsTerm),
		RMSE:       math.Sqrt(mean(squaredErrorTerm)),
		MAE:        mean(absoluteErrorTerm),
		Bias:       a.miss.Mean(),
		BiasError:  a.miss.StdErr(),
		Coverage90: mean(coverageTerm),
		Width90:    mean(widthTerm),
	}
	if actual := mean(valueTerm); math.Abs(actual) > mean(sizeTerm)/2 {
		s.Balance = 1 + s.Bias/actual
		s.BalanceError = s.BiasError / math.Abs(actual)
	}
	for bin, sum := range a.pit {
		s.PIT[bin] = sum / a.miss.w
	}
	return s
}
