// Command speed times mixden's engine on the workloads that the peers are timed
// on, and prints the same JSON lines as they do.
//
//	go run ./bench/speed bench/peers/workloads.json [WORKLOAD...]
package main

import (
	"context"
	"encoding/json"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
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
	text, err := os.ReadFile(os.Args[1])
	check(err)
	check(json.Unmarshal(text, &workloads))
	names := os.Args[2:]
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(workloads))
	}
	for _, name := range names {
		w, err := nn.Choose("workload", name, workloads)
		check(err)
		training, predicting := measure(w.job())
		check(json.NewEncoder(os.Stdout).Encode(map[string]any{"peer": "mixden", "workload": name,
			"train_rows_s": math.Round(training), "predict_rows_s": math.Round(predicting)}))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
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
	net, err := nn.New(spec)
	check(err)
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

// measure returns the rows a second of training and of prediction.
func measure(job train.Job) (training, predicting float64) {
	workers, trainer := team.New(team.Threads(0)), train.New(job)
	defer workers.Close()
	training = float64(job.Round*job.Batch) / bestSeconds(func() { check(trainer.Advance(context.Background(), workers)) })

	var passes []*nn.Pass
	for range workers.Size() {
		passes = append(passes, job.Net.NewPass())
	}
	predict := func(worker, tile int) {
		passes[worker].Load(job.Data, job.Rows[tile*kernel.Lanes:][:kernel.Lanes])
		passes[worker].Forward(trainer.Best, nn.Predicting)
	}
	return training, predictRows / bestSeconds(func() { workers.Run(predictRows/kernel.Lanes, predict) })
}

// bestSeconds is the stopwatch of peers/timing.py.
func bestSeconds(call func()) float64 {
	call()
	call()
	best := math.Inf(1)
	for range 5 {
		calls, start := 0, time.Now()
		for ; time.Since(start) < 300*time.Millisecond; calls++ {
			call()
		}
		best = min(best, time.Since(start).Seconds()/float64(calls))
	}
	return best
}
