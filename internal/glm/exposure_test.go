package glm

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
)

func TestTheMeanIsProportionalToTheExposure(t *testing.T) {
	events := func(rng *rand.Rand, mean float64) float64 { return distuv.Poisson{Lambda: mean, Src: rng}.Rand() }
	amounts := &dist.Transform{Spread: 100, Min: new(0.0)}
	for name, c := range map[string]struct {
		transform *dist.Transform
		draw      func(rng *rand.Rand, x, exposure float64) float64
		// At x = 0 and an exposure of 4:
		mean, sd, zero float64
	}{
		"poisson regression": {
			&dist.Transform{Spread: 1, Step: 1, Min: new(0.0)},
			func(rng *rand.Rand, x, exposure float64) float64 { return events(rng, 0.5*exposure*math.Exp(x)) },
			2, math.Sqrt2, math.Exp(-2),
		},
		"compound poisson-gamma regression": {
			amounts,
			func(rng *rand.Rand, x, exposure float64) (sum float64) {
				for range int(events(rng, 0.5*exposure*math.Exp(x))) {
					sum += 100 * rng.ExpFloat64()
				}
				return sum
			},
			200, 200, math.Exp(-2),
		},
		"gamma regression": {
			amounts,
			func(rng *rand.Rand, x, exposure float64) float64 {
				return distuv.Gamma{Alpha: 25 * exposure, Beta: 0.25 / math.Exp(x), Src: rng}.Rand()
			},
			400, 40, 0,
		},
		"regression with normal noise": {
			&dist.Transform{Spread: 100},
			func(rng *rand.Rand, x, exposure float64) float64 {
				return exposure*(50+100*x) + 30*math.Sqrt(exposure)*rng.NormFloat64()
			},
			200, 60, 0,
		},
	} {
		p := generate(2500, 2, func(rng *rand.Rand, x []float32) (float64, float64) {
			x[1] = 0.05 + 2*rng.Float32()
			return c.transform.Cell(c.draw(rng, 0.5*float64(x[0]), float64(x[1])))
		})
		p.Transform = c.transform
		p.Exposure = new(1)
		m := fit(t, p)
		if m.Name() != name {
			t.Errorf("%s: got a %s", name, m.Name())
		}
		got := predict(m, c.transform, 0, 4)
		near(t, name+": mean", got.Mean(), c.mean, 0.08*c.mean)
		near(t, name+": sd", got.StdDev(), c.sd, 0.12*c.sd)
		near(t, name+": chance of 0", got.CDF(0), c.zero, 0.025)
		for _, exposure := range []float32{0, 0.01, 1000} {
			want := got.Mean() * float64(exposure) / 4
			near(t, name+": a mean in proportion", predict(m, c.transform, 0, exposure).Mean(), want, 2e-4*want)
		}
	}
}
