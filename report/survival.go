package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
	"github.com/mixden/mixden/score"
)

// isLifetime reports whether the model has one target, whose values are either exact or lower bounds.
func (a *analysis) isLifetime() bool {
	censoring := a.config.Censoring
	onTheRight := mixden.Censoring{Event: censoring.Event, Right: censoring.Right}
	return a.scores.Censored > 0 && censoring == onTheRight && len(a.info.Targets) == 1
}

// countEvents marks a lifetime's censored rows, and gives it a target that counts its events. The cumulative hazard
// that a row meets while it is followed is both the mean and the variance of its count, so slices can be judged as
// a class's are.
func (a *analysis) countEvents(ctx context.Context) error {
	const mostHazard = 36 // past which a chance rounds to 1
	if !a.isLifetime() {
		return nil
	}
	scores, err := a.model.ScoreRows(ctx, a.data)
	if err != nil {
		return err
	}
	t := a.targets[0]
	t.censored = make([]bool, a.data.Len())
	for _, s := range scores {
		t.censored[s.Row] = s.Partial
	}
	a.events = &target{counted: "events", isRate: true}
	a.events.Name = "median " + t.Name
	baseline := a.model.Unconditional().Marginal(0)
	for i, o := range t.outcomes {
		hazard := min(-math.Log1p(-(o.PIT.Low+o.PIT.High)/2), mostHazard)
		if t.censored[o.row] {
			t.outcomes[i].gain = -hazard - max(math.Log(baseline.Survival(o.Value)), -mostHazard)
		}
		a.events.outcomes = append(a.events.outcomes, outcome{
			Row:    score.Row{Value: indicator(!t.censored[o.row]), Mean: hazard, Median: o.Median},
			row:    o.row,
			weight: o.weight,
			sd:     math.Sqrt(hazard),
		})
	}
	return nil
}

func (a *analysis) survivalScoreRows() [][]string {
	model, baseline := a.scores.Scores, a.scores.Baseline
	rows := [][]string{{"Concordance", nats(model.Concordance), nats(baseline.Concordance),
		"How often it puts two rows in their true order, where that is known. Guessing gives 0.5."}}
	if len(model.Curves) == 0 {
		return rows
	}
	return append(rows, []string{"Brier score", number(model.Brier), number(baseline.Brier),
		"Squared error of the survival curves, weighted for censoring. Lower is better."})
}

func concordanceEvidence(concordance float64) string {
	return fmt.Sprintf("It puts %s of the pairs of rows in their true order (concordance), where guessing gives 50%%.",
		percent(concordance))
}

// judgeEvents goes by the test's effect as well as its p-value, since enough rows make any small fault certain.
func judgeEvents(test *score.EventTest) Finding {
	const matters, grave = 0.1, 0.25
	if test.Degrees == 0 {
		return cannotTell(chanceQuestion, "Too few events are expected in these rows.")
	}
	// This is the root mean square of the relative error in the rate of events, less what chance would give.
	miss := math.Sqrt(max(test.ChiSquared-float64(test.Degrees), 0) / ((test.Events + test.Expected) / 2))
	evidence := []string{
		fmt.Sprintf("It expects %.0f events in these rows, and there were %.0f.", test.Expected, test.Events),
		fmt.Sprintf("Counted by risk and by time, a right model would miss as widely %s of the time.", rough(test.P)),
	}
	switch {
	case test.P >= 0.05:
		return Finding{chanceQuestion, "Yes, within chance", Good, evidence}
	case miss < matters:
		evidence = append(evidence, fmt.Sprintf("But its rates of events are off by only about %.0f%%.", 100*miss))
		return Finding{chanceQuestion, "Yes, nearly", Good, evidence}
	case test.P >= 0.005:
		return Finding{chanceQuestion, "Perhaps not", Doubtful, evidence}
	}
	evidence = append(evidence, fmt.Sprintf("Its rates of events are off by about %.0f%%.", 100*miss))
	return Finding{chanceQuestion, "No", badIf(miss > grave), evidence}
}

var survivalAxis = chart.Axis{Label: "chance of lasting longer", High: 1.02, Percent: true}

