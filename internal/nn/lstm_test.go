package nn

import (
	"encoding/json"
	"math"
	"os"
	"testing"
)

func TestLSTMMatchesPyTorch(t *testing.T) {
	var truth struct {
		X, Outputs, ByInputs [][]float32
		Y, Weights, Gradient []float32
		Loss                 float32
	}
	text, err := os.ReadFile("testdata/lstm.json")
	if err == nil {
		err = json.Unmarshal(text, &truth)
	}
	if err != nil {
		t.Fatal(err)
	}
	net, err := New(
		Spec{
			Inputs:     Inputs{Steps: 6, Channels: 2, Numbers: 3},
			LSTM:       []int{4, 4},
			Activation: "relu",
			Head:       Head{Targets: 1, Components: 2, Kernel: "laplace", Covariance: Diagonal, Scale: "exp", ScaleFloor: 1e-3},
		},
	)
	if err != nil || net.Count() != len(truth.Weights) {
		t.Fatalf("the network doesn't have PyTorch's %d weights: %v", len(truth.Weights), err)
	}
	data := NewLazyData(len(truth.X), net.Inputs.Width(), 1,
		func(inputs []float32, row int) { copy(inputs, truth.X[row]) })
	for row, y := range truth.Y {
		data.SetCell(row, 0, y, y)
	}
	near := func(what string, i int, got, want float32) {
		t.Helper()
		if !(math.Abs(float64(got-want)) <= 5e-6) {
			t.Fatalf("%s %d is %g; PyTorch has %g", what, i, got, want)
		}
	}
	pass := net.NewPass()
	weights := net.NewVector()
	gradient := net.NewVector()
	copy(weights, truth.Weights)
	pass.Load(data, data.Rows())
	pass.Forward(weights, Training)
	near("loss", 0, float32(pass.Loss(1)), truth.Loss)
	byInputs := pass.BackwardToInputs(weights, gradient)
	for i, want := range truth.Gradient {
		near("gradient", i, gradient[i], want)
	}
	for row := range truth.X {
		for i, want := range truth.Outputs[row] {
			near("output", i, pass.head.out.all[i][row], want)
		}
		for i, want := range truth.ByInputs[row] {
			near("gradient by input", i, byInputs[i][row], want)
		}
	}
}

func TestLSTMGradientsMatchFiniteDifferences(t *testing.T) {
	for name, spec := range map[string]Spec{
		"alone": {Inputs: Inputs{Steps: 5, Channels: 1}, LSTM: []int{6}},
		"dropout": {Inputs: Inputs{Steps: 4, Channels: 2, Numbers: 1},
			LSTM: []int{5, 3, 4}, LSTMDropout: 0.3, InputNoise: 0.1},
		"embeddings": {Inputs: Inputs{Steps: 3, Channels: 2, Numbers: 2, Flags: 1, Levels: []int{3, 66}},
			LSTM: []int{15}, Waves: 3, Frequency: 0.3, Lookup: true},
	} {
		t.Run(name, func(t *testing.T) {
			spec.Hidden = []int{7}
			spec.Activation = "silu"
			spec.Head = Head{Targets: 1, Components: 2, Kernel: "gaussian", Covariance: Diagonal, Scale: "exp", ScaleFloor: 1e-3}
			newFixture(t, spec, "exact").checkAll(t)
		})
	}
}
