package report

import (
	"fmt"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
)

// A seriesCheck is how one series of a panel fared.
type seriesCheck struct {
	forecast.SeriesScores
	coverage check
	// worse is set if the baseline clearly did better.
	worse bool
}

// checkSeries returns a target's series with the lowest coverage first, or nothing if it has only one.
func (b *backtest) checkSeries(t forecast.TargetScores) []seriesCheck {
	scored := where(t.Series, func(s forecast.SeriesScores) bool { return s.Rows > 0 })
	if len(scored) < 2 {
		return nil
	}
	checks := lists.Map(scored, func(s forecast.SeriesScores) seriesCheck {
		forecasts := b.forecasts(s.Rows)
		return seriesCheck{
			SeriesScores: s,
			coverage:     coverage{0.9, s.Coverage90, forecasts}.check(tailChance(len(scored))),
			worse:        forecasts >= fewestToJudge && s.CRPS > 1.25*s.NaiveCRPS,
		}
	})
	return rising(checks, func(s seriesCheck) float64 { return s.Coverage90 })
}

func (b *backtest) failingSeries(t forecast.TargetScores) (weaknesses []weakness) {
	all := b.checkSeries(t)
	failing := where(all, func(s seriesCheck) bool { return s.coverage.low() || s.worse })
	answer := fmt.Sprintf("In %d of %s", len(failing), counted(len(all), "series"))
	for _, s := range first(where(all, func(s seriesCheck) bool { return s.coverage.low() }), 2) {
		sentence := fmt.Sprintf("In %s, 90%% intervals%s hold %s.", brief(s.Name), b.of(t), percent(s.Coverage90))
		weaknesses = append(weaknesses, weakness{answer, badIf(s.Coverage90 < 0.75), sentence})
	}
	if worse := where(all, func(s seriesCheck) bool { return s.worse }); len(worse) > 0 {
		names := lists.Map(worse, func(s seriesCheck) string { return brief(s.Name) })
		sentence := fmt.Sprintf("The baseline%s does clearly better in %s.", b.of(t), listed(names, 3))
		weaknesses = append(weaknesses, weakness{answer, Doubtful, sentence})
	}
	return weaknesses
}

// doubtfulSeries tells of a series whose coverage is low, but on too few forecasts to rule out chance.
func (b *backtest) doubtfulSeries() string {
	for _, t := range b.scored {
		if all := b.checkSeries(t); len(all) > 0 && all[0].Coverage90 < 0.8 {
			return fmt.Sprintf("In %s, 90%% intervals%s hold only %s, though among %s that could be chance.",
				brief(all[0].Name), b.of(t), percent(all[0].Coverage90), counted(len(all), "series"))
		}
	}
	return ""
}

// weakestSeries returns the names of the series, with the lowest coverage first.
func (b *backtest) weakestSeries() []string {
	return lists.Map(b.checkSeries(b.scored[0]), func(s seriesCheck) string { return s.Name })
}

func (b *backtest) showSeries(r *Report) {
	const most = 20
	part := r.section("Score by series", "A panel's average can hide a series that goes wrong.")
	for _, t := range b.scored {
		all := b.checkSeries(t)
		if len(all) == 0 {
			continue
		}
		rows := lists.Map(first(all, most), func(s seriesCheck) namedCheck { return namedCheck{s.Name, s.coverage} })
		part.add("series", "Coverage by series"+b.of(t),
			toleranceText+leftOut(most, len(all), " These are the lowest %d of %d series."),
			checkChart(chart.Axis{Label: "true values inside the 90% interval", Percent: true}, rows))

		all = rising(all, func(s seriesCheck) float64 { return -s.relativeError() })
		part.add("series", "Error by series"+b.of(t),
			"Above 100%, the baseline does better."+leftOut(most, len(all), " These are the highest %d of %d series."),
			errorBars(first(all, most)))
	}
}

// relativeError is infinite if only the baseline is exact.
func (s seriesCheck) relativeError() float64 {
	if s.CRPS == s.NaiveCRPS {
		return 1
	}
	return s.CRPS / s.NaiveCRPS
}

func errorBars(series []seriesCheck) *chart.Chart {
	const highest = 3
	x := chart.Axis{Label: "CRPS, as a share of the baseline's", Percent: true}
	x.High = 1.05 * min(max(series[0].relativeError(), 1), highest)
	c := chart.New(chart.Half, x, chart.Axis{Names: make([]string, len(series))})
	var dots []chart.Point
	for i, s := range series {
		y := len(series) - 1 - i
		c.Y.Names[y] = s.Name
		dots = append(dots, chart.Point{X: min(s.relativeError(), 2*highest), Y: float64(y)})
	}
	c.Vertical(1, labelled(idealLine, "baseline"))
	c.Dots(dots, chart.Style{Color: chart.Blue, Size: 3.5})
	return c
}
