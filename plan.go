package mixden

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/table"
)

// A Plan is what the default fit's search chose: each member's network, and how
// long to train. With it in Config.Plan, members can be trained on separate machines.
type Plan struct {
	saved struct {
		search.Plan
		Identity string `json:"identity"`
	}
}

const planKind = "plan"

// Search runs Fit's search alone.
func Search(ctx context.Context, t *table.Table, config Config) (*Plan, error) {
	f, err := newFitting(t, &config, 0)
	if err != nil {
		return nil, err
	}
	return f.search(ctx)
}

func (f *fitting) search(ctx context.Context) (*Plan, error) {
	if f.Model == "bayes" || f.Plan != nil || f.Member != nil {
		return nil, errors.New("a search makes a plan for all the members of a mixture density network, so it takes no --model bayes, --plan or --member")
	}
	problem, err := f.problem()
	if err != nil {
		return nil, err
	}
	chosen, err := search.Choose(ctx, problem)
	if err != nil {
		return nil, err
	}
	plan := &Plan{}
	plan.saved.Plan, plan.saved.Identity = *chosen, f.identity()
	return plan, nil
}

// suits returns an error unless the plan was made for this fit.
func (p *Plan) suits(f *fitting) error {
	s := &p.saved
	if s.Identity != f.identity() {
		return errors.New("the plan comes from other data or other settings; give the same ones, or search again")
	}
	if len(s.Cycles) == 0 || s.Keep < max(f.Members, 1) || s.Keep > len(s.Members) || slices.ContainsFunc(s.Members, func(m search.Place) bool {
		return m.Fold < 0 || !m.Network.Inputs.Equal(f.model.layout()) || m.Network.Head.Targets != f.data.Targets()
	}) {
		return store.Damaged(errors.New("the plan's members don't fit the data"))
	}
	return nil
}

// Save writes the plan to a file. If it fails, any earlier file is left whole.
func (p *Plan) Save(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error { return store.Write(w, planKind, &p.saved, nil) })
}

// LoadPlan reads a plan from a file that Plan.Save wrote.
func LoadPlan(path string) (*Plan, error) {
	return store.Load(path, func(r io.Reader) (*Plan, error) {
		file, err := store.Read(r)
		if err != nil {
			return nil, err
		}
		p := &Plan{}
		return p, file.Describe(planKind, &p.saved)
	})
}
