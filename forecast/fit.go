package forecast

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
	"github.com/mixden/mixden/table"
)

// Interrupted is Fit's error when its context ends after training has begun.
// It wraps the context's error. Its Model is the best so far: for the default fit, the pool without its fitted member.
type Interrupted = mixden.Interruption[*Model]

// fitting is a table whose columns have their roles, and whose rows are on their series' steps.
type fitting struct {
	roles
	*panel
	common    saved // what every model of it has
	rules     []mixden.Rules
	positions []float64
}

// Fit learns to forecast the series in t. Its rows may come in any order.
func Fit(ctx context.Context, t *table.Table, config Config) (*Model, error) {
	f, err := newFitting(t, &config)
	if err != nil {
		return nil, err
	}
	checkpointer, err := f.openCheckpointer()
	if err != nil {
		return nil, err
	}
	fit := f.fitPool
	if config.fixed() {
		fit = f.fitGiven
	}
	model, err := fit(ctx, checkpointer)
	switch {
	case err == nil:
		return model, nil
	case model != nil && errors.Is(err, ctx.Err()):
		return nil, &Interrupted{Model: model, Cause: err}
	}
	return nil, err
}

// Pretrained returns a model of the series in t without training anything: the pool of Fit, less its fitted member.
// It takes a moment however many series there are, and it reads no columns but the targets and the known ones.
func Pretrained(ctx context.Context, t *table.Table, config Config) (*Model, error) {
	if config.fixed() {
		return nil, errors.New("--lstm and --hidden ask for a network to be trained, which takes mixden fit")
	}
	f, err := newFitting(t, &config)
	if err != nil {
		return nil, err
	}
	p, err := f.newPoolFit(ctx, pretrainedEffort)
	if err != nil {
		return nil, err
	}
	return p.withoutFitted("only a fitted model reads it"), nil
}

// newFitting gives the columns their roles, and finds the series' steps.
func newFitting(t *table.Table, config *Config) (f *fitting, err error) {
	if t == nil {
		return nil, errNoTable
	}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	f = &fitting{roles: newRoles(config, t)}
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
	if f.panel, err = f.readSeries(&s.Keys); err != nil {
		return nil, err
	}
	s.Clock = *f.clock
	f.positions = f.panel.positions()
	if err := f.checkLength(); err != nil {
		return nil, err
	}
	s.Series = len(f.records)
	s.Rows, s.SkippedRows = f.rowCounts()
	s.End = s.Clock.Time(f.positions[len(f.positions)-1])
	return f, f.inputs(f.records)
}

// checkLength refuses series that are all too short: to train the network that was asked for, or to say anything.
func (f *fitting) checkLength() error {
	const fewest = 3
	longest := f.longest()
	if least := f.Horizon + mixden.MinRows; f.fixed() && longest < least {
		return fmt.Errorf("too few rows: the longest series has %d steps up to its last target, "+
			"and a network with a horizon of %d needs at least %d", longest, f.Horizon, least)
	}
	if longest < fewest {
		return fmt.Errorf("too few rows: the longest series has %d steps up to its last target, "+
			"and a forecast needs at least %d", longest, fewest)
	}
	return nil
}

func (f *fitting) longest() (steps int) {
	for _, r := range f.records {
		steps = max(steps, f.length(r))
	}
	return steps
}

// openCheckpointer readies what runs the training, with any checkpoint loaded.
func (f *fitting) openCheckpointer() (*train.Checkpointer, error) {
	o := &f.Options
	c := &train.Checkpointer{
		Threads:    team.Threads(o.Threads),
		Bfloat16:   o.Bfloat16,
		Checkpoint: o.Checkpoint,
		Every:      o.CheckpointEvery,
	}
	return c, c.Open(o.Resume, func(w io.Writer) error {
		fmt.Fprintln(w, string(f.common.Settings))
		rows, err := table.NewWriter(w, "csv")
		if err != nil {
			return err
		}
		return cmp.Or(rows.Write(f.panel.table), rows.Close())
	})
}
