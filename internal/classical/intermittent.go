package classical

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Sparse reports whether some values, none of them missing, are never negative and often 0.
func Sparse(values []float64) bool {
	zeros := 0
	for _, y := range values {
		if y < 0 {
			return false
		}
		if y == 0 {
			zeros++
		}
	}
	return 3*zeros >= len(values)
}

// An Intermittent forecasts a sparse series as the chance that a step has any demand, and the size of that demand
// (Teunter, Syntetos and Babai's method). Both may follow a season.
type Intermittent struct {
	steps  int
	chance float64 // before the season's factor
	// chanceFactors and sizeFactors have one for each phase, counted from the first value.
	chanceFactors, sizeFactors []float64
	sizes                      []float64 // less the season, in ascending order
}

// FitIntermittent reads trimmed values with a season, which is 1 if there is none. It returns nil if all are 0.
func FitIntermittent(values []float64, season int) *Intermittent {
	const mostSizes = 200
	values = latest(values, max(1000, 8*season))
	occurs := slices.Clone(values)
	sizes := slices.Clone(values)
	for t, y := range values {
		if y > 0 {
			occurs[t] = 1
		} else {
			sizes[t] = math.NaN()
		}
	}
	m := &Intermittent{steps: len(values), chanceFactors: factors(occurs, season), sizeFactors: factors(sizes, season)}
	for t := len(sizes) - 1; t >= 0 && len(m.sizes) < mostSizes; t-- {
		if sizes[t] > 0 {
			m.sizes = append(m.sizes, sizes[t]/m.sizeFactors[t%season])
		}
	}
	if m.sizes == nil {
		return nil
	}
	slices.Sort(m.sizes)
	m.chance = m.smoothChance(occurs)
	return m
}

// factors returns each phase's mean over the mean of all, drawn toward 1 as far as chance could explain it.
func factors(values []float64, season int) []float64 {
	means := make([]float64, season)
	counts := make([]float64, season)
	var within, n, phases float64
	for t, y := range values {
		if math.IsNaN(y) {
			continue
		}
		phase := t % season
		miss := y - means[phase]
		if counts[phase] == 0 {
			phases++
		}
		n++
		counts[phase]++
		means[phase] += miss / counts[phase]
		within += miss * (y - means[phase])
	}
	mean, variance := stat.PopMeanVariance(means, counts)
	noise := within / (n - phases)
	signal := variance - noise*phases/n
	if !(signal > 0) {
		return slices.Repeat([]float64{1}, season)
	}
	for phase, count := range counts {
		kept := count / (count + noise/signal + 0.1)
		means[phase] = 1 + kept*(means[phase]/mean-1)
	}
	return means
}

// smoothChance averages the chances that several memories give, each by how well it predicted the occurrences.
func (m *Intermittent) smoothChance(occurs []float64) float64 {
	// Most demand is steady, so a memory that forgets needs this much evidence, in nats.
	const handicap = 2
	var chances, evidence []float64
	for _, forgetting := range []float64{0, 0.01, 0.03, 0.1, 0.25} {
		var hits, exposure, logLikelihood float64
		chance := 0.5
		for t, occurred := range occurs {
			if math.IsNaN(occurred) {
				continue
			}
			factor := m.chanceFactors[t%len(m.chanceFactors)]
			logLikelihood += math.Log(math.Abs(1 - occurred - min(chance*factor, 0.999)))
			hits += occurred - forgetting*hits
			exposure += factor - forgetting*exposure
			chance = (hits + 0.1) / (exposure + 0.2)
		}
		if forgetting > 0 {
			logLikelihood -= handicap
		}
		chances = append(chances, chance)
		evidence = append(evidence, logLikelihood)
	}
	return stat.Mean(chances, posterior(evidence))
}

// AppendQuantiles appends the quantiles of the step that lies lead steps after the next.
func (m *Intermittent) AppendQuantiles(dst []float64, lead int, levels []float64) []float64 {
	phase := (m.steps + lead) % len(m.sizeFactors)
	chance := min(m.chance*m.chanceFactors[phase], 1)
	mean := stat.Mean(m.sizes, nil)
	for _, level := range levels {
		size := 0.0
		if level > 1-chance {
			size = max(nextQuantile(m.sizes, mean, 1-(1-level)/chance), 0)
		}
		dst = append(dst, size*m.sizeFactors[phase])
	}
	return dst
}
