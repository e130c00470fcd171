package forecast

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/effects"
	"github.com/mixden/mixden/internal/fitted"
	"github.com/mixden/mixden/internal/limits"
	"github.com/mixden/mixden/internal/pool"
	"github.com/mixden/mixden/internal/pretrained"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
)

// A poolEffort bounds the work of fitting a pool.
type poolEffort struct {
	steps     int // of the series that are read, which are an even sample of the panel's
	forecasts int // in the backtest
}

var (
	pretrainedEffort = poolEffort{steps: 100_000, forecasts: 600}
	fitEffort        = poolEffort{steps: 1_000_000, forecasts: 1200}
)

// A poolFit is a pool whose members have been backtested, but for the fitted one.
type poolFit struct {
	*fitting
	saved     saved
	histories []*history
	adjusted  []adjusted
	// tested lists the histories that were backtested, and backtests has one for each target.
	tested    []int
	backtests []*pool.Backtest
}

// fitPool is the default fit. If ctx ends while the fitted member trains, it also returns the pool without that member.
func (f *fitting) fitPool(ctx context.Context, checkpointer *train.Checkpointer) (*Model, error) {
	p, err := f.newPoolFit(ctx, fitEffort)
	if err != nil {
		return nil, err
	}
	without := p.withoutFitted("too few rows to test it")
	if !f.canValidate() {
		return without, nil
	}
	histories := make([]*history, len(p.histories))
	for i, h := range p.histories {
		histories[i] = &history{record: h.record, values: p.adjusted[i].values()}
	}
	member := f.newMemberFit(checkpointer, p.saved, histories)
	search := member.newSearch()
	err = search.Run(ctx)
	if errors.Is(err, fitted.ErrNoExamples) {
		return without, nil
	}
	if err == nil {
		err = p.addFitted(ctx, search.Best)
	}
	if err != nil {
		return without, err
	}
	result, err := search.Refit(ctx)
	if err != nil {
		return without, err
	}
	final := member.model(result)
	final.saved.Pool = p.weigh()
	final.saved.Trials = trials(search.Results, search.Best)
	return final, nil
}

