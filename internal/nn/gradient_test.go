package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mixden/mixden/internal/kernel"
)

// fixture is a network away from its start, and one partly filled tile of rows.
type fixture struct {
	net     *Network
	pass    *Pass
	data    *Data
	rows    []int32
	weights []float32
	penalty func() float64 // what training adds to the loss, if anything
}

var inf = float32(math.Inf(1))

func newFixture(t *testing.T, spec Spec, targets string) *fixture {
	t.Helper()
	net, err := New(spec)
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	f := &fixture{
		net:  net,
		pass: net.NewPass(),
		data: NewData(37, spec.Inputs.Width(), spec.Head.Targets, targets == "truncated"),
	}
	for row := range f.data.Len() {
		f.rows = append(f.rows, int32(row))
		inputs := f.data.Inputs(row)
		fillNormal(inputs, rng, 1)
		for i, levels := range spec.Inputs.Levels {
			inputs[spec.Inputs.Continuous()+spec.Inputs.Flags+i] = float32(rng.IntN(levels))
		}
		f.data.SetWeight(row, 0.5+rng.Float32())
		for target := range spec.Head.Targets {
			y := float32(rng.NormFloat64())
			cell := [2]float32{y, y}
			if targets != "exact" {
				cell = [][2]float32{cell, {y, y + 0.5}, {y, inf}, {-inf, y}, {-inf, inf}}[rng.IntN(5)]
			}
			f.data.SetCell(row, target, cell[0], cell[1])
			if targets == "truncated" {
				f.data.SetRange(row, target, cell[0]-1, inf)
			}
		}
	}
	f.weights = net.NewWeights(rng, f.data, f.rows)
	for i := range net.Count() {
		f.weights[i] += 0.1 * float32(rng.NormFloat64())
	}
	f.pass.Load(f.data, f.rows)
	return f
}

func (f *fixture) loss() float64 {
	f.pass.Seed(3, 4)
	f.pass.Forward(f.weights, Training)
	if f.penalty != nil {
		return f.pass.Loss(1) + f.penalty()
	}
	return f.pass.Loss(1)
}

// check compares slope with the loss's finite difference by *x. It tries two
// steps, since a ReLU or a Laplace kernel may have a kink within the longer one.
func (f *fixture) check(t *testing.T, what string, x *float32, slope float32) {
	t.Helper()
	start, want := *x, 0.0
	defer func() { *x = start }()
	for _, h := range []float32{4e-3, 5e-4, 1e-4} {
		*x = start + h
		above := f.loss()
		*x = start - h
		want = (above - f.loss()) / float64(2*h)
		if math.Abs(float64(slope)-want) <= 0.005*math.Abs(want)+2e-5/float64(h) {
			return
		}
	}
	t.Fatalf("%s: gradient %g, finite difference %g", what, slope, want)
}

func (f *fixture) checkAll(t *testing.T) {
	t.Helper()
	gradient := f.net.NewVector()
	f.loss()
	byInput := append([]kernel.Vec(nil), f.pass.BackwardToInputs(f.weights, gradient)...)
	for _, block := range f.net.Blocks {
		for i, slope := range block.Of(gradient) {
			f.check(t, fmt.Sprint(block.Name, " ", i), &block.Of(f.weights)[i], slope)
		}
	}
	for _, spill := range gradient[f.net.Count():] {
		if spill != 0 {
			t.Fatalf("the padding has gradient %g", spill)
		}
	}
	for j := range byInput {
		for lane := range 5 {
			f.check(t, fmt.Sprint("input ", j), &f.pass.Numbers()[j][lane], byInput[j][lane])
		}
	}
}

