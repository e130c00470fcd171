// Command speed times mixden's engine on the workloads that the peers are timed
// on, and prints the same JSON lines as they do.
//
//	go run ./bench/speed bench/peers/workloads.json [WORKLOAD...]
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/bench/internal/measure"
	"github.com/mixden/mixden/bench/internal/workload"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
	"github.com/mixden/mixden/table"
)

const predictRows = 4096

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: speed WORKLOADS.json [WORKLOAD...]")
	}
	peak := kernel.Peak(team.Threads(0))
	for _, w := range workload.Read(os.Args[1], os.Args[2:]) {
		job := w.Job(1e9)
		training, predicting := throughput(job)
		measure.Print(map[string]any{
			"peer":           "mixden",
			"workload":       w.Name,
			"train_rows_s":   math.Round(training),
			"predict_rows_s": math.Round(predicting),
			"one_row_us":     1e6 * oneRow(w, job),
			"train_flop":     w.TrainingFlops(job.Net),
			"predict_flop":   w.Flops(job.Net),
			"peak_flop_s":    peak,
		})
		if kernel.HasBfloat16() {
			job.Bfloat16 = true
			training, predicting = throughput(job)
			measure.Print(map[string]any{
				"peer":           "mixden-bf16",
				"workload":       w.Name,
				"train_rows_s":   math.Round(training),
				"predict_rows_s": math.Round(predicting),
			})
		}
	}
}

// oneRow returns the seconds from setting one row's inputs on a Predictor to
// having its distribution. An LSTM has no Predictor, so there it times the network alone.
func oneRow(w workload.Workload, job train.Job) float64 {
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
	config := mixden.Config{Targets: names[w.Inputs:], Hidden: w.Hidden, Activation: w.Activation, Epochs: 1}
	config.Components = w.Components
	config.Kernel = w.Kernel
	config.Covariance = nn.Spherical
	p := measure.Must(mixden.Fit(context.Background(), measure.Must(table.FromRows(names, rows)), config)).NewPredictor()
	return measure.BestSeconds(func() {
		for range calls {
			for i, name := range names[:w.Inputs] {
				p.SetNumber(name, rows[0][i])
			}
			measure.Must(p.PredictJoint())
		}
	}) / calls
}

// throughput returns the rows a second of training and of prediction.
func throughput(job train.Job) (training, predicting float64) {
	workers := team.New(team.Threads(0))
	defer workers.Close()
	trainer := train.New(job)
	round := func() { measure.Check(trainer.Advance(context.Background(), workers)) }
	training = float64(job.Round*job.Batch) / measure.BestSeconds(round)

	var passes []*nn.Pass
	for range workers.Size() {
		passes = append(passes, job.Net.NewPass())
	}
	if job.Bfloat16 {
		rounded := job.Net.NewRounded()
		rounded.Set(trainer.Best, nn.Predicting)
		for _, pass := range passes {
			pass.Use(rounded)
		}
	}
	predict := func(worker, tile int) {
		passes[worker].Load(job.Data, job.Rows[tile*kernel.Lanes:][:kernel.Lanes])
		passes[worker].Forward(trainer.Best, nn.Predicting)
	}
	predictAll := func() { workers.Run(predictRows/kernel.Lanes, predict) }
	return training, predictRows / measure.BestSeconds(predictAll)
}
