package mixden

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/evaluate"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/internal/plaintext"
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
	survival := t.Survival()
	for i, name := range targets {
		target := TargetScores{Name: name, Classes: t.Classes(i)}
		// Without survival scores, a row is only censored because its value is a stray, and the rest are a fair sample.
		if survival == nil || t.Censored == 0 && !t.Truncated {
			target.Summary = applicable(t.Targets[i].Summary(), t.Transforms[i])
		}
		s.Targets = append(s.Targets, target)
	}
	s.average()
	if survival != nil {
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

// A ScoreLine is one score of a model beside its baseline's, as text for a person to read.
type ScoreLine struct {
	// Target is empty if the score is of all the targets, or if there is only one.
	Target, Score   string
	Model, Baseline string
	Meaning         string
	// Worse is set if the score is one of error or of ranking, and the model's is worse than the baseline's.
	Worse bool
}

// Name returns the score's name, after its target's.
func (l ScoreLine) Name() string { return strings.TrimSpace(l.Target + " " + l.Score) }

// Lines lists the main scores that apply.
func (e *Evaluation) Lines() []ScoreLine {
	lines := []ScoreLine{
		errorLine("NLL", plaintext.Decimals, e.NLL, e.Baseline.NLL, "surprise at the true values; lower is better"),
	}
	if e.LogLoss > 0 {
		lines = nil // which is the same score
	}
	for i, target := range e.Targets[:min(len(e.Targets), len(e.Baseline.Targets))] {
		baseline := e.Baseline.Targets[i]
		for _, line := range append(classLines(target, baseline), numberLines(target, baseline)...) {
			if len(e.Targets) > 1 {
				line.Target = target.Name
			}
			lines = append(lines, line)
		}
	}
	if i := slices.IndexFunc(e.JointCoverage, func(l score.JointLevel) bool { return l.Level == 0.9 }); i >= 0 {
		lines = append(lines, ScoreLine{
			Score:   "joint coverage",
			Model:   plaintext.Percent(e.JointCoverage[i].Coverage),
			Meaning: "rows inside the densest 90% of all targets together",
		})
	}
	return append(lines, e.survivalLines()...)
}

func plainLine(name string, format func(float64) string, model, baseline float64, meaning string) ScoreLine {
	return ScoreLine{Score: name, Model: format(model), Baseline: format(baseline), Meaning: meaning}
}

// errorLine is for a score that is better when lower. A difference that doesn't show in the digits doesn't count.
func errorLine(name string, format func(float64) string, model, baseline float64, meaning string) ScoreLine {
	line := plainLine(name, format, model, baseline, meaning)
	line.Worse = model > baseline && line.Model != line.Baseline
	return line
}

// rankingLine is for a score that is 0.5 for a guess, and 1 at best.
func rankingLine(name string, model float64, meaning string) ScoreLine {
	line := plainLine(name, plaintext.Decimals, model, 0.5, meaning)
	line.Worse = model < 0.5 && line.Model != line.Baseline
	return line
}

func numberLines(model, baseline TargetScores) []ScoreLine {
	if model.Rows == 0 {
		return nil
	}
	figure := plaintext.Figure
	if model.Classes != nil {
		return []ScoreLine{errorLine("CRPS", figure, model.CRPS, baseline.CRPS, "error that heeds the classes' order")}
	}
	total := plainLine("bias", figure, model.Bias, baseline.Bias,
		"mean predicted less actual; chance alone gives 0 ± "+figure(2*model.BiasError))
	if model.Balance != 0 {
		total = plainLine("balance", plaintext.Decimals, model.Balance, baseline.Balance,
			"predicted over actual total; chance alone gives 1 ± "+plaintext.Decimals(2*model.BalanceError))
	}
	lines := []ScoreLine{
		errorLine("CRPS", figure, model.CRPS, baseline.CRPS, "error of the whole distribution, in the target's units"),
		errorLine("RMSE", figure, model.RMSE, baseline.RMSE, "error of the mean alone"),
		plainLine("coverage", plaintext.Percent, model.Coverage90, baseline.Coverage90,
			"true values inside the 90% interval; 90% is right"),
	}
	if model.BiasError > 0 { // a model of format 1 kept none
		lines = append(lines, total)
	}
	return lines
}

func classLines(model, baseline TargetScores) []ScoreLine {
	m, b := model.Classes, baseline.Classes
	if m == nil || b == nil {
		return nil
	}
	lines := []ScoreLine{
		errorLine("log loss", plaintext.Figure, m.LogLoss, b.LogLoss, "surprise at the true classes; lower is better"),
		errorLine("Brier", plaintext.Figure, m.Brier, b.Brier, "squared error of the chances"),
	}
	if !m.OneClass {
		lines = append(lines, rankingLine("AUC", m.AUC, "pairs of rows that the chances put in the right order"))
	}
	return append(lines,
		plainLine("accuracy", plaintext.Percent, m.Accuracy, b.Accuracy, "rows whose class was the likeliest"))
}

func (e *Evaluation) survivalLines() []ScoreLine {
	m, b := e.Calibration, e.Baseline.Calibration
	if m == nil || b == nil {
		return nil
	}
	lines := []ScoreLine{rankingLine("concordance", e.Concordance, "pairs of rows put in the right order; 1 is best")}
	if e.Brier > 0 {
		lines = append(lines, errorLine("Brier", plaintext.Figure, e.Brier, e.Baseline.Brier,
			"squared error of the chance of passing each time"))
	}
	if m.Events > 0 {
		lines = append(lines, plainLine("events", plaintext.Decimals, m.Expected/m.Events, b.Expected/b.Events,
			"expected over actual; chance alone gives 1 ± "+plaintext.Decimals(2/math.Sqrt(m.Events))))
	}
	if m.Degrees > 0 {
		lines = append(lines, plainLine("calibration", plaintext.Decimals, m.P, b.P,
			"p-value of a test of the chances; below 0.01 is a fault"))
	}
	return lines
}

// Summary sets the model's scores beside the baseline's, and says how to read them.
// noun is what to call one of the rows, such as "row" or "held-out row".
func (e *Evaluation) Summary(noun string) string {
	var p plaintext.Page
	p.Linef("Scores on %s:", plaintext.Counted(e.Rows, noun))
	rows := [][]string{{"", "model", "baseline"}}
	explained := map[string]bool{}
	for _, line := range e.Lines() {
		if explained[line.Meaning] {
			line.Meaning = ""
		}
		explained[line.Meaning] = true
		rows = append(rows, []string{line.Name(), line.Model, line.Baseline, line.Meaning})
	}
	p.Grid("lrrl", rows)
	p.Prose(strings.Join(e.advice(), " "))
	return p.String()
}

func (e *Evaluation) advice() []string {
	sentences := []string{"The baseline ignores the inputs."}
	say := func(applies bool, sentence string) {
		if applies {
			sentences = append(sentences, sentence)
		}
	}
	worse := lists.Map(slices.DeleteFunc(e.Lines(), func(l ScoreLine) bool { return !l.Worse }), ScoreLine.Name)
	say(len(worse) > 0, "The model is worse than the baseline in "+plaintext.List(worse)+".")
	const little = 0.01 // nats
	say(math.Abs(e.NLL-e.Baseline.NLL) < little, "The model's inputs say little about these rows.")
	for _, target := range e.Targets {
		say(target.Classes != nil && target.Classes.OneClass,
			"These rows all have the same "+target.Name+", so they can't show how well its classes are told apart.")
		say(target.Balance != 0 && clearlyOff(target.Balance-1, target.BalanceError, 0.03),
			fmt.Sprintf("The predicted total of %s is %.2f times the actual one.", target.Name, target.Balance))
	}
	say(e.Calibration != nil && e.Calibration.P < 0.01, "The events don't come as the model's chances say.")
	say(e.NLL < 0, "An NLL depends on the units, and below 0 is no fault: only its distance from the baseline's counts.")
	say(e.Censored > 0 && e.CRPS == 0, "With "+plaintext.Counted(e.Censored, "censored row")+
		" the exact ones are no fair sample, so the scores that need exact values are left out.")
	say(e.Censored > 0 && e.CRPS > 0,
		"Only the NLL counts the "+plaintext.Counted(e.Censored, "row")+" whose value is taken as a bound.")
	say(e.Skipped > 0, "Not scored: "+plaintext.Counted(e.Skipped, "row")+" with no target (or no --weight).")
	return sentences
}

// clearlyOff reports whether a miss is large enough to matter, and beyond chance.
func clearlyOff(miss, stdErr, matters float64) bool {
	return stdErr > 0 && math.Abs(miss) > max(3*stdErr, matters)
}
