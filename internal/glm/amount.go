package glm

import (
	"math"

	"github.com/mixden/mixden/internal/nn"
)

// The predictors of the amount family, for one unit of exposure. Only a family with zeros has the second.
const (
	size         = iota // the logarithm of the mean size; for a signed amount the mean itself
	logFrequency        // of the events that the amount is the sum of
)

// An amount is the distribution of a total over some exposure, in latent units: 0 with some chance, and else a law
// with the given mean and variance. Its own mean is proportional to the exposure.
type amount struct {
	law                  string
	zero, mean, variance float64
}

// newAmount returns a sum of events that come at a steady rate, or without a frequency an amount that is never 0. The
// law's first parameter is a variance that averages out over the exposure, and its second one that doesn't.
func newAmount(law Law, predictors []float64, exposure float64) amount {
	exp := func(x float64) float64 { return math.Exp(min(max(x, -40), 40)) }
	passing := exp(law.Shape[0])
	lasting := exp(law.Shape[1])
	if law.Name == signed {
		return amount{law: signed, mean: exposure * predictors[size], variance: exposure * (passing + lasting*exposure)}
	}
	a := amount{law: law.Name, mean: exposure * exp(predictors[size])}
	relative := passing/exposure + lasting
	if len(predictors) > logFrequency {
		events := exposure * exp(predictors[logFrequency])
		some := -math.Expm1(-events)
		a.zero = math.Exp(-events)
		a.mean = events * exp(predictors[size]) / some
		relative = some*((1+passing)/events+1+lasting) - 1
	}
	a.variance = a.mean * a.mean * max(relative, 1e-10)
	return a
}

// logDensity is that of the part that isn't 0.
func (a amount) logDensity(y float64) float64 {
	if a.law == signed {
		return -((y-a.mean)*(y-a.mean)/a.variance + math.Log(2*math.Pi*a.variance)) / 2
	}
	if a.law == logNormal {
		center, variance := a.logMoments()
		miss := math.Log(y) - center
		return -(miss*miss/variance+math.Log(2*math.Pi*variance))/2 - math.Log(y)
	}
	shape := a.mean * a.mean / a.variance
	ratio := y / a.mean
	return shape*(math.Log(shape*ratio)-ratio) - logGamma(shape) - math.Log(y)
}

// logMoments returns the mean and the variance of the logarithm of a log-normal amount.
func (a amount) logMoments() (center, variance float64) {
	variance = math.Log1p(a.variance / (a.mean * a.mean))
	return math.Log(a.mean) - variance/2, variance
}

// amountFamily is the regression of a total that is no count, such as the cost of a policy's claims.
type amountFamily struct {
	totals, exposures, weights []float64
	signed, zeros              bool
}

// newAmountFamily needs a transform that only scales the target.
func newAmountFamily(p *Problem, rows []int32) *amountFamily {
	f := &amountFamily{signed: p.Transform.Min == nil, exposures: p.exposures(rows), zeros: p.hasZeros()}
	for i, row := range rows {
		f.totals = append(f.totals, max(float64(p.Data.Middle(row, 0)), f.least()))
		f.weights = append(f.weights, p.weight(row))
		if f.exposures[i] == 0 {
			f.weights[i] = 0
		}
	}
	return f
}

func (f *amountFamily) least() float64 {
	if f.signed {
		return math.Inf(-1)
	}
	return 0
}

// hasZeros reports whether any row with some exposure lies on the lower limit.
func (p *Problem) hasZeros() bool {
	for row := range p.Data.Len() {
		if p.isZero(int32(row)) && p.Data.Inputs(row)[*p.Exposure] > 0 {
			return true
		}
	}
	return false
}

func (f *amountFamily) law() Law {
	if f.signed {
		return Law{signed, []float64{-1, -1}}
	}
	return Law{gamma, []float64{-1, -2}}
}

func (f *amountFamily) start() []float64 {
	total := 1e-9
	exposure := 1e-9
	events := 1e-9
	for row, weight := range f.weights {
		total += weight * f.totals[row]
		exposure += weight * f.exposures[row]
		if f.totals[row] > 0 {
			events += weight
		}
	}
	switch {
	case f.signed:
		return []float64{total / exposure}
	case f.zeros:
		return []float64{math.Log(total / events), math.Log(events / exposure)}
	}
	return []float64{math.Log(total / exposure)}
}

func (f *amountFamily) price(Law) float64 { return 0 }

func (f *amountFamily) scale() int { return -1 }

func (f *amountFamily) bounded() float64 { return 0 }

func (f *amountFamily) unit([][]float64, int, int) float64 { return 1 }

func (f *amountFamily) rivals(present Law) []Law {
	other := map[string]string{gamma: logNormal, logNormal: gamma}[present.Name]
	if other == "" {
		return nil
	}
	return []Law{{other, []float64{present.Shape[0], present.Shape[1]}}}
}

