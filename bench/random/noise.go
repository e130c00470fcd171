package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// A distribution is the truth about one row, or a prediction for it.
type distribution interface {
	Quantile(p float64) float64
	Mean() float64
	StdDev() float64
}

// A law is a distribution that can also be drawn from and fitted.
type law interface {
	distribution
	Rand() float64
	LogProb(y float64) float64
}

// parameters are those of one row's law. The location and the odds are linear in the inputs, if the problem is.
type parameters [3]float64

const (
	location = iota
	spread   // a logarithm
	odds     // of a zero, a logarithm
)

// A noise is a family of laws.
type noise struct {
	name string
	// typical draws the parameters of an average row, and the spread of the location among rows.
	typical func(rng *rand.Rand) (p parameters, effect float64)
	law     func(p parameters, source rand.Source) law
	// hasZeros says that the odds count, and censored that a study ends before most rows do.
	hasZeros, censored bool
}

func between(rng *rand.Rand, low, high float64) float64 { return low + (high-low)*rng.Float64() }

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func additive(rng *rand.Rand) (parameters, float64) {
	return parameters{between(rng, -20, 100), between(rng, -2, 2)}, between(rng, 1, 10)
}

var noises = []noise{
	{name: "gaussian", typical: additive, law: func(p parameters, source rand.Source) law {
		return distuv.Normal{Mu: p[location], Sigma: math.Exp(p[spread]), Src: source}
	}},
	{name: "heavy", typical: additive, law: func(p parameters, source rand.Source) law {
		return distuv.StudentsT{Mu: p[location], Sigma: math.Exp(p[spread]), Nu: 4, Src: source}
	}},
	{name: "log-normal", typical: positive(-1.5, 0), law: func(p parameters, source rand.Source) law {
		return distuv.LogNormal{Mu: p[location], Sigma: math.Exp(p[spread]), Src: source}
	}},
	{name: "gamma", typical: positive(0, 2.5), law: func(p parameters, source rand.Source) law {
		return distuv.Gamma{Alpha: math.Exp(p[spread]), Beta: math.Exp(p[spread] - p[location]), Src: source}
	}},
	{name: "counts", law: newCounts, typical: func(rng *rand.Rand) (parameters, float64) {
		return parameters{between(rng, -0.5, 4), between(rng, -6, 0)}, between(rng, 0.2, 0.8)
	}},
	{name: "zeros", typical: positive(-1, 0), law: newHurdle, hasZeros: true},
	{name: "bounded", law: newShare, typical: func(rng *rand.Rand) (parameters, float64) {
		return parameters{between(rng, -1.5, 1.5), between(rng, 2, 4)}, between(rng, 0.3, 0.9)
	}},
	{name: "censored", typical: positive(0, 1), censored: true, law: func(p parameters, source rand.Source) law {
		return distuv.Weibull{Lambda: math.Exp(p[location]), K: math.Exp(p[spread]), Src: source}
	}},
}

// positive is for laws whose location is a logarithm, with a spread between two values.
func positive(low, high float64) func(*rand.Rand) (parameters, float64) {
	return func(rng *rand.Rand) (parameters, float64) {
		return parameters{between(rng, 1, 7), between(rng, low, high), between(rng, -1.5, 1.5)}, between(rng, 0.2, 0.8)
	}
}

func newShare(p parameters, source rand.Source) law {
	precision := math.Exp(p[spread])
	mean := min(max(logistic(p[location]), 0.02), 0.98)
	return share{distuv.Beta{Alpha: mean * precision, Beta: (1 - mean) * precision, Src: source}}
}

// A share is a beta variable that rounding never puts on 0 or 1.
type share struct{ distuv.Beta }

func (s share) Rand() float64 { return min(max(s.Beta.Rand(), 1e-9), 1-1e-9) }

// counts is the negative binomial distribution.
type counts struct {
	mean, size float64
	source     rand.Source
}

func newCounts(p parameters, source rand.Source) law {
	return counts{math.Exp(min(p[location], 12)), math.Exp(min(max(-p[spread], -5), 12)), source}
}

func (c counts) Mean() float64 { return c.mean }

func (c counts) StdDev() float64 { return math.Sqrt(c.mean + c.mean*c.mean/c.size) }

func (c counts) Rand() float64 {
	rate := distuv.Gamma{Alpha: c.size, Beta: c.size / c.mean, Src: c.source}.Rand()
	return distuv.Poisson{Lambda: rate, Src: c.source}.Rand()
}

func (c counts) LogProb(y float64) float64 {
	top, _ := math.Lgamma(y + c.size)
	bottom, _ := math.Lgamma(c.size)
	factorial, _ := math.Lgamma(y + 1)
	return top - bottom - factorial + y*math.Log(c.mean/(c.mean+c.size)) - c.size*math.Log1p(c.mean/c.size)
}

func (c counts) Quantile(p float64) float64 {
	var y float64
	for p -= math.Exp(c.LogProb(0)); p > 0; p -= math.Exp(c.LogProb(y)) {
		y++
	}
	return y
}

// A hurdle is 0, or else log-normal.
type hurdle struct {
	zeros    float64
	positive distuv.LogNormal
}

func newHurdle(p parameters, source rand.Source) law {
	return hurdle{logistic(p[odds]), distuv.LogNormal{Mu: p[location], Sigma: math.Exp(p[spread]), Src: source}}
}

func (h hurdle) Mean() float64 { return (1 - h.zeros) * h.positive.Mean() }

func (h hurdle) StdDev() float64 {
	return math.Sqrt((1 - h.zeros) * (h.positive.Variance() + h.zeros*h.positive.Mean()*h.positive.Mean()))
}

func (h hurdle) Rand() float64 { return h.Quantile(rand.New(h.positive.Src).Float64()) }

func (h hurdle) LogProb(y float64) float64 {
	if y == 0 {
		return math.Log(h.zeros)
	}
	return math.Log1p(-h.zeros) + h.positive.LogProb(y)
}

func (h hurdle) Quantile(p float64) float64 {
	if p <= h.zeros {
		return 0
	}
	return h.positive.Quantile((p - h.zeros) / (1 - h.zeros))
}
