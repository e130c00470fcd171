package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/report/internal/chart"
	"github.com/mixden/mixden/table"
)

// ofSeries reports on a forecaster.
func ofSeries(ctx context.Context, model *forecast.Model, data *table.Table, options Options) (*Report, error) {
	model = model.WithThreads(options.Threads)
	h, err := readHistory(model, data)
	if err != nil {
		return nil, err
	}
	r := &Report{
		Title: "Forecasts of " + listed(model.Targets(), mostTargets),
		Subtitle: fmt.Sprintf("%s of %s ahead, fitted to %s up to %s.",
			counted(model.Horizon(), "step"), h.info.Step, counted(h.info.Rows, "row"), when(h.info.End)),
	}
	var b *backtest
	if h.outlastsTraining() {
		if b, err = h.backtest(ctx); err != nil {
			return nil, err
		}
		b.judge(r, sourceName(data))
	} else {
		refuseToJudge(r, h.info.End)
	}
	drawn, err := h.choose(options.Series, b)
	if err != nil {
		return nil, err
	}
	if err := h.showForecasts(ctx, r, drawn); err != nil {
		return nil, err
	}
	if b != nil {
		b.showSteps(r, h.info.Step)
		b.showSeries(r)
	}
	showPools(r, h.info.Pools)
	showTrials(r, h.info.Trials)
	r.dropEmptySections()
	return r, ctx.Err()
}

func refuseToJudge(r *Report, end string) {
	for _, question := range []string{skillQuestion, intervalQuestion, failureQuestion} {
		r.Verdict = append(r.Verdict, cannotTell(question, "That takes rows from after the training."))
	}
	r.Warnings = []string{"This is the data that the model was trained on: no row is later than " + when(end) +
		". So there are no scores, and the plots flatter it. Add later rows, or backtest with mixden cv."}
}

func showPools(r *Report, pools []forecast.Pool) {
	part := r.section("What makes the forecast", "It is a weighted average of several forecasters.")
	for _, pool := range first(pools, mostTargets) {
		c := chart.New(chart.Half, chart.Axis{Label: "weight", Percent: true}, chart.Axis{})
		for _, member := range slices.Backward(pool.Members) {
			addBar(c, member.Name, member.Weight, chart.Style{Color: chart.Shades[1]})
		}
		part.add("members", "Weights of the forecasters"+of(pool.Target, len(pools)),
			"Each series moves them by its own record.", c)
	}
}

func showTrials(r *Report, trials []forecast.Trial) {
	var runs []run
	for _, trial := range where(trials, func(t forecast.Trial) bool { return t.Chosen && len(t.History) > 0 }) {
		best := greatest(upTo(len(trial.History)), func(i int) float64 {
			if loss := trial.History[i].Validation; loss != nil {
				return -*loss
			}
			return 0
		})
		runs = append(runs, run{trial.History, best})
	}
	const intro = "The network that was chosen, as it trained on the earlier rows and was checked on the latest."
	addLosses(r.section("Training", intro), runs)
}
