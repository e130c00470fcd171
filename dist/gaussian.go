package dist

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
)

const logSqrt2Pi = 0.91893853320467274178

// gaussian is the standard normal distribution.
type gaussian struct{}

func (gaussian) name() string                 { return "gaussian" }
func (gaussian) variance() float64            { return 1 }
func (gaussian) rand(rng *rand.Rand) float64  { return rng.NormFloat64() }
func (g gaussian) density(x float64) float64  { return math.Exp(g.logDensity(x)) }
func (gaussian) logDensity(x float64) float64 { return -x*x/2 - logSqrt2Pi }
func (gaussian) tailPoint(p float64) float64  { return -mathext.NormalQuantile(p) }
func (gaussian) reach(b float64) float64      { return 7 + clamp(3*b, 0, 5) }
func (gaussian) curvature(float64) float64    { return 1 }
func (gaussian) kinked() bool                 { return false }

func (gaussian) tail(x float64) float64 {
	if x < tableEnd {
		series, offset := tailSeries(x)
		return series.tail(offset)
	}
	return erfcTail(x)
}

func erfcTail(x float64) float64 { return math.Erfc(x/math.Sqrt2) / 2 }

func (g gaussian) logTail(x float64) float64 {
	if x < 35 {
		return math.Log(g.tail(x))
	}
	r := 1 / (x * x) // The asymptotic series of Mills's ratio.
	return g.logDensity(x) + math.Log((1-r*(1-3*r*(1-5*r*(1-7*r))))/x)
}

func (g gaussian) tailMoments(x float64) moments {
	var tail, density float64
	switch {
	case x < tableEnd:
		series, offset := tailSeries(x)
		tail, density = series.tail(offset), series.density(offset)
	case math.IsInf(x, 1):
		return moments{}
	default:
		tail, density = erfcTail(x), g.density(x)
	}
	return moments{tail, density, tail + x*density}
}

func (g gaussian) expMoments(b, low, high float64) (down2, down, mass, up, up2 float64) {
	tilted := func(t float64) float64 { return massBetween(g, low-t, high-t) }
	e := math.Exp(b * b / 2)
	e4 := e * e * e * e
	return e4 * tilted(-2*b), e * tilted(-b), tilted(0), e * tilted(b), e4 * tilted(2*b)
}

func (gaussian) sinhMoments(a, b float64) (mean, variance float64) {
	sinh, e := math.Sinh(a), math.Expm1(b*b)
	return sinh * math.Sqrt(1+e), e * (1 + e/2 + (1+e)*sinh*sinh)
}

// sweep takes the distant tails in a loop of their own, because a call in the main loop would push its sums out of
// their registers.
func (g gaussian) sweep(components []Component, z, side float64, want detail) tailSum {
	var sum tailSum
	for i := range components {
		c := &components[i]
		precision := 1 / c.Scale
		x := side * (c.Center - z) * precision
		distance := math.Abs(x)
		if !(distance < tableEnd) {
			sum.mass += c.Weight * clamp(x, 0, 1)
			continue
		}
		series, offset := tailSeries(distance)
		sum.mass += c.Weight * below(x, series.tail(offset))
		if want > massOnly {
			sum = sum.plusNormal(c.Weight*series.density(offset), x, precision)
		}
	}
	if want < farTails {
		return sum
	}
	for i := range components {
		c := &components[i]
		if x := side * (c.Center - z) * (1 / c.Scale); x <= -tableEnd && !math.IsInf(x, -1) {
			sum.mass += c.Weight * erfcTail(-x)
			sum = sum.plusNormal(c.Weight*g.density(x), x, 1/c.Scale)
		}
	}
	return sum
}

// plusNormal adds the derivatives of a normal component, given its weighted standard density at x.
func (s tailSum) plusNormal(density, x, precision float64) tailSum {
	d1 := density * precision
	d2 := d1 * precision
	return tailSum{s.mass, s.d1 + d1, s.d2 - d2*x, s.d3 + d2*precision*(x*x-1)}
}

// The normal tail comes from a table of Taylor series, which gives the density as well in a fraction of the time
// that math.Erfc takes. The tail's error is below 2e-16, and below 1e-11 of its value.
const (
	tableEnd     = 9
	tablePerUnit = 32
)

// taylor holds the coefficients of the normal tail around one point, and fills one cache line.
type taylor [8]float64

var tailTable = func() (table [tableEnd * tablePerUnit]taylor) {
	for i := range table {
		x := (float64(i) + 0.5) / tablePerUnit
		table[i][0] = erfcTail(x)
		// The nth derivative of the tail is (-1)ⁿ Heₙ₋₁(x) φ(x), with He the Hermite polynomials.
		factor, hermite, previous := gaussian{}.density(x), 1.0, 0.0
		for n := 1; n < len(table[i]); n++ {
			factor /= -float64(n)
			table[i][n] = factor * hermite
			hermite, previous = x*hermite-float64(n-1)*previous, hermite
		}
	}
	return table
}()

// tailSeries returns the series nearest to x in [0, tableEnd), and the offset of x from its point.
func tailSeries(x float64) (*taylor, float64) {
	i := int(x * tablePerUnit)
	return &tailTable[i], x - (float64(i)+0.5)/tablePerUnit
}

func (c *taylor) tail(d float64) float64 {
	d2 := d * d
	return c[0] + (c[1]*d + d2*(c[2]+c[3]*d) + d2*d2*(c[4]+c[5]*d+d2*(c[6]+c[7]*d)))
}

func (c *taylor) density(d float64) float64 {
	d2 := d * d
	return -(c[1] + 2*c[2]*d + d2*(3*c[3]+4*c[4]*d) + d2*d2*(5*c[5]+6*c[6]*d+7*c[7]*d2))
}
