package plain

import (
	"math"
	"testing"
)

func TestFunctions64MatchPackageMath(t *testing.T) {
	normalTail := func(x float64) float64 { tail, _ := normalAt(x); return tail }
	// The asymptotic series, which is exact to float64 beyond 200.
	series := func(x float64) float64 { r := 1 / (x * x); return (1 - r*(1-3*r*(1-5*r))) / (x * sqrt2Pi) }
	for _, c := range []struct {
		name                 string
		got, want            func(float64) float64
		low, high, tolerance float64
	}{
		{"exp64", exp64, math.Exp, -expLimit, expLimit, 5e-16},
		{"exp64", exp64, func(float64) float64 { return 0 }, -1e6, -709, 0},
		{"expm1", expm1, math.Expm1, -50, 50, 7e-16},
		{"expm1", expm1, math.Expm1, -1e-9, 1e-9, 5e-16},
		{"sinh", sinh, math.Sinh, -30, 30, 1e-15},
		{"sinh", sinh, math.Sinh, -1e-9, 1e-9, 5e-16},
		{"asinh", asinh, math.Asinh, -30, 30, 1e-15},
		{"asinh", asinh, math.Asinh, -1e-9, 1e-9, 5e-16},
		{"asinh", asinh, math.Asinh, 1e3, 1e150, 5e-16},
		{"tail", normalTail, tail, 0, 1, 1e-15},
		{"tail", normalTail, tail, 1, 37, 4e-13}, // Both round x² before they exponentiate it.
		{"scaledTail", scaledTail, series, 200, 1e4, 3e-15},
		{"scaledTail", scaledTail, series, 1e4, far, 5e-15},
	} {
		for i := range 10007 {
			x := c.low + (c.high-c.low)*float64(i)/10006
			if got, want := c.got(x), c.want(x); !(math.Abs(got-want) <= c.tolerance*math.Abs(want)) {
				t.Errorf("%s(%g) = %g, want %g", c.name, x, got, want)
				break
			}
		}
	}
}

// The truth is Simpson's rule, on panels that have the Laplace kernel's corner at an end.
func TestMixtureKernelsMatchQuadrature(t *testing.T) {
	const weight, center, scale, origin, gain = 0.7, 0.5, 0.25, 0.2, 0.6
	for name, c := range map[string]struct {
		density func(x float64) float64
		moments func(weight, center, scale []Vec64, low, high, origin float64, mass, first, second *Vec64)
		tilted  func(weight, center, scale []Vec64, low, high, origin, rate float64, sum *Vec64)
		sinh    func(weight, center, scale []Vec64, gain, origin float64, first, second *Vec64)
	}{
		"normal": {func(x float64) float64 { return math.Exp(-x*x/2) / sqrt2Pi }, NormalMoments, NormalTilted, NormalSinh},
		"laplace": {
			func(x float64) float64 { return math.Exp(-math.Abs(x)) / 2 }, LaplaceMoments, LaplaceTilted, LaplaceSinh,
		},
	} {
		check := func(what string, got Vec64, low, high float64, f func(z float64) float64) {
			const width = 1. / (1 << 13)
			at := func(z float64) float64 { return f(z) * weight * c.density((z-center)/scale) / scale }
			var want float64
			for z := low; z < high; z += width {
				want += width * (at(z) + 4*at(z+width/2) + at(z+width)) / 6
			}
			if !(math.Abs(got[0]-want) <= 1e-9*math.Abs(want)) {
				t.Errorf("%s from %g to %g: %s is %g, want %g", name, low, high, what, got[0], want)
			}
		}
		w, m, s := []Vec64{{weight}}, []Vec64{{center}}, []Vec64{{scale}}
		for _, ends := range [][2]float64{{-1, 2}, {0.5, 0.75}, {-6, -5}, {7, 9}} {
			low, high := ends[0], ends[1]
			var sums [3]Vec64
			c.moments(w, m, s, low, high, origin, &sums[0], &sums[1], &sums[2])
			for n, sum := range sums {
				check("a moment", sum, low, high, func(z float64) float64 { return math.Pow(z-origin, float64(n)) })
			}
			for _, rate := range []float64{0, -1, 1 / scale, 30} {
				var sum Vec64
				c.tilted(w, m, s, low, high, origin, rate, &sum)
				check("a tilted mass", sum, low, high, func(z float64) float64 { return math.Exp(rate * (z - origin)) })
			}
		}
		var sums [2]Vec64
		c.sinh(w, m, s, gain, origin, &sums[0], &sums[1])
		for n, sum := range sums {
			check(
				"a moment of sinh",
				sum,
				-12,
				12,
				func(z float64) float64 { return math.Pow(math.Sinh(gain*z)-origin, float64(n+1)) },
			)
		}
	}
}

func TestPointsInvertTheTails(t *testing.T) {
	for p := 0.5; p > 0x1p-54; p *= 0.99 {
		normal, laplace := []Vec64{{p, 1 - p}}, []Vec64{{p, 1 - p}}
		NormalPoints(normal)
		LaplacePoints(laplace)
		for i, want := range []float64{p, max(1-(1-p), 0x1p-54)} {
			side := float64(2*i - 1)
			for _, got := range []float64{tail(side * normal[0][i]), math.Exp(-side*laplace[0][i]) / 2} {
				if !(math.Abs(got-want) <= 3e-11*want) {
					t.Fatalf("the point for a tail of %g has one of %g", want, got)
				}
			}
		}
	}
}
