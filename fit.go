package mixden

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/feature"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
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
	usable  []int    // their places in the table that was given
	rows    *dataset // the training rows, then any of a validation file
	targets []*feature.Target
	data    *nn.Data // the same rows, encoded
	split   *search.Split
	// With too many rows for memory, those above are a sample, and the members train on a spool.
	among   int // the rows in all
	spool   *train.Spool
	spooled uint32 // a checksum of its rows

	trained [][]int32 // the rows of data behind each member
	judges  []ensemble.Trial
}

// Fit learns the distribution of the targets given the other columns of t.
func Fit(ctx context.Context, t *table.Table, config Config) (*Model, error) {
	f, err := newFitting(t, &config, 0)
	if err != nil {
		return nil, err
	}
	return f.fit(ctx)
}

func (f *fitting) fit(ctx context.Context) (_ *Model, err error) {
	if f.Model == "bayes" {
		err = f.fitBayes(ctx)
	} else if err = f.fitMixture(ctx); err == nil {
		err = f.addPosteriors(ctx)
	}
	if len(f.model.saved.Ensemble.Members) == 0 || err != nil && !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	rows := rowset.Upto(f.roles.table.Len())
	if err := f.model.fitBaseline(f.data, rows); err != nil {
		return nil, err
	}
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	f.model.fitNovelty(f.data, rows)
	f.model.fitDrifts(f.data, rows)
	if err == nil {
		f.model.saved.HeldOut, err = f.scoreHeldOut(ctx)
	}
	if err != nil {
		return nil, &Interrupted{f.model, err}
	}
	if f.Member != nil {
		f.model.saved.Part = f.part()
	}
	return f.model, nil
}

// newFitting readies a fit to t. If t is a sample, among is the number of rows that it was drawn from, and else 0.
func newFitting(t *table.Table, config *Config, among int) (*fitting, error) {
	if t == nil {
		return nil, errNoTable
	}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	f := &fitting{Config: config, among: among, model: &Model{threads: config.Threads}}
	f.model.saved.Kind, f.model.saved.Widen = cmp.Or(config.Model, "mdn"), config.infers()
	settings, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	f.model.saved.Settings = settings
	return f, f.prepare(t)
}

// fitMixture trains the members of a mixture density network.
func (f *fitting) fitMixture(ctx context.Context) error {
	problem, err := f.problem()
	if err != nil {
		return err
	}
	result, err := search.Run(ctx, problem)
	if result != nil {
		f.model.saved.Ensemble, f.model.saved.Trials, f.trained, f.judges = result.Ensemble, result.Trials, result.Rows, result.Judges
	}
	return err
}

// problem sets the search its task, with any plan and any checkpoint loaded.
func (f *fitting) problem() (*search.Problem, error) {
	p := &search.Problem{Data: f.data, Inputs: f.model.layout(), Split: f.split, Spool: f.spool,
		Plain: f.plain(), Settle: f.Settle, Check: f.checkPosterior, FixedLength: f.fixedLength(), Refit: f.refit(),
		Members: f.Members, Member: f.Member, Effort: cmp.Or(f.Effort, 1), Seed: f.Seed,
		Checkpointer: &train.Checkpointer{Threads: team.Threads(f.Threads), Checkpoint: f.Checkpoint, Every: f.CheckpointEvery},
		Report:       func(p search.Progress) { f.report(Progress{p.Done, p.Network, p.Candidate, Loss(p.Point)}) }}
	if f.Plan != nil {
		if err := f.Plan.suits(f); err != nil {
			return nil, err
		}
		p.Plan = &f.Plan.saved.Plan
	}
	return p, p.Checkpointer.Open(f.Resume, func(w io.Writer) error {
		return json.NewEncoder(w).Encode([]any{f.identity(), f.Member, p.Plan})
	})
}

// identity is a checksum of the rows and the settings, which plans, parts and checkpoints must share.
func (f *fitting) identity() string {
	hash := sha256.New()
	fmt.Fprintln(hash, string(f.model.saved.Settings), f.model.saved.Rows, f.model.saved.Fingerprint, f.spooled, f.split.Fold(0).Held)
	hash.Write(f.data.Bytes(0, f.data.Len()))
	return hex.EncodeToString(hash.Sum(nil))
}

// fixedLength reports whether the user said how long to train, or how to stop.
func (c *Config) fixedLength() bool {
	return c.Epochs != 0 || c.Patience != 0 || c.Schedule == "constant" || train.FullBatch(c.Optimizer)
}

// refit says whether the default fit, which always holds rows out to choose by, ends on all the rows.
func (f *fitting) refit() search.Refit {
	switch c := f.Config; {
	case valueOr(c.Validation, 1) == 0:
		return search.FromTheStart
	case c.Validation != nil || c.ValidationData != nil || c.fixedLength() || f.spool != nil:
		return search.Never
	}
	return search.LastCycle
}

func (f *fitting) report(p Progress) {
	if f.Progress != nil {
		f.Progress(p)
	}
}

func (m *Model) fitBaseline(data *nn.Data, rows []int32) error {
	baseline, err := search.Baseline(data, rows)
	if err == nil {
		m.saved.Baseline = *baseline
	}
	return err
}
