package evaluate

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/score"
)

// Scores that compare rows with each other, or that cost many times the rest, take at most so many rows.
const (
	mostLifetimes = 20_000
	mostClassRows = 200_000
	mostJointRows = 10_000
)

// A Tally adds up the scores of rows.
type Tally struct {
	// Censored counts the rows whose target is only bounded.
	Rows, Censored int
	// Truncated is set if some values could never have been recorded.
	Truncated bool
	// Targets has the scores of each target, over the rows where it is exact.
	Targets    []score.Accumulator
	Transforms []*dist.Transform

	nll       score.Estimate
	lifetimes sample[score.Lifetime]
	classes   []sample[score.ClassRow] // for each target
	joint     sample[score.JointCoverage]
}

// next returns an empty Tally for later rows, which samples no more of them than t would keep.
func (t *Tally) next(transforms []*dist.Transform) Tally {
	next := Tally{
		Targets:    make([]score.Accumulator, len(transforms)),
		Transforms: transforms,
		classes:    make([]sample[score.ClassRow], len(transforms)),
	}
	next.lifetimes.halvings = t.lifetimes.halvings
	next.joint.halvings = t.joint.halvings
	for target := range t.classes {
		next.classes[target].halvings = t.classes[target].halvings
	}
	return next
}

// A numbered row is one row of some Observed, with its number among all the rows that are scored.
type numbered struct {
	*schema.Observed
	row, number int
}

// add scores the scorer's distribution against one row.
func (t *Tally) add(s *scorer, r numbered) {
	weight := r.Weights[r.row]
	scores := s.score(r.Observed, r.row)
	t.Rows++
	t.Truncated = t.Truncated || r.From != nil
	if Censored(r.Observed, r.row) {
		t.Censored++
	}
	t.nll.Add(scores.NLL, weight)
	for target, row := range scores.Targets {
		if math.IsNaN(row.Value) {
			continue
		}
		t.Targets[target].AddRow(row, weight)
		if m := s.marginals[target]; len(m.Transform.Classes) > 0 && t.classes[target].wants(r.number) {
			t.classes[target].add(r.number, score.NewClassRow(m, row.Value, weight))
		}
	}
}

func (t *Tally) addLifetime(s *scorer, r numbered) {
	if !t.lifetimes.wants(r.number) {
		return
	}
	lifetime := score.Lifetime{Low: r.Low[0][r.row], High: r.High[0][r.row], Weight: r.Weights[r.row]}
	lifetime.Prediction = s.joint.Marginal(0)
	if r.From != nil {
		lifetime.Window = &dist.Interval{Low: r.From[r.row], High: r.To[r.row]}
	}
	t.lifetimes.add(r.number, lifetime)
}

// addJoint comes after add, for the same row.
func (t *Tally) addJoint(s *scorer, r numbered) {
	if len(s.values) < 2 || !t.joint.wants(r.number) {
		return
	}
	var coverage score.JointCoverage
	coverage.Add(s.joint, s.values, r.Weights[r.row], rand.New(rand.NewPCG(uint64(r.number), 0)))
	t.joint.add(r.number, coverage)
}

// Merge adds another tally's rows.
func (t *Tally) Merge(other *Tally) {
	if t.Targets == nil && other.Targets != nil {
		*t = t.next(other.Transforms)
	}
	t.Rows += other.Rows
	t.Censored += other.Censored
	t.Truncated = t.Truncated || other.Truncated
	t.nll.Merge(other.nll)
	for target, accumulator := range other.Targets {
		t.Targets[target].Merge(accumulator)
		t.classes[target].merge(&other.classes[target], mostClassRows)
	}
	t.lifetimes.merge(&other.lifetimes, mostLifetimes)
	t.joint.merge(&other.joint, mostJointRows)
}

// NLL returns the mean negative log-likelihood of all the targets together.
func (t *Tally) NLL() float64 { return t.nll.Mean() }

// Survival returns the scores of a target that may be censored or truncated, or nil for any other.
func (t *Tally) Survival() *score.SurvivalSummary {
	if t.lifetimes.items == nil {
		return nil
	}
	return new(score.Survival(t.lifetimes.items))
}

// Classes returns the scores of a target that is a class, or nil for any other.
func (t *Tally) Classes(target int) *score.ClassSummary {
	if t.classes[target].items == nil {
		return nil
	}
	return new(score.Classes(t.classes[target].items))
}

// JointCoverage returns the coverage of several targets together, or nil if there is one.
func (t *Tally) JointCoverage() []score.JointLevel {
	var all score.JointCoverage
	for _, row := range t.joint.items {
		all.Merge(row)
	}
	return all.Levels()
}

// A Comparison tallies a model and its baseline on the same rows. The baseline has no joint coverage.
type Comparison struct{ Model, Baseline Tally }

// Merge adds another comparison's rows.
func (c *Comparison) Merge(other *Comparison) {
	c.Model.Merge(&other.Model)
	c.Baseline.Merge(&other.Baseline)
}

// Add scores a model on usable rows.
func (c *Comparison) Add(ctx context.Context, model predict.Workers, rows *schema.Rows) error {
	const blockSize = 4096 // rows, after each of which the samples are thinned
	baseline := model.Unconditional()
	for block := range slices.Chunk(rowset.Upto(rows.Len()), blockSize) {
		tiles := make([]*Comparison, rowset.Tiles(len(block)))
		err := model.EachTile(ctx, len(block), func(w *predict.Worker, i, from, to int) {
			tile := c.newTile(model.Model, baseline)
			places := rowset.Thin[int](block[from:to], to-from)
			w.Predict(rows.Inputs, places, func(lane int, a predict.Answer) {
				tile.add(w.Joint(a), numbered{rows.Observed, places[lane], c.Model.Rows + from + lane})
			})
			tiles[i] = tile.close()
		})
		if err != nil {
			return err
		}
		for _, tile := range tiles {
			c.Merge(tile)
		}
	}
	return nil
}

// A tile compares a model with its baseline on a few rows, on one goroutine.
type tile struct {
	sum             Comparison
	model, baseline *scorer
	// survival is set if the model's target may be censored or truncated.
	survival bool
}

func (c *Comparison) newTile(model *predict.Model, baseline dist.Joint) *tile {
	t := &tile{model: scorers.Get(), baseline: scorers.Get(), survival: model.Outcome.Censoring != schema.Censoring{}}
	t.sum = Comparison{c.Model.next(model.Transforms), c.Baseline.next(model.Transforms)}
	t.baseline.set(baseline)
	return t
}

func (t *tile) add(j dist.Joint, r numbered) {
	t.model.set(j)
	t.sum.Model.add(t.model, r)
	t.sum.Model.addJoint(t.model, r)
	t.sum.Baseline.add(t.baseline, r)
	if t.survival {
		t.sum.Model.addLifetime(t.model, r)
		t.sum.Baseline.addLifetime(t.baseline, r)
	}
}

// close returns the tile's scores, and ends its use.
func (t *tile) close() *Comparison {
	scorers.Put(t.model)
	scorers.Put(t.baseline)
	return &t.sum
}
