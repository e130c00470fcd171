// Command speed times mixden's engine on the workloads that the peers are timed
// on, and prints the same JSON lines as they do.
//
//	go run ./bench/speed bench/peers/workloads.json [WORKLOAD...]
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/bench/internal/measure"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
	"github.com/mixden/mixden/table"
)

const predictRows = 4096

type workload struct {
	Inputs, Targets, Components, Batch int
	Window                             int
	LSTM, Hidden                       []int
	Activation, Kernel                 string
	Dropout                            float64
	FGSM                               bool
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: speed WORKLOADS.json [WORKLOAD...]")
	}
	var workloads map[string]workload
	measure.Check(json.Unmarshal(measure.Must(os.ReadFile(os.Args[1])), &workloads))
	names := os.Args[2:]
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(workloads))
	}
	peak := kernel.Peak(team.Threads(0))
	for _, name := range names {
		w := measure.Must(check.Choose("workload", name, workloads))
		job := w.job()
		training, predicting := throughput(job)
		measure.Print(map[string]any{"peer": "mixden", "workload": name, "train_rows_s": math.Round(training),
			"predict_rows_s": math.Round(predicting), "one_row_us": 1e6 * w.oneRow(job), "train_flop": w.trainingFlops(job.Net), "predict_flop": w.flops(job.Net),
			"peak_flop_s": peak})
	}
}

// flops returns the operations in the products of one row's prediction.
func (w workload) flops(net *nn.Network) int {
	dense := 0
	for _, layer := range net.Dense {
		dense += layer.Rows * layer.Cols
	}
	return 2 * (dense + (net.Count()-dense)*w.Window)
}

// trainingFlops is flops for training: three products for each layer, less that
// for the gradient by the inputs, which only an attack needs.
func (w workload) trainingFlops(net *nn.Network) int {
	all, inputs := 3*w.flops(net), 2*net.Dense[0].Rows*net.Dense[0].Cols
	switch {
	case w.LSTM != nil:
		return all
	case w.FGSM:
		return 2*all - inputs
	}
	return all - inputs
}

// oneRow returns the seconds from setting one row's inputs on a Predictor to
// having its distribution. An LSTM has no Predictor, so there it times the network alone.
func (w workload) oneRow(job train.Job) float64 {
	const calls = 100
	if w.LSTM != nil {
		pass, weights := job.Net.NewPass(), job.Net.NewWeights(rand.New(rand.NewPCG(0, 0)), job.Data, job.Rows)
		return measure.BestSeconds(func() { pass.PredictRow(weights, job.Data, 0) })
	}
	var names []string
	rows := make([][]float64, kernel.Lanes)
	for column := range w.Inputs + w.Targets {
		names = append(names, fmt.Sprint("c", column))
		for i := range rows {
			rows[i] = append(rows[i], rand.NormFloat64())
		}
	}
	p := measure.Must(mixden.Fit(context.Background(), measure.Must(table.FromRows(names, rows)), mixden.Config{Targets: names[w.Inputs:],
		Hidden: w.Hidden, Activation: w.Activation, Components: w.Components, Kernel: w.Kernel, Covariance: nn.Spherical, Epochs: 1})).NewPredictor()
	return measure.BestSeconds(func() {
		for range calls {
			for i, name := range names[:w.Inputs] {
				p.SetNumber(name, rows[0][i])
			}
			measure.Must(p.PredictJoint())
		}
	}) / calls
}

// job returns endless training with Adam on random rows. Unlike the peers', it
// includes shuffling the rows and gathering each batch.
func (w workload) job() train.Job {
	spec := nn.Spec{Inputs: nn.Inputs{Numbers: w.Inputs}, Hidden: w.Hidden, Activation: w.Activation,
		Head: nn.Head{Targets: w.Targets, Components: w.Components, Kernel: w.Kernel, Covariance: nn.Spherical, Scale: "exp", ScaleFloor: 1e-5}}
	if w.LSTM != nil {
		spec.LSTM, spec.Inputs = w.LSTM, nn.Inputs{Steps: w.Window, Channels: w.Inputs}
	}
	if w.Dropout > 0 {
		spec.Dropout = slices.Repeat([]float64{w.Dropout}, len(w.Hidden))
	}
	net := measure.Must(nn.New(spec))
	job := train.Job{Net: net, Data: nn.NewData(max(8*w.Batch, 4*predictRows), spec.Inputs.Width(), w.Targets, false),
		Options: train.Options{Optimizer: "adam", Rate: 1e-3, Beta2: 0.999, Batch: w.Batch, Steps: math.MaxInt32, Round: 2 + 1e9/(w.Batch*net.Count()*max(w.Window, 1))}}
	if w.FGSM {
		job.Adversarial, job.Epsilon, job.AdversarialWeight = train.Blend, 0.08, 0.7
	}
	for row := range job.Data.Len() {
		job.Rows = append(job.Rows, int32(row))
		for i := range spec.Inputs.Width() {
			job.Data.Inputs(row)[i] = float32(rand.NormFloat64())
		}
		for t := range w.Targets {
			y := float32(rand.NormFloat64())
			job.Data.SetCell(row, t, y, y)
		}
	}
	return job
}

// throughput returns the rows a second of training and of prediction.
func throughput(job train.Job) (training, predicting float64) {
	workers, trainer := team.New(team.Threads(0)), train.New(job)
	defer workers.Close()
	training = float64(job.Round*job.Batch) / measure.BestSeconds(func() { measure.Check(trainer.Advance(context.Background(), workers)) })

	var passes []*nn.Pass
	for range workers.Size() {
		passes = append(passes, job.Net.NewPass())
	}
	predict := func(worker, tile int) {
		passes[worker].Load(job.Data, job.Rows[tile*kernel.Lanes:][:kernel.Lanes])
		passes[worker].Forward(trainer.Best, nn.Predicting)
	}
	return training, predictRows / measure.BestSeconds(func() { workers.Run(predictRows/kernel.Lanes, predict) })
}
