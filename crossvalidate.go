package mixden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/table"
)

// A CrossValidation holds the scores of all the held-out rows together, and of each fold.
type CrossValidation struct {
	Evaluation
	Folds []Scores `json:"folds"`
}

// CrossValidate scores a way of fitting: for each fold, it runs the whole of Fit
// on the other rows. Groups and copies stay within one fold. With ValidateBy,
// each fold is a period, and is predicted from the periods before it.
func CrossValidate(ctx context.Context, t *table.Table, config Config, folds int) (*CrossValidation, error) {
	if config.ValidationData != nil || config.Checkpoint != "" || config.Plan != nil || config.Member != nil {
		return nil, errors.New("cross-validation makes several fits, so it takes no validation file, checkpoint, plan or member")
	}
	whole, err := newFitting(t, &config, 0)
	if err = cmp.Or(err, check.Within("the number of folds", folds, 2, 1000)); err != nil {
		return nil, err
	}
	parts, err := whole.crossFolds(folds)
	if err != nil {
		return nil, err
	}
	result, names := &CrossValidation{}, whole.model.Targets()
	var total comparison
	for i, part := range parts {
		inner := config
		inner.Progress = func(p Progress) {
			p.Done = (float64(i) + p.Done) / float64(folds)
			whole.report(p)
		}
		sum, err := fitAndCompare(ctx, whole.take(part.Rows), whole.take(part.Held), inner)
		if err != nil {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("fold %d: %w", i+1, err))
		}
		total.merge(sum)
		result.Folds = append(result.Folds, sum.model.scores(names))
	}
	result.Evaluation = *total.evaluation(names)
	result.Skipped = whole.model.saved.SkippedRows
	return result, nil
}

func fitAndCompare(ctx context.Context, training, held *table.Table, config Config) (*comparison, error) {
	model, err := Fit(ctx, training, config)
	if err != nil {
		return nil, err
	}
	d, rows, err := model.scorable(held)
	if err != nil {
		return nil, err
	}
	sum := &comparison{}
	return sum, model.compare(ctx, sum, d, rows)
}

// take returns some of the training rows, in the table's order.
func (f *fitting) take(rows []int32) *table.Table {
	sorted := search.Thin[int](rows, len(rows))
	slices.Sort(sorted)
	return f.roles.table.Take(sorted)
}

func (f *fitting) crossFolds(n int) ([]search.Fold, error) {
	folds := make([]search.Fold, n)
	if f.ValidateBy == "" {
		split, err := f.splitBy(1 / float64(n))
		if err != nil {
			return nil, err
		}
		if split.Count() < n {
			return nil, fmt.Errorf("%d folds need as many separate rows or groups, and there are %d", n, split.Units())
		}
		for i := range folds {
			folds[i] = split.Fold(i)
		}
		return folds, nil
	}
	later := 0 // rows in the folds after this one, which lead each Held
	for i := n - 1; i >= 0; i-- {
		split, err := f.splitBy(float64(n-i) / float64(n+1))
		if err != nil {
			return nil, err
		}
		fold := split.Fold(0)
		if len(fold.Held) == later {
			return nil, fmt.Errorf("column %q has too few distinct values for %d folds", f.ValidateBy, n)
		}
		folds[i], later = search.Fold{Rows: fold.Rows, Held: fold.Held[later:]}, len(fold.Held)
	}
	return folds, nil
}
