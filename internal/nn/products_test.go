package nn

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mixden/mixden/internal/kernel"
)

func TestRoundedGradientsAreNearTheExactOnes(t *testing.T) {
	if !kernel.HasBfloat16() {
		t.Skip("the CPU has no bfloat16")
	}
	head := Head{Targets: 1, Components: 15, Kernel: "gaussian", Covariance: Diagonal, Scale: "exp", ScaleFloor: 1e-3}
	for name, spec := range map[string]Spec{
		"dense": {Inputs: Inputs{Numbers: 43}, Hidden: []int{50, 65}},
		"lstm":  {Inputs: Inputs{Steps: 3, Channels: 2}, LSTM: []int{41, 30}},
	} {
		spec.Activation = "tanh"
		spec.Head = head
		net, err := New(spec)
		if err != nil {
			t.Fatal(err)
		}
		rng := rand.New(rand.NewPCG(1, 0))
		data := NewData(40, spec.Inputs.Width(), 1, false)
		for row := range data.Len() {
			fillNormal(data.Inputs(row), rng, 1)
			data.SetCell(row, 0, data.Inputs(row)[0], data.Inputs(row)[0])
		}
		weights := net.NewVector()
		fillNormal(weights[:net.Count()], rng, 0.1)
		gradient := func(r Rounded) []float32 {
			r.Set(weights, Training)
			p := net.NewPass()
			p.Use(r)
			p.Load(data, data.Rows())
			p.Forward(weights, Training)
			p.Loss(1)
			sum := net.NewVector()
			p.Backward(weights, sum)
			return sum
		}
		got, want := gradient(net.NewRounded()), gradient(nil)
		for _, block := range net.Blocks {
			var apart, size float64
			for i, w := range block.Of(want) {
				apart += math.Pow(float64(block.Of(got)[i]-w), 2)
				size += math.Pow(float64(w), 2)
			}
			if distance := math.Sqrt(apart / size); !(distance > 1e-5 && distance < 1e-2) {
				t.Errorf("%s, %s: the gradients differ by %.1e, and 8 bits give about 3e-3", name, block.Name, distance)
			}
		}
	}
}
