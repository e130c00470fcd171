package mixden

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mixden/mixden/internal/plaintext"
	"github.com/mixden/mixden/score"
)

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
	return []ScoreLine{
		errorLine("log loss", plaintext.Figure, m.LogLoss, b.LogLoss, "surprise at the true classes; lower is better"),
		errorLine("Brier", plaintext.Figure, m.Brier, b.Brier, "squared error of the chances"),
		rankingLine("AUC", m.AUC, "pairs of rows that the chances put in the right order"),
		plainLine("accuracy", plaintext.Percent, m.Accuracy, b.Accuracy, "rows whose class was the likeliest"),
	}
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
	worse := each(slices.DeleteFunc(e.Lines(), func(l ScoreLine) bool { return !l.Worse }), ScoreLine.Name)
	say(len(worse) > 0, "The model is worse than the baseline in "+plaintext.List(worse)+".")
	say(e.NLL >= e.Baseline.NLL, "Its inputs say little about these rows.")
	for _, target := range e.Targets {
		say(target.Balance != 0 && clearlyOff(target.Balance-1, target.BalanceError, 0.03),
			fmt.Sprintf("The predicted total of %s is %.2f times the actual one.", target.Name, target.Balance))
	}
	say(e.Calibration != nil && e.Calibration.P < 0.01, "The events don't come as the model's chances say.")
	say(e.NLL < 0, "An NLL depends on the units, and below 0 is no fault: only its distance from the baseline's counts.")
	say(e.Censored > 0 && e.CRPS == 0, "With "+plaintext.Counted(e.Censored, "censored row")+
		" the exact ones are no fair sample, so the scores that need exact values are left out.")
	say(e.Censored > 0 && e.CRPS > 0, "Only the NLL counts the "+plaintext.Counted(e.Censored, "censored row")+".")
	say(e.Skipped > 0, "Not scored: "+plaintext.Counted(e.Skipped, "row")+" with no target or no weight.")
	return sentences
}

// clearlyOff reports whether a miss is large enough to matter, and beyond chance.
func clearlyOff(miss, stdErr, matters float64) bool { return math.Abs(miss) > max(3*stdErr, matters) }
