package report

import (
	"context"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/report/internal/chart"
	"github.com/mixden/mixden/table"
)

// showInputs draws how much the model leans on each input, and how it takes having them pushed.
func (s *study) showInputs(ctx context.Context, r *Report) error {
	part := r.section("Inputs", "What the model relies on, and how it copes when the numeric inputs are pushed in the direction that hurts it most.")
	if len(s.importance) > 1 {
		shown := slices.Clone(first(s.importance, 14))
		slices.Reverse(shown)
		c := chart.New(chart.Third, chart.Axis{Label: "rise in NLL"}, chart.Axis{Names: each(shown, func(i mixden.Importance) string { return i.Name })})
		half := min(0.35, 0.05*float64(len(shown)))
		for i, importance := range shown {
			c.Box(chart.Point{Y: float64(i) - half}, chart.Point{X: importance.NLL, Y: float64(i) + half}, chart.Style{Color: chart.Faint(chart.Blue, 0.75)})
		}
		part.add("importance", "Importance", "How much worse the predictions get when one input is shuffled. Inputs that repeat each other can all look small.", c)
	}
	if !slices.ContainsFunc(s.info.Inputs, func(in mixden.InputInfo) bool { return in.Kind == table.Number }) {
		return nil
	}
	steps, err := s.model.Stress(ctx, s.head(1000), 0.05, 6)
	if err != nil {
		return err
	}
	size := map[bool]chart.Size{true: chart.Third, false: chart.Half}[len(part.Figures) > 0]
	path := func(label string, value func(mixden.StressStep) float64) *chart.Chart {
		c := chart.New(size, chart.Axis{Label: "push, in each input's standard deviations"}, chart.Axis{Label: label})
		c.Height = 215
		trail(c, each(steps, func(step mixden.StressStep) chart.Point { return chart.Point{X: step.Distance, Y: value(step)} }), chart.Style{Color: chart.Blue, Size: 1.5})
		return c
	}
	nll, spread := path("NLL", func(step mixden.StressStep) float64 { return step.NLL }), path("mean predicted sd", func(step mixden.StressStep) float64 { return step.SD })
	nll.Horizontal(s.scores.Baseline.NLL, chart.Style{Label: "baseline", Color: chart.Ink, Size: 0.8, Dashed: true})
	spread.Horizontal(0, chart.Style{})
	part.add("stress", "NLL under stress", "A sharp model is bound to suffer. Above the baseline, the pushed inputs mislead more than they tell.", nll)
	part.add("stress", "Spread under stress", "If it rises, the model notices that the pushed rows are strange.", spread)
	return nil
}

// trail draws a line, with its points if they are few.
func trail(c *chart.Chart, points []chart.Point, style chart.Style) {
	if c.Line(points, style); len(points) <= 40 {
		c.Dots(points, chart.Style{Color: style.Color, Size: 2})
	}
}

func (s *study) showTraining(_ context.Context, r *Report) error {
	part := r.section("Training", "How the fit went.")
	if evidence := s.info.Evidence; evidence != nil && len(evidence.Path) > 0 {
		part.Intro = "The fit alternates between training and re-estimating α and β, until they settle."
		if !evidence.Settled {
			part.Intro += " Here it ran out of rounds first."
		}
		path := func(title, label, caption string, value func(round int) float64) {
			c := chart.New(chart.Half, chart.Axis{Label: "round", Whole: true}, chart.Axis{Label: label})
			c.Height = 150
			trail(c, each(upTo(len(evidence.Path)), func(i int) chart.Point { return chart.Point{X: float64(i + 1), Y: value(i)} }), chart.Style{Color: chart.Blue, Size: 1.5})
			part.add("evidence", title, caption, c)
		}
		path("Prior precision", "α", "The higher, the smoother the curve.", func(i int) float64 { return evidence.Path[i].Alpha })
		path("Noise precision", "β", "It gives the noise a standard deviation of "+number(evidence.NoiseSD)+".", func(i int) float64 { return evidence.Path[i].Beta })
		path("Well-determined weights", "γ", "Out of "+counted(evidence.Weights, "weight")+".", func(i int) float64 { return evidence.Path[i].Gamma })
		path("Evidence", "log evidence", "How likely the data are under the model as a whole. Higher is better.", func(i int) float64 { return evidence.Path[i].LogEvidence })
		return nil
	}
	var runs []run
	for _, member := range s.info.Members {
		runs = append(runs, run{member.History, member.Best})
	}
	addLosses(part, runs)
	return nil
}

// A run is one network's training, whose weights were kept at history[best].
type run struct {
	history []mixden.Loss
	best    int
}

func addLosses(part *section, runs []run) {
	const mostRuns, mostPoints = 20, 200
	runs = first(where(runs, func(r run) bool { return len(r.history) > 1 }), mostRuns)
	if len(runs) == 0 {
		return
	}
	c := chart.New(chart.Full, chart.Axis{Label: "epoch"}, chart.Axis{Label: "NLL"})
	c.Height = 220
	var losses []float64
	for _, r := range runs {
		var training, validation []chart.Point
		for i := 0; i < len(r.history); i += 1 + len(r.history)/mostPoints {
			loss := r.history[i]
			training, losses = append(training, chart.Point{X: loss.Epoch, Y: loss.Training}), append(losses, loss.Training)
			if loss.Validation != nil {
				validation, losses = append(validation, chart.Point{X: loss.Epoch, Y: *loss.Validation}), append(losses, *loss.Validation)
			}
		}
		c.Line(training, chart.Style{Label: "training", Color: chart.Faint(chart.Blue, 0.6), Size: 0.9})
		if len(validation) > 0 {
			c.Line(validation, chart.Style{Label: "validation", Color: chart.Faint(chart.Vermilion, 0.7), Size: 0.9})
		}
		if kept := r.history[min(max(r.best, 0), len(r.history)-1)]; kept.Validation != nil {
			c.Dots([]chart.Point{{X: kept.Epoch, Y: *kept.Validation}}, chart.Style{Label: "best", Color: chart.Ink, Size: 2})
		}
	}
	span := padded(dist.Interval{Low: bulk(losses, 0).Low, High: bulk(losses, 0.02).High}, 0.05) // the first steps would flatten the rest
	c.Y.Low, c.Y.High = span.Low, span.High
	part.add("loss", "Training and validation loss", "A pair of lines for each network. Training loss includes any dropout and noise, so it can lie above the other.", c)
}
