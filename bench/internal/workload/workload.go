// Package workload makes training jobs of the networks that the peers are timed on.
package workload

import (
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/mixden/mixden/bench/internal/measure"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/train"
)

// A Workload is an entry of a file such as peers/workloads.json.
type Workload struct {
	Name                               string
	Inputs, Targets, Components, Batch int
	Window, Members                    int
	LSTM, Hidden                       []int
	Activation, Kernel                 string
	Dropout                            float64
	FGSM                               bool
}

// Read returns the named workloads of a file, or all of them if none is named.
func Read(path string, names []string) []Workload {
	var known map[string]Workload
	measure.Check(json.Unmarshal(measure.Must(os.ReadFile(path)), &known))
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(known))
	}
	var chosen []Workload
	for _, name := range names {
		w := measure.Must(check.Choose("workload", name, known))
		w.Name = name
		chosen = append(chosen, w)
	}
	return chosen
}

// Flops returns the operations in the products of one row's prediction.
func (w Workload) Flops(net *nn.Network) int {
	dense := 0
	for _, layer := range net.Dense {
		dense += layer.Rows * layer.Cols
	}
	return 2 * (dense + (net.Count()-dense)*w.Window)
}

// TrainingFlops is Flops for training: three products for each layer, less that
// for the gradient by the inputs, which only an attack needs.
func (w Workload) TrainingFlops(net *nn.Network) int {
	all := 3 * w.Flops(net)
	inputs := 2 * net.Dense[0].Rows * net.Dense[0].Cols
	switch {
	case w.LSTM != nil:
		return all
	case w.FGSM:
		return 2*all - inputs
	}
	return all - inputs
}

func (w Workload) spec() nn.Spec {
	spec := nn.Spec{Inputs: nn.Inputs{Numbers: w.Inputs}, Hidden: w.Hidden, Activation: w.Activation}
	spec.Head = nn.Head{
		Targets:    w.Targets,
		Components: w.Components,
		Kernel:     w.Kernel,
		Covariance: nn.Spherical,
		Scale:      "exp",
		ScaleFloor: 1e-5,
	}
	if w.LSTM != nil {
		spec.LSTM = w.LSTM
		spec.Inputs = nn.Inputs{Steps: w.Window, Channels: w.Inputs}
	}
	if w.Dropout > 0 {
		spec.Dropout = slices.Repeat([]float64{w.Dropout}, len(w.Hidden))
	}
	return spec
}

// Job returns endless training with Adam on random rows, in rounds of about so many rows times weights.
// Unlike the peers', it includes shuffling the rows and gathering each batch.
func (w Workload) Job(round int) train.Job {
	net := measure.Must(nn.New(w.spec()))
	data := nn.NewData(max(8*w.Batch, 1<<14), net.Inputs.Width(), w.Targets, false)
	for row := range data.Len() {
		for i := range data.Inputs(row) {
			data.Inputs(row)[i] = float32(rand.NormFloat64())
		}
		for t := range w.Targets {
			y := float32(rand.NormFloat64())
			data.SetCell(row, t, y, y)
		}
	}
	o := train.Options{Optimizer: "adam", Rate: 1e-3, Beta2: 0.999, Batch: w.Batch, Steps: math.MaxInt32}
	o.Round = 2 + round/(w.Batch*net.Count()*max(w.Window, 1))
	if w.FGSM {
		o.Adversarial = train.Blend
		o.Epsilon = 0.08
		o.AdversarialWeight = 0.7
	}
	return train.Job{Options: o, Net: net, Data: data, Rows: data.Rows()}
}
