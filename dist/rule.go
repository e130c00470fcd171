package dist

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"
)

const ruleSize = 8

// rule is a Gaussian quadrature rule on [0, 1], with ascending nodes and weights that sum to 1.
type rule struct{ nodes, weights []float64 }

// legendre is exact for polynomials of degree 15. Over a small part of a panel, shortLegendre does as well.
var legendre, shortLegendre = newLegendre(ruleSize), newLegendre(3)

func newLegendre(n int) rule {
	r := rule{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(r.nodes, r.weights, 0, 1)
	for i, x := range r.nodes {
		r.nodes[i] = 1 - x // gonum's descend
	}
	return r
}

// gram returns the rule that stands in for the mean over the midpoints of n equal cells, n > 2 ruleSize, as legendre
// does for an integral. Beyond the table, it approaches legendre along a line in 1/n², to within 1e-8.
func gram(n float64) (nodes, weights [ruleSize]float64) {
	last := &gramTable()[int(min(n, gramTableEnd))]
	share := min(gramTableEnd*gramTableEnd/(n*n), 1)
	for i := range ruleSize {
		nodes[i] = legendre.nodes[i] + share*(last.nodes[i]-legendre.nodes[i])
		weights[i] = legendre.weights[i] + share*(last.weights[i]-legendre.weights[i])
	}
	return nodes, weights
}

const gramTableEnd = 256

var gramTable = sync.OnceValue(func() []struct{ nodes, weights [ruleSize]float64 } {
	table := make([]struct{ nodes, weights [ruleSize]float64 }, gramTableEnd+1)
	for n := 2*ruleSize + 1; n < len(table); n++ {
		table[n].nodes, table[n].weights = solveGram(float64(n))
	}
	return table
})

// solveGram finds the nodes, which are the roots of a Gram (discrete Chebyshev) polynomial, by Newton's method from
// Legendre's.
func solveGram(n float64) (nodes, weights [ruleSize]float64) {
	var beta [ruleSize]float64 // The monic polynomials obey pⱼ₊₁ = x pⱼ - βⱼ pⱼ₋₁ on [-½, ½].
	norm := 1.0
	for i := 1; i < ruleSize; i++ {
		j := float64(i)
		beta[i] = j * j * (1 - j*j/(n*n)) / (4 * (4*j*j - 1))
		norm *= beta[i]
	}
	for i := range ruleSize / 2 {
		x, weight := legendre.nodes[i]-0.5, 0.0
		for step := 1.0; math.Abs(step) > 1e-13; x -= step {
			p := 1.0
			slope := 0.0
			pBefore := 0.0
			slopeBefore := 0.0
			for _, b := range beta {
				p, slope, pBefore, slopeBefore = x*p-b*pBefore, p+x*slope-b*slopeBefore, p, slope
			}
			step = p / slope
			weight = norm / (pBefore * slope)
		}
		mirror := ruleSize - 1 - i
		nodes[i] = 0.5 + x
		nodes[mirror] = 0.5 - x
		weights[i] = weight
		weights[mirror] = weight
	}
	return nodes, weights
}

// latentRule visits latent points, each with a mass, that integrate a function against one component's density over a
// finite interval. The function must be smooth there, and grow no faster than exp(2 rate z).
func latentRule(s shape, c *Component, from, to, rate float64, visit func(z, mass float64)) {
	if s.kinked() && from < c.Center && c.Center < to {
		latentRule(s, c, from, c.Center, rate, visit)
		from = c.Center
	}
	const maxPanels = 1 << 10
	panels := math.Ceil(min((to-from)*max(1/c.Scale, rate), maxPanels))
	if !(panels > 0) {
		return
	}
	width := (to - from) / panels
	for panel := range int(panels) {
		for i, x := range legendre.nodes {
			z := from + width*(float64(panel)+x)
			visit(z, width*legendre.weights[i]*s.density(c.standard(z))/c.Scale)
		}
	}
}
