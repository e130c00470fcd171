package train

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/team"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, what string, got, want []float32) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= 2e-5) {
			t.Fatalf("%s %d is %g; want %g", what, i, got[i], want[i])
		}
	}
}

func TestLossGradientAndTenStepsMatchPyTorch(t *testing.T) {
	var truth struct {
		X, Y  [][]float32
		Cases []struct {
			Activation, Kernel, Covariance, Scale, Optimizer, Adversarial string
			Clip, L2                                                      float64
			Loss                                                          float32
			Start, Gradient, End                                          []float32
		}
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/pytorch.json")), &truth); err != nil {
		t.Fatal(err)
	}
	data := nn.NewData(len(truth.X), 3, 2, false)
	for row := range truth.X {
		copy(data.Inputs(row), truth.X[row])
		for target, y := range truth.Y[row] {
			data.SetCell(row, target, y, y)
		}
	}
	workers := team.New(1)
	defer workers.Close()
	for _, c := range truth.Cases {
		t.Run(fmt.Sprint(c.Optimizer, "/", c.Kernel, "/", c.Covariance, "/", c.Adversarial), func(t *testing.T) {
			spec := nn.Spec{Inputs: nn.Inputs{Numbers: 3}, Hidden: []int{5}, Activation: c.Activation}
			spec.Head = nn.Head{
				Targets: 2, Components: 2, Kernel: c.Kernel, Covariance: c.Covariance, Scale: c.Scale, ScaleFloor: 1e-3,
			}
			net := must(nn.New(spec))
			options := Options{
				Optimizer: c.Optimizer, Rate: 0.02, Beta2: 0.99, Clip: c.Clip, L2: c.L2, ScaleL2: c.L2,
				Batch: data.Len(), Steps: 10, Adversarial: c.Adversarial, Epsilon: 0.08, AdversarialWeight: 0.7,
			}
			trainer := New(Job{Net: net, Data: data, Rows: data.Rows(), Options: options})
			if c.Optimizer == "adamw" {
				trainer.Decay = 0.1
			}
			trainer.allocate()
			engine := newEngine(newStepper(trainer))
			copy(trainer.Weights, c.Start)
			for step := range 10 {
				if err := engine.advance(t.Context(), workers); err != nil {
					t.Fatal(err)
				}
				if step == 0 {
					near(t, "loss", []float32{float32(trainer.RoundLoss)}, []float32{c.Loss})
				}
				if step == 0 && c.Adversarial != Twice { // whose second step has replaced it
					near(t, "gradient", engine.gradient, c.Gradient)
				}
			}
			near(t, "weight", trainer.Weights, c.End)
		})
	}
}
