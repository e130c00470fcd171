package bayes

import (
	"fmt"
	"testing"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/team"
)

// BenchmarkPosterior times the computations of bench/peers/posterior_torch.py.
func BenchmarkPosterior(b *testing.B) {
	const rows = 4096
	inputs := nn.Inputs{Numbers: 8}
	data := randomRows(rows, inputs, 1)
	job := &Job{
		Options: Options{Structure: Full},
		Inputs:  inputs,
		Data:    data,
		Rows:    data.Rows(),
		Targets: make([]Target, 1),
	}
	workers := newWorkerPool(team.Threads(0))
	defer workers.Close()
	for _, hidden := range [][]int{{50}, {50, 50}} {
		m := newMacKay(job, must(job.network(hidden, "tanh")), workers, 0)
		build := func() *Posterior {
			l := newLaplace(m.net, m.weights, data, Full, true, &job.Options, workers)
			if err := l.curvature(b.Context(), l.precision, job.Rows, 1); err != nil {
				b.Fatal(err)
			}
			must(l.invert(b.Context()))
			return l.result()
		}
		posterior, predictors := build(), make([]*Predictor, workers.Size())
		for i := range predictors {
			predictors[i] = posterior.NewPredictor(m.net, m.weights)
		}
		b.Run(fmt.Sprint("build/", m.size), func(b *testing.B) {
			for b.Loop() {
				build()
			}
			b.ReportMetric(rows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
		})
		b.Run(fmt.Sprint("predict/", m.size), func(b *testing.B) {
			for b.Loop() {
				workers.Run(rowset.Tiles(len(job.Rows)), func(worker, tile int) {
					m.forward(m.passes[worker], job.Rows, tile)
					predictors[worker].Apply(m.passes[worker])
				})
			}
			b.ReportMetric(rows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
