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
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/score"
	"github.com/mixden/mixden/table"
)

// Scores sets the model's scores beside the seasonal naive forecast's, in the targets' units.
type Scores struct {
	score.Summary
	NaiveCRPS       float64 `json:"naive_crps"`
	NaiveCoverage90 float64 `json:"naive_coverage90"`
}

// An Evaluation holds the scores of forecasts from rolling origins: over all the targets and steps, and for each.
type Evaluation struct {
	Scores
	// Origins counts the times that forecasts started at, evenly spaced from First to Last.
	Origins int    `json:"origins"`
	First   string `json:"first"`
	Last    string `json:"last"`
	// Season is the naive forecast's: it repeats the value from so many steps before, with the spread of its own past errors.
	Season  int            `json:"season"`
	Targets []TargetScores `json:"targets"`
}

// TargetScores are the scores of one target, over the horizon and at each step of it.
type TargetScores struct {
	Name string `json:"name"`
	Scores
	Steps []Scores `json:"steps"`
}

// Rolling says how to backtest. Its zero value is the default.
type Rolling struct {
	// Share is the share of the rows, the latest, that is kept from the fit: 0.2 by default.
	Share float64
	// Origins is the number of times to forecast from: 40 by default.
	Origins int
}

// Validate says what is wrong with the settings.
func (r Rolling) Validate() error {
	return cmp.Or(check.Within("the share to backtest on", r.Share, 0, 0.9), check.Within("the number of origins", r.Origins, 0, 100_000))
}

// Backtest scores a way of fitting. It runs the whole of Fit on the earlier rows of t, and evaluates that model on the rest.
func Backtest(ctx context.Context, t *table.Table, config Config, rolling Rolling) (*Evaluation, error) {
	if err := rolling.Validate(); err != nil {
		return nil, err
	}
	f, err := newFitting(t, &config)
	if err != nil {
		return nil, err
	}
	cut := f.positions[min(int((1-cmp.Or(rolling.Share, 0.2))*float64(len(f.positions))), len(f.positions)-1)]
	m, err := Fit(ctx, f.before(cut), config)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("fitting to the rows before %s: %w", f.common.Clock.Format(f.common.Clock.Time(cut)), err))
	}
	return m.Evaluate(ctx, t, rolling.Origins)
}

// Evaluate forecasts from up to so many origins (40 if 0) after the rows that the model was fitted to, and
// scores the forecasts. t holds the earlier rows too. Each forecast sees no later values but the known columns'.
func (m *Model) Evaluate(ctx context.Context, t *table.Table, origins int) (*Evaluation, error) {
	p, err := m.read(t)
	if err = cmp.Or(err, Rolling{Origins: origins}.Validate()); err != nil {
		return nil, err
	}
	starts, err := m.starts(p, cmp.Or(origins, 40))
	if err != nil {
		return nil, err
	}
	all, err := m.saved.encode(p)
	if err != nil {
		return nil, err
	}
	clock := &m.saved.Clock
	b := backtest{crew: m.newCrew(), panel: p, tracks: m.saved.Design.Tracks(all, m.threads), season: p.bestSeason(m.saved.Design.Seasons, starts[0]),
		tallies: make([]tally, len(p.targets)*m.Horizon())}
	for _, start := range starts {
		if err := b.roll(ctx, start); err != nil {
			return nil, err
		}
	}
	e := &Evaluation{Origins: len(starts), First: clock.Format(clock.Time(starts[0])), Last: clock.Format(clock.Time(starts[len(starts)-1])), Season: b.season}
	var total tally
	for i, steps := range slices.Collect(slices.Chunk(b.tallies, m.Horizon())) {
		var sum tally
		target := TargetScores{Name: m.Targets()[i]}
		for _, step := range steps {
			sum.merge(step)
			target.Steps = append(target.Steps, step.scores())
		}
		total.merge(sum)
		target.Scores = sum.scores()
		e.Targets = append(e.Targets, target)
	}
	if e.Scores = total.scores(); e.Rows == 0 {
		return nil, errors.New("no series has values both before and after an origin")
	}
	return e, nil
}

// starts returns the position of the first step of each forecast. Their horizons lie within the data, if one can.
func (m *Model) starts(p *panel, origins int) ([]float64, error) {
	clock, positions := &m.saved.Clock, p.positions()
	first, _ := slices.BinarySearch(positions, clock.Position(m.saved.End)+0.5)
	if first == len(positions) {
		return nil, fmt.Errorf("no row has a target after %s, where the model's training ended; add later rows, or backtest with cv", clock.Format(m.saved.End))
	}
	from, last := max(positions[first], positions[0]+1), positions[len(positions)-1]
	room := max(math.Round(last-from)+1-float64(m.Horizon()), 0)
	starts := make([]float64, int(min(float64(origins), room+1)))
	for i := range starts {
		starts[i] = from + math.Floor(float64(i)*room/float64(max(len(starts)-1, 1)))
	}
	return starts, nil
}

// A backtest is an evaluation under way.
type backtest struct {
	*crew
	*panel
	tracks  []*series.Track
	season  int
	tallies []tally // [target][step]
}

// roll scores each series' forecast from one position.
func (b *backtest) roll(ctx context.Context, start float64) error {
	var questions []series.Question
	var records []*record
	var scopes [][]scope
	for i, t := range b.tracks {
		if origin := b.records[i].stepsBefore(start) - 1; origin+1 < t.Len() && t.Age(origin) > 0 {
			t = b.saved.Design.Until(t, origin)
			questions, records = b.appendHorizon(questions, t, origin), append(records, b.records[i])
			scopes = append(scopes, b.scopes(b.panel, b.records[i], origin))
		}
	}
	answers, err := b.ask(ctx, questions)
	if err != nil {
		return err
	}
	horizon := b.Horizon()
	// A task for each step, so that each tally adds its rows in one order.
	team.Each(len(b.workers), horizon, func(_, step int) {
		var j dist.Joint
		for i, r := range records {
			q := questions[i*horizon+step]
			b.unpack(&j, answers[i*horizon+step], scopes[i])
			for target := range b.targets {
				if y := b.value(r, target, q.Origin+q.Lead); !math.IsNaN(y) && ctx.Err() == nil {
					b.tallies[target*horizon+step].add(j.Marginal(target), b.naive(r, target, q, b.season), y)
				}
			}
		}
	})
	return ctx.Err()
}

// A tally adds up the scores of the model and of the naive forecast on the same rows.
type tally struct {
	model                score.Accumulator
	rows, crps, coverage float64
}

func (t *tally) add(model dist.Mixture, naive draws, y float64) {
	t.model.Add(model, y, 1)
	if t.rows, t.crps = t.rows+1, t.crps+naive.crps(y); naive.covers(y, 0.9) {
		t.coverage++
	}
}

func (t *tally) merge(other tally) {
	t.model.Merge(other.model)
	t.rows, t.crps, t.coverage = t.rows+other.rows, t.crps+other.crps, t.coverage+other.coverage
}

func (t *tally) scores() Scores {
	return Scores{t.model.Summary(), t.crps / max(t.rows, 1), t.coverage / max(t.rows, 1)}
}
