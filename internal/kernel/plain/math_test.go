package plain

import (
	"math"
	"testing"
)

func tail(x float64) float64 { return math.Erfc(x/math.Sqrt2) / 2 }

func sin(turns float32) float32 {
	s, _ := sinCos(turns)
	return s
}

func cos(turns float32) float32 {
	_, c := sinCos(turns)
	return c
}

func TestFunctionsMatchFloat64(t *testing.T) {
	for _, c := range []struct {
		name      string
		got       func(float32) float32
		want      func(float64) float64
		low, high float64
		floor     float64 // the size of value below which the error is absolute
	}{
		{"exp", exp, math.Exp, -87, 87, 0},
		{"log", log, math.Log, 1e-30, 10, 1},
		{"log1p", log1p, math.Log1p, -0.5, 1, 0},
		{"sigmoid", sigmoid, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }, -800, 800, 1e-9},
		{"mills", mills, func(x float64) float64 { return tail(x) * sqrt2Pi * math.Exp(x*x/2) }, 0, 35, 0},
		{"sin", sin, func(x float64) float64 { return math.Sin(2 * math.Pi * x) }, -50, 50, 2},
		{"cos", cos, func(x float64) float64 { return math.Cos(2 * math.Pi * x) }, -50, 50, 2},
	} {
		for i := range 10007 {
			x := float32(c.low + (c.high-c.low)*float64(i)/10006)
			got, want := float64(c.got(x)), c.want(float64(x))
			if !(math.Abs(got-want) <= 1e-6*max(math.Abs(want), c.floor)) {
				t.Fatalf("%s(%g) = %g, want %g", c.name, x, got, want)
			}
		}
	}
}

func TestCellsMatchTheirDistributionFunctions(t *testing.T) {
	inf := math.Inf(1)
	for name, c := range map[string]struct {
		cell func(logLike, byCenter, byScale, center, scale []Vec, low, high *Vec)
		tail func(float64) float64 // for x ≥ 0
	}{
		"gaussian": {GaussianCell, tail},
		"laplace":  {LaplaceCell, func(x float64) float64 { return math.Exp(-x) / 2 }},
	} {
		for _, cell := range [][2]float64{
			{-1, 2}, {0.5, 0.75}, {1, 1.0009765625}, {-15, -14}, {12, inf}, {-inf, -3}, {-inf, 2}, {-inf, inf},
		} {
			truth := func(center, logScale float64) float64 {
				a, b := (cell[0]-center)/math.Exp(logScale), (cell[1]-center)/math.Exp(logScale)
				if b < 0 {
					a, b = -b, -a
				}
				mass := c.tail(a) - c.tail(b)
				if a < 0 {
					mass = 1 - c.tail(-a) - c.tail(b)
				}
				if width := cell[1] - cell[0]; width < inf {
					mass /= width
				}
				return math.Log(mass)
			}
			const center, logScale, h = 0.25, -0.5, 1e-5
			out := make([]Vec, 3)
			scale := []Vec{{float32(math.Exp(logScale))}}
			c.cell(out[:1], out[1:], out[2:], []Vec{{center}}, scale, &Vec{float32(cell[0])}, &Vec{float32(cell[1])})
			for i, want := range []float64{
				truth(center, logScale),
				(truth(center+h, logScale) - truth(center-h, logScale)) / (2 * h),
				(truth(center, logScale+h) - truth(center, logScale-h)) / (2 * h),
			} {
				if got := float64(out[i][0]); !(math.Abs(got-want) <= 1e-4*(1+math.Abs(want))) {
					t.Errorf("%s %v: output %d is %g, want %g", name, cell, i, got, want)
				}
			}
		}
	}
}

func TestNoiseHasTheStatedMoments(t *testing.T) {
	const features = 4000
	var noise Noise
	for i := range noise {
		noise[i] = uint32(i) * 0x51ed270b
	}
	moments := func(x []Vec) (mean, square float64) {
		for k := range x {
			for _, v := range x[k] {
				mean, square = mean+float64(v)/(features*Lanes), square+float64(v*v)/(features*Lanes)
			}
		}
		return mean, square
	}
	x, slope := make([]Vec, features), make([]Vec, features)
	Jitter(x, &noise, 2)
	if mean, square := moments(x); math.Abs(mean) > 0.02 || math.Abs(square-4) > 0.05 {
		t.Errorf("jitter has mean %g and variance %g, want 0 and 4", mean, square)
	}
	Fill(x, 1)
	Dropout(x, slope, &noise, 0.25, 1)
	if kept, _ := moments(x); math.Abs(kept-0.75) > 0.005 {
		t.Errorf("dropout kept %g, want 0.75", kept)
	}
}
