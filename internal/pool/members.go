package pool

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/pretrained"
)

// The members, by their index in members.
const (
	network = iota
	adjustedNetwork
	fitted
	dampedTrend
	linearTrend
	theta
	autoregression
	recent
	naive
	drift
	intermittent
	memberCount
)

// Fitted names the member that was fitted to the panel.
const Fitted = "fitted model"

// members holds each one's name in the model file, and the weight that it has before any backtest.
var members = [memberCount]struct {
	name   string
	weight float64
}{
	network:         {"pretrained network", 0.7},
	adjustedNetwork: {"pretrained network, seasonally adjusted", 0.1},
	fitted:          {Fitted, 0.2},
	dampedTrend:     {"damped trend", 0.1},
	linearTrend:     {"damped linear trend", 0.05},
	theta:           {"theta", 0.15},
	autoregression:  {"autoregression", 0.03},
	recent:          {"recent values", 0.02},
	naive:           {"seasonal naive", 0.05},
	drift:           {"random walk with drift", 0.05},
	intermittent:    {"intermittent demand", 2.5},
}

// A Task asks for a forecast from the first so many values of a series.
type Task struct {
	*Series
	Length int
	// Fitted holds the fitted member's quantiles, [step][level], or is nil.
	Fitted []float64
}

// A forecasts holds each member's quantiles for one task, [step][level]. They are nil if the member can't forecast it.
type forecasts [memberCount][]float64

// A view is a task as the members see it: on the local clock, and with no gap at either end.
type view struct {
	Task
	values []float64
	start  int
	// leads holds, for each step of the horizon, how many steps lie between it and the last of the values.
	leads []int
	parts *classical.Decomposition
}

func (p *Pool) view(task Task, horizon int) *view {
	longest := 1
	for _, season := range p.Seasons {
		longest = max(longest, season.Period)
	}
	end := min(max(task.Clock.Shown(task.Length-1)+1, 0), len(task.shown))
	_, to := classical.Trim(task.shown[:end])
	if to == 0 {
		return nil
	}
	oldest := max(to-max(2000, 8*longest), 0)
	from, _ := classical.Trim(task.shown[oldest:to])
	from += oldest
	v := &view{Task: task, values: task.shown[from:to], start: task.Start + from, leads: make([]int, horizon)}
	for step := range v.leads {
		v.leads[step] = max(task.Clock.Shown(task.Length+step)-to, 0)
	}
	v.parts = classical.Decompose(v.Scale.All(v.values), *v.Scale, v.start, p.Seasons, v.reach())
	return v
}

// reach returns the number of steps to forecast after the last of the values.
func (v *view) reach() int { return slices.Max(v.leads) + 1 }

// ask has every member forecast every task.
func (p *Pool) ask(
	ctx context.Context,
	net *pretrained.Network,
	tasks []Task,
	horizon int,
	grid Grid,
) ([]forecasts, error) {
	all := make([]forecasts, len(tasks))
	var queue networkQueue
	for i, task := range tasks {
		v := p.view(task, horizon)
		if v == nil {
			continue
		}
		all[i] = p.askClassical(v, grid)
		if !v.parts.Borrowed {
			all[i][fitted] = task.Fitted
			queue.add(v, &all[i][network], false, pretrained.History{Values: v.values, Seasons: p.Nominal, PerYear: p.PerYear})
		}
		if len(p.Seasons) > 0 && (v.parts.Borrowed || !v.sparse && !v.Rising) {
			adjusted := make([]float64, len(v.values))
			for t, z := range v.parts.Adjusted {
				adjusted[t] = v.Scale.From(z)
			}
			queue.add(v, &all[i][adjustedNetwork], true, pretrained.History{Values: adjusted, PerYear: p.PerYear})
		}
	}
	if err := queue.run(ctx, net, grid); err != nil {
		return nil, err
	}
	for i, task := range tasks {
		all[i].clamp(task.Bounds(task.Length))
	}
	return all, nil
}

// clamp keeps every quantile within bounds, and drops a member that has one that isn't finite.
func (f *forecasts) clamp(bounds dist.Interval) {
	for member, quantiles := range f {
		for i, y := range quantiles {
			quantiles[i] = min(max(y, bounds.Low), bounds.High)
			if !(math.Abs(quantiles[i]) < 1e200) {
				f[member] = nil
			}
		}
	}
}