// newPoolFit finds what the panel's series share, and backtests the members that need no training.
func (f *fitting) newPoolFit(ctx context.Context, effort poolEffort) (*poolFit, error) {
	p := &poolFit{fitting: f, saved: f.common}
	if err := p.describe(effort.steps); err != nil {
		return nil, err
	}
	p.tested = evenly(len(p.histories), effort.forecasts/3)
	p.shareSeasonsAndEffects(ctx)
	p.adjusted = make([]adjusted, len(p.histories))
	p.forEach(ctx, len(p.histories), func(i int) {
		p.adjusted[i] = p.saved.adjust(p.histories[i], p.saved.scopes(p.histories[i]), f.Horizon)
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	const mostRounds = 100
	rounds := min(effort.forecasts/len(p.tested), mostRounds, max(100_000/f.Horizon/len(p.tested), 2))
	for target := range p.saved.Pool.Targets {
		t := &p.saved.Pool.Targets[target]
		var all []*pool.Series
		for _, i := range p.tested {
			all = append(all, p.adjusted[i].series[target])
		}
		t.ShareSeasons(all, t.Relative)
		backtest, err := t.Backtest(ctx, p.saved.Pool.Network, all, f.Horizon, rounds, team.Threads(f.Options.Threads))
		if err != nil {
			return nil, err
		}
		p.backtests = append(p.backtests, backtest)
	}
	return p, nil
}

// evenly returns up to so many evenly spaced indices below n.
func evenly(n, most int) []int {
	indices := make([]int, min(n, most))
	for i := range indices {
		indices[i] = i * n / len(indices)
	}
	return indices
}

func (p *poolFit) forEach(ctx context.Context, n int, job func(i int)) {
	team.Each(team.Threads(p.Options.Threads), n, func(_, i int) {
		if ctx.Err() == nil {
			job(i)
		}
	})
}

// describe settles the known columns and the targets' rules from all the series, and keeps a sample of about so many
// steps.
func (p *poolFit) describe(steps int) error {
	s := &p.saved
	s.Design.Horizon = p.Horizon
	s.Pool = &pooling{Network: pretrained.Embedded(), Holidays: p.Holidays, Shape: p.Options.Transform}
	if err := cmp.Or(p.fitKnown(s, p.panel.table), s.Pool.findHolidays()); err != nil {
		return err
	}
	var err error
	if s.Pool.Usual, err = s.usualCategories(p.panel.table); err != nil {
		return err
	}
	// Their order in the file mustn't matter.
	records := slices.SortedFunc(slices.Values(p.records), func(a, b *record) int { return cmp.Compare(a.name, b.name) })
	all, err := s.histories(p.panel, records, false)
	if err != nil {
		return err
	}
	for target := range p.targets {
		t, err := p.describeTarget(target, valuesOf(all, target))
		if err != nil {
			return err
		}
		s.Pool.Targets = append(s.Pool.Targets, t)
	}
	all = slices.DeleteFunc(all, func(h *history) bool { return h.lacking() >= 0 })
	if len(all) == 0 {
		return fmt.Errorf("no series has a value of each of the %d targets", len(p.targets))
	}
	const fewest = 20
	for _, i := range evenly(len(all), max(len(all)*steps/len(p.positions), fewest)) {
		p.histories = append(p.histories, all[i])
	}
	return nil
}

func (p *poolFit) describeTarget(target int, all [][]float64) (pooledTarget, error) {
	inferred, grounds, err := p.inferTarget(target, p.rules[target], all)
	if err == nil {
		err = p.shape(target, inferred, cmp.Or(p.Options.Transform, schema.Linear))
	}
	if err != nil {
		return pooledTarget{}, err
	}
	signed := 0
	for _, values := range all {
		if hasNegative(values) {
			signed++
		}
	}
	if inferred.Min == nil && p.rules[target].Min == nil {
		grounds.Min = limits.Guessed // a series that has never been negative gets a limit of its own
	}
	t := pooledTarget{Rules: inferred.Transform, Grounds: grounds}
	t.Relative = 2*signed < len(all) && p.Options.Transform != schema.Linear
	t.PerYear = p.common.Clock.PerYear()
	return t, nil
}

// shareSeasonsAndEffects finds the seasons, then the effects, and then the seasons that the effects may have hidden.
func (p *poolFit) shareSeasonsAndEffects(ctx context.Context) {
	s := &p.saved
	estimates := make([][]*effects.Estimate, len(p.tested)) // [series][target]
	p.setSeasons(estimates)
	p.forEach(ctx, len(p.tested), func(i int) { estimates[i] = s.estimateEffects(p.histories[p.tested[i]], p.Horizon) })
	if ctx.Err() != nil {
		return
	}
	found := false
	for target := range s.Pool.Targets {
		t := &s.Pool.Targets[target]
		var all []*effects.Estimate
		for _, own := range estimates {
			found = found || own[target] != nil
			if own[target] == nil || own[target].Relative() == t.Relative {
				all = append(all, own[target])
			}
		}
		t.Effects = effects.Share(all)
	}
	if found {
		p.setSeasons(estimates)
	}
}

// setSeasons sets the seasons from the tested series, less any effects that they have estimates of.
func (p *poolFit) setSeasons(estimates [][]*effects.Estimate) {
	var all [][]float64
	for i, index := range p.tested {
		for target, values := range p.histories[index].values {
			if estimates[i] != nil {
				values = estimates[i][target].Remove(values)
			}
			all = append(all, values)
		}
	}
	found := p.findSeasons(all)
	p.outline(&p.saved, found, p.longest())
	nominal := found
	removed := found
	if p.Seasons == nil {
		nominal = slices.Concat(found, p.common.Clock.Seasons())
		// A year of days is too long to test, or to follow step by step, but its broad shape can be taken out.
		if year := int(math.Round(p.common.Clock.PerYear())); p.saved.isDaily() && year <= 366 {
			nominal = append(nominal, year)
			if p.saved.Cycles.Year {
				removed = slices.Concat(found, []int{year})
			}
		}
	}
	for target := range p.saved.Pool.Targets {
		t := &p.saved.Pool.Targets[target]
		t.Found = found
		t.Nominal = slices.Compact(slices.Sorted(slices.Values(nominal)))
		t.Seasons = seasonsOf(removed)
	}
}

// weigh returns the pool with the weights and scores that its backtests give.
func (p *poolFit) weigh() *pooling {
	var names []string
	for _, i := range p.tested {
		names = append(names, p.histories[i].record.name)
	}
	pooled := *p.saved.Pool
	pooled.Targets = slices.Clone(pooled.Targets)
	for target, backtest := range p.backtests {
		t := &pooled.Targets[target]
		t.Weigh(backtest)
		t.Scores = t.Score(backtest, names)
	}
	return &pooled
}

// withoutFitted returns the model whose pool has no fitted member, and so reads no past or static column.
func (p *poolFit) withoutFitted(reason string) *Model {
	m := &Model{saved: p.saved, threads: p.Options.Threads}
	m.saved.Pool = p.weigh()
	m.saved.LeftOut = slices.Clone(m.saved.LeftOut)
	m.saved.leaveOut(slices.Concat(p.past, p.static), reason)
	return m
}

// addFitted adds a trial's forecasts to each backtest, from the origins after the rows that it trained on.
func (p *poolFit) addFitted(ctx context.Context, trial *fitted.Result) error {
	workers := team.NewPool(func() *fitted.Predictor { return trial.Member.NewPredictor(p.Horizon) })
	for target, backtest := range p.backtests {
		err := workers.Each(ctx, p.Options.Threads, len(backtest.Tasks), func(w *fitted.Predictor, i int) {
			task := &backtest.Tasks[i]
			series := p.tested[backtest.Series[i]]
			if task.Length < p.histories[series].record.stepsBefore(trial.Encoding().Before) {
				return
			}
			if f := w.Forecast(trial.Track(series), task.Length-1, pool.BacktestGrid.Levels); f != nil {
				task.Fitted = f.Quantiles[target]
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
