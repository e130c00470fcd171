package laplace

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
)

func square(x float64) float64 { return x * x }

func TestUnivariateClosedForms(t *testing.T) {
	for name, c := range map[string]struct {
		logProb         func(float64) float64
		start, mode, sd float64
	}{
		"narrow":           {func(x float64) float64 { return -square((x-3e-9)/1e-9) / 2 }, 1, 3e-9, 1e-9},
		"wide":             {func(x float64) float64 { return -square((x-3e9)/1e9) / 2 }, 0, 3e9, 1e9},
		"far from zero":    {func(x float64) float64 { return -square((x-1e9)/50) / 2 }, 0, 1e9, 50},
		"large constant":   {func(x float64) float64 { return -1e7 - x*x/2 }, 5, 0, 1},
		"gamma":            {func(x float64) float64 { return 4*math.Log(x) - 2*x }, 1000, 2, 1},
		"beta":             {func(x float64) float64 { return 2*math.Log(x) + 2*math.Log(1-x) }, 1e-9, 0.5, 0.25},
		"cauchy, far out":  {func(x float64) float64 { return -math.Log1p(x * x) }, 1e4, 0, math.Sqrt(0.5)},
		"straight tails":   {func(x float64) float64 { return -math.Log(math.Cosh(x)) }, 300, 0, 1},
		"between two tops": {func(x float64) float64 { return -square(x*x - 1) }, 0, 1, math.Sqrt(0.125)},
	} {
		q, logNormalizer, err := Univariate(c.logProb, c.start)
		want := c.logProb(c.mode) + math.Log(c.sd*math.Sqrt(2*math.Pi))
		if err != nil || math.Abs(math.Abs(q.Mu)-c.mode) > 1e-4*c.sd || math.Abs(q.Sigma/c.sd-1) > 1e-4 ||
			math.Abs(logNormalizer-want) > 1e-4 {
			t.Errorf("%s: got %+v, %g, %v; want mode %g, sd %g, %g", name, q, logNormalizer, err, c.mode, c.sd, want)
		}
	}
}

func TestExactForAGaussian(t *testing.T) {
	const d, constant = 12, 7.0
	mean, covariance := make([]float64, d), mat.NewSymDense(d, nil)
	sd := func(i int) float64 { return math.Pow(10, float64(i%5-2)) }
	for i := range d {
		mean[i] = float64(i) * sd(i)
		for j := range i + 1 {
			covariance.SetSym(i, j, sd(i)*sd(j)*math.Pow(0.999, float64(i-j)))
		}
	}
	truth, _ := distmv.NewNormal(mean, covariance, nil)
	for _, grad := range []func(grad, x []float64){nil, func(grad, x []float64) { truth.ScoreInput(grad, x) }} {
		density := Density{func(x []float64) float64 { return truth.LogProb(x) + constant }, grad}
		for name, run := range map[string]func() (*Approximation, error){
			"Approximate": func() (*Approximation, error) { return Approximate(density, make([]float64, d)) },
			"At":          func() (*Approximation, error) { return At(density, mean) },
		} {
			q, err := run()
			if err != nil {
				t.Fatal(name, err)
			}
			if divergence := (distmv.KullbackLeibler{}).DistNormal(
				q.Normal,
				truth,
			); divergence > 1e-8 ||
				math.Abs(q.LogNormalizer-constant) > 1e-5 {
				t.Errorf("%s: divergence %g, log normaliser %g", name, divergence, q.LogNormalizer)
			}
		}
	}
}

func TestFollowsACurvedRidge(t *testing.T) {
	q, err := Approximate(Density{LogProb: func(x []float64) float64 {
		return -100*square(x[1]-x[0]*x[0]) - square(1-x[0])
	}}, []float64{-1.2, 1})
	if err != nil {
		t.Fatal(err)
	}
	if want := math.Log(math.Pi / 10); math.Abs(q.LogNormalizer-want) > 1e-3 || math.Abs(q.Mean(nil)[0]-1) > 1e-3 {
		t.Errorf("mode %g, log normaliser %g; want [1 1], %g", q.Mean(nil), q.LogNormalizer, want)
	}
}

func TestNoMaximum(t *testing.T) {
	for name, logProb := range map[string]func(x, y float64) float64{
		"saddle":     func(x, y float64) float64 { return x*x - y*y },
		"minimum":    func(x, y float64) float64 { return x*x + y*y },
		"constant":   func(_, _ float64) float64 { return 1 },
		"slope":      func(x, y float64) float64 { return x - y*y },
		"ridge":      func(x, y float64) float64 { return -(x - y) * (x - y) },
		"asymptote":  func(x, y float64) float64 { return -math.Exp(-x) - y*y },
		"flat top":   func(x, y float64) float64 { return -x*x*x*x - y*y },
		"kink":       func(x, y float64) float64 { return -math.Abs(x) - y*y },
		"inflection": func(x, y float64) float64 { return x*x*x - y*y },
		"edge":       func(x, y float64) float64 { return -square(math.Sqrt(x+1)) - y*y },
	} {
		density := Density{LogProb: func(x []float64) float64 { return logProb(x[0], x[1]) }}
		for _, find := range []func(Density, []float64) (*Approximation, error){Approximate, At} {
			for _, start := range [][]float64{{0, 0}, {0.3, 0.7}} {
				if q, err := find(density, start); !errors.Is(err, ErrNoMaximum) {
					t.Errorf("%s from %g: got %v, %v", name, start, q, err)
				}
			}
		}
	}
}

func TestBadArguments(t *testing.T) {
	peak := Density{LogProb: func(x []float64) float64 { return math.Log(1 - x[0]*x[0]) }}
	for _, start := range [][]float64{nil, {2}, {1}, {math.NaN()}} {
		if _, err := Approximate(peak, start); err == nil {
			t.Errorf("no error from %g", start)
		}
	}
	if _, _, err := Univariate(nil, 0); err == nil {
		t.Error("no error without a log-density")
	}
}
