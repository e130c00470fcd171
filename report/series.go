package report

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/report/internal/chart"
	"github.com/mixden/mixden/table"
)

// OfSeries reports on a forecaster. data holds the whole history, and is judged from where
// the model's training ended. It uses at most so many threads; 0 is one for each core.
func OfSeries(ctx context.Context, model *forecast.Model, data *table.Table, threads int) (*Report, error) {
	model = model.WithThreads(threads)
	info := model.Info()
	h, err := readHistory(model, data)
	if err != nil {
		return nil, err
	}
	r := &Report{
		Title: "Forecasts of " + listed(model.Targets(), mostTargets),
		Subtitle: fmt.Sprintf("%s of %s ahead, fitted to %s up to %s.",
			counted(model.Horizon(), "step"), info.Step, counted(info.Rows, "row"), when(info.End)),
	}
	var scores *forecast.Evaluation
	if h.outlastsTraining() {
		const budget = 100_000 // steps forecast
		if scores, err = model.Evaluate(ctx, data, min(max(budget/(len(h.series)*model.Horizon()), 5), 200)); err != nil {
			return nil, err
		}
		r.Subtitle += fmt.Sprintf(" Judged on forecasts from %s in %s, between %s and %s.", counted(scores.Origins, "origin"), sourceName(data), when(scores.First), when(scores.Last))
		r.Verdict = []finding{judgeForecasts(scores), judgeForecastIntervals(scores), findFailingSteps(scores)}
		r.Scores, r.Notes = forecastScores(scores), []string{fmt.Sprintf(
			"The baseline repeats the value from %s before, with the spread of its own past errors.", counted(scores.Season, "step"))}
	} else {
		const reason = "That takes rows from after the training."
		r.Verdict = []finding{cannotTell(skillQuestion, reason), cannotTell(intervalQuestion, reason), cannotTell(failureQuestion, reason)}
		r.Warnings = []string{"This is the data that the model was trained on: no row is later than " + when(info.End) +
			". So there are no scores, and the plots flatter it. Add later rows, or backtest with mixden cv."}
	}
	if err := h.showForecasts(ctx, r); err != nil {
		return nil, err
	}
	if scores != nil {
		showSteps(r.section("Score by step", "How the forecasts hold up as they look further ahead."), scores, info.Step)
	}
	for _, trial := range where(info.Trials, func(t forecast.Trial) bool { return t.Chosen && len(t.History) > 0 }) {
		best := greatest(upTo(len(trial.History)), func(i int) float64 { return -*cmp.Or(trial.History[i].Validation, new(0.0)) })
		addLosses(r.section("Training", "The network that was chosen, as it trained on the earlier rows and was checked on the latest."), []run{{trial.History, best}})
	}
	return r, ctx.Err()
}

func scoredTargets(e *forecast.Evaluation) []forecast.TargetScores {
	return first(where(e.Targets, func(t forecast.TargetScores) bool { return t.Rows > 0 }), mostTargets)
}

// forecasts counts each forecast as one outcome, since the steps of one forecast miss together.
func forecasts(t forecast.TargetScores) float64 { return max(float64(t.Rows)/float64(len(t.Steps)), 1) }

func judgeForecasts(e *forecast.Evaluation) finding {
	f, worst := finding{Question: skillQuestion}, 0.0
	for _, t := range scoredTargets(e) {
		f.Evidence = append(f.Evidence, fmt.Sprintf("Its error%s (CRPS) is %s that of the seasonal naive forecast.", of(t.Name, len(e.Targets)), compared(t.CRPS, t.NaiveCRPS)))
		worst = max(worst, t.CRPS/t.NaiveCRPS)
	}
	switch {
	case forecasts(scoredTargets(e)[0]) < 5:
		f.Answer, f.Grade = "Too few rows to tell", unknown
	case worst < 0.95:
		f.Answer, f.Grade = "Yes", good
	case worst > 1.05:
		f.Answer, f.Grade = "No", bad
	default:
		f.Answer, f.Grade = "Not clearly", doubt
	}
	return f
}

