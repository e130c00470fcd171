package forecast

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/series"
)

// MaxPathValues bounds the number of paths times their steps and targets.
const MaxPathValues = 5_000_000

// fewestPaths are drawn however few are wanted, since each step ranks them against each other.
const fewestPaths = 256

// Paths are possible futures of one series, drawn together over the whole horizon.
// Quantiles don't add, so ask these about a total or a peak.
type Paths struct {
	values     [][]float64 // [path][target·horizon + step]
	horizon    int
	transforms []*dist.Transform
}

// Paths draws n paths of the series with the given index. One seed gives the same paths.
//
// Each path takes one step at a time, drawn given its own past, which ties its steps together
// as the data's are. At each step the draws are then replaced, rank for rank, by the
// quantiles of that step's forecast, so the paths agree with it and can't drift away.
func (f *Forecast) Paths(ctx context.Context, index, n int, seed uint64) (*Paths, error) {
	m, horizon, targets := f.model, f.Horizon(), len(f.model.saved.Transforms)
	if index < 0 || index >= len(f.tracks) {
		return nil, fmt.Errorf("there is no series %d among the forecast's %d", index, len(f.tracks))
	}
	if most := max(MaxPathValues/horizon/targets, fewestPaths); n < 1 || n > most {
		return nil, fmt.Errorf("the number of paths is %d; it must be between 1 and %d", n, most)
	}
	rng, crew := rand.New(rand.NewPCG(seed, uint64(index))), m.newCrew()
	questions, values := make([]series.Question, max(n, fewestPaths)), make([][]float64, max(n, fewestPaths))
	for path := range questions {
		questions[path] = series.Question{Track: f.tracks[index].Fork(horizon), Origin: f.tracks[index].Len() - 1, Lead: 1}
		values[path] = make([]float64, targets*horizon)
	}
	for step := range horizon {
		answers, err := crew.ask(ctx, questions)
		if err != nil {
			return nil, err
		}
		draws, forecast := m.draw(answers, f.scopes[index], rng), f.Joint(index*horizon+step)
		for target, transform := range m.saved.Transforms {
			for path, y := range match(draws[target], forecast.Marginal(target), rng) {
				values[path][target*horizon+step] = y
				questions[path].Add(target, smooth(transform, y))
			}
		}
		for path := range questions {
			questions[path].Origin++
		}
	}
	return &Paths{values[:n], horizon, f.Joint(index * horizon).Transforms}, nil
}

// draw returns a draw from each answer, [target][answer], before any rounding or limit could tie them.
func (m *Model) draw(answers []answer, scopes []scope, rng *rand.Rand) [][]float64 {
	draws := make([][]float64, len(scopes))
	var j dist.Joint
	var values []float64
	for _, a := range answers {
		m.unpack(&j, a, scopes)
		for target, t := range j.Transforms {
			j.Transforms[target] = withoutRules(t)
		}
		values = j.Rand(values, rng)
		for target, y := range values {
			draws[target] = append(draws[target], y)
		}
	}
	return draws
}

// match replaces n draws by values of a distribution in the same order, one from each n-th of it.
func match(draws []float64, to dist.Mixture, rng *rand.Rand) []float64 {
	order, levels := make([]int, len(draws)), make([]float64, len(draws))
	for rank := range levels {
		levels[rank] = min(max((float64(rank)+rng.Float64())/float64(len(draws)), 1e-12), 1-1e-12)
	}
	floats.Argsort(draws, order)
	for rank, y := range to.Quantiles(nil, levels) {
		draws[order[rank]] = y
	}
	return draws
}

// Len returns the number of paths.
func (p *Paths) Len() int { return len(p.values) }

// Path returns a target's value at each step of one path. The caller must not change them.
func (p *Paths) Path(path, target int) []float64 {
	return p.values[path][target*p.horizon:][:p.horizon:p.horizon]
}

// Total returns the distribution of a target's sum over the steps from one up to another, counted
// from 0 as in a slice. If there is no such target or span, the result's answers are NaN.
func (p *Paths) Total(target, from, to int) dist.Mixture {
	return p.summarise(target, from, to, floats.Sum, float64(to-from))
}

// Max is like Total, for the greatest value within the span.
func (p *Paths) Max(target, from, to int) dist.Mixture {
	return p.summarise(target, from, to, floats.Max, 1)
}

// Min is like Total, for the least value within the span.
func (p *Paths) Min(target, from, to int) dist.Mixture {
	return p.summarise(target, from, to, floats.Min, 1)
}

// summarise returns the distribution of a function of a span, which adds up so many of its values.
func (p *Paths) summarise(target, from, to int, summary func([]float64) float64, terms float64) dist.Mixture {
	if target < 0 || target >= len(p.transforms) || from < 0 || from >= to || to > p.horizon {
		return dist.Mixture{}
	}
	sample := make([]float64, p.Len())
	for path := range sample {
		sample[path] = summary(p.Path(path, target)[from:to])
	}
	slices.Sort(sample)
	one := p.transforms[target]
	t := &dist.Transform{Step: one.Step, Origin: terms * one.Origin}
	if one.Min != nil {
		t.Min = new(terms * *one.Min)
	}
	if one.Max != nil {
		t.Max = new(terms * *one.Max)
	}
	return empirical(sample, t)
}

// empirical returns a sorted sample as a mixture on t's grid and within its limits, with a component for each of up to 200 runs of it.
func empirical(sorted []float64, t *dist.Transform) dist.Mixture {
	const sharp = 1e-9
	t.Center = stat.Mean(sorted, nil)
	t.Spread = cmp.Or(sorted[len(sorted)-1]-sorted[0], math.Abs(t.Center), 1)
	latent := make([]float64, len(sorted))
	for i, y := range sorted {
		latent[i] = (y - t.Center) / t.Spread
		if t.Min != nil && y <= *t.Min {
			latent[i] -= 100 * sharp // so that all of its component lies on the limit
		} else if t.Max != nil && y >= *t.Max {
			latent[i] += 100 * sharp
		}
	}
	n := len(latent)
	m, runs := dist.Mixture{Transform: t}, min(max(n/10, 1), 200)
	for i := range runs {
		from, to := i*n/runs, (i+1)*n/runs
		mean, sd := stat.PopMeanStdDev(latent[from:to], nil)
		// Reaching over its neighbours smooths the density. The nearer side sets the reach, which keeps ties and gaps sharp.
		middle := (from + to) / 2
		reach := min(int(math.Pow(float64(n), 0.7)), middle/2, (n-1-middle)/2)
		width := min(latent[middle]-latent[middle-reach], latent[middle+reach]-latent[middle]) / 2
		if !(sd > sharp) {
			sd = sharp
		}
		m.Components = append(m.Components, dist.Component{Weight: float64(to-from) / float64(n), Center: mean, Scale: max(sd, width)})
	}
	return m
}
