package pool

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/pretrained"
	"github.com/mixden/mixden/internal/team"
)

// BacktestGrid holds the levels at which backtests score a forecast: 5%, 25%, 50%, 75% and 95%.
var BacktestGrid = newGrid([]float64{-1.6449, -0.6745, 0, 0.6745, 1.6449})

// pinball returns the loss of a quantile at a level.
func pinball(quantile, level, y float64) float64 {
	if y < quantile {
		return (1 - level) * (quantile - y)
	}
	return level * (y - quantile)
}

// loss adds up the pinball losses of quantiles on BacktestGrid. It is NaN if there are none.
func loss(quantiles, truth []float64) (sum float64) {
	if quantiles == nil {
		return math.NaN()
	}
	levels := BacktestGrid.Levels
	for step, y := range truth {
		for i := 0; i < len(levels) && !math.IsNaN(y); i++ {
			sum += pinball(quantiles[step*len(levels)+i], levels[i], y)
		}
	}
	return sum
}

// A Backtest holds the members' forecasts from past origins of a panel's series.
type Backtest struct {
	// Tasks may be given the fitted member's quantiles before the pool is weighed.
	Tasks []Task
	// Series holds the index of each task's series.
	Series []int

	horizon int
	answers []forecasts
}

// ShareSeasons sets the profiles that the series have in common. relative says that the target is never negative.
func (p *Pool) ShareSeasons(all []*Series, relative bool) {
	var tasks []Task
	for _, s := range all {
		tasks = append(tasks, Task{Series: s, Length: len(s.Values)})
	}
	p.Seasons = p.shared(tasks, relative)
}

// shared returns the seasons with the profiles that some tasks' histories have in common.
func (p *Pool) shared(tasks []Task, relative bool) []classical.Season {
	bare := Pool{}
	for _, season := range p.Seasons {
		bare.Seasons = append(bare.Seasons, classical.Season{Period: season.Period})
	}
	if len(tasks) < 2 || len(bare.Seasons) == 0 {
		return bare.Seasons
	}
	var all []*classical.Decomposition
	for _, task := range tasks {
		if v := bare.view(task, 1); v != nil {
			all = append(all, v.parts)
		}
	}
	return classical.Share(bare.Seasons, all, relative)
}

// Backtest has the members forecast each series from so many origins. In each round, the series share only the
// profiles that they had shown by then.
func (p *Pool) Backtest(
	ctx context.Context, net *pretrained.Network, all []*Series, horizon, rounds, threads int,
) (*Backtest, error) {
	const tasksInBatch = 32
	b := &Backtest{horizon: horizon}
	relative := slices.ContainsFunc(p.Seasons, func(s classical.Season) bool { return s.Relative })
	type batch struct {
		pool     *Pool
		from, to int
	}
	var batches []batch
	for round := range rounds {
		first := len(b.Tasks)
		for i, s := range all {
			if length, ok := p.origin(s, horizon, round, rounds); ok {
				b.Tasks = append(b.Tasks, Task{Series: s, Length: length})
				b.Series = append(b.Series, i)
			}
		}
		then := *p
		then.Seasons = p.shared(b.Tasks[first:], relative)
		for from := first; from < len(b.Tasks); from += tasksInBatch {
			batches = append(batches, batch{&then, from, min(from+tasksInBatch, len(b.Tasks))})
		}
	}
	b.answers = make([]forecasts, len(b.Tasks))
	errs := make([]error, len(batches))
	team.Each(threads, len(batches), func(_, i int) {
		if errs[i] = ctx.Err(); errs[i] == nil {
			var answers []forecasts
			answers, errs[i] = batches[i].pool.ask(ctx, net, b.Tasks[batches[i].from:batches[i].to], horizon, BacktestGrid)
			copy(b.answers[batches[i].from:], answers)
		}
	})
	return b, cmp.Or(errs...)
}

// origin returns the length of a series' history in one of so many rounds, the first of which is the latest. The
// origins are evenly spaced, and never repeat.
func (p *Pool) origin(s *Series, horizon, round, rounds int) (length int, ok bool) {
	from, to := classical.Trim(s.Values)
	steps := to - from
	earliest := from + p.fewestSteps(steps)
	latest := to - min(horizon, max((to-earliest)/2, 1))
	span := min(latest-earliest, max((rounds-1)*(horizon+1)/2, steps/8))
	rounds = min(rounds, span+1)
	if round >= rounds {
		return 0, false
	}
	length = latest - round*span/max(rounds-1, 1)
	// Origins that are far apart mustn't all fall in one phase of a season.
	if gap := span / rounds; round > 0 && gap > 1 {
		_, place := math.Modf(float64(round) * math.Phi)
		length += int(place * float64(gap) / 2)
	}
	return length, true
}

// truth returns the values that a task's forecasts are scored against.
func (b *Backtest) truth(task int) []float64 {
	t := b.Tasks[task]
	return t.Values[t.Length:min(t.Length+b.horizon, len(t.Values))]
}

// fewestSteps returns the length of the shortest history that a series of some length is backtested from. That is
// half of it and, if there is room, enough to show its season.
func (p *Pool) fewestSteps(length int) int {
	fewest := max(length/2, 4)
	if season := p.longestSeason(); length > season+max(3, season/4) {
		fewest = max(fewest, season+max(3, season/4))
	}
	return fewest
}
