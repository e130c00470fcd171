package ensemble

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mixden/mixden/internal/nn"
)

// A network whose log odds are half the true ones needs them doubled, less what the prior holds back.
func TestClassesAreSharpenedToTheTrueChances(t *testing.T) {
	head := nn.Head{Targets: 1, Kernel: "gaussian", Covariance: nn.Diagonal, Scale: "exp", ScaleFloor: 1e-5}
	net, err := nn.New(nn.Spec{Inputs: nn.Inputs{Numbers: 1}, Activation: "tanh", Head: head.WithMasses([]float64{0, 1})})
	if err != nil {
		t.Fatal(err)
	}
	weights := net.NewVector()
	net.Dense[0].Row(weights, 0)[1] = 1
	rng := rand.New(rand.NewPCG(1, 2))
	data := nn.NewData(5000, 1, 1, false)
	for row := range data.Len() {
		x := rng.NormFloat64()
		data.Inputs(row)[0] = float32(x)
		data.SetCell(row, 0, -0.5, 0.5)
		if rng.Float64() < 1/(1+math.Exp(-2*x)) {
			data.SetCell(row, 0, 0.5, 1.5)
		}
	}
	e := &Ensemble{Members: []*Member{NewMember("a", net, weights), NewMember("b", net, weights)}}
	e.Calibration, _ = Calibrate(data, data.Ranges(), []FoldPool{{Ensemble: e, Held: data.Rows()}})
	if e.Calibration == nil || e.Calibration.Sharpness < 1.6 || e.Calibration.Sharpness > 2.1 {
		t.Fatalf("got the calibration %+v", e.Calibration)
	}
	p := e.NewPredictor()
	p.Forward(data, []int32{0})
	got := 2 * float64(p.Pool(0)[p.size()+weightField])
	if want := 1 / (1 + math.Exp(-e.Calibration.Sharpness*float64(data.Inputs(0)[0]))); math.Abs(got-want) > 1e-5 {
		t.Errorf("the chance is %g, want %g", got, want)
	}
}
