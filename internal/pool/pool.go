package pool

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/pretrained"
	"github.com/mixden/mixden/internal/series"
)

// A Pool says how one target's members are averaged. It is stored in the model file.
type Pool struct {
	// Found lists the seasons that the series showed, shortest first, and Nominal also those that they may have.
	Found   []int `json:"found,omitempty"`
	Nominal []int `json:"nominal,omitempty"`
	// Seasons are those that are taken out for the plain methods.
	Seasons []classical.Season `json:"seasons,omitempty"`
	// PerYear is the number of steps in a year, or 0 if they have no dates.
	PerYear float64 `json:"per_year,omitempty"`

	// Weights holds the members' weights by name. One that is absent has no say.
	Weights map[string]float64 `json:"weights"`
	// Shares holds their mean shares of the panel's forecasts. Those differ, since not every member suits every series.
	Shares map[string]float64 `json:"shares"`
	// Width multiplies each quantile's distance from the median. The fitted member's share is exempt, since it has
	// learned its own spread from these series.
	Width float64 `json:"width"`
}

// Check says what is wrong with a pool that was read from a file.
func (p *Pool) Check() error {
	errs := []error{series.CheckSeasons(p.Found)}
	for _, season := range p.Seasons {
		errs = append(errs, season.Check())
	}
	for _, period := range p.Nominal {
		errs = append(errs, series.CheckSeasons([]int{period}))
	}
	weights := p.weights()
	if !slices.IsSorted(p.Found) || slices.Min(weights[:]) < 0 || !(weights[network] > 0 && p.Width > 0) {
		errs = append(errs, errors.New("its pool's seasons or weights are wrong"))
	}
	return errors.Join(errs...)
}

func (p *Pool) longestSeason() int { return slices.Max(append([]int{1}, p.Found...)) }

// weights holds a number for each member.
type weights [memberCount]float64

func (p *Pool) weights() (w weights) {
	for i, member := range members {
		w[i] = p.Weights[member.name]
	}
	return w
}

// among returns the shares of the members that have a forecast.
func (w weights) among(f *forecasts) weights {
	total := 0.0
	for member := range w {
		if f[member] == nil {
			w[member] = 0
		}
		total += w[member]
	}
	for member := range w {
		w[member] /= total + 1e-300
	}
	return w
}

// Forecast returns each series' Curve for each step. fittedQuantiles, if it isn't nil, holds those of the fitted member
// on CurveGrid for each series: [step][level], or nil.
func (p *Pool) Forecast(
	ctx context.Context, net *pretrained.Network, all []*Series, fittedQuantiles [][]float64, horizon int,
) ([][]Curve, error) {
	tasks := make([]Task, len(all))
	for i, s := range all {
		tasks[i] = Task{Series: s, Length: len(s.Values)}
		if fittedQuantiles != nil {
			tasks[i].Fitted = fittedQuantiles[i]
		}
	}
	answers, err := p.ask(ctx, net, tasks, horizon, CurveGrid)
	if err != nil {
		return nil, err
	}
	records, err := p.records(ctx, net, all, horizon)
	if err != nil {
		return nil, err
	}
	curves := make([][]Curve, len(all))
	for i, s := range all {
		w := p.shares(tasks[i], &answers[i], horizon)
		floats.Mul(w[:], records[i][:])
		w = w.among(&answers[i])
		curves[i] = make([]Curve, horizon)
		for step := range horizon {
			p.average(curves[i][step][:], CurveGrid, &answers[i], w, step, s.Bounds(len(s.Values)))
		}
	}
	return curves, nil
}

// average sets one step's quantiles on a grid. One that most of the weight puts on a limit lies on it, so that a series
// which is usually 0 keeps that mass.
func (p *Pool) average(dst []float64, grid Grid, f *forecasts, w weights, step int, bounds dist.Interval) {
	var buffer [nodes]float64
	onLimit := buffer[:len(dst)] // the weight on the upper one, less that on the lower
	clear(dst)
	for member, quantiles := range f {
		if quantiles == nil {
			continue
		}
		for i, y := range quantiles[step*len(dst):][:len(dst)] {
			dst[i] += w[member] * y
			if y <= bounds.Low {
				onLimit[i] -= w[member]
			} else if y >= bounds.High {
				onLimit[i] += w[member]
			}
		}
	}
	mean := floats.Dot(dst, grid.masses)
	for i, weight := range onLimit {
		if weight < -0.5 {
			dst[i] = bounds.Low
		} else if weight > 0.5 {
			dst[i] = bounds.High
		}
	}
	median := dst[len(dst)/2]
	width := math.Pow(p.Width, 1-w[fitted])
	if median == bounds.Low {
		// Here a width moves the mean, so it serves to give back what the limit took.
		const most = 1.25
		kept := max(floats.Dot(dst, grid.masses)-median, 1e-300)
		width = min(max((mean-median)/kept, 1), most)
	}
	for i, y := range dst {
		if y < bounds.High {
			dst[i] = widened(y, median, width, bounds.Low)
		}
		dst[i] = min(max(dst[i], bounds.Low), bounds.High)
	}
	slices.Sort(dst)
}

// widened multiplies a quantile's distance from the median. It slows as it nears a lower limit, and doesn't reach it.
func widened(y, median, width, low float64) float64 {
	if y <= low {
		return low
	}
	plain := median + width*(y-median)
	if width <= 1 || y >= median || math.IsInf(low, -1) {
		return plain
	}
	return low + (y-low)*(y-low)/(2*y-low-plain)
}

// Share returns a member's usual share of a forecast.
func (p *Pool) Share(member string) float64 { return p.Shares[member] }
