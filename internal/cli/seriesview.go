package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
)

// forecaster adds the summary that ends a series' fit.
func (p *page) forecaster(info forecast.Info) {
	rows := fmt.Sprintf("%d in %d series, up to %s", info.Rows, info.SeriesCount, info.End)
	if info.SkippedRows > 0 {
		rows += fmt.Sprintf(", besides %d with no target", info.SkippedRows)
	}
	p.field("Rows", rows)
	p.field("Horizon", fmt.Sprintf("%s of %s, from a window of %d", counted(info.Horizon, "step"), info.Step, info.Window))
	if len(info.Seasons) > 0 {
		p.field("Seasons", strings.Join(each(info.Seasons, strconv.Itoa), " and ")+" steps")
	}
	if cycles := strings.Join(info.Calendar, ", "); cycles != "" && info.Timezone != "" {
		p.field("Calendar", cycles+", in "+info.Timezone)
	} else {
		p.field("Calendar", cycles)
	}
	for _, target := range info.Targets {
		p.field("Target", target.String())
	}
	p.field("Known", series(info.Known))
	p.field("Past only", series(info.Past))
	p.field("Static", series(info.Static))
	p.leftOut(info.LeftOut)
	if info.Body == "linear" {
		p.field("Model", "the linear path alone")
	} else if info.Body != "none" {
		p.field("Model", fmt.Sprintf("%s of %d weights, beside the linear path", counted(info.Members, info.Body+" network"), info.Weights))
	}
	if len(info.Trials) == 0 {
		p.field("Scores", "none, since no rows were held out; mixden cv or mixden eval gives them")
	}
	section(p, "On the latest rows", "lrll", []string{"", "NLL", "", "through training"}, info.Trials, func(t forecast.Trial) []string {
		return []string{t.Name, decimals(t.NLL), map[bool]string{true: "chosen"}[t.Chosen], describeHistory(t.History)}
	})
}

func (p *page) leftOut(columns []mixden.Omission) {
	p.field("Left out", series(each(columns, mixden.Omission.String)))
}

// inspectForecaster adds the settings to the summary.
func (p *page) inspectForecaster(info forecast.Info) {
	p.forecaster(info)
	p.gap()
	p.field("Settings", string(info.Settings))
	p.field("Network", string(info.Network))
	p.field("Training", string(info.Training))
}

// backtest sets the scores of each step beside the naive forecast's.
func (p *page) backtest(e *forecast.Evaluation) {
	p.prose(fmt.Sprintf("Forecasts from %s, %s to %s. The naive forecast repeats the value from %s before, with the spread of its own past errors. "+
		"CRPS is the error of the whole distribution; coverage is of the 90%% interval.", counted(e.Origins, "origin"), e.First, e.Last, counted(e.Season, "step")))
	header := []string{"step", "values", "CRPS", "naive CRPS", "coverage", "naive coverage", "RMSE", "NLL"}
	for _, target := range e.Targets {
		step := 0
		section(p, target.Name, "rrrrrrrr", header, append(target.Steps, target.Scores), func(s forecast.Scores) []string {
			label := "all"
			if step++; step <= len(target.Steps) {
				label = strconv.Itoa(step)
			}
			if s.Rows == 0 {
				return []string{label, "0"}
			}
			return []string{label, strconv.Itoa(s.Rows), figure(s.CRPS), figure(s.NaiveCRPS), percent(s.Coverage90), percent(s.NaiveCoverage90), figure(s.RMSE), decimals(s.NLL)}
		})
	}
}
