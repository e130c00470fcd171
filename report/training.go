package report

import (
	"context"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
)

func (a *analysis) showTraining(_ context.Context, r *Report) error {
	part := r.section("Training", "How the fit went.")
	if evidence := a.info.Evidence; evidence != nil && len(evidence.Path) > 0 {
		addEvidence(part, evidence)
		return nil
	}
	addLosses(part, lists.Map(a.info.Members, func(m mixden.MemberInfo) run { return run{m.History, m.Best} }))
	return nil
}

func addEvidence(part *Section, evidence *mixden.Evidence) {
	part.Intro = "The fit alternates between training and re-estimating the precisions, until they settle."
	if !evidence.Settled {
		part.Intro += " Here it ran out of rounds first."
	}
	rounds := evidence.Path
	add := func(title, label, caption string, value func(round int) float64) {
		c := chart.New(chart.Half, chart.Axis{Label: "round", Whole: true}, chart.Axis{Label: label})
		c.Height = 220
		points := lists.Map(upTo(len(rounds)), func(i int) chart.Point { return chart.Point{X: float64(i + 1), Y: value(i)} })
		lineWithDots(c, points, modelLine)
		part.add("evidence", title, caption, c)
	}
	add("Prior precision", "α", "The higher, the smoother the curve.",
		func(i int) float64 { return rounds[i].Alpha })
	if evidence.Beta > 0 { // a class has no noise
		add("Noise precision", "β", "It gives the noise a standard deviation of "+number(evidence.NoiseSD)+".",
			func(i int) float64 { return rounds[i].Beta })
	}
	add("Well-determined weights", "γ", "Out of "+counted(evidence.Weights, "weight")+".",
		func(i int) float64 { return rounds[i].Gamma })
	add("Evidence", "log evidence", "How likely the data are under the model as a whole. Higher is better.",
		func(i int) float64 { return rounds[i].LogEvidence })
}

// A run is one network's training, whose weights were kept at history[best].
type run struct {
	history []mixden.Loss
	best    int
}

func addLosses(part *Section, runs []run) {
	const mostRuns = 12
	runs = where(runs, func(r run) bool { return len(r.history) > 1 })
	if len(runs) == 0 {
		return
	}
	c := chart.New(chart.Full, chart.Axis{Label: "epoch"}, chart.Axis{Label: "NLL"})
	c.Height = 300
	var losses []float64
	for _, r := range first(runs, mostRuns) {
		losses = append(losses, r.draw(c)...)
	}
	// The first steps would flatten the rest.
	span := padded(dist.Interval{Low: bulk(losses, 0).Low, High: bulk(losses, 0.02).High}, 0.05)
	c.Y = axisOver("NLL", span)
	caption := "A line for each network, and another if it had rows to validate on. " +
		"Training loss includes any dropout and noise, so it can lie above the other." +
		leftOut(mostRuns, len(runs), " These are the first %d of %d networks.")
	part.add("loss", "Training and validation loss", caption, c)
}

// draw returns the losses that it drew.
func (r run) draw(c *chart.Chart) (losses []float64) {
	const mostPoints = 150
	var training, validation []chart.Point
	for i := 0; i < len(r.history); i += 1 + len(r.history)/mostPoints {
		loss := r.history[i]
		training = append(training, chart.Point{X: loss.Epoch, Y: loss.Training})
		losses = append(losses, loss.Training)
		if loss.Validation != nil {
			validation = append(validation, chart.Point{X: loss.Epoch, Y: *loss.Validation})
			losses = append(losses, *loss.Validation)
		}
	}
	c.Line(training, chart.Style{Label: "training", Color: chart.Faint(chart.Blue, 0.6), Size: 1.2})
	c.Line(validation, chart.Style{Label: "validation", Color: chart.Faint(chart.Vermilion, 0.7), Size: 1.2})
	if kept := r.history[min(max(r.best, 0), len(r.history)-1)]; kept.Validation != nil {
		c.Dots([]chart.Point{{X: kept.Epoch, Y: *kept.Validation}}, chart.Style{Label: "kept", Color: chart.Ink, Size: 2.8})
	}
	return losses
}
