package dist_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/mixden/mixden/dist"
)

// ensembles returns predictions like a fitted model's: members of five components that roughly agree, with a
// narrow core and a light, wide tail. There are many so that the branch predictor cannot learn them.
func ensembles(kernel dist.Kernel, transform *dist.Transform, size int) []dist.Mixture {
	rng := seeded(6)
	rows := make([]dist.Mixture, 256)
	for row := range rows {
		m := dist.Mixture{Kernel: kernel, Transform: transform}
		center := rng.NormFloat64()
		for i := range size {
			scale := 0.1 * math.Pow(1.5, float64(i%5)) * math.Exp(0.2*rng.NormFloat64())
			weight := []float64{0.3, 0.3, 0.25, 0.1, 0.05}[i%5] * 5 / float64(size)
			m.Components = append(m.Components,
				dist.Component{Weight: weight, Center: center + scale*rng.NormFloat64(), Scale: scale, Member: i / 5})
		}
		rows[row] = m
	}
	return rows
}

func BenchmarkMixture(b *testing.B) {
	levels := []float64{0.05, 0.5, 0.95}
	dst := make([]float64, 1000)
	rng := seeded(7)
	prices := &dist.Transform{Center: 10, Spread: 4, Warp: &dist.Warp{Gain: 0.7, Low: -2.5, High: 8}, Min: new(0.0)}
	counts := *prices
	counts.Step = 1
	for _, question := range []struct {
		name string
		ask  func(dist.Mixture)
	}{
		{"MeanStdDev", func(m dist.Mixture) { m.MeanStdDev() }},
		{"Quantiles", func(m dist.Mixture) { m.Quantiles(dst, levels) }},
		{"CDF", func(m dist.Mixture) { m.CDF(10) }},
		{"LogProb", func(m dist.Mixture) { m.LogProb(10) }},
		{"ModelSD", func(m dist.Mixture) { m.ModelSD() }},
		{"Sample1000", func(m dist.Mixture) { m.Sample(dst, rng) }},
		{"Modes", func(m dist.Mixture) { m.Modes() }},
		{"HighestDensity", func(m dist.Mixture) { m.HighestDensity(0.9) }},
	} {
		for _, target := range []struct {
			name      string
			kernel    dist.Kernel
			transform *dist.Transform
		}{
			{"linear", dist.Gaussian, &dist.Transform{Center: 10, Spread: 4}},
			{"prices", dist.Gaussian, prices},
			{"counts", dist.Gaussian, &counts},
			{"laplace", dist.Laplace, prices},
		} {
			for _, size := range []int{5, 45, 100} {
				rows := ensembles(target.kernel, target.transform, size)
				b.Run(fmt.Sprintf("%s/%s/%d", question.name, target.name, size), func(b *testing.B) {
					for i := 0; b.Loop(); i++ {
						question.ask(rows[i%len(rows)])
					}
				})
			}
		}
	}
}
