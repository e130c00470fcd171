package mixden

import (
	"encoding/json"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/evaluate"
	"github.com/mixden/mixden/score"
)

// Scores are weighted means over rows, in the targets' units. A score that doesn't apply is zero, and is left out of
// the JSON.
type Scores struct {
	Rows int `json:"rows"`
	// Censored counts the rows whose target is only bounded.
	Censored int `json:"censored,omitempty"`
	// NLL is the negative log-likelihood of all the targets together.
	NLL float64 `json:"nll"`

	// These are averages over the targets, as in [score.Summary]. They don't apply to classes with no order, nor if
	// any row is censored or truncated, since the exact rows are then no fair sample. Balance needs one target.
	CRPS       float64 `json:"crps,omitzero"`
	RMSE       float64 `json:"rmse,omitzero"`
	Coverage90 float64 `json:"coverage90,omitzero"`
	Balance    float64 `json:"balance,omitzero"`

	// These are for a target that may be censored or truncated, as in [score.SurvivalSummary].
	Concordance float64          `json:"concordance,omitzero"`
	Calibration *score.EventTest `json:"calibration,omitempty"`
	Curves      []score.Curve    `json:"curves,omitempty"`

	// These are for a single target that is a class, as in [score.ClassSummary]. A censored target has a Brier score too.
	LogLoss  float64 `json:"log_loss,omitzero"`
	Brier    float64 `json:"brier,omitzero"`
	AUC      float64 `json:"auc,omitzero"`
	Accuracy float64 `json:"accuracy,omitzero"`

	// JointCoverage is for several targets, and only for the model.
	JointCoverage []score.JointLevel `json:"joint_coverage,omitempty"`

	Targets []TargetScores `json:"targets"`
}

// TargetScores are the scores of one target.
type TargetScores struct {
	Name string `json:"name"`
	// Summary has no Rows where its scores don't apply.
	score.Summary
	// Classes is set if the target is a class.
	Classes *score.ClassSummary `json:"classes,omitempty"`
}

// MarshalJSON leaves out a Summary that has no rows.
func (t TargetScores) MarshalJSON() ([]byte, error) {
	fields := struct {
		Name string `json:"name"`
		*score.Summary
		Classes *score.ClassSummary `json:"classes,omitempty"`
	}{Name: t.Name, Classes: t.Classes}
	if t.Rows > 0 {
		fields.Summary = &t.Summary
	}
	return json.Marshal(fields)
}

// An Evaluation sets a model's scores beside those of its baseline: the training targets' own distribution, which
// ignores the inputs.
type Evaluation struct {
	Scores
	Baseline Scores `json:"baseline"`
	// Skipped counts the rows with no target or no weight.
	Skipped int `json:"skipped,omitempty"`
	// Notes are as for Prediction.Notes.
	Notes []string `json:"notes,omitempty"`
}

func evaluationOf(c *evaluate.Comparison, targets []string) *Evaluation {
	return &Evaluation{Scores: scoresOf(&c.Model, targets), Baseline: scoresOf(&c.Baseline, targets)}
}

func scoresOf(t *evaluate.Tally, targets []string) Scores {
	s := Scores{Rows: t.Rows, Censored: t.Censored, NLL: t.NLL(), JointCoverage: t.JointCoverage()}
	for i, name := range targets {
		target := TargetScores{Name: name, Classes: t.Classes(i)}
		if t.Censored == 0 && !t.Truncated {
			target.Summary = applicable(t.Targets[i].Summary(), t.Transforms[i])
		}
		s.Targets = append(s.Targets, target)
	}
	s.average()
	if survival := t.Survival(); survival != nil {
		s.Concordance = survival.Concordance
		s.Brier = survival.Brier
		s.Calibration = &survival.Calibration
		s.Curves = survival.Curves
	}
	if len(targets) > 1 {
		return s
	}
	s.Balance = s.Targets[0].Balance
	if classes := s.Targets[0].Classes; classes != nil {
		s.LogLoss = classes.LogLoss
		s.Brier = classes.Brier
		s.AUC = classes.AUC
		s.Accuracy = classes.Accuracy
	}
	return s
}

// applicable returns the part of a summary that means something for a target.
func applicable(s score.Summary, t *dist.Transform) score.Summary {
	if len(t.Classes) > 0 && !t.Ordered {
		return score.Summary{}
	}
	if len(t.Classes) > 0 || t.Periodic() {
		s.Balance = 0
		s.BalanceError = 0
	}
	return s
}

// average sets the scores that are averages over the targets.
func (s *Scores) average() {
	var scored float64
	for _, target := range s.Targets {
		if target.Rows > 0 {
			s.CRPS += target.CRPS
			s.RMSE += target.RMSE
			s.Coverage90 += target.Coverage90
			scored++
		}
	}
	s.CRPS /= max(scored, 1)
	s.RMSE /= max(scored, 1)
	s.Coverage90 /= max(scored, 1)
}
