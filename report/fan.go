package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/report/internal/chart"
)

// An outlook is a forecast of one series, made after so many of its rows.
type outlook struct {
	*history
	line     timeline
	origin   int
	forecast *forecast.Forecast
	steps    []float64 // their times
}

func (h *history) newOutlook(ctx context.Context, line timeline, origin int) (*outlook, error) {
	past, err := h.until(line, origin)
	if err != nil {
		return nil, err
	}
	o := &outlook{history: h, line: line, origin: origin}
	if o.forecast, err = h.model.Forecast(ctx, past, nil); err != nil {
		return nil, err
	}
	if h.zone != nil {
		o.steps = each(upTo(o.forecast.Len()), func(step int) float64 { return float64(o.forecast.Time(step).UnixMilli()) / 1000 })
	} else {
		keys := o.forecast.Keys().Columns()
		o.steps = keys[len(keys)-1].Floats()
	}
	return o, nil
}

// showForecasts replays the last horizon of the first few series, and looks past the end of the first.
func (h *history) showForecasts(ctx context.Context, r *Report) error {
	const mostCharts, mostPaths = 3, 12
	part := r.section("The forecast", "Bands hold 50%, 80% and 95% of the probability at each step.")
	for i, line := range first(h.series, max(mostCharts/len(h.targets), 1)) {
		replay, err := h.newOutlook(ctx, line, max(line.seen-h.model.Horizon(), (line.seen+1)/2))
		if err != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("There is no fan chart%s: %v.", line.label(), err))
			continue
		}
		for target, column := range first(h.targets, mostCharts) {
			part.add("fan", "The last stretch of "+column.Name()+line.label(), "Forecast from the rows before it, and set beside what happened.", replay.fan(target))
		}
		if i > 0 {
			continue
		}
		paths, err := replay.forecast.Paths(ctx, 0, 100, 0)
		if err != nil {
			return err
		}
		c := replay.frame(0)
		for path := range mostPaths {
			c.Line(chart.Points(replay.steps, paths.Path(path, 0)), chart.Style{Label: "a possible path", Color: chart.Faint(chart.Blue, 0.45), Size: 0.7})
		}
		replay.drawData(c, 0, 0.3)
		part.add("paths", "Some possible paths"+line.label(), "Each is one whole future, whose steps hang together as the data's do. Totals and peaks come from these, not from the bands.", c)
		// This fails if the known columns stop with the targets, and then the replay has to do.
		if next, err := h.newOutlook(ctx, line, line.seen); err == nil {
			part.add("next", "What comes next"+line.label(), "Forecast from the end of the data.", next.fan(0))
		}
	}
	return nil
}

func (line timeline) label() string {
	if line.name == "" {
		return ""
	}
	return " in " + brief(line.name)
}

func (o *outlook) frame(target int) *chart.Chart {
	c := chart.New(chart.Full, chart.Axis{Label: o.info.Time[0], Zone: o.zone, Whole: true}, chart.Axis{Label: o.targets[target].Name()})
	c.Height = 250
	c.Vertical(o.times[o.line.rows[o.origin-1]], chart.Style{Color: chart.Grey, Size: 0.7, Dashed: true})
	return c
}

func (o *outlook) fan(target int) *chart.Chart {
	c := o.frame(target)
	xs, marginals := o.steps, each(upTo(len(o.steps)), func(step int) dist.Mixture { return o.forecast.Joint(step).Marginal(target) })
	if len(xs) == 1 { // a band needs some width
		half := (xs[0] - o.times[o.line.rows[o.origin-1]]) / 3
		xs, marginals = []float64{xs[0] - half, xs[0] + half}, slices.Repeat(marginals, 2)
	}
	for i, level := range []float64{0.95, 0.8, 0.5} {
		c.Band(xs, quantiles(marginals, (1-level)/2), quantiles(marginals, (1+level)/2),
			chart.Style{Label: number(100*level) + "%", Color: chart.Faint(chart.Blue, 0.13+0.1*float64(i))})
	}
	c.Line(chart.Points(xs, quantiles(marginals, 0.5)), chart.Style{Label: "median", Color: chart.Blue, Size: 1.3})
	o.drawData(c, target, 2)
	return c
}

// drawData draws so many horizons of the past, and whatever came after.
func (o *outlook) drawData(c *chart.Chart, target int, horizons float64) {
	points := func(rows []int) []chart.Point {
		return each(rows, func(row int) chart.Point { return chart.Point{X: o.times[row], Y: o.targets[target].Floats()[row]} })
	}
	shown := int(min(horizons*float64(max(len(o.steps), 15)), 1000))
	c.Line(points(o.line.rows[max(o.origin-shown, 0):o.origin]), chart.Style{Label: "history", Color: chart.Ink, Size: 1})
	if o.origin < o.line.seen {
		trail(c, points(o.line.rows[o.origin-1:o.line.seen]), chart.Style{Label: "what happened", Color: chart.Vermilion, Size: 1.3})
	}
}
