package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
)

// A seriesForecast is a forecast of one series, made after so many of its rows.
type seriesForecast struct {
	*history
	line     timeline
	origin   int
	forecast *forecast.Forecast
	steps    []float64 // their times
}

func (h *history) forecastAfter(ctx context.Context, line timeline, origin int) (*seriesForecast, error) {
	past, err := h.until(line, origin)
	if err != nil {
		return nil, err
	}
	f := &seriesForecast{history: h, line: line, origin: origin}
	if f.forecast, err = h.model.Forecast(ctx, past, nil); err != nil {
		return nil, err
	}
	keys := f.forecast.Keys().Columns()
	f.steps = keys[len(keys)-1].Floats()
	if h.zone != nil {
		f.steps = lists.Map(upTo(f.forecast.Len()), func(step int) float64 {
			return float64(f.forecast.Time(step).UnixMilli()) / 1000
		})
	}
	return f, nil
}

const mostFans = 3

// showForecasts replays the last horizon of some series, and looks past the end of the first.
func (h *history) showForecasts(ctx context.Context, r *Report, drawn []timeline) error {
	part := r.section("The forecast", "Bands hold the central 50%, 80% and 95% of the probability at each step."+
		leftOut(len(drawn), len(h.series), " These are %d of the %d series; --series chooses others.")+
		leftOut(mostFans, len(h.targets), " These are the first %d of the %d targets."))
	for i, line := range drawn {
		replay, err := h.forecastAfter(ctx, line, max(line.seen-h.model.Horizon(), (line.seen+1)/2))
		if err != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("There is no fan chart%s: %v.", line.label(), err))
			continue
		}
		for target, column := range first(h.targets, mostFans) {
			part.add("fan", "The last stretch of "+column.Name()+line.label(),
				"Forecast from the rows before it, and set beside what happened.", replay.fan(target))
		}
		if i > 0 {
			continue
		}
		if err := replay.addPaths(ctx, part); err != nil {
			return err
		}
		// This fails if the known columns stop with the targets, and then the replay has to do.
		if next, err := h.forecastAfter(ctx, line, line.seen); err == nil {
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

// addPaths draws some sample paths of the first target, and the distribution of its total over the horizon.
func (f *seriesForecast) addPaths(ctx context.Context, part *Section) error {
	const drawn = 12
	count := min(4000, forecast.MaxPathValues/(len(f.steps)*len(f.targets)), max(50_000/len(f.steps), 200))
	paths, err := f.forecast.Paths(ctx, 0, count, 0)
	if err != nil {
		return err
	}
	c := f.frame(0)
	c.Size = chart.Half
	for path := range min(drawn, count) {
		c.Line(chart.Points(f.steps, paths.Path(path, 0)),
			chart.Style{Label: "a possible path", Color: chart.Faint(chart.Blue, 0.5), Size: 1})
	}
	f.drawData(c, 0, 0.3)
	part.add("paths", "Some possible paths"+f.line.label(),
		"Each is one whole future, whose steps hang together as the data's do.", c)

	total := new(target)
	total.Name = "total of " + f.targets[0].Name()
	c = histogram(paths.Total(0, 0, len(f.steps)), total, f.observedTotal())
	c.Height = 330
	part.add("total", "The total over those "+counted(len(f.steps), "step")+f.line.label(),
		fmt.Sprintf("From %s. The bands of the steps can't be added up.", counted(count, "path")), c)
	return nil
}

// observedTotal is NaN unless every step of the horizon has its value.
func (f *seriesForecast) observedTotal() float64 {
	after := f.line.rows[f.origin:f.line.seen]
	if len(after) != len(f.steps) || f.times[after[len(after)-1]] > f.steps[len(f.steps)-1] {
		return math.NaN()
	}
	return floats.Sum(take(f.targets[0].Floats(), after))
}

func (f *seriesForecast) frame(target int) *chart.Chart {
	c := chart.New(chart.Full,
		chart.Axis{Label: f.info.Time[0], Zone: f.zone, Whole: true}, chart.Axis{Label: f.targets[target].Name()})
	c.Height = 330
	c.Vertical(f.start(), chart.Style{Color: chart.Grey, Size: 1, Dashed: true})
	return c
}

// start returns the time of the last row that the forecast saw.
func (f *seriesForecast) start() float64 { return f.times[f.line.rows[f.origin-1]] }

func (f *seriesForecast) fan(target int) *chart.Chart {
	c := f.frame(target)
	xs := f.steps
	marginals := lists.Map(upTo(len(xs)), func(step int) dist.Mixture { return f.forecast.Joint(step).Marginal(target) })
	if len(xs) == 1 { // a band needs some width
		half := (xs[0] - f.start()) / 3
		xs = []float64{xs[0] - half, xs[0] + half}
		marginals = slices.Repeat(marginals, 2)
	}
	for i, level := range slices.Backward(regionLevels[:3]) {
		c.Band(xs, quantiles(marginals, (1-level)/2), quantiles(marginals, (1+level)/2), regionStyle(i))
	}
	c.Line(chart.Points(xs, quantiles(marginals, 0.5)),
		chart.Style{Label: "median", Color: chart.Ink, Size: 1.4, Dashed: true})
	f.drawData(c, target, 2)
	return c
}

func (f *seriesForecast) points(target int, rows []int) []chart.Point {
	return chart.Points(take(f.times, rows), take(f.targets[target].Floats(), rows))
}

// drawData draws so many horizons of the past, and whatever came after.
func (f *seriesForecast) drawData(c *chart.Chart, target int, horizons float64) {
	shown := int(min(horizons*float64(max(len(f.steps), 15)), 1000))
	past := f.line.rows[max(f.origin-shown, 0):f.origin]
	c.Line(f.points(target, past), chart.Style{Label: "history", Color: chart.Ink, Size: 1.4})
	if f.origin < f.line.seen {
		after := f.points(target, f.line.rows[f.origin-1:f.line.seen])
		lineWithDots(c, after, chart.Style{Label: "what happened", Color: chart.Vermilion, Size: 1.8})
	}
}
