package report

import (
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
)

// showFailures lays out the evidence for the verdict's last question.
func (a *analysis) showFailures(_ context.Context, r *Report) error {
	part := r.section("Where it fails", "A model can be right on average, and wrong for a kind of row.")
	for _, t := range where(a.sliced, func(t *target) bool { return len(t.cuts) > 0 }) {
		a.addSlices(part, t)
	}
	part.fillLines()
	for _, t := range a.targets {
		if a.classes != nil {
			part.Tables = append(part.Tables, a.worstClassRows(a.classes))
		} else if len(t.outcomes) > 0 && !a.partial() {
			part.Tables = append(part.Tables, a.worstRows(t))
		}
	}
	if len(a.unknowns) > 0 {
		const most = 30
		rows := lists.Map(first(a.unknowns, most), func(note string) []string { return []string{note} })
		part.Tables = append(part.Tables, Table{
			Title:   "Unknown values",
			Caption: leftOut(len(rows), len(a.unknowns), "These are the first %d of %d."),
			Rows:    slices.Insert(rows, 0, []string{"What the model never learned"}),
		})
	}
	return nil
}

func (a *analysis) addSlices(part *Section, t *target) {
	title := "Balance of " + t.counted + " by slice"
	bias := chart.Axis{Label: "predicted less observed share of " + t.counted, Percent: true}
	if t.isRate {
		bias = chart.Axis{Label: "expected less observed " + t.counted + ", for each row"}
	}
	if t.counted == "" {
		covered := chart.Axis{Label: "true values inside the 90% interval", Percent: true}
		c, caption := a.sliceChart(t, covered, func(s *slice) check { return s.coverage })
		part.add("slices", "Coverage by slice"+a.of(t), caption, c)
		title = "Balance by slice" + a.of(t)
		bias = chart.Axis{Label: "mean prediction less mean " + t.Name}
	}
	c, caption := a.sliceChart(t, bias, func(s *slice) check { return s.bias })
	part.add("balance", title, "Over all rows, "+t.whole.balance("")+". "+caption, c)
}

// sliceChart draws the three cuts whose slices stray furthest, and returns a caption that says so.
func (a *analysis) sliceChart(t *target, axis chart.Axis, measure func(*slice) check) (*chart.Chart, string) {
	cuts := first(rising(t.cuts, func(cut []*slice) float64 {
		return -slices.Max(lists.Map(cut, func(s *slice) float64 { return math.Abs(measure(s).excess()) }))
	}), 3)
	rows := []namedCheck{{t.whole.name, measure(t.whole)}}
	for _, cut := range cuts {
		rows = append(rows, namedCheck{})
		rows = append(rows, lists.Map(cut, func(s *slice) namedCheck { return namedCheck{s.name, measure(s)} })...)
	}
	caption := toleranceText +
		leftOut(len(cuts), len(t.cuts), " These are the %d of %d ways of cutting the rows that stray furthest.") +
		leftOut(mostCutInputs, len(a.inputs), " Only the %d most important of the %d inputs were cut.")
	return checkChart(axis, rows), caption
}

const toleranceText = "Within a grey bar, a gap could be chance or is too small to matter."

// A namedCheck with no name is a blank line.
type namedCheck struct {
	name string
	check
}

// checkChart draws each check on a line of its own, from the top down.
func checkChart(axis chart.Axis, rows []namedCheck) *chart.Chart {
	c := chart.New(chart.Half, axis, chart.Axis{})
	var passed, failed []chart.Point
	for _, row := range slices.Backward(rows) {
		y := float64(len(c.Y.Names))
		c.Y.Names = append(c.Y.Names, row.name)
		if row.name == "" {
			continue
		}
		c.Box(chart.Point{X: row.tolerance.Low, Y: y - 0.3}, chart.Point{X: row.tolerance.High, Y: y + 0.3}, toleranceBar)
		if row.fails() {
			failed = append(failed, chart.Point{X: row.value, Y: y})
		} else {
			passed = append(passed, chart.Point{X: row.value, Y: y})
		}
	}
	c.Vertical(rows[0].ideal, idealLine)
	c.Dots(passed, passedDot)
	c.Dots(failed, failedDot)
	return c
}

const (
	mostWorstRows = 10
	drawRowText   = " To draw one, pass its number to --rows."
)

func (a *analysis) worstRows(t *target) Table {
	worst := first(rising(t.outcomes, func(o outcome) float64 { return -o.CRPS }), mostWorstRows)
	rows := [][]string{{"Row", "Observed", "Median", "90% interval", "CRPS", "Main inputs"}}
	for _, o := range worst {
		rows = append(rows, []string{
			a.data.Where(o.row), number(o.Value), number(o.Median),
			number(o.outer.Low) + " to " + number(o.outer.High), number(o.CRPS), a.inputsOf(o.row, 4),
		})
	}
	return Table{"The worst rows" + a.of(t), "Those with the greatest CRPS." + drawRowText, rows}
}
