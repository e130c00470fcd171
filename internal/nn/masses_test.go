package nn

import (
	"math"
	"testing"
)

func lineWith(head Head) Spec {
	head.Kernel = "gaussian"
	head.Covariance = Diagonal
	head.Scale = "exp"
	head.ScaleFloor = 1e-3
	return Spec{Inputs: Inputs{Numbers: 2}, Activation: "tanh", Head: head}
}

func TestGradientsWithPointMassesMatchFiniteDifferences(t *testing.T) {
	head := Head{Targets: 1, Components: 2}.WithMasses([]float64{-6, 0.1})
	for _, targets := range []string{"cells", "truncated"} {
		newFixture(t, lineWith(head), targets).checkAll(t)
	}
}

func TestARowOnAPointMassScoresItsWeight(t *testing.T) {
	f := newFixture(t, lineWith(Head{Targets: 1, Components: 2}.WithMasses([]float64{-30})), "exact")
	f.data.SetCell(0, 0, -inf, -29)
	f.pass.Load(f.data, f.rows)
	f.loss()
	want := -math.Log(float64(f.pass.Mixture().Weight()[2][0]))
	if got := float64(f.pass.RowLosses()[0]); math.Abs(got-want) > 1e-5 {
		t.Errorf("the loss is %g, want %g", got, want)
	}
}

// logVariances returns the weighted sum, over rows and targets, of the logarithm of the smooth components' variance.
func (f *fixture) logVariances() (sum float64) {
	m := f.pass.Mixture()
	for row := range f.rows {
		for target := range f.net.Head.Targets {
			var weight, first, second float64
			for k := range f.net.Head.Smooth() {
				w := float64(m.Weight()[k][row])
				center := float64(m.Center(target)[k][row])
				scale := float64(m.Scale(target)[k][row])
				weight += w
				first += w * center
				second += w * (center*center + scale*scale)
			}
			sum += float64(f.data.Weight(row)) * math.Log(second/weight-first*first/weight/weight)
		}
	}
	return sum
}

func TestTheSpreadPriorsGradientMatchesFiniteDifferences(t *testing.T) {
	const strength = 0.5
	for _, head := range []Head{
		{Targets: 2, Components: 3, SpreadPrior: strength},
		Head{Targets: 1, Components: 3, SpreadPrior: strength}.WithMasses([]float64{-6}),
	} {
		f := newFixture(t, lineWith(head), "cells")
		f.penalty = func() float64 { return strength * f.logVariances() }
		f.checkAll(t)
	}
}