// showSurvival sets the mean predicted curve beside Kaplan-Meier's, for all rows and for each third by risk.
func (a *analysis) showSurvival(_ context.Context, r *Report) error {
	part := r.section("Survival curves", "The mean of the predicted curves, beside the Kaplan-Meier estimate of what "+
		"happened. Where the model is right, its curve mostly stays within the grey band.")
	for _, curve := range where(a.scores.Curves, func(c score.Curve) bool { return len(c.Points) > 1 }) {
		along := func(value func(score.CurvePoint) float64) []float64 { return lists.Map(curve.Points, value) }
		times := along(func(p score.CurvePoint) float64 { return p.Time })
		c := chart.New(chart.Half, chart.Axis{Label: a.targets[0].Name}, survivalAxis)
		c.Height = 290
		c.Vertical(a.followUp(), chart.Style{})
		c.Band(times, along(func(p score.CurvePoint) float64 { return p.Low }),
			along(func(p score.CurvePoint) float64 { return p.High }), labelled(chanceBand, "95% limits"))
		c.Line(chart.Points(times, along(func(p score.CurvePoint) float64 { return p.Observed })),
			chart.Style{Label: "Kaplan-Meier", Color: chart.Ink, Size: 1.4})
		c.Line(chart.Points(times, along(func(p score.CurvePoint) float64 { return p.Predicted })),
			labelled(modelLine, "predicted"))
		title := "Survival of the rows of " + curve.Group
		if curve.Group == "all" {
			title = "Survival of all rows"
		}
		part.add("survival", title, counted(curve.Rows, "row")+".", c)
	}
	part.fillLines()
	return nil
}

// showLifetimes draws the chance of passing a few times along the most important inputs. Those times are within the
// follow-up, whereas most of a distribution may lie beyond it.
func (a *analysis) showLifetimes(ctx context.Context, r *Report) error {
	t := a.targets[0]
	inputs := first(a.movable(), 4)
	part := r.section("The predicted chances", "How the chance of lasting changes as one input moves."+
		a.followedText(inputs)+a.heldText())
	last := roundDown(a.followUp())
	times := []float64{roundDown(last / 4), roundDown(last / 2), last}
	for _, in := range inputs {
		w, err := a.nearSweep(ctx, in, 160)
		if err != nil {
			return err
		}
		c := chart.New(chart.Half, w.axis, survivalAxis)
		c.Height = 290
		for i, time := range times {
			chances := lists.Map(w.marginals(t), func(m dist.Mixture) float64 { return m.Survival(time) })
			c.Line(w.curve(chances), chart.Style{Label: "past " + number(time), Color: chart.Series[i], Size: 2})
		}
		w.markNovel(c)
		part.add("density", t.Name+" along "+in.name, w.levelsText(), c)
	}
	part.fillLines()
	return nil
}

// followUp returns the time beyond which too few rows are left to judge by, or NaN if there are no curves.
func (a *analysis) followUp() float64 {
	if len(a.scores.Curves) == 0 || len(a.scores.Curves[0].Points) == 0 {
		return math.NaN()
	}
	return slices.Max(lists.Map(a.scores.Curves[0].Points, func(p score.CurvePoint) float64 { return p.Time }))
}

// lifetimeChart draws one row's curve over the recorded times alone, since its shape beyond them is a guess.
func lifetimeChart(m dist.Mixture, t *target, row int) *chart.Chart {
	const steps = 100
	span := padded(bulk(t.values, 0), 0.02)
	c := chart.New(chart.Half, axisOver(t.Name, span), survivalAxis)
	c.Height = 250
	times := lists.Map(upTo(steps+1), func(i int) float64 { return span.Low + span.Width()*float64(i)/steps })
	c.Line(chart.Points(times, lists.Map(times, m.Survival)), labelled(modelLine, "predicted"))
	style := chart.Style{Label: "the event", Color: chart.Vermilion, Size: 2}
	if t.censored[row] {
		style.Label = "last seen, with no event"
		style.Dashed = true
	}
	c.Vertical(t.values[row], style)
	return c
}
