// Package example generates tables: the classic problems of mixture density networks, and the records of everyday work
// that the manual uses.
package example

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mixden/mixden/table"
)

// A Problem draws causes uniformly, and records their effects with noise. In an
// inverse problem the effects are the inputs, and the causes are to be predicted.
type Problem struct {
	Name, Summary   string
	Inputs, Targets []string
	// Rows is the size that shows the problem well.
	Rows int

	Inverse bool
	// Cause maps uniform numbers from [0, 1), one for each cause, to the causes, in place.
	Cause  func(u []float64)
	Effect func(cause []float64) []float64
	// Noise is its standard deviation or, if Uniform is set, its half-width.
	Noise   float64
	Uniform bool
}

// Problems lists the problems; the first is the default.
var Problems = []*Problem{
	{
		Name: "inverted-sine", Summary: "x = t + 0.3 sin 2πt + noise; near x = 0.5, three values of t fit (Bishop 1994)",
		Inputs: []string{"x"}, Targets: []string{"t"}, Rows: 1000, Inverse: true, Noise: 0.05, Uniform: true,
		Cause:  func([]float64) {},
		Effect: func(t []float64) []float64 { return []float64{t[0] + 0.3*math.Sin(2*math.Pi*t[0])} },
	},
	{
		Name: "robot-arm", Summary: "the joint angles that put a two-link arm's hand at (x, y), with the elbow either way",
		Inputs: []string{"x", "y"}, Targets: []string{"shoulder", "elbow"}, Rows: 5000, Inverse: true, Noise: 0.002,
		Cause: func(u []float64) { u[0], u[1] = math.Pi*u[0], 5*(u[1]-0.5) },
		Effect: func(angle []float64) []float64 {
			const upper, fore = 0.6, 0.4 // the arm's length is 1
			shoulder, hand := angle[0], angle[0]+angle[1]
			return []float64{upper*math.Cos(shoulder) + fore*math.Cos(hand), upper*math.Sin(shoulder) + fore*math.Sin(hand)}
		},
	},
	{
		Name: "saddle", Summary: "the points (x, y) of the saddle z = x² - y² at height z: two arcs of a hyperbola",
		Inputs: []string{"z"}, Targets: []string{"x", "y"}, Rows: 5000, Inverse: true, Noise: 0.05,
		Cause:  func(u []float64) { u[0], u[1] = 2*u[0]-1, 2*u[1]-1 },
		Effect: func(p []float64) []float64 { return []float64{p[0]*p[0] - p[1]*p[1]} },
	},
	{
		Name: "cubic-gap", Summary: "y = x³ + noise, seen for x from -4 to 4 but never between -1.5 and 1.5",
		Inputs: []string{"x"}, Targets: []string{"y"}, Rows: 400, Noise: 3,
		Cause:  func(u []float64) { u[0] = 5*(u[0]-0.5) + math.Copysign(1.5, u[0]-0.5) },
		Effect: func(x []float64) []float64 { return []float64{x[0] * x[0] * x[0]} },
	},
}

// Names returns the problems' names.
func Names() (names []string) {
	for _, p := range Problems {
		names = append(names, p.Name)
	}
	return names
}

// Named returns a problem by its name.
func Named(name string) (*Problem, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return Problems[i], nil
	}
	return nil, fmt.Errorf("there is no classic problem %q; choose from %s", name, strings.Join(Names(), ", "))
}

// Draw returns random causes.
func (p *Problem) Draw(rng *rand.Rand) []float64 {
	cause := make([]float64, len(p.Inputs))
	if p.Inverse {
		cause = make([]float64, len(p.Targets))
	}
	for i := range cause {
		cause[i] = rng.Float64()
	}
	p.Cause(cause)
	return cause
}

// Table returns rows of the problem: its inputs, then its targets.
func (p *Problem) Table(rows int, seed uint64) (*table.Table, error) {
	rng := rand.New(rand.NewPCG(seed, 0))
	values := make([][]float64, rows)
	for row := range values {
		cause := p.Draw(rng)
		effect := p.Effect(cause)
		for i := range effect {
			if p.Uniform {
				effect[i] += p.Noise * (2*rng.Float64() - 1)
			} else {
				effect[i] += p.Noise * rng.NormFloat64()
			}
		}
		if values[row] = slices.Concat(cause, effect); p.Inverse {
			values[row] = slices.Concat(effect, cause)
		}
	}
	return table.FromRows(slices.Concat(p.Inputs, p.Targets), values)
}
