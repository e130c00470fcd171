package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// ofTable reports on a model of a table.
func ofTable(ctx context.Context, model *mixden.Model, data *table.Table, options Options) (*Report, error) {
	a, err := analyse(ctx, model, data, options)
	if err != nil {
		return nil, err
	}
	r := &Report{
		Title:    "Predictions of " + listed(model.Targets(), mostTargets),
		Subtitle: a.subtitle(),
		Warnings: a.trainingWarning(),
		Verdict:  a.verdict(),
		Scores:   a.scoreTable(),
		Notes:    a.notes(),
	}
	for _, t := range first(a.targets, mostWithRows) {
		t.picked = a.pickRows(t)
	}
	for _, show := range []func(context.Context, *Report) error{
		a.showSurvival, a.showDensities, a.showPairs, a.showRows, a.showExplanations, a.showCalibration, a.showFailures,
		a.showTotals, a.showInputs, a.showUncertainty, a.showComponents, a.showTraining,
	} {
		if err := cmp.Or(show(ctx, r), ctx.Err()); err != nil {
			return nil, err
		}
	}
	r.dropEmptySections()
	return r, nil
}

func (a *analysis) subtitle() string {
	kind := "A mixture density model with " + counted(len(a.info.Members), "member")
	switch {
	case a.info.Kind == "bayes":
		kind = "A Bayesian network"
	case !slices.ContainsFunc(a.info.Members, func(m mixden.MemberInfo) bool { return m.Network != nil }):
		kind = "A regression"
	}
	rows := counted(a.usable, "row")
	if a.sampled < a.usable {
		rows = fmt.Sprintf("a random %s of the %s", grouped(a.sampled), rows)
	}
	return fmt.Sprintf("%s, fitted to %s with %s. Judged on %s of %s.",
		kind, counted(a.info.Rows, "row"), counted(len(a.info.Inputs), "input"), rows, sourceName(a.source))
}

func sourceName(data *table.Table) string { return cmp.Or(data.Source().Name, "the data") }

func (a *analysis) trainingWarning() []string {
	const matters = 0.02
	var warning string
	switch share := a.model.TrainedShare(a.source); {
	case share > 1-matters:
		warning = "This is data that the model was trained on, so everything below flatters it."
	case share > matters:
		warning = fmt.Sprintf("About %.0f%% of these rows are also among those that the model was trained on. "+
			"Unless such rows recur by nature, everything below flatters it.", 100*share)
	default:
		return nil
	}
	warning += " Report on new rows for a fair verdict."
	if held := a.info.HeldOut; held != nil {
		warning += fmt.Sprintf(" On the %s that the fit held out, the NLL was %s against the baseline's %s.",
			counted(held.Rows, "row"), nats(held.NLL), nats(held.Baseline.NLL))
	}
	return []string{warning}
}

var scoreHeader = []string{"", "Model", "Baseline", ""}

// What the scores mean.
const (
	nllText      = "Surprise at the true values. Lower is better; it depends on the units, and may be negative."
	crpsText     = "Error of the whole distribution, in the target's units."
	rmseText     = "Error of the mean alone."
	coverageText = "True values inside the central 90% interval. One on an end counts in part."
	widthText    = "The mean width of that interval."
)

func (a *analysis) scoreTable() [][]string {
	rows := [][]string{scoreHeader, {"NLL", nats(a.scores.NLL), nats(a.scores.Baseline.NLL), nllText}}
	if a.classes != nil {
		rows[1][0] = "Log loss"
		rows[1][3] = "Surprise at the true classes. Lower is better."
		return append(rows, a.classes.scoreRows()...)
	}
	if a.scores.Calibration != nil {
		rows = append(rows, a.survivalScoreRows()...)
	}
	for i, model := range a.scores.Targets {
		if model.Rows == 0 || !a.exact() {
			continue
		}
		baseline := a.scores.Baseline.Targets[i]
		rows = append(rows, forTarget(model.Name, i, len(a.scores.Targets), [][]string{
			{"CRPS", number(model.CRPS), number(baseline.CRPS), crpsText},
			{"RMSE", number(model.RMSE), number(baseline.RMSE), rmseText},
			{"Coverage", percent(model.Coverage90), percent(baseline.Coverage90), coverageText},
			{"Width", number(model.Width90), number(baseline.Width90), widthText},
		})...)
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

func (a *analysis) notes() []string {
	notes := []string{"The baseline is the distribution of the training targets. It ignores the inputs."}
	if skipped := a.source.Len() - a.usable; skipped > 0 {
		notes = append(notes, fmt.Sprintf("Left out for having no target (or no --weight): %s.", counted(skipped, "row")))
	}
	if a.scores.Censored > 0 {
		notes = append(notes, fmt.Sprintf("The target is censored in %s. Plots show those at their recorded bounds.",
			counted(a.scores.Censored, "row")))
	}
	if len(a.targets) < len(a.info.Targets) {
		notes = append(notes, fmt.Sprintf("The verdict and the figures cover the first %d targets.", len(a.targets)))
	}
	return notes
}
