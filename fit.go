package mixden

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"time"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/evaluate"
	"github.com/mixden/mixden/internal/parts"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/train"
	"github.com/mixden/mixden/table"
)

// MinRows is the fewest rows with a target that Fit accepts.
const MinRows = schema.MinRows

// DefaultMemory is the default of Config.Memory.
const DefaultMemory = 1 << 30

// A Stream is a table in chunks, as table.Options.Chunks gives.
// It must give the same rows each time that it is ranged over.
type Stream = iter.Seq2[*table.Table, error]

// An Interruption is the error of a fit whose context ends after training has begun.
type Interruption[M any] struct {
	// Model is the best so far. It has no held-out scores.
	Model M
	// Cause is the context's error.
	Cause error
}

func (e *Interruption[M]) Error() string { return "the fit was interrupted: " + e.Cause.Error() }

func (e *Interruption[M]) Unwrap() error { return e.Cause }

// Interrupted is the Interruption of Fit and FitStream.
type Interrupted = Interruption[*Model]

// Fit learns the distribution of the targets given the other columns of t.
func Fit(ctx context.Context, t *table.Table, config Config) (*Model, error) {
	return FitStream(ctx, dataset.Whole(t), config.inMemory())
}

// FitStream is Fit for a table that may not fit in Config.Memory. If it does fit,
// the result is Fit's. If not, the columns' encoders and the targets' rules are still
// Fit's; a random sample settles the search, and the members train on every row, from a temporary file.
func FitStream(ctx context.Context, chunks Stream, config Config) (*Model, error) {
	data, err := load(ctx, chunks, &config)
	if err != nil {
		return nil, err
	}
	defer data.Close()

	trainMembers := trainMixtures
	if config.Model == "bayes" {
		trainMembers = trainBayes
	} else if config.From != nil {
		trainMembers = trainFurther
	}
	members, err := trainMembers(ctx, data, &config)
	if members == nil || err != nil && !errors.Is(err, ctx.Err()) {
		return nil, err
	}

	model, failure := assemble(data, members, &config)
	if failure != nil {
		return nil, failure
	}
	if err == nil {
		model.saved.Profile, err = model.ProfileOf(ctx, data.Table)
	}
	if err == nil {
		err = model.scoreHeldOut(ctx, data, members.foldPools)
	}
	if err != nil {
		return nil, &Interrupted{model, err}
	}
	if config.timed() {
		model.saved.Plan = &newPlan(members.plan, data, &config).saved
	}
	if config.Member != nil {
		model.saved.Part = newPart(data, members, &config)
	}
	return model, nil
}

// load learns the table's schema, encodes its rows and divides them into folds.
func load(ctx context.Context, chunks Stream, c *Config) (*dataset.Set, error) {
	if err := c.inherit(); err != nil {
		return nil, err
	}
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if c.TimeLimit > 0 {
		const forTraining = 0.88 // the rest is for the baseline, the novelty index and the held-out scores
		c.deadline.Time = time.Now().Add(time.Duration(forTraining * float64(c.TimeLimit)))
	}
	rules := map[string]schema.Rules{}
	for target, given := range c.Rules {
		rules[target] = schema.Rules(given)
	}
	options := dataset.Options{
		Roles: schema.Roles{
			Targets:     c.Targets,
			Features:    c.Features,
			Ignore:      c.Ignore,
			Categorical: c.Categorical,
			Weight:      c.Weight,
			Exposure:    c.Exposure,
			Classes:     c.Classes,
			Ordered:     c.Ordered,
			Levels:      c.classes,
			Increasing:  c.Increasing,
			Decreasing:  c.Decreasing,
			Censoring:   schema.Censoring(c.Censoring),
			Group:       c.Group,
			ValidateBy:  c.ValidateBy,
			Timezone:    c.Timezone,
		},
		Schema: schema.Options{
			Soft:    !c.plain(),
			Infer:   c.infers(),
			Rules:   rules,
			Shape:   c.Transform,
			Period:  c.Period,
			Softmax: c.Model == "bayes",
		},
		HeldShare:   c.heldShare,
		Validation:  c.ValidationData,
		Screen:      c.screen,
		Memory:      cmp.Or(c.Memory, DefaultMemory),
		NeedsMemory: c.needsMemory(),
		Seed:        c.Seed,
		Threads:     c.Threads,
	}
	if c.From != nil {
		c.From.extend(&options)
	}
	return dataset.Load(ctx, chunks, options)
}

// inMemory returns the Config for a table that is already in memory, however large it is.
func (c Config) inMemory() Config {
	if c.Memory >= 0 { // Validate refuses any other
		c.Memory = math.MaxInt64
	}
	return c
}

// heldShare returns the share of so many rows that each member holds out.
func (c *Config) heldShare(rows int) float64 {
	switch {
	case c.Model == "bayes":
		return valueOr(c.Validation, 0)
	case c.From != nil:
		return valueOr(c.Validation, min(0.25, 4000/float64(rows)))
	case c.Validation != nil && (c.plain() || *c.Validation > 0): // the search always needs rows to choose by
		return *c.Validation
	case c.plain() && rows < 2000:
		return 0.2
	}
	return min(0.1, max(4000/float64(rows), 0.02))
}

