package report

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// OfTable reports on a model of a table. It uses at most so many threads; 0 is one for each core.
func OfTable(ctx context.Context, model *mixden.Model, data *table.Table, threads int) (*Report, error) {
	s, err := newStudy(ctx, model, data, threads)
	if err != nil {
		return nil, err
	}
	r := &Report{
		Title:     "Predictions of " + listed(model.Targets(), mostTargets),
		Subtitle:  s.subtitle(data),
		Verdict:   []finding{s.judgeSkill(), s.judgeIntervals(), s.findFailures()},
		Scores:    s.scoreTable(),
		Notes:     s.notes(data),
		Strangers: s.scores.Notes,
	}
	if model.TrainedOn(data) {
		r.Warnings = append(r.Warnings, s.trainingWarning())
	}
	for _, show := range []func(context.Context, *Report) error{
		s.showDensities, s.showPairs, s.showRows, s.showCalibration, s.showUncertainty, s.showComponents, s.showInputs, s.showTraining,
	} {
		if err := cmp.Or(show(ctx, r), ctx.Err()); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (s *study) subtitle(data *table.Table) string {
	kind := map[string]string{"bayes": "Bayesian network"}[s.info.Kind]
	rows := counted(s.usable, "row")
	if s.data.Len() < s.usable {
		rows = fmt.Sprintf("a random %s of the %s", grouped(s.data.Len()), rows)
	}
	return fmt.Sprintf("%s, fitted to %s with %s. Judged on %s of %s.", counted(len(s.info.Members), cmp.Or(kind, "mixture density network")),
		counted(s.info.Rows, "row"), counted(len(s.info.Inputs), "input"), rows, sourceName(data))
}

func sourceName(data *table.Table) string { return cmp.Or(data.Source().Name, "the data") }

func (s *study) trainingWarning() string {
	warning := "This is the data that the model was trained on, so everything below flatters it. Report on new rows for a fair verdict."
	if held := s.info.HeldOut; held != nil {
		warning += fmt.Sprintf(" On the %s that the fit held out, the NLL was %s against the baseline's %s, and 90%% intervals covered %s.",
			counted(held.Rows, "row"), nats(held.NLL), nats(held.Baseline.NLL), percent(held.Coverage90))
	}
	return warning
}

var scoreHeader = []string{"", "Model", "Baseline", ""}

// What the scores mean.
const (
	nllText      = "Surprise at the true values. Lower is better; it depends on the units, and may be negative."
	crpsText     = "Error of the whole distribution, in the target's units."
	rmseText     = "Error of the mean alone."
	coverageText = "True values inside the central 90% interval, ends included."
	widthText    = "The mean width of that interval."
)

func (s *study) scoreTable() [][]string {
	rows := [][]string{scoreHeader, {"NLL", nats(s.scores.NLL), nats(s.scores.Baseline.NLL), nllText}}
	for i, model := range s.scores.Targets {
		baseline := s.scores.Baseline.Targets[i]
		if model.Rows > 0 {
			rows = append(rows, forTarget(model.Name, i, len(s.scores.Targets), [][]string{
				{"CRPS", number(model.CRPS), number(baseline.CRPS), crpsText},
				{"RMSE", number(model.RMSE), number(baseline.RMSE), rmseText},
				{"Coverage", percent(model.Coverage90), percent(baseline.Coverage90), coverageText},
				{"Width", number(model.Width90), number(baseline.Width90), widthText},
			})...)
		}
	}
	return rows
}

// forTarget names the target in its rows of scores if there are several, and explains only the first one's.
func forTarget(name string, index, targets int, rows [][]string) [][]string {
	for _, row := range rows {
		if targets > 1 {
			row[0] += " of " + brief(name)
		}
		if index > 0 {
			row[len(row)-1] = ""
		}
	}
	return rows
}

func (s *study) notes(data *table.Table) []string {
	notes := []string{"The baseline is the distribution of the training targets. It ignores the inputs."}
	if skipped := data.Len() - s.usable; skipped > 0 {
		notes = append(notes, fmt.Sprintf("Left out for having no target or no weight: %s.", counted(skipped, "row")))
	}
	if s.scores.Censored > 0 {
		notes = append(notes, fmt.Sprintf("The target is only bounded in %s. Those count in the NLL alone, and plots show them at their recorded values.",
			counted(s.scores.Censored, "row")))
	}
	if len(s.targets) < len(s.info.Targets) {
		notes = append(notes, fmt.Sprintf("Calibration and the figures cover the first %d targets.", len(s.targets)))
	}
	return notes
}
