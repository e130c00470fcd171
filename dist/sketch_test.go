package dist

import (
	"math"
	"math/rand/v2"
	"testing"
)

// unevenMixture returns up to 70 components, the logarithms of whose scales have the given standard deviation.
func unevenMixture(rng *rand.Rand, unevenness float64, transform *Transform) Mixture {
	m := Mixture{Transform: transform, Components: make([]Component, 1+rng.IntN(70))}
	var total float64
	for i := range m.Components {
		m.Components[i] = Component{
			Weight: math.Exp(2 * rng.NormFloat64()),
			Center: rng.NormFloat64(),
			Scale:  min(0.3*math.Exp(unevenness*rng.NormFloat64()), 3),
		}
		total += m.Components[i].Weight
	}
	for i := range m.Components {
		m.Components[i].Weight /= total
	}
	return m
}

// The Mixture's own answers come from closed forms and from another quadrature.
func TestASketchAgreesWithItsMixture(t *testing.T) {
	warp := &Warp{Shift: 1, Gain: 0.7, Low: 0.1, High: 40}
	for name, transform := range map[string]*Transform{
		"plain":    nil,
		"far off":  {Center: 1e9, Spread: 1},
		"warped":   {Spread: 50, Warp: warp},
		"cents":    {Spread: 50, Warp: warp, Step: 0.01, Min: new(0.0)},
		"whole":    {Spread: 50, Warp: warp, Step: 1, Min: new(0.0), Masses: []float64{60}},
		"counts":   {Spread: 2, Warp: warp, Step: 1, Min: new(0.0)},
		"binary":   {Center: 0.4, Spread: 1, Step: 1, Min: new(0.0), Max: new(1.0)},
		"limited":  {Center: 3, Spread: 2, Min: new(2.0), Max: new(6.0), Masses: []float64{3.5}},
		"off grid": {Center: 3, Spread: 2, Step: 1, Min: new(1.5)},
		"constant": {Spread: 1, Min: new(7.0), Max: new(7.0)},
		"tapered":  {Center: 50, Spread: 30, Min: new(0.0), Max: new(100.0), MinTaper: 20, MaxTaper: 9},
		"percent":  {Center: 50, Spread: 30, Step: 1, Min: new(0.0), Max: new(100.0), MinTaper: 20.5, MaxTaper: 9},
	} {
		rng := rand.New(rand.NewPCG(1, 0))
		var s Sketch
		worst, mean := map[string]float64{}, map[string]float64{}
		const trials = 200
		for trial := range trials {
			m := unevenMixture(rng, float64(trial%3), transform)
			s.Reset(m)
			y := m.Rand(rng)
			if trial%4 == 0 {
				y = transform.Value(0) + 30*rng.NormFloat64()
			}
			logProb, pit := s.Observe(y)
			spread := m.StdDev() + 1e-3
			for what, miss := range map[string]float64{
				"mean":     (s.Mean() - m.Mean()) / spread,
				"CRPS":     (s.CRPS(y) - m.TailIntegral(y, func(p float64) float64 { return p * p })) / spread,
				"quantile": (s.Quantile(0.05) - m.Quantile(0.05)) / spread,
				"median":   (s.Quantile(0.5) - m.Median()) / spread,
				"exact":    1e5 * (math.Abs(logProb-m.LogProb(y)) + math.Abs(pit.Low-m.PIT(y, 0)) + math.Abs(pit.High-m.PIT(y, 1))),
			} {
				worst[what] = max(worst[what], math.Abs(miss))
				mean[what] += miss / trials
			}
		}
		for what := range worst {
			if !(worst[what] < 2e-3 && math.Abs(mean[what]) < 3e-5) {
				t.Errorf("%s, %s: the error is %.2g at worst and %.2g on average", name, what, worst[what], mean[what])
			}
		}
	}
}

func TestASketchOfABrokenMixture(t *testing.T) {
	var s Sketch
	for _, m := range []Mixture{{}, {Components: []Component{{Weight: 1, Center: math.NaN(), Scale: 1}}}} {
		s.Reset(m)
		logProb, _ := s.Observe(0)
		for _, answer := range []float64{s.Mean(), s.CRPS(0), s.Quantile(0.5), logProb} {
			if !math.IsNaN(answer) {
				t.Errorf("%+v gave the answer %v", m, answer)
			}
		}
	}
}
