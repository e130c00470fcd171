package simulate

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// random adds the distributions that the simulator draws its settings from.
type random struct{ *rand.Rand }

func (r random) chance(probability float64) bool { return r.Float64() < probability }

func (r random) uniform(low, high float64) float64 { return low + (high-low)*r.Float64() }

func (r random) logUniform(low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }

func (r random) normal(mean, sd float64) float64 { return mean + sd*r.NormFloat64() }

func (r random) logNormal(median, sd float64) float64 { return median * math.Exp(sd*r.NormFloat64()) }

// sign returns 1 with the given probability, and otherwise -1.
func (r random) sign(probability float64) float64 {
	if r.chance(probability) {
		return 1
	}
	return -1
}

// sometimes returns value with the given probability, and otherwise 0.
func (r random) sometimes(probability, value float64) float64 {
	if r.chance(probability) {
		return value
	}
	return 0
}

// pick returns an index, with a probability in proportion to its weight.
func (r random) pick(weights ...float64) int {
	var total float64
	for _, weight := range weights {
		total += weight
	}
	left := total * r.Float64()
	for i, weight := range weights {
		left -= weight
		if left < 0 {
			return i
		}
	}
	return len(weights) - 1
}

// wait returns the number of steps until an event that has the given rate for each step. It is at least 1.
func (r random) wait(rate float64) int { return 1 + int(min(r.ExpFloat64()/rate, 1e9)) }

// gamma returns a gamma variate of mean 1.
func (r random) gamma(shape float64) float64 {
	return distuv.Gamma{Alpha: shape, Beta: shape, Src: r.Rand}.Rand()
}

func (r random) poisson(mean float64) float64 {
	const nearlyNormal = 200
	switch {
	case mean <= 0:
		return 0
	case mean > nearlyNormal:
		return math.Round(r.normal(mean, math.Sqrt(mean)))
	}
	return distuv.Poisson{Lambda: mean, Src: r.Rand}.Rand()
}

// tails describes shocks that are now and then larger than a standard normal's.
type tails struct{ rate, factor, skew float64 }

func (r random) drawTails() tails {
	return tails{
		rate:   r.sometimes(0.65, r.logUniform(0.01, 0.15)),
		factor: r.uniform(1.5, 3.5),
		skew:   r.normal(-0.15, 0.4),
	}
}

func (r random) shock(t tails) float64 {
	if t.rate > 0 && r.chance(t.rate) {
		return t.factor * r.normal(t.skew, 1)
	}
	return r.NormFloat64()
}
