package dist

import (
	"math"
	"math/rand/v2"
)

// laplace is the distribution with density exp(-|x|)/2.
type laplace struct{}

func (laplace) name() string                 { return "laplace" }
func (laplace) variance() float64            { return 2 }
func (laplace) rand(rng *rand.Rand) float64  { return rng.ExpFloat64() - rng.ExpFloat64() }
func (l laplace) density(x float64) float64  { return l.tail(math.Abs(x)) }
func (laplace) logDensity(x float64) float64 { return -math.Abs(x) - math.Ln2 }
func (laplace) tail(x float64) float64       { return math.Exp(-x) / 2 }
func (l laplace) logTail(x float64) float64  { return l.logDensity(x) }
func (laplace) tailPoint(p float64) float64  { return -math.Log(2 * p) }
func (laplace) reach(b float64) float64      { return 30 / max(1-3*b, 0.3) }
func (laplace) curvature(x float64) float64  { return 1 / max(math.Abs(x), 1e-3) }
func (laplace) kinked() bool                 { return true }

func (l laplace) tailMoments(x float64) moments {
	tail := l.tail(x)
	if tail == 0 {
		return moments{}
	}
	return moments{tail, tail * (x + 1), tail * (x*(x+2) + 2)}
}

func (laplace) expMoments(b, low, high float64) (down2, down, mass, up, up2 float64) {
	tilted := func(t float64) float64 {
		return (expIntegral(t+1, low, min(high, 0)) + expIntegral(t-1, max(low, 0), high)) / 2
	}
	return tilted(-2 * b), tilted(-b), tilted(0), tilted(b), tilted(2 * b)
}

// expIntegral integrates exp(rate x) from low to high, or returns 0 if they are out of order.
func expIntegral(rate, low, high float64) float64 {
	switch {
	case low >= high:
		return 0
	case rate == 0:
		return high - low
	}
	steepness := math.Abs(rate)
	return math.Exp(max(rate*low, rate*high)) * -math.Expm1(-steepness*(high-low)) / steepness
}

func (laplace) sinhMoments(a, b float64) (mean, variance float64) {
	sinh, b2 := math.Sinh(a), b*b
	cosh := 1 / (1 - b2) // E[cosh bX]
	odd, even := 2*b2, b2*b2*(5-2*b2)*cosh*cosh
	return sinh * cosh, (odd + sinh*sinh*(odd+even)) / (1 - 4*b2)
}

func (l laplace) sweep(components []Component, z, side float64, want detail) tailSum {
	const negligible = 43 // where the tail is as thin as a Gaussian's at tableEnd
	var mass, d1, d2, d3 float64
	for i := range components {
		c := &components[i]
		precision := 1 / c.Scale
		x := side * (c.Center - z) * precision
		var tail float64
		if distance := math.Abs(x); want == farTails || !(distance > negligible) {
			tail = l.tail(distance)
		}
		mass += c.Weight * below(x, tail)
		density := tail * c.Weight * precision
		d1 += density
		d2 -= math.Copysign(density*precision, x)
		d3 += density * precision * precision
	}
	return tailSum{mass, d1, d2, d3}
}
