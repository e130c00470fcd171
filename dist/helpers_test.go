package dist_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mixden/mixden/dist"
)

var (
	kernels = []dist.Kernel{dist.Gaussian, dist.Laplace}
	warp    = &dist.Warp{Shift: 0.1, Gain: 0.8, Low: -2, High: 6}
	inf     = math.Inf(1)
	nan     = math.NaN()
)

// transforms has every kind of map, and the combinations in which their parts meet.
var transforms = []struct {
	name string
	*dist.Transform
}{
	{"identity", nil},
	{"linear", &dist.Transform{Center: 10, Spread: 4}},
	{"warp", &dist.Transform{Center: 10, Spread: 4, Warp: warp}},
	{"limits", &dist.Transform{Center: 10, Spread: 4, Min: new(7.0), Max: new(15.0)}},
	{"warp and limit", &dist.Transform{Center: 10, Spread: 4, Warp: warp, Min: new(8.0)}},
	{"masses", &dist.Transform{Center: 10, Spread: 4, Warp: warp, Masses: []float64{7, 11}}},
	{"ratings", &dist.Transform{Center: 3, Spread: 1.5, Step: 1, Min: new(1.0), Max: new(5.0)}},
	{"counts", &dist.Transform{Center: 2, Spread: 3, Warp: warp, Step: 1, Min: new(0.0)}},
	{"minutes", &dist.Transform{Center: 1, Spread: 0.5, Step: 1.0 / 60, Origin: 0.5}},
	{"cents", &dist.Transform{Center: 5, Spread: 2, Warp: warp, Step: 0.01, Min: new(3.0), Masses: []float64{5.5}}},
	{"tapers", &dist.Transform{Center: 10, Spread: 4, Min: new(4.0), Max: new(18.0), MinTaper: 3, MaxTaper: 5}},
	{
		"warp and taper",
		&dist.Transform{
			Center:    10,
			Spread:    4,
			Warp:      warp,
			Min:       new(0.0),
			MinTaper:  6,
			Masses:    []float64{11},
			MassWidth: 0.01,
		},
	},
	{"tapered days", &dist.Transform{Center: 10, Spread: 4, Step: 1, Min: new(0.0), MinTaper: 5}},
	{
		"tapered cents",
		&dist.Transform{Center: 5, Spread: 2, Warp: warp, Step: 0.01, Min: new(0.0), Max: new(9.0), MinTaper: 3, MaxTaper: 2},
	},
	{
		"atoms off the grid",
		&dist.Transform{
			Center: 10,
			Spread: 4,
			Warp:   warp,
			Step:   0.5,
			Min:    new(6.1),
			Max:    new(20.2),
			Masses: []float64{6.3, 11.3},
		},
	},
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func randomMixture(rng *rand.Rand, kernel dist.Kernel, transform *dist.Transform, size int) dist.Mixture {
	m := dist.Mixture{Kernel: kernel, Transform: transform}
	var total float64
	for i := range size {
		c := dist.Component{
			Weight: rng.ExpFloat64(),
			Center: rng.NormFloat64(),
			Scale:  math.Exp(3.5*rng.Float64() - 3.3),
			Member: i / 3,
		}
		m.Components = append(m.Components, c)
		total += c.Weight
	}
	for i := range m.Components {
		m.Components[i].Weight /= total
	}
	return m
}

// gaussians returns a mixture from triples of weight, centre and scale.
func gaussians(transform *dist.Transform, triples ...float64) dist.Mixture {
	m := dist.Mixture{Transform: transform}
	for ; len(triples) > 0; triples = triples[3:] {
		m.Components = append(m.Components, dist.Component{Weight: triples[0], Center: triples[1], Scale: triples[2]})
	}
	return m
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.15g, want %.15g ± %.2g (off by %.2g)", what, got, want, tolerance, got-want)
	}
}
