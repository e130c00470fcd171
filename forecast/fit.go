package forecast

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
	"github.com/mixden/mixden/table"
)

// Interrupted is Fit's error when its context ends after training has begun.
// It wraps the context's error. Its Model may not have trained on the latest rows.
type Interrupted = mixden.Interruption[*Model]

// fitting is a fit under way.
type fitting struct {
	roles
	*panel
	common    saved // what every candidate's model has
	rules     []mixden.Rules
	positions []float64

	checkpointer *train.Checkpointer
	networks     int     // started so far
	done         float64 // the share of the fit behind it
	best         *Model
}

// Fit learns to forecast the series in t. Its rows may come in any order.
func Fit(ctx context.Context, t *table.Table, config Config) (*Model, error) {
	f, err := newFitting(t, &config)
	if err != nil {
		return nil, err
	}
	if err := f.openCheckpoint(); err != nil {
		return nil, err
	}
	if config.fixed() {
		err = f.fitGiven(ctx)
	} else {
		err = f.search(ctx)
	}
	switch {
	case err == nil:
		return f.best, nil
	case f.best != nil && errors.Is(err, ctx.Err()):
		return nil, &Interrupted{Model: f.best, Cause: err}
	}
	return nil, err
}

// newFitting gives the columns their roles, and finds the series' steps.
func newFitting(t *table.Table, config *Config) (f *fitting, err error) {
	if t == nil {
		return nil, errNoTable
	}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	f = &fitting{roles: roles{Config: config, table: t, taken: map[string]string{}}}
	s := &f.common
	if s.Settings, err = json.Marshal(config); err != nil {
		return nil, err
	}
	if s.Keys, err = f.keys(); err != nil {
		return nil, err
	}
	if f.rules, err = f.targetRules(s.Keys.Targets); err != nil {
		return nil, err
	}
	if err := f.readSeries(t); err != nil {
		return nil, err
	}
	f.positions = f.panel.positions()
	if longest, least := f.longest(), config.Horizon+mixden.MinRows; longest < least {
		return nil, fmt.Errorf("too few rows: the longest series has %d steps up to its last target, and a horizon of %d needs at least %d", longest, config.Horizon, least)
	}
	s.Series, s.Rows, s.SkippedRows = len(f.records), len(f.positions), t.Len()-len(f.positions)
	s.End = s.Clock.Time(f.positions[len(f.positions)-1])
	return f, f.inputs(f.records)
}

func (f *fitting) longest() (steps int) {
	for _, r := range f.records {
		steps = max(steps, f.length(r))
	}
	return steps
}

// outline chooses the seasons, the window and the calendar's cycles from the steps before a position.
func (f *fitting) outline(s *saved, before float64) {
	var all [][]float64
	longest := 0
	for _, r := range f.records {
		steps := min(f.length(r), r.stepsBefore(before))
		longest = max(longest, steps)
		for target := range f.targets {
			values := make([]float64, steps)
			for step := range values {
				values[step] = f.value(r, target, step)
			}
			all = append(all, values)
		}
	}
	d := series.Design{Horizon: f.Horizon, Seasons: slices.Compact(slices.Sorted(slices.Values(f.Seasons))), Window: 24, Mature: 8}
	if f.Seasons == nil {
		d.Seasons = series.FindSeasons(all, s.Clock.Seasons())
	}
	if len(d.Seasons) > 0 {
		d.Window, d.Mature = min(max(d.Seasons[0], d.Window), 48), max(slices.Max(d.Seasons)+2, d.Mature)
	}
	d.Window, d.Mature = cmp.Or(f.Window, min(d.Window, max(longest/3, 1))), min(d.Mature, (longest-f.Horizon)/2)
	s.Design, s.Cycles = d, s.Clock.Cycles(longest, d.Seasons)
}

// openCheckpoint readies what runs the training, with any checkpoint loaded.
func (f *fitting) openCheckpoint() error {
	o := &f.Options
	f.checkpointer = &train.Checkpointer{Threads: team.Threads(o.Threads), Checkpoint: o.Checkpoint, Every: o.CheckpointEvery}
	return f.checkpointer.Open(o.Resume, func(w io.Writer) error {
		fmt.Fprintln(w, string(f.common.Settings))
		rows, err := table.NewWriter(w, "csv")
		if err != nil {
			return err
		}
		return cmp.Or(rows.Write(f.panel.table), rows.Close())
	})
}
