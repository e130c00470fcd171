package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/report/internal/chart"
)

// A backtest holds the scores of forecasts from rolling origins after the training.
type backtest struct {
	*forecast.Evaluation
	// scored are the first few targets that have scores.
	scored []forecast.TargetScores
}

func (h *history) backtest(ctx context.Context) (*backtest, error) {
	const budget = 100_000 // steps forecast
	origins := min(max(budget/(len(h.series)*h.model.Horizon()), 5), 200)
	scores, err := h.model.Evaluate(ctx, h.data, origins)
	if err != nil {
		return nil, err
	}
	scored := where(scores.Targets, func(t forecast.TargetScores) bool { return t.Rows > 0 })
	return &backtest{scores, first(scored, mostTargets)}, nil
}

func (b *backtest) judge(r *Report, source string) {
	r.Subtitle += fmt.Sprintf(" Judged on forecasts from %s in %s, between %s and %s.",
		counted(b.Origins, "origin"), source, when(b.First), when(b.Last))
	r.Verdict = []Finding{b.judgeSkill(), b.judgeIntervals(), b.findFailures()}
	r.Scores = b.scoreTable()
	repeated := "the last value"
	if b.Season > 1 {
		repeated = "the value from " + counted(b.Season, "step") + " before"
	}
	r.Notes = []string{"The baseline repeats " + repeated + ", with the spread of its own past errors."}
}

func (b *backtest) baselineName() string {
	if b.Season > 1 {
		return "the seasonal naive forecast"
	}
	return "repeating the last value"
}

func (b *backtest) of(t forecast.TargetScores) string { return of(t.Name, len(b.Targets)) }

// forecasts counts each forecast among some rows as one outcome, since its steps miss together.
func (b *backtest) forecasts(rows int) float64 {
	return max(float64(rows)/float64(len(b.scored[0].Steps)), 1)
}

func (b *backtest) judgeSkill() Finding {
	var evidence []string
	allBetter := true
	anyWorse := false
	for _, t := range b.scored {
		evidence = append(evidence, compareErrors(b.of(t), t.CRPS, t.NaiveCRPS, b.baselineName()))
		allBetter = allBetter && t.CRPS < 0.95*t.NaiveCRPS
		anyWorse = anyWorse || t.CRPS > 1.05*t.NaiveCRPS
	}
	switch {
	case b.forecasts(b.scored[0].Rows) < 5:
		return Finding{skillQuestion, "Too few rows to tell", Unknown, evidence}
	case allBetter:
		return Finding{skillQuestion, "Yes", Good, evidence}
	case anyWorse:
		return Finding{skillQuestion, "No", Bad, evidence}
	}
	return Finding{skillQuestion, "Not clearly", Doubtful, evidence}
}

func (b *backtest) tooFew() bool { return b.forecasts(b.scored[0].Rows) < fewestToJudge }

func (b *backtest) judgeIntervals() Finding {
	if b.tooFew() {
		return cannotTell(intervalQuestion, fmt.Sprintf(
			"That takes at least %d forecasts. So far, 90%% intervals hold %s of the true values.",
			fewestToJudge, percent(b.Coverage90)))
	}
	var coverages []coverage
	var evidence []string
	for _, t := range b.scored {
		outer := coverage{0.9, t.Coverage90, b.forecasts(t.Rows)}
		inner := coverage{0.8, floats.Sum(t.PIT[1:9]), b.forecasts(t.Rows)}
		coverages = append(coverages, outer, inner)
		evidence = append(evidence, describeCoverages(b.of(t), outer, inner))
	}
	evidence = append(evidence, fmt.Sprintf(
		"Chance alone could move the 90%% by %.1f points, or more if the forecasts overlap.",
		200*coverages[0].standardError()))
	return gradeCoverages(coverages, evidence)
}

func (b *backtest) findFailures() Finding {
	if b.tooFew() {
		return cannotTell(failureQuestion, fmt.Sprintf("That takes at least %d forecasts.", fewestToJudge))
	}
	var weaknesses []weakness
	for _, t := range b.scored {
		weaknesses = slices.Concat(weaknesses, b.imbalance(t), b.failingSeries(t), b.failingSteps(t))
	}
	if len(weaknesses) > 0 {
		return summarise(weaknesses)
	}
	evidence := []string{"At no step is it clearly worse than the baseline, or its intervals clearly too narrow."}
	if doubt := b.doubtfulSeries(); doubt != "" {
		return Finding{failureQuestion, "Too few forecasts to tell", Unknown, append(evidence, doubt)}
	}
	return Finding{failureQuestion, "No weak spot found", Good, evidence}
}

