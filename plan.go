package mixden

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/evaluate"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/internal/parts"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
	"github.com/mixden/mixden/profile"
	"github.com/mixden/mixden/table"
)

// A Plan is what the default fit's search chose: each member's network, and how
// long to train. With it in Config.Plan, members can be trained on separate machines.
type Plan struct{ saved savedPlan }

// savedPlan is the description in a plan's file.
type savedPlan struct {
	search.Plan
	// Identity is a checksum of the rows and the settings.
	Identity string `json:"identity"`
	// Timed says that a time limit shaped the plan, so that its model has to keep it.
	Timed bool `json:"timed,omitempty"`
}

func newPlan(chosen search.Plan, data *dataset.Set, c *Config) *Plan {
	chosen.Idle = data.Encoder.IdleInputs()
	return &Plan{savedPlan{chosen, data.Identity(c.settings()), c.timed()}}
}

// timed reports whether the model depends on the clock, now or in the search that made its plan.
func (c *Config) timed() bool { return c.TimeLimit > 0 || c.Plan != nil && c.Plan.saved.Timed }

// Plan returns the plan that a fit with a TimeLimit followed, with which the same rows and settings give the same
// model again. It is nil for any other model, which its settings determine alone.
func (m *Model) Plan() *Plan {
	if m.saved.Plan == nil {
		return nil
	}
	return &Plan{*m.saved.Plan}
}

// trainMixtures makes a plan, unless it was given one, and follows it. If ctx
// ends first, it returns ctx's error and the best members so far, if there are any.
func trainMixtures(ctx context.Context, data *dataset.Set, c *Config) (*trained, error) {
	trainer, err := newTrainer(data, c)
	if err != nil {
		return nil, err
	}
	var result *search.Result
	plan, err := makePlan(ctx, trainer, c)
	if err == nil && c.Member != nil {
		result, err = trainer.FollowOne(ctx, plan, *c.Member)
	} else if err == nil {
		result, err = trainer.Follow(ctx, plan)
	}
	return finishTraining(ctx, trainer, result, err, plan, c)
}

// finishTraining adds any posteriors to what a trainer made. If that failed, it returns the best members so far.
func finishTraining(
	ctx context.Context, trainer *search.Trainer, result *search.Result, failure error, plan *search.Plan, c *Config,
) (*trained, error) {
	if failure != nil {
		if best := trainer.BestSoFar(); best != nil {
			return &trained{ensemble: best.Ensemble}, failure
		}
		return nil, failure
	}
	err := addPosteriors(ctx, trainer.Data, result, c)
	return &trained{ensemble: result.Ensemble, foldPools: result.FoldPools, plan: *plan}, err
}

// newTrainer checks any plan, and loads any checkpoint.
func newTrainer(data *dataset.Set, c *Config) (*search.Trainer, error) {
	var given *search.Plan
	if c.Plan != nil {
		given = &c.Plan.saved.Plan
		if c.Plan.saved.Identity != data.Identity(c.settings()) {
			return nil, errors.New("the plan comes from other data or other settings; give the same ones, or search again")
		}
		if err := given.Check(data, c.Members); err != nil {
			return nil, store.Damaged(err)
		}
	}
	trainer := &search.Trainer{
		Data:      data,
		Overrides: search.OverridesOf(c),
		Seed:      c.Seed,
		Deadline:  c.deadline,
		Checkpointer: &train.Checkpointer{
			Threads:    team.Threads(c.Threads),
			Bfloat16:   c.Bfloat16,
			Checkpoint: c.Checkpoint,
			Every:      c.CheckpointEvery,
		},
		Check:  c.checkPosterior,
		Report: func(p search.Progress) { c.report(Progress{p.Done, p.Network, p.Candidate, Loss(p.Point)}) },
	}
	return trainer, trainer.Checkpointer.Open(c.Resume, func(w io.Writer) error {
		if c.From != nil {
			if err := c.From.Write(w); err != nil {
				return err
			}
		}
		return json.NewEncoder(w).Encode([]any{data.Identity(c.settings()), c.Member, given})
	})
}

func makePlan(ctx context.Context, trainer *search.Trainer, c *Config) (*search.Plan, error) {
	goal := search.Goal{Members: c.Members, Effort: cmp.Or(c.Effort, 1), Refit: c.refit()}
	goal.NetworksOnly = c.addsPosteriors()
	switch {
	case c.Plan != nil:
		return &c.Plan.saved.Plan, nil
	case c.plain():
		return trainer.Given(ctx, goal)
	}
	return trainer.Choose(ctx, goal)
}

// refit says whether the default fit, which always holds rows out to choose by, ends on all the rows.
func (c *Config) refit() search.Refit {
	switch {
	case c.holdsNothingOut():
		return search.FromTheStart
	case c.Validation != nil || c.ValidationData != nil || search.OverridesOf(c).FixesLength():
		return search.Never
	}
	return search.Briefly
}

// Search runs Fit's search alone.
func Search(ctx context.Context, t *table.Table, config Config) (*Plan, error) {
	return SearchStream(ctx, dataset.Whole(t), config.inMemory())
}