func judgeForecastIntervals(e *forecast.Evaluation) finding {
	if forecasts(scoredTargets(e)[0]) < fewestToJudge {
		return cannotTell(intervalQuestion, fmt.Sprintf("That takes at least %d forecasts. So far, 90%% intervals hold %s of the true values.", fewestToJudge, percent(e.Coverage90)))
	}
	var coverages []coverage
	var evidence []string
	for _, t := range scoredTargets(e) {
		// Ties can only raise the first of these. The second comes from the PITs, which allow for them.
		outer, inner := coverage{0.9, min(t.Coverage90, 0.9), forecasts(t)}, coverage{0.8, floats.Sum(t.PIT[1:9]), forecasts(t)}
		coverages = append(coverages, outer, inner)
		evidence = append(evidence, fmt.Sprintf("Its 90%% intervals%s hold %s of the true values, and its 80%% intervals %s.",
			of(t.Name, len(e.Targets)), percent(t.Coverage90), percent(inner.share)))
	}
	return gradeCoverages(coverages, append(evidence, fmt.Sprintf("Chance alone could move the 90%% by %.1f points, or more if the forecasts overlap.", 200*coverages[0].chance())))
}

func findFailingSteps(e *forecast.Evaluation) finding {
	if forecasts(scoredTargets(e)[0]) < fewestToJudge {
		return cannotTell(failureQuestion, fmt.Sprintf("That takes at least %d forecasts.", fewestToJudge))
	}
	f := finding{Question: failureQuestion, Answer: "At some steps", Grade: doubt}
	for _, t := range scoredTargets(e) {
		tell := func(format string, fails func(forecast.Scores) bool) {
			if steps := where(upTo(len(t.Steps)), func(i int) bool { return t.Steps[i].Rows > 0 && fails(t.Steps[i]) }); len(steps) > 0 {
				f.Evidence = append(f.Evidence, fmt.Sprintf(format+" at %d of %s, first at step %d.", of(t.Name, len(e.Targets)), len(steps), counted(len(t.Steps), "step"), steps[0]+1))
			}
		}
		tell("The baseline%s does better", func(s forecast.Scores) bool { return s.CRPS > 1.05*s.NaiveCRPS })
		tell("Intervals%s are too narrow", func(s forecast.Scores) bool {
			return s.Coverage90 < 0.9 && coverage{0.9, s.Coverage90, float64(s.Rows)}.off(0.05)
		})
	}
	if f.Evidence == nil {
		return finding{failureQuestion, "No weak spot found", good, []string{"At no step is it clearly worse than the baseline, or its intervals clearly too narrow."}}
	}
	return f
}

func forecastScores(e *forecast.Evaluation) [][]string {
	rows := [][]string{scoreHeader}
	for i, t := range e.Targets {
		rows = append(rows, forTarget(t.Name, i, len(e.Targets), [][]string{
			{"CRPS", number(t.CRPS), number(t.NaiveCRPS), crpsText},
			{"Coverage", percent(t.Coverage90), percent(t.NaiveCoverage90), coverageText},
			{"Width", number(t.Width90), "", widthText},
			{"RMSE", number(t.RMSE), "", rmseText},
		})...)
	}
	return rows
}

func showSteps(part *section, e *forecast.Evaluation, step string) {
	for _, t := range scoredTargets(e) {
		compare := func(y chart.Axis, model, naive func(forecast.Scores) float64) *chart.Chart {
			c := chart.New(chart.Third, chart.Axis{Label: "steps of " + step + " ahead", Whole: true}, y)
			steps := where(upTo(len(t.Steps)), func(i int) bool { return t.Steps[i].Rows > 0 })
			line := func(value func(forecast.Scores) float64, style chart.Style) {
				trail(c, each(steps, func(i int) chart.Point { return chart.Point{X: float64(i + 1), Y: value(t.Steps[i])} }), style)
			}
			line(model, chart.Style{Label: "model", Color: chart.Blue, Size: 1.5})
			line(naive, chart.Style{Label: "baseline", Color: chart.Orange, Size: 1})
			return c
		}
		errors := compare(chart.Axis{Label: "CRPS of " + t.Name},
			func(s forecast.Scores) float64 { return s.CRPS }, func(s forecast.Scores) float64 { return s.NaiveCRPS })
		errors.Horizontal(0, chart.Style{})
		covered := compare(chart.Axis{Label: "inside the 90% interval", Percent: true},
			func(s forecast.Scores) float64 { return s.Coverage90 }, func(s forecast.Scores) float64 { return s.NaiveCoverage90 })
		covered.Horizontal(0.9, idealLine)
		covered.Horizontal(0.75, chart.Style{})
		suffix := of(t.Name, len(e.Targets))
		part.add("steps", "Error"+suffix, "Lower is better.", errors)
		part.add("coverage", "Coverage"+suffix, "Below 90%, intervals are too narrow.", covered)
		part.add("pit", "PIT histogram"+suffix, pitText, pitHistogram(t.PIT[:], 0))
	}
}
