package forecast

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/table"
)

// Rolling says how to backtest. Its zero value is the default.
type Rolling struct {
	// Share is the share of the rows, the latest, that is kept from the fit: 0.2 by default.
	Share float64
	// Origins is the number of times to forecast from: 40 by default.
	Origins int
}

// Validate says what is wrong with the settings.
func (r Rolling) Validate() error {
	return cmp.Or(
		check.Within("the share to backtest on", r.Share, 0, 0.9),
		check.Within("the number of origins", r.Origins, 0, 100_000))
}

// Backtest scores a way of fitting. It runs the whole of Fit on the earlier rows of t, and evaluates that model on the
// rest.
func Backtest(ctx context.Context, t *table.Table, config Config, rolling Rolling) (*Evaluation, error) {
	if err := rolling.Validate(); err != nil {
		return nil, err
	}
	f, err := newFitting(t, &config)
	if err != nil {
		return nil, err
	}
	kept := int((1 - cmp.Or(rolling.Share, 0.2)) * float64(len(f.positions)))
	cut := f.positions[min(kept, len(f.positions)-1)]
	m, err := Fit(ctx, f.before(cut), config)
	if err != nil {
		clock := &f.common.Clock
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("fitting to the rows before %s: %w", clock.Format(clock.Time(cut)), err))
	}
	return m.Evaluate(ctx, t, rolling.Origins)
}

// Evaluate forecasts from up to so many origins (40 if 0) after the rows that the model was fitted to, and
// scores the forecasts. t holds the earlier rows too. Each forecast sees no later values but the known columns'.
func (m *Model) Evaluate(ctx context.Context, t *table.Table, origins int) (*Evaluation, error) {
	if err := (Rolling{Origins: origins}).Validate(); err != nil {
		return nil, err
	}
	p, err := m.read(t)
	if err != nil {
		return nil, err
	}
	m = m.localTo(p)
	starts, err := m.starts(p, cmp.Or(origins, 40))
	if err != nil {
		return nil, err
	}
	histories, err := m.saved.histories(p, p.records, m.saved.Trained())
	if err != nil {
		return nil, err
	}
	b := m.newBacktest(histories, starts[0])
	for batch := range slices.Chunk(b.origins(starts), max(10_000/m.Horizon(), team.Threads(m.threads))) {
		if err := b.score(ctx, batch); err != nil {
			return nil, err
		}
	}
	e := b.evaluation()
	if e.Rows == 0 {
		return nil, errors.New("no series has values both before and after an origin")
	}
	clock := &m.saved.Clock
	e.Origins = len(starts)
	e.First = clock.Format(clock.Time(starts[0]))
	e.Last = clock.Format(clock.Time(starts[len(starts)-1]))
	return e, nil
}

// starts returns the position of the first step of each forecast. Their horizons lie within the data, if one can.
func (m *Model) starts(p *panel, origins int) ([]float64, error) {
	clock := &m.saved.Clock
	positions := p.positions()
	first, _ := slices.BinarySearch(positions, clock.Position(m.saved.End)+0.5)
	if first == len(positions) {
		return nil, fmt.Errorf("no row has a target after %s, where the model's training ended; "+
			"add later rows, or backtest with cv", clock.Format(m.saved.End))
	}
	from := max(positions[first], positions[0]+1)
	room := max(math.Round(positions[len(positions)-1]-from)+1-float64(m.Horizon()), 0)
	starts := make([]float64, int(min(float64(origins), room+1)))
	for i := range starts {
		starts[i] = from + math.Floor(float64(i)*room/float64(max(len(starts)-1, 1)))
	}
	return starts, nil
}

// A backtest is an evaluation under way.
type backtest struct {
	*Model
	histories []*history // each to its end
	season    int        // of the naive forecast
	// byStep is [target][step], and bySeries [target][series].
	byStep, bySeries [][]tally
}

func (m *Model) newBacktest(histories []*history, start float64) *backtest {
	b := &backtest{Model: m, histories: histories, season: bestSeason(histories, m.saved.Design.Seasons, start)}
	for range m.Targets() {
		b.byStep = append(b.byStep, make([]tally, m.Horizon()))
		b.bySeries = append(b.bySeries, make([]tally, len(histories)))
	}
	return b
}

// A cut is a series, and the number of its steps that a forecast is made from.
type cut struct{ series, steps int }

// origins returns a cut of each series at each start that has values before it, and steps after it.
func (b *backtest) origins(starts []float64) (cuts []cut) {
	for _, start := range starts {
		for i, h := range b.histories {
			if steps := h.record.stepsBefore(start); steps < h.len() && h.until(steps).lacking() < 0 {
				cuts = append(cuts, cut{i, steps})
			}
		}
	}
	return cuts
}

// score forecasts from some cuts, and adds the scores in their order.
func (b *backtest) score(ctx context.Context, cuts []cut) error {
	histories := make([]*history, len(cuts))
	for i, c := range cuts {
		histories[i] = b.histories[c.series].until(c.steps)
	}
	predictions, err := b.predict(ctx, histories)
	if err != nil {
		return err
	}
	tallies := make([][][]tally, len(cuts))
	team.Each(team.Threads(b.threads), len(cuts), func(_, i int) {
		if ctx.Err() == nil {
			tallies[i] = b.scoreOne(cuts[i], &predictions[i])
		}
	})
	for i, c := range cuts {
		for target, steps := range tallies[i] {
			for step, t := range steps {
				b.byStep[target][step].merge(t)
				b.bySeries[target][c.series].merge(t)
			}
		}
	}
	return ctx.Err()
}

// scoreOne returns the scores of one forecast: [target][step].
func (b *backtest) scoreOne(c cut, p *prediction) [][]tally {
	h := b.histories[c.series]
	steps := min(b.Horizon(), h.len()-c.steps)
	tallies := make([][]tally, len(h.values))
	var j dist.Joint
	for target, values := range h.values {
		tallies[target] = make([]tally, steps)
		unit := classical.NaiveError(values[:c.steps], b.season)
		for step := range steps {
			if y := values[c.steps+step]; !math.IsNaN(y) {
				b.joint(&j, p, step)
				naive := naiveForecast(values[:c.steps], h.columns.Clock, step+1, b.season)
				tallies[target][step].add(j.Marginal(target), naive, y, unit)
			}
		}
	}
	return tallies
}