func (p *Pool) askClassical(v *view, grid Grid) (f forecasts) {
	const fewest = 4
	adjusted := v.parts.Adjusted
	reach := v.reach()
	if len(classical.Seen(adjusted[max(len(adjusted)-100, 0):])) < fewest {
		return f
	}
	if v.sparse && !v.parts.Borrowed {
		f[intermittent] = v.intermittent(p.longestSeason(), grid)
		return f
	}
	trend := classical.DampedTrend(adjusted, reach)
	f[dampedTrend] = v.quantiles(trend, v.parts, grid)
	if v.Rising {
		f[drift] = v.quantiles(classical.Drift(adjusted, reach), v.parts, grid)
		return f
	}
	f[linearTrend] = v.quantiles(classical.LinearTrend(adjusted, *v.Scale, trend), v.parts, grid)
	f[theta] = v.quantiles(classical.Theta(adjusted, *v.Scale, reach), v.parts, grid)
	f[autoregression] = v.quantiles(classical.Autoregression(adjusted, reach), v.parts, grid)
	if usual := classical.Recent(adjusted, grid.Levels); usual != nil {
		for _, lead := range v.leads {
			for _, z := range usual {
				f[recent] = append(f[recent], v.Scale.From(z+v.parts.Ahead[lead]))
			}
		}
	}
	f[naive] = v.naive(p.longestSeason(), grid)
	return f
}

func (v *view) naive(season int, grid Grid) []float64 {
	return v.quantiles(classical.SeasonalNaive(v.Scale.All(v.values), season, v.reach()), nil, grid)
}

func (v *view) intermittent(season int, grid Grid) (quantiles []float64) {
	if m := classical.FitIntermittent(v.values, season); m != nil {
		for _, lead := range v.leads {
			quantiles = m.AppendQuantiles(quantiles, lead, grid.Levels)
		}
	}
	return quantiles
}

// quantiles returns those of a forecast, which may be nil, in the values' units and with any seasons put back.
func (v *view) quantiles(f *classical.Forecast, seasons *classical.Decomposition, grid Grid) []float64 {
	if f == nil {
		return nil
	}
	distances := make([]float64, len(grid.Scores))
	for i, score := range grid.Scores {
		distances[i] = f.Distance(score)
	}
	quantiles := make([]float64, 0, len(v.leads)*len(distances))
	for _, lead := range v.leads {
		center := f.Centers[lead]
		spread := f.Spreads[lead]
		if seasons != nil {
			center += seasons.Ahead[lead]
			spread = math.Sqrt(spread*spread + seasons.Variance)
		}
		for _, distance := range distances {
			quantiles = append(quantiles, v.Scale.Beside(center, spread*distance))
		}
	}
	return quantiles
}

// A networkQueue gathers histories, since the network is fastest on many at once.
type networkQueue struct {
	histories []pretrained.History
	requests  []request
}

// A request says where the quantiles for a history go, and whether its seasons are to be put back.
type request struct {
	*view
	dst      *[]float64
	adjusted bool
}

func (q *networkQueue) add(v *view, dst *[]float64, adjusted bool, history pretrained.History) {
	q.histories = append(q.histories, history)
	q.requests = append(q.requests, request{v, dst, adjusted})
}

func (q *networkQueue) run(ctx context.Context, net *pretrained.Network, grid Grid) error {
	reach := 1
	for _, r := range q.requests {
		reach = max(reach, r.reach())
	}
	predictions, err := net.Forecast(ctx, q.histories, reach, 1)
	if err != nil {
		return err
	}
	for i, r := range q.requests {
		peak := floats.Norm(classical.Seen(r.values), math.Inf(1))
		var smooth dist.Transform // limits and rounding come after the averaging
		*r.dst = make([]float64, len(r.leads)*len(grid.Levels))
		for step, lead := range r.leads {
			m := predictions[i].At(lead)
			smooth = dist.Transform{Center: m.Transform.Center, Spread: m.Transform.Spread, Warp: m.Transform.Warp}
			m.Transform = &smooth
			quantiles := m.Quantiles((*r.dst)[step*len(grid.Levels):], grid.Levels)
			if r.adjusted {
				r.restoreSeasons(quantiles, lead, grid)
			}
			trimTails(quantiles, peak)
		}
	}
	return nil
}

// trimTails keeps quantiles within a large multiple of their median, or of the history's peak. After very few values,
// a far tail would otherwise decide the mean.
func trimTails(quantiles []float64, peak float64) {
	const multiple = 20
	if peak == 0 {
		return
	}
	reach := multiple * max(peak, math.Abs(quantiles[len(quantiles)/2]))
	for i, y := range quantiles {
		quantiles[i] = min(max(y, -reach), reach)
	}
}

// restoreSeasons puts the seasons, and their errors, into one step's quantiles of the adjusted series.
func (v *view) restoreSeasons(quantiles []float64, lead int, grid Grid) {
	median := quantiles[len(quantiles)/2]
	center := v.Scale.To(median)
	for i, score := range grid.Scores {
		distance := v.Scale.To(quantiles[i]) - center
		distance = math.Copysign(math.Sqrt(distance*distance+score*score*v.parts.Variance), score)
		quantiles[i] = v.Scale.From(center + v.parts.Ahead[lead] + distance)
	}
}