// score takes its gradient by central differences.
func (f *amountFamily) score(
	predictors [][]float64, law Law, byPredictor [][]float64, byShape []float64,
) (sum float64) {
	const step = 1e-5
	clear(byShape)
	values := make([]float64, len(predictors))
	for row, weight := range f.weights {
		for j := range values {
			values[j] = predictors[j][row]
			byPredictor[j][row] = 0
		}
		if weight == 0 {
			continue
		}
		if !f.signed && f.totals[row] == 0 {
			logProb := -weight * f.exposures[row] * math.Exp(min(values[logFrequency], 40))
			sum += logProb
			byPredictor[logFrequency][row] = logProb
			continue
		}
		logProb := func() float64 {
			a := newAmount(law, values, f.exposures[row])
			return weight * (math.Log1p(-min(a.zero, 1-1e-15)) + a.logDensity(f.totals[row]))
		}
		slope := func(x *float64) float64 {
			start := *x
			*x = start + step
			above := logProb()
			*x = start - step
			below := logProb()
			*x = start
			return (above - below) / (2 * step)
		}
		sum += logProb()
		for j := range values {
			byPredictor[j][row] = slope(&values[j])
		}
		for j := range law.Shape {
			byShape[j] += slope(&law.Shape[j])
		}
	}
	return sum
}

// balance scales the sizes so that the predicted total of the rows is the actual one, as a log-normal law needs.
func (f *amountFamily) balance(e *estimate) {
	at := e.evaluate(e.newPoint())
	var actual, predicted float64
	values := make([]float64, len(e.blocks))
	for row, weight := range f.weights {
		for j := range values {
			values[j] = at.predictors[j][row]
		}
		if weight > 0 {
			a := newAmount(e.law, values, f.exposures[row])
			predicted += weight * (1 - a.zero) * a.mean
			actual += weight * f.totals[row]
		}
	}
	if !f.signed && actual > 0 {
		e.blocks[size].Coefficients[0] += math.Log(actual / predicted)
	}
}

// amountRenderer predicts with every predictor some standard deviations off its mean.
type amountRenderer struct {
	law  Law
	side float64
}

func (r amountRenderer) head() nn.Head {
	if r.law.Name == signed {
		return gaussianHead(1, nil)
	}
	return gaussianHead(bins, nil)
}

func (r amountRenderer) render(dst nn.Parameters, lane int, means, variances []float64, exposure float64) float64 {
	if r.law.Name == signed {
		a := newAmount(r.law, means, exposure)
		dst.Center[0][lane] = float32(a.mean)
		dst.Scale[0][lane] = float32(math.Log(a.variance+1e-300) / 2)
		return exposure * exposure * variances[size]
	}
	setZero(dst, lane)
	if exposure == 0 {
		return 0
	}
	// Each moves by its share of the doubt about their sum, which is the logarithm of the mean.
	var total float64
	for _, variance := range variances {
		total += variance
	}
	for j, variance := range variances {
		means[j] += r.side * variance / max(total, 1e-300) * min(math.Sqrt(total), furthestLogMean)
	}
	a := newAmount(r.law, means, exposure)
	dst.Logit[0][lane] = float32(math.Log(a.zero + 1e-30))
	a.setBins(dst, lane)
	return 0
}

// setBins spreads the part that isn't 0 over all components but the first, evenly in its logarithm.
func (a amount) setBins(dst nn.Parameters, lane int) {
	center, variance := a.logMoments()
	sd := math.Sqrt(variance)
	from, to := center-4*sd, center+(4+sd)*sd
	if a.law == gamma {
		from = center - (4+3*sd)*sd
		to = math.Log(a.mean + 5*math.Sqrt(a.variance) + 8*a.variance/a.mean)
	}
	const widest = 0.5 // a component of half this relative width stays clear of 0
	width := min((to-from)/(bins-1), widest)
	var values, masses [bins]float64
	var total, mean float64
	for k := 1; k < bins; k++ {
		values[k] = math.Exp(to - (float64(bins-k)-0.5)*width)
		masses[k] = math.Exp(a.logDensity(values[k]))*values[k]*width + 1e-300
		total += masses[k]
	}
	masses[1] += max(1-total, 0) // what lies below the bins
	total = max(total, 1)
	for k := range masses {
		mean += masses[k] / total * values[k]
	}
	for k := 1; k < bins; k++ {
		value := values[k] * a.mean / mean
		dst.Logit[k][lane] = float32(math.Log((1-a.zero)*masses[k]/total + 1e-30))
		dst.Center[k][lane] = float32(value)
		dst.Scale[k][lane] = float32(math.Log(0.45 * width * value))
	}
}
