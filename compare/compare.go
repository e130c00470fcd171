// Package compare says which of two models predicts some rows better.
//
// Both are scored on the same rows, and the differences are taken row by row. Most of a score's variation is the luck
// of the rows, which both models share, so the standard error of a paired difference is far below that of either score.
// The rows should be new to both models.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// Options are the flags of mixden compare.
type Options struct {
	// By names the columns to slice the rows by. If it is nil, they are the three inputs that matter most to model A.
	By []string `json:"by,omitzero"`
	// Group names a column. Rows that agree in it, such as one patient's visits, don't count as independent.
	Group string `json:"group,omitzero"`
}

// A Result holds the differences over all the rows, and within slices of them.
type Result struct {
	Rows   int          `json:"rows"`
	Scores []Difference `json:"scores"`
	Slices []Slice      `json:"slices"`
	// Notes has a sentence for each thing that makes the comparison less fair.
	Notes []string `json:"notes,omitempty"`
}

// A Slice is the rows with one level of a category, or with a number in one fifth of its range.
type Slice struct {
	Column string       `json:"column"`
	Label  string       `json:"label"`
	Rows   int          `json:"rows"`
	Scores []Difference `json:"scores"`
}

// Models compares two models of the same targets on the rows of t. The weights are those of model a.
func Models(ctx context.Context, a, b *mixden.Model, t *table.Table, opts Options) (*Result, error) {
	if err := checkTargets(a, b); err != nil {
		return nil, err
	}
	pairs, err := scorePairs(ctx, a, b, t)
	if err != nil {
		return nil, err
	}
	if err := setClusters(pairs, t, opts.Group); err != nil {
		return nil, err
	}
	if opts.By == nil {
		if opts.By, err = mainInputs(ctx, a, t); err != nil {
			return nil, err
		}
	}
	subsets, err := cutAll(pairs, t, opts.By)
	if err != nil {
		return nil, err
	}

	const level = 0.05 // the chance of naming a better model where there is none: for all the rows, and for any slice
	metrics := metricsOf(a.Info().Targets, pairs)
	result := &Result{Rows: len(pairs), Scores: differences(metrics, pairs, level), Slices: []Slice{}}
	result.Notes = notes(a, b, t)
	for _, s := range subsets {
		scores := differences(metrics, s.pairs, level/float64(len(subsets)))
		result.Slices = append(result.Slices, Slice{s.column, s.label, len(s.pairs), scores})
	}
	return result, nil
}

// checkTargets returns an error unless the models' scores measure the same thing.
func checkTargets(a, b *mixden.Model) error {
	if !slices.Equal(a.Targets(), b.Targets()) {
		return fmt.Errorf("the models predict different targets: %q and %q", a.Targets(), b.Targets())
	}
	for i, name := range a.Targets() {
		ofA, ofB := a.Transforms()[i], b.Transforms()[i]
		sameClasses := (len(ofA.Classes) == 0) == (len(ofB.Classes) == 0) && ofA.Ordered == ofB.Ordered
		if !sameClasses || ofA.Period != ofB.Period {
			return fmt.Errorf("the models take %q as different kinds of target, whose scores can't be compared", name)
		}
	}
	return nil
}

// A pair is one row's scores under both models.
type pair struct {
	a, b *mixden.RowScores
	// cluster numbers the row's group.
	cluster int
}

// scorePairs returns the rows that both models can score.
func scorePairs(ctx context.Context, a, b *mixden.Model, t *table.Table) ([]pair, error) {
	ofA, err := a.ScoreRows(ctx, t)
	if err != nil {
		return nil, fmt.Errorf("model A: %w", err)
	}
	ofB, err := b.ScoreRows(ctx, t)
	if err != nil {
		return nil, fmt.Errorf("model B: %w", err)
	}
	var pairs []pair
	for i := range ofA {
		j, found := slices.BinarySearchFunc(ofB, ofA[i].Row, func(r mixden.RowScores, row int) int { return r.Row - row })
		if !found {
			continue
		}
		if ofA[i].Partial != ofB[j].Partial {
			return nil, fmt.Errorf("%s: only one of the models takes this row as censored or truncated", t.Where(ofA[i].Row))
		}
		pairs = append(pairs, pair{a: &ofA[i], b: &ofB[j], cluster: len(pairs)})
	}
	if len(pairs) < 2 {
		return nil, errors.New("a comparison needs at least 2 rows with a target")
	}
	return pairs, nil
}

func setClusters(pairs []pair, t *table.Table, name string) error {
	if name == "" {
		return nil
	}
	column, err := t.Column(name)
	if err != nil {
		return err
	}
	firsts := map[string]int{}
	for i := range pairs {
		key := table.Fold(column.Text(pairs[i].a.Row))
		if first, seen := firsts[key]; seen && key != "" {
			pairs[i].cluster = first
		} else {
			firsts[key] = i
		}
	}
	return nil
}

// mainInputs names the inputs that matter most to a model.
func mainInputs(ctx context.Context, model *mixden.Model, t *table.Table) ([]string, error) {
	const most = 3
	importances, err := model.Importance(ctx, t)
	var names []string
	for _, importance := range importances[:min(most, len(importances))] {
		names = append(names, importance.Name)
	}
	return names, err
}

func notes(a, b *mixden.Model, t *table.Table) []string {
	var sentences []string
	for i, model := range []*mixden.Model{a, b} {
		const tolerated = 0.05
		if share := model.TrainedShare(t); share > tolerated {
			sentences = append(sentences,
				fmt.Sprintf("model %c was trained on about %.0f%% of these rows, which flatters it", 'A'+i, 100*share))
		}
	}
	targets := b.Info().Targets
	for i, target := range a.Info().Targets {
		if target.Rules != targets[i].Rules && len(target.Transform.Classes) == 0 {
			sentences = append(sentences, fmt.Sprintf("model A takes %q as %s, and model B as %s; "+
				"their NLLs may set a chance beside a density, so go by the CRPS",
				target.Name, cmp.Or(target.Rules, "any number"), cmp.Or(targets[i].Rules, "any number")))
		}
	}
	return sentences
}
