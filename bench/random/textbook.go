package main

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat/distuv"
)

// A textbook model is the regression that a statistician would fit who was told the family of the noise: linear in
// every input, by maximum likelihood. It shares no code with mixden.
type textbook struct {
	*problem
	// coefficients has the spread, then those of the location, then those of the odds.
	coefficients []float64
	columns      int
}

// design returns a row's intercept, its numbers and its levels but the first.
func (p *problem) design(r row) []float64 {
	columns := []float64{1}
	for j, x := range r.inputs {
		if j >= p.categories {
			columns = append(columns, x)
			continue
		}
		var hot [levels]float64
		hot[int(x)] = 1
		columns = append(columns, hot[1:]...)
	}
	return columns
}

func (t *textbook) parameters(coefficients, design []float64) parameters {
	return parameters{
		location: floats.Dot(coefficients[1:][:t.columns], design),
		spread:   min(max(coefficients[0], -10), 10),
		odds:     min(max(floats.Dot(coefficients[1+t.columns:], design), -20), 20),
	}
}

func (t *textbook) logLikelihood(p parameters, r row) float64 {
	law := t.noise.law(p, nil)
	if r.censored {
		return law.(distuv.Weibull).LogSurvival(r.y)
	}
	return law.LogProb(r.y)
}

// fitTextbook starts from the truth's average, which only spares it a search.
func fitTextbook(p *problem) *textbook {
	var designs [][]float64
	var average parameters
	for _, r := range p.train {
		designs = append(designs, p.design(r))
		floats.AddScaled(average[:], 1/float64(len(p.train)), r.truth[:])
	}
	t := &textbook{problem: p, columns: len(designs[0])}
	start := make([]float64, 1+2*t.columns)
	start[0] = average[spread]
	start[1] = average[location]

	loss := func(x []float64) (sum float64) {
		for i, r := range p.train {
			sum -= t.logLikelihood(t.parameters(x, designs[i]), r) / float64(len(p.train))
		}
		if math.IsNaN(sum) || math.IsInf(sum, 0) {
			return math.MaxFloat32
		}
		return sum
	}
	gradient := func(gradient, x []float64) {
		clear(gradient)
		for i, r := range p.train {
			slopes := t.slopes(t.parameters(x, designs[i]), r)
			gradient[0] += slopes[spread]
			floats.AddScaled(gradient[1:][:t.columns], slopes[location], designs[i])
			floats.AddScaled(gradient[1+t.columns:], slopes[odds], designs[i])
		}
		floats.Scale(-1/float64(len(p.train)), gradient)
	}
	// A line search that fails at the top still leaves the best point.
	settings := &optimize.Settings{GradientThreshold: 1e-5, MajorIterations: 300}
	result, _ := optimize.Minimize(optimize.Problem{Func: loss, Grad: gradient}, start, settings, &optimize.BFGS{})
	t.coefficients = result.X
	return t
}

// slopes returns the gradient of a row's log-likelihood, by central differences.
func (t *textbook) slopes(p parameters, r row) (slopes parameters) {
	const step = 1e-5
	for j := range p {
		if j == odds && !t.noise.hasZeros {
			continue
		}
		above, below := p, p
		above[j] += step
		below[j] -= step
		slopes[j] = (t.logLikelihood(above, r) - t.logLikelihood(below, r)) / (2 * step)
	}
	return slopes
}

func (t *textbook) predict(r row) distribution {
	return t.noise.law(t.parameters(t.coefficients, t.design(r)), nil)
}