func TestHeadGradientsMatchFiniteDifferences(t *testing.T) {
	for kernelName := range densities {
		for _, covariance := range []string{Spherical, Diagonal, Full} {
			for scale := range scales {
				for i, targets := range []string{"exact", "cells", "truncated"} {
					if covariance == Full && (kernelName != "gaussian" || targets == "truncated") {
						continue
					}
					t.Run(fmt.Sprint(kernelName, "/", covariance, "/", scale, "/", targets), func(t *testing.T) {
						head := Head{
							Targets:     3,
							Components:  3,
							Kernel:      kernelName,
							Covariance:  covariance,
							Scale:       scale,
							ScaleFloor:  1e-3,
							WeightFloor: 0.05 * float64(i%2),
						}
						newFixture(t, Spec{Inputs: Inputs{Numbers: 2}, Activation: "tanh", Head: head}, targets).checkAll(t)
					})
				}
			}
		}
	}
}

func TestBodyGradientsMatchFiniteDifferences(t *testing.T) {
	for name, spec := range map[string]Spec{
		"relu":       {Activation: "relu"},
		"tanh":       {Activation: "tanh"},
		"dropout":    {Activation: "silu", Dropout: []float64{0.3, 0.1}, InputNoise: 0.1},
		"batch norm": {Activation: "silu", BatchNorm: true},
		"embeddings": {Activation: "silu", Waves: 5, Frequency: 0.3, Lookup: true},
	} {
		t.Run(name, func(t *testing.T) {
			spec.Inputs = Inputs{Numbers: 3, Flags: 1, Levels: []int{3, 66}}
			spec.Hidden = []int{7, 18}
			spec.Head = Head{Targets: 1, Components: 2, Kernel: "gaussian", Covariance: Diagonal, Scale: "exp", ScaleFloor: 1e-3}
			newFixture(t, spec, "exact").checkAll(t)
		})
	}
}

func TestHugeOutputsStayFinite(t *testing.T) {
	for kernelName := range densities {
		for scale := range scales {
			head := Head{Targets: 1, Components: 2, Kernel: kernelName, Covariance: Diagonal, Scale: scale, ScaleFloor: 1e-5}
			spec := Spec{Inputs: Inputs{Numbers: 1}, Activation: "tanh", Head: head}
			newFixture(t, spec, "exact").checkHugeOutputs(t)
			newFixture(t, spec, "cells").checkHugeOutputs(t)
		}
	}
}

func (f *fixture) checkHugeOutputs(t *testing.T) {
	t.Helper()
	bias := f.net.Dense[0].Row(f.weights, 1)
	for signs := range 1 << len(bias) {
		for i := range bias {
			bias[i] = float32(signs>>i&1*1600 - 800)
		}
		gradient := f.net.NewVector()
		total := f.loss()
		f.pass.Backward(f.weights, gradient)
		for _, g := range gradient {
			total += float64(g)
		}
		if math.IsNaN(total) || math.IsInf(total, 0) {
			t.Fatalf("%+v: outputs %v give %g", f.net.Head, bias, total)
		}
	}
}

func TestARowsPredictionIgnoresItsTile(t *testing.T) {
	for name, spec := range map[string]Spec{
		"embeddings": {Inputs: Inputs{Numbers: 3, Flags: 1, Levels: []int{70, 3}},
			Waves: 4, Frequency: 1, Lookup: true, Dropout: []float64{0.5, 0}},
		"batch norm": {Inputs: Inputs{Numbers: 3}, BatchNorm: true},
		"lstm":       {Inputs: Inputs{Steps: 4, Channels: 2, Numbers: 1}, LSTM: []int{70, 5}},
	} {
		spec.Hidden = []int{64, 21}
		spec.Activation = "silu"
		spec.Head = Head{Targets: 1, Components: 2, Kernel: "gaussian", Covariance: Diagonal, Scale: "exp", ScaleFloor: 1e-3}
		f := newFixture(t, spec, "exact")
		f.pass.Settle(f.weights, f.data, f.rows)
		f.pass.Forward(f.weights, Predicting)
		together := f.pass.Mixture().Center(0)[1]
		for _, row := range f.rows {
			f.pass.PredictRow(f.weights, f.data, row)
			if alone := f.pass.Mixture().Center(0)[1][0]; alone != together[row] {
				t.Fatalf("%s, row %d: %g alone, %g in a tile", name, row, alone, together[row])
			}
		}
	}
}
