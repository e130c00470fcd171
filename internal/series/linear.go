package series

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/internal/team"
)

// Blocks is the number of stretches of time into which the training origins are cut.
const Blocks = 8

// A Path is a linear correction to the filter's guess, and the size of the errors that it leaves.
type Path struct {
	weights []float64 // [lead][target][regressor]
	spreads []float64 // [lead][target][mature, young]

	targets, regressors int
}

// EmptyPath returns a path of the design's shape, for a model file to fill.
func (d *Design) EmptyPath() *Path { return &Path{targets: len(d.Typical), regressors: d.regressors} }

// Tensors lists what the model file holds for a path with so many leads.
func (p *Path) Tensors(horizon int) []store.Slot {
	return []store.Slot{
		{Name: "path.weights", Shape: []int{horizon, p.targets, p.regressors}, Float64: &p.weights},
		{Name: "path.spreads", Shape: []int{horizon, p.targets, 2}, Float64: &p.spreads}}
}

// Check says what is wrong with a path that was read from a file.
func (p *Path) Check() error {
	if slices.ContainsFunc(p.spreads, func(x float64) bool { return !(x > 0 && x < 1e100) }) ||
		slices.ContainsFunc(p.weights, func(x float64) bool { return !(math.Abs(x) < 1e100) }) {
		return errors.New("its linear path isn't finite")
	}
	return nil
}

func (p *Path) row(lead, target int) []float64 {
	return p.weights[((lead-1)*p.targets+target)*p.regressors:][:p.regressors]
}

func (p *Path) spread(lead, target int) []float64 {
	return p.spreads[((lead-1)*p.targets+target)*2:][:2]
}

func (p *Path) predict(regressors []float32, lead, target int, young bool) (correction, spread float64) {
	for i, w := range p.row(lead, target) {
		correction += w * float64(regressors[i])
	}
	if young {
		return correction, p.spread(lead, target)[1]
	}
	return correction, p.spread(lead, target)[0]
}

// An Origin is a step that training forecasts from, no further than the step before End.
type Origin struct {
	*Track
	Step, End int
	Block     int
}

// FitPath fits the linear path. It also returns, for each block, the path that
// the other blocks give: a network that learns from their errors learns honest ones.
func (d *Design) FitPath(ctx context.Context, origins []Origin, threads int) (whole *Path, without []*Path, err error) {
	spreads := make([]float64, d.Horizon*len(d.Typical)*2)
	paths := make([]*Path, Blocks+1)
	for i := range paths {
		paths[i] = d.EmptyPath()
		paths[i].weights = make([]float64, d.Horizon*len(d.Typical)*d.regressors)
		paths[i].spreads = spreads
	}
	whole = paths[Blocks]
	// The penalty is chosen at the leads 1, 2, 4, …, and serves up to the next of them.
	probes := bits.Len(uint(d.Horizon))
	for target := range d.Typical {
		chosen := make([]float64, probes)
		team.Each(threads, probes, func(_, probe int) {
			if ctx.Err() == nil {
				chosen[probe] = d.sums(origins, 1<<probe, target).choosePenalty(1 << probe)
			}
		})
		team.Each(threads, d.Horizon, func(_, task int) {
			lead := task + 1
			if ctx.Err() == nil {
				d.sums(origins, lead, target).fill(paths, lead, target, chosen[bits.Len(uint(lead))-1])
			}
		})
		// Where there were too few errors to measure, they grow as a random walk's do.
		last := 1.0
		for lead := 1; lead <= d.Horizon; lead++ {
			s := whole.spread(lead, target)
			if s[0] == 0 {
				s[0] = last * math.Sqrt(float64(lead)/float64(max(lead-1, 1)))
			}
			s[1] = max(s[0], s[1])
			last = s[0]
		}
	}
	return whole, paths[:Blocks], ctx.Err()
}
