package glm

import (
	"math"

	"github.com/mixden/mixden/dist"
)

// The predictors of the count family. Only a family with extra zeros has the second.
const (
	logMean = iota
	zeroOdds
)

// mostCount is the largest count that a cell in float32 still tells from its neighbours.
const mostCount = 1e5

// leastDispersion stands for the Poisson distribution.
const leastDispersion = 1e-8

func (l Law) dispersion() float64 {
	if len(l.Shape) == 0 {
		return leastDispersion
	}
	return leastDispersion + math.Exp(min(l.Shape[0], 10))
}

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

// logWays returns the part of a negative binomial's log probability that doesn't depend on the mean.
func logWays(y, dispersion float64) float64 {
	if y*y*dispersion < 1e-4 { // the difference of two log-gammas would have no digits left
		return y*(y-1)*dispersion/2 - logGamma(y+1)
	}
	size := 1 / dispersion
	return logGamma(y+size) - logGamma(size) - y*math.Log(size) - logGamma(y+1)
}

// countFamily is the Poisson and the negative binomial regression.
type countFamily struct {
	extraZeros   bool
	counts       []float64 // the distinct ones
	index        []int     // of each row's, in counts
	weights      []float64
	logExposures []float64
	offset       float64 // turns the probabilities of cells into those over their latent widths
}

// holdsCounts reports whether the target is a count that is known exactly on next to all of the rows.
func (p *Problem) holdsCounts(rows []int32) bool {
	t := p.Transform
	if t == nil || p.Data.Truncated() || p.Classes || !countable(t) {
		return false
	}
	inexact := 0
	for _, row := range rows {
		if _, _, exact := p.count(row); !exact {
			inexact++
		}
	}
	return 500*inexact <= len(rows)
}

func countable(t *dist.Transform) bool {
	return t.Step == 1 && t.Origin == 0 && t.Min != nil && *t.Min == 0 && t.Max == nil && len(t.Masses) == 0
}

// count returns a row's count and the latent width of its cell, if it is known exactly.
func (p *Problem) count(row int32) (y, width float64, exact bool) {
	y = p.Transform.Value(float64(p.Data.Middle(row, 0)))
	low, high := p.Data.Cell(int(row), 0)
	from, to := p.Transform.Cell(y)
	if float32(from) != low || float32(to) != high || y > mostCount {
		return 0, 0, false
	}
	return y, to - from, true
}

// newCountFamily gives no weight to the rows whose count isn't known exactly.
func newCountFamily(p *Problem, rows []int32, extraZeros bool) *countFamily {
	f := &countFamily{extraZeros: extraZeros, weights: make([]float64, len(rows))}
	places := map[float64]int{}
	exposures := p.exposures(rows)
	for i, row := range rows {
		f.logExposures = append(f.logExposures, math.Log(exposures[i]+1e-300))
		y, width, exact := p.count(row)
		if exact && exposures[i] > 0 {
			f.weights[i] = p.weight(row)
		}
		if y > 0 {
			f.offset -= f.weights[i] * math.Log(width)
		}
		if _, ok := places[y]; !ok {
			places[y] = len(f.counts)
			f.counts = append(f.counts, y)
		}
		f.index = append(f.index, places[y])
	}
	return f
}

// summary returns the mean count for a unit of exposure, and the share of zeros.
func (f *countFamily) summary() (mean, zeros float64) {
	var total, exposure float64
	for row, weight := range f.weights {
		y := f.counts[f.index[row]]
		total += weight
		exposure += weight * math.Exp(f.logExposures[row])
		mean += weight * y
		if y == 0 {
			zeros += weight
		}
	}
	return mean / exposure, zeros / total
}

func (f *countFamily) start() []float64 {
	mean, zeros := f.summary()
	if !f.extraZeros {
		return []float64{math.Log(mean + 1e-9)}
	}
	extra := zeros / 2
	return []float64{math.Log(mean/(1-extra) + 1e-9), math.Log(extra / (1 - extra))}
}

func (f *countFamily) price(Law) float64 { return 0 }

func (f *countFamily) scale() int { return -1 }

func (f *countFamily) bounded() float64 { return 0 }

func (f *countFamily) unit([][]float64, int, int) float64 { return 1 }

func (f *countFamily) rivals(present Law) []Law {
	if present.Name == poisson {
		return []Law{{negativeBinomial, []float64{-2}}}
	}
	return []Law{{Name: poisson}}
}

func (f *countFamily) score(predictors [][]float64, law Law, byPredictor [][]float64, byShape []float64) float64 {
	const step = 1e-3 // of the central difference by the logarithm of the dispersion
	dispersion := law.dispersion()
	ways := make([]float64, len(f.counts))
	byWays := make([]float64, len(f.counts))
	for i, y := range f.counts {
		ways[i] = logWays(y, dispersion)
		if len(byShape) > 0 {
			byWays[i] = (logWays(y, dispersion*math.Exp(step)) - logWays(y, dispersion*math.Exp(-step))) / (2 * step)
		}
	}
	sum := f.offset
	var byDispersion float64
	for row, weight := range f.weights {
		i := f.index[row]
		y := f.counts[i]
		logarithm := min(max(predictors[logMean][row]+f.logExposures[row], -60), 30)
		mean := math.Exp(logarithm)
		spread := math.Log1p(dispersion * mean)
		logProb := ways[i] + y*logarithm - (y+1/dispersion)*spread
		counted := 1.0 // the chance that the row is no extra zero
		if f.extraZeros {
			extra := logistic(predictors[zeroOdds][row])
			logProb, counted = withExtraZeros(logProb, y, extra)
			byPredictor[zeroOdds][row] = weight * (1 - counted - extra)
		}
		sum += weight * logProb
		byPredictor[logMean][row] = weight * counted * (y - mean) / (1 + dispersion*mean)
		byDispersion += weight * counted * (byWays[i] + spread/dispersion - (1+y*dispersion)*mean/(1+dispersion*mean))
	}
	if len(byShape) > 0 {
		byShape[0] = byDispersion
	}
	return sum
}

func logistic(odds float64) float64 { return 1 / (1 + math.Exp(-min(max(odds, -30), 30))) }

// withExtraZeros returns the log probability of y when a share of the rows are 0 whatever their mean, and the
// chance that this row is none of those.
func withExtraZeros(logProb, y, extra float64) (_, counted float64) {
	if y > 0 {
		return logProb + math.Log1p(-extra), 1
	}
	ordinary := (1 - extra) * math.Exp(logProb)
	return math.Log(extra + ordinary), ordinary / (extra + ordinary)
}
