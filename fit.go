package mixden

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/feature"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
	"github.com/mixden/mixden/table"
)

// Interrupted is Fit's error when its context ends after training has begun.
// It wraps the context's error.
type Interrupted struct {
	// Model is the best so far. It has no held-out scores.
	Model *Model
	cause error
}

func (e *Interrupted) Error() string { return "the fit was interrupted: " + e.cause.Error() }

func (e *Interrupted) Unwrap() error { return e.cause }

var errNoTable = errors.New("the table is nil")

// fitting is a fit under way.
type fitting struct {
	*Config
	model *Model

	roles   *roles   // whose table has the training rows
	rows    *dataset // the training rows, then any of a validation file
	targets []*feature.Target
	data    *nn.Data // the same rows, encoded
	split   *search.Split
	trained [][]int32 // the rows of data behind each member
	judges  []ensemble.Trial
}

// Fit learns the distribution of the targets given the other columns of t.
func Fit(ctx context.Context, t *table.Table, config Config) (*Model, error) {
	f, err := newFitting(t, &config)
	if err != nil {
		return nil, err
	}
	if config.Model == "bayes" {
		err = f.fitBayes(ctx)
	} else if err = f.fitMixture(ctx); err == nil {
		err = f.addPosteriors(ctx)
	}
	if len(f.model.saved.Ensemble.Members) == 0 || err != nil && !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	trained := f.split.Fold(0).Rows
	if f.ValidationData == nil {
		trained = f.data.Rows()
	}
	if err := f.model.fitBaseline(f.data, trained); err != nil {
		return nil, err
	}
	f.model.saved.Fingerprint = f.rows.fingerprint(len(trained))
	f.model.fitNovelty(f.data, trained)
	if err == nil {
		f.model.saved.HeldOut, err = f.scoreHeldOut(ctx)
	}
	if err != nil {
		return nil, &Interrupted{f.model, err}
	}
	return f.model, nil
}

func newFitting(t *table.Table, config *Config) (*fitting, error) {
	if t == nil {
		return nil, errNoTable
	}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	f := &fitting{Config: config, model: &Model{threads: config.Threads}}
	f.model.saved.Kind, f.model.saved.Widen = cmp.Or(config.Model, "mdn"), !config.plain() && config.Model != "bayes"
	settings, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	f.model.saved.Settings = settings
	return f, f.prepare(t)
}

// fitMixture trains the members of a mixture density network.
func (f *fitting) fitMixture(ctx context.Context) error {
	book, err := f.book()
	if err != nil {
		return err
	}
	result, err := search.Run(ctx, &search.Problem{Data: f.data, Inputs: f.model.layout(), Split: f.split,
		Plain: f.plain(), Settle: f.Settle, Check: f.checkPosterior, FixedLength: f.fixedLength(), Refit: f.refit(),
		Members: f.Members, Effort: cmp.Or(f.Effort, 1), Seed: f.Seed, Book: book,
		Report: func(p search.Progress) { f.report(Progress{p.Done, p.Network, p.Candidate, Loss(p.Point)}) }})
	if result != nil {
		f.model.saved.Ensemble, f.model.saved.Trials, f.trained, f.judges = result.Ensemble, result.Trials, result.Rows, result.Judges
	}
	return err
}

// fixedLength reports whether the user said how long to train, or how to stop.
func (c *Config) fixedLength() bool {
	return c.Epochs != 0 || c.Patience != 0 || c.Schedule == "constant" || train.FullBatch(c.Optimizer)
}

// refit says whether the default fit, which always holds rows out to choose by, ends on all the rows.
func (c *Config) refit() search.Refit {
	switch {
	case valueOr(c.Validation, 1) == 0:
		return search.FromTheStart
	case c.Validation != nil || c.ValidationData != nil || c.fixedLength():
		return search.Never
	}
	return search.LastCycle
}

func (f *fitting) report(p Progress) {
	if f.Progress != nil {
		f.Progress(p)
	}
}

// book returns what runs the training, with any checkpoint loaded.
func (f *fitting) book() (*train.Book, error) {
	book := &train.Book{Threads: team.Threads(f.Threads), Checkpoint: f.Checkpoint, Every: f.CheckpointEvery}
	return book, book.Open(f.Resume, func(w io.Writer) error {
		fmt.Fprintln(w, string(f.model.saved.Settings), f.split.Fold(0).Held)
		_, err := f.data.WriteTo(w)
		return err
	})
}

func (m *Model) fitBaseline(data *nn.Data, rows []int32) error {
	baseline, err := search.Baseline(data, rows)
	if err == nil {
		m.saved.Baseline = *baseline
	}
	return err
}
