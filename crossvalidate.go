package mixden

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/evaluate"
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