// SearchStream is Search for FitStream.
func SearchStream(ctx context.Context, chunks Stream, config Config) (*Plan, error) {
	if config.Model == "bayes" || config.Plan != nil || config.Member != nil || config.From != nil {
		return nil, errors.New("a search makes a plan for all the members of a mixture density network, " +
			"so it takes no --model bayes, --plan, --member or --from")
	}
	data, err := load(ctx, chunks, &config)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	trainer, err := newTrainer(data, &config)
	if err != nil {
		return nil, err
	}
	chosen, err := makePlan(ctx, trainer, &config)
	if err != nil {
		return nil, err
	}
	return newPlan(*chosen, data, &config), nil
}

const planKind = "plan"

// Save writes the plan to a file. If it fails, any earlier file is left whole.
func (p *Plan) Save(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error { return store.Write(w, planKind, &p.saved, nil) })
}

// LoadPlan reads a plan from a file that Plan.Save wrote, or from that of a model that has one.
func LoadPlan(path string) (*Plan, error) {
	return store.Load(path, func(r io.Reader) (*Plan, error) {
		file, err := store.Read(r)
		if err != nil {
			return nil, err
		}
		if file.Kind != fileKind {
			p := &Plan{}
			return p, file.Describe(planKind, &p.saved)
		}
		var model Model
		if err := file.Describe(fileKind, &model.saved); err != nil {
			return nil, err
		}
		if model.Plan() == nil {
			return nil, errors.New("the file holds a model, and only one that was fitted with --time-limit keeps its plan")
		}
		return model.Plan(), nil
	})
}

// Merge joins models that were each fitted with one Config.Member, in any order.
// The result predicts exactly as the model that trains all its members at once.
func Merge(models ...*Model) (*Model, error) {
	if err := checkOneFit(models); err != nil {
		return nil, err
	}
	byMember := func(a, b *Model) int { return cmp.Compare(a.saved.Part.Member, b.saved.Part.Member) }
	models = slices.SortedFunc(slices.Values(models), byMember)
	if err := checkEveryMember(models); err != nil {
		return nil, err
	}
	records := lists.Map(models, func(m *Model) *parts.Part { return m.saved.Part })
	members := lists.Map(models, func(m *Model) *ensemble.Member { return m.saved.Ensemble.Members[0] })

	merged := models[0].saved
	merged.Part = nil
	merged.HeldOut = nil
	if p := merged.Profile; p != nil { // one member's predictions are not the pool's
		merged.Profile = &profile.Profile{Inputs: p.Inputs, Rows: p.Rows, Novel: p.Novel}
	}
	merged.Ensemble.Members = members
	held, pools, err := parts.Pool(&merged.Outcome, records, members)
	if err != nil {
		return nil, err
	}
	if pools != nil && records[0].Calibrate {
		merged.Ensemble.Calibration, _ = ensemble.Calibrate(held.Data, records[0].Ranges, pools)
	}
	if pools != nil {
		sum := evaluate.Recorded(&merged.Model, held.Data, held.Observed, pools)
		merged.HeldOut = evaluationOf(sum, merged.Outcome.Names())
	}
	return newModel(merged, 0), nil
}

// checkOneFit returns an error unless the models are parts of the same fit.
func checkOneFit(models []*Model) error {
	if len(models) == 0 {
		return errors.New("there is nothing to merge")
	}
	for i, m := range models {
		if m == nil || m.saved.Part == nil {
			return fmt.Errorf("model %d of %d is whole; only parts that were fitted with --member can be merged",
				i+1, len(models))
		}
		first, this := &models[0].saved, &m.saved
		if string(this.Settings) != string(first.Settings) {
			return fmt.Errorf("part %d of %d comes from other settings than the first", i+1, len(models))
		}
		if this.Part.Identity != first.Part.Identity || this.Outcome.Censoring != first.Outcome.Censoring ||
			!this.Encoder.Layout().Equal(first.Encoder.Layout()) || !slices.Equal(m.Targets(), models[0].Targets()) {
			return fmt.Errorf("part %d of %d comes from other data than the first", i+1, len(models))
		}
	}
	return nil
}

// checkEveryMember returns an error unless each member of the fit is there once.
func checkEveryMember(models []*Model) error {
	members := models[0].saved.Part.Members
	if err := check.Within("the number of members", members, 1, ensemble.MaxMembers); err != nil {
		return store.Damaged(err)
	}
	counts := map[int]int{}
	for _, m := range models {
		counts[m.saved.Part.Member]++
	}
	var faults []string
	for member := range members {
		if n := counts[member]; n == 0 {
			faults = append(faults, fmt.Sprintf("member %d is missing", member))
		} else if n > 1 {
			faults = append(faults, fmt.Sprintf("member %d is given %d times", member, n))
		}
	}
	if faults != nil || len(models) != members {
		return fmt.Errorf("the parts aren't the %d members of their fit: %s", members, strings.Join(faults, ", "))
	}
	return nil
}