// screen returns the inputs that have no effect. Those that the user has named are all kept.
func (c *Config) screen(ctx context.Context, data *dataset.Set) ([]int, error) {
	switch {
	case c.Features != nil:
		return nil, nil
	case c.Plan != nil:
		return c.Plan.saved.Idle, nil
	}
	return search.Screen(ctx, data, c.Seed, c.Threads, c.deadline)
}

// needsMemory returns the reason why the fit can't train from disk, or "".
func (c *Config) needsMemory() string {
	switch {
	case c.Model == "bayes" || c.addsPosteriors():
		return "a posterior needs them all at once; raise it, or fit to a sample"
	case c.From != nil:
		return "--from needs them all at once; raise it, or give only the new rows"
	case train.FullBatch(c.Optimizer):
		return c.Optimizer + " needs them all at once; raise it, or choose another optimizer"
	case !c.plain() && c.holdsNothingOut():
		return "the default fit then always holds a few out; drop --validation 0, or give --hidden"
	}
	return ""
}

// trained is what training gives a model.
type trained struct {
	ensemble ensemble.Ensemble
	// foldPools are pools like the ensemble, each with rows that it never trained on.
	foldPools []ensemble.FoldPool
	plan      search.Plan
	evidence  *Evidence
}

// assemble makes a model of the members: it adds the baseline, and what widens a prediction away from the data.
func assemble(data *dataset.Set, members *trained, c *Config) (*Model, error) {
	m := predict.Model{Schema: data.Schema, Ensemble: members.ensemble, Widen: c.infers() && c.Exposure == ""}
	m.SetDependence(members.plan.Dependence)
	rows := rowset.Upto(data.Table.Len())
	if err := m.FitBaseline(data.Learned, data.Data, rows); err != nil {
		return nil, err
	}
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	if c.From != nil && c.From.saved.Novelty != nil && data.Absent() > 0.1 {
		m.Novelty = c.From.saved.Novelty.With(data.Data, rows)
	} else {
		m.FitNovelty(data.Data, rows)
	}
	m.FitDrifts(data.Data, rows)
	return newModel(saved{
		Kind:     cmp.Or(c.Model, "mdn"),
		Settings: c.settings(),
		Model:    m,
		Census:   data.Census,
		Notes:    data.Notes,
		LeftOut:  data.LeftOut,
		Ranking:  members.plan.Ranking,
		Evidence: members.evidence,
	}, c.Threads), nil
}

// scoreHeldOut scores each held-out row with members that never trained on it.
func (m *Model) scoreHeldOut(ctx context.Context, data *dataset.Set, pools []ensemble.FoldPool) error {
	sum, err := evaluate.HeldOut(ctx, m.workers, data, pools)
	if err == nil && sum.Model.Rows > 0 {
		m.saved.HeldOut = evaluationOf(sum, m.Targets())
	}
	return err
}

// newPart returns what Merge needs of a member that was trained alone.
func newPart(data *dataset.Set, members *trained, c *Config) *parts.Part {
	p := &parts.Part{Member: *c.Member, Members: c.Members, Identity: data.Identity(c.settings()), Calibrate: !c.plain()}
	p.Record(data, members.foldPools)
	return p
}

// settings returns all that the model depends on, as JSON. Validate has made sure that every number is finite.
func (c *Config) settings() json.RawMessage {
	text, _ := json.Marshal(c)
	return text
}

func (c *Config) report(p Progress) {
	if c.Progress != nil {
		c.Progress(p)
	}
}

// A CrossValidation holds the scores of all the held-out rows together, and of each fold.
type CrossValidation struct {
	Evaluation
	Folds []Scores `json:"folds"`
}

// CrossValidate scores a way of fitting: for each fold, it runs the whole of Fit
// on the other rows. Groups and copies stay within one fold. With ValidateBy,
// each fold is a period, and is predicted from the periods before it.
func CrossValidate(ctx context.Context, t *table.Table, config Config, folds int) (*CrossValidation, error) {
	if config.ValidationData != nil || config.Checkpoint != "" || config.Plan != nil || config.Member != nil ||
		config.From != nil {
		return nil, errors.New("cross-validation makes several fits, " +
			"so it takes no validation file, checkpoint, plan, member or earlier model")
	}
	if err := check.Within("the number of folds", folds, 2, 1000); err != nil {
		return nil, err
	}
	data, err := load(ctx, dataset.Whole(t), new(config.inMemory()))
	if err != nil {
		return nil, err
	}
	splits, err := data.CrossFolds(folds)
	if err != nil {
		return nil, err
	}
	result := &CrossValidation{}
	var total evaluate.Comparison
	for i, split := range splits {
		inner := config
		inner.classes = data.Outcome.Classes
		inner.Progress = func(p Progress) {
			p.Done = (float64(i) + p.Done) / float64(folds)
			config.report(p)
		}
		sum, err := fitAndScore(ctx, data.Take(split.Rows), data.Take(split.Held), inner)
		if err != nil {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("fold %d: %w", i+1, err))
		}
		total.Merge(&sum.Comparison)
		result.Folds = append(result.Folds, scoresOf(&sum.Model, data.Outcome.Names()))
	}
	result.Evaluation = *evaluationOf(&total, data.Outcome.Names())
	result.Skipped = data.Skipped
	return result, nil
}

func fitAndScore(ctx context.Context, training, held *table.Table, config Config) (*evaluate.Result, error) {
	model, err := Fit(ctx, training, config)
	if err != nil {
		return nil, err
	}
	return evaluate.Chunks(ctx, model.workers, dataset.Whole(held))
}
