package nn

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestMoreLevelsLeaveTheOldAnswers(t *testing.T) {
	net, err := New(Spec{
		Inputs: Inputs{Numbers: 1, Levels: []int{3, 70, 60}}, Waves: 2, Frequency: 1, Lookup: true,
		Hidden: []int{5}, Activation: "tanh",
		Head: Head{Targets: 1, Components: 1, Kernel: "gaussian", Covariance: Full, Scale: "exp", ScaleFloor: 0.1},
	})
	if err != nil {
		t.Fatal(err)
	}
	data := NewData(3, 4, 1, false)
	for row, inputs := range [][]float32{{0.3, 0, 0, 0}, {-1, 2, 69, 59}, {1, 1, 30, 7}} {
		copy(data.Inputs(row), inputs)
	}
	weights := net.NewVector()
	fillNormal(weights[:net.Count()], rand.New(rand.NewPCG(1, 1)), 0.5)
	grown, more, err := net.WithLevels([]int{5, 75, 80}, weights)
	if err != nil {
		t.Fatal(err)
	}
	centers := func(net *Network, weights []float32) []float32 {
		pass := net.NewPass()
		pass.Load(data, data.Rows())
		pass.Forward(weights, Predicting)
		return pass.Mixture().Center(0)[0][:data.Len()]
	}
	want := centers(net, weights)
	for row, got := range centers(grown, more) {
		if math.Abs(float64(got-want[row])) > 1e-5 {
			t.Errorf("row %d has the centre %g, and had %g", row, got, want[row])
		}
	}
}