// imbalance takes the steps of one forecast to miss together.
func (b *backtest) imbalance(t forecast.TargetScores) []weakness {
	chance := 3 * t.BalanceError * math.Sqrt(float64(len(t.Steps)))
	gross := math.Abs(math.Log(t.Balance)) > math.Log(1.5)
	if t.Balance <= 0 || !gross && math.Abs(t.Balance-1) <= max(chance, 0.05) {
		return nil
	}
	sentence := fmt.Sprintf("The forecasts%s add up to %s the actual total.", b.of(t), times(t.Balance))
	return []weakness{{"In its total", badIf(gross), sentence}}
}

func (b *backtest) failingSteps(t forecast.TargetScores) (weaknesses []weakness) {
	look := func(fault string, fails func(forecast.Scores) bool) {
		steps := where(upTo(len(t.Steps)), func(i int) bool { return t.Steps[i].Rows > 0 && fails(t.Steps[i]) })
		if len(steps) > 0 {
			sentence := fmt.Sprintf("%s%s at %d of %s, first at step %d.",
				fault, b.of(t), len(steps), counted(len(t.Steps), "step"), steps[0]+1)
			weaknesses = append(weaknesses, weakness{"At some steps", Doubtful, sentence})
		}
	}
	look("The baseline does better", func(s forecast.Scores) bool { return s.CRPS > 1.05*s.NaiveCRPS })
	look("Intervals are too narrow", func(s forecast.Scores) bool {
		return coverage{0.9, s.Coverage90, float64(s.Rows)}.check(tailChance(len(t.Steps))).low()
	})
	return weaknesses
}

const maseText = "Error of the median, over each series' own past changes, so that a large series counts no more."

func (b *backtest) scoreTable() [][]string {
	rows := [][]string{scoreHeader}
	for i, t := range b.Targets {
		rows = append(rows, forTarget(t.Name, i, len(b.Targets), [][]string{
			{"CRPS", number(t.CRPS), number(t.NaiveCRPS), crpsText},
			{"MASE", number(t.MASE), number(t.NaiveMASE), maseText},
			{"Coverage", percent(t.Coverage90), percent(t.NaiveCoverage90), coverageText},
			{"Width", number(t.Width90), "", widthText},
			{"RMSE", number(t.RMSE), "", rmseText},
		})...)
	}
	return rows
}

func (b *backtest) showSteps(r *Report, step string) {
	part := r.section("Score by step", "How the forecasts hold up as they look further ahead.")
	for _, t := range b.scored {
		errors := stepChart(t, step, chart.Axis{Label: "CRPS of " + t.Name},
			func(s forecast.Scores) (model, baseline float64) { return s.CRPS, s.NaiveCRPS })
		errors.Horizontal(0, chart.Style{})
		part.add("steps", "Error by step"+b.of(t), "Lower is better.", errors)

		covered := stepChart(t, step, chart.Axis{Label: "inside the 90% interval", Percent: true},
			func(s forecast.Scores) (model, baseline float64) { return s.Coverage90, s.NaiveCoverage90 })
		covered.Horizontal(0.9, idealLine)
		covered.Horizontal(0.75, chart.Style{})
		part.add("coverage", "Coverage by step"+b.of(t), "Below 90%, intervals are too narrow.", covered)
		part.add("pit", "PIT histogram"+b.of(t), pitText, pitHistogram(t.PIT[:], 0))
	}
}

func stepChart(
	t forecast.TargetScores, step string, y chart.Axis, values func(forecast.Scores) (model, baseline float64),
) *chart.Chart {
	var models, baselines []chart.Point
	for i, scores := range t.Steps {
		if scores.Rows > 0 {
			model, baseline := values(scores)
			models = append(models, chart.Point{X: float64(i + 1), Y: model})
			baselines = append(baselines, chart.Point{X: float64(i + 1), Y: baseline})
		}
	}
	c := chart.New(chart.Third, chart.Axis{Label: "steps of " + step + " ahead", Whole: true}, y)
	lineWithDots(c, models, labelled(modelLine, "model"))
	lineWithDots(c, baselines, chart.Style{Label: "baseline", Color: chart.Orange, Size: 1.4})
	return c
}
