package nn

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func monotoneSpec() Spec {
	spec := lineWith(Head{Targets: 2, Components: 2})
	spec.Inputs.Flags = 2
	spec.Hidden = []int{6}
	spec.Monotone = []Monotone{{Input: 2, Knots: []float64{-1, 0, 0.5, 2}}, {Input: 3, Knots: []float64{1, -1}}}
	return spec
}

func TestGradientsWithMonotoneInputsMatchFiniteDifferences(t *testing.T) {
	newFixture(t, monotoneSpec(), "cells").checkAll(t)
}

func TestAMonotoneInputMovesEveryCentreOneWayAndNothingElse(t *testing.T) {
	f := newFixture(t, monotoneSpec(), "exact")
	for input, sign := range map[int]float32{2: 1, 3: -1} {
		for row := range f.rows {
			copy(f.data.Inputs(row), f.data.Inputs(0))
			f.data.Inputs(row)[input] = sign * (float32(row)/6 - 3)
		}
		f.pass.Load(f.data, f.rows)
		f.pass.Forward(f.weights, Predicting)
		m := f.pass.Mixture()
		centers := m.Center(1)[1]
		for row := 1; row < len(f.rows); row++ {
			if centers[row] < centers[row-1] || m.Weight()[0][row] != m.Weight()[0][0] ||
				m.Scale(1)[1][row] != m.Scale(1)[1][0] {
				t.Fatalf("input %d, row %d: the centres are %v", input, row, centers)
			}
		}
		f.pass.PredictRow(f.weights, f.data, 20)
		if m.Center(1)[1][0] != centers[20] || centers[36] == centers[0] {
			t.Errorf("input %d: alone, row 20 has the centre %g, and in a tile %v", input, m.Center(1)[1][0], centers)
		}
	}
}

func TestAPeriodicTargetIsScoredOnItsNearestTurn(t *testing.T) {
	f := newFixture(t, lineWith(Head{Targets: 1, Components: 1, Period: 3}), "exact")
	f.data.SetCell(0, 0, 31, 31)
	f.pass.Load(f.data, f.rows)
	f.loss()
	m := f.pass.Mixture()
	gap := math.Remainder(31-float64(m.Center(0)[0][0]), 3)
	want := -distuv.Normal{Sigma: float64(m.Scale(0)[0][0])}.LogProb(gap)
	if got := float64(f.pass.RowLosses()[0]); math.Abs(got-want) > 1e-4 {
		t.Errorf("the loss is %g, want %g", got, want)
	}
}
