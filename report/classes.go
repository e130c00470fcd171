package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/score"
	"github.com/mixden/mixden/table"
)

const chanceQuestion = "Are its chances honest?"

// A classification is how a model fares on a target of classes.
type classification struct {
	*target
	// rows has an element for each of the target's outcomes.
	rows            []score.ClassRow
	model, baseline score.ClassSummary
}

// classValues returns the number of each row's class, with NaN for a blank or an unknown one.
func classValues(column *table.Column, classes []string) []float64 {
	numbers := map[string]float64{}
	for k, name := range classes {
		numbers[table.Fold(name)] = float64(k)
	}
	return lists.Map(upTo(column.Len()), func(row int) float64 {
		if k, ok := numbers[table.Fold(column.Text(row))]; ok {
			return k
		}
		return math.NaN()
	})
}

func (t *target) chancesIn(m dist.Mixture) []float64 {
	return lists.Map(upTo(len(t.classes())), func(k int) float64 { return m.Prob(float64(k)) })
}

func (a *analysis) classify(t *target) *classification {
	c := &classification{target: t}
	c.model = *a.scores.Targets[t.index].Classes
	c.baseline = *a.scores.Baseline.Targets[t.index].Classes
	for _, o := range t.outcomes {
		c.rows = append(c.rows, score.NewClassRow(a.marginal(o.row, t), o.Value, o.weight))
	}
	return c
}

// counts returns a target for the number of rows in each of the commonest classes. Of two, the second tells all.
func (c *classification) counts() []*target {
	sizes := make([]float64, len(c.classes()))
	for _, row := range c.rows {
		sizes[row.Class] += row.Weight
	}
	classes := first(rising(upTo(len(sizes)), func(k int) float64 { return -sizes[k] }), mostTargets)
	if len(sizes) == 2 {
		classes = []int{1}
	}
	return lists.Map(classes, func(k int) *target {
		t := &target{counted: brief(c.classes()[k])}
		t.Name = "chance"
		for i, row := range c.rows {
			chance := row.Chances[k]
			o := outcome{row: c.outcomes[i].row, weight: row.Weight, sd: math.Sqrt(max(chance*(1-chance), 0))}
			o.Row = score.Row{Value: indicator(row.Class == k), Mean: chance, Median: chance}
			t.outcomes = append(t.outcomes, o)
		}
		return t
	})
}

func (c *classification) skillEvidence() string {
	return fmt.Sprintf("Its likeliest class is right in %s of the rows, and the baseline's in %s.",
		percent(c.model.Accuracy), percent(c.baseline.Accuracy))
}

func (c *classification) scoreRows() [][]string {
	return [][]string{
		{"Brier score", number(c.model.Brier), number(c.baseline.Brier), "Squared error of the chances. Lower is better."},
		{"Accuracy", percent(c.model.Accuracy), percent(c.baseline.Accuracy), "Rows whose class was the likeliest."},
		{"AUC", number(c.model.AUC), number(c.baseline.AUC),
			"How often a row of a class gets more of its chance than another row does. Guessing gives 0.5."},
	}
}

// reliability checks how often the chances in each bin came true.
func (c *classification) reliability() []check {
	const matters = 0.05
	bins := c.model.Reliability
	tail := tailChance(len(bins))
	return lists.Map(bins, func(bin score.Bin) check {
		// The binomial range suits a bin of few rows, and the standard error one of unequal weights.
		exact := coverage{bin.Predicted, bin.Observed, float64(bin.Rows)}.check(tail)
		reach := max(matters, -distuv.UnitNormal.Quantile(tail)*bin.StdErr)
		exact.tolerance = union(exact.tolerance, dist.Interval{Low: bin.Predicted - reach, High: bin.Predicted + reach})
		return exact
	})
}

func (c *classification) judgeChances() Finding {
	if len(c.rows) < fewestToJudge {
		return cannotTell(chanceQuestion, fmt.Sprintf("That takes at least %d rows with a class.", fewestToJudge))
	}
	checks := c.reliability()
	worst := greatest(upTo(len(checks)), func(i int) float64 { return math.Abs(checks[i].excess()) })
	bin := c.model.Reliability[worst]
	sentence := fmt.Sprintf("Chances of about %s came true %s of the time, in %s.",
		percent(bin.Predicted), percent(bin.Observed), counted(bin.Rows, "case"))
	if !slices.ContainsFunc(checks, check.fails) {
		return Finding{chanceQuestion, "Yes, within chance", Good, []string{sentence, "That is the clearest gap."}}
	}
	answer := "No, too timid"
	if (bin.Observed < bin.Predicted) == (bin.Predicted > 1/float64(len(c.classes()))) {
		answer = "No, too sure"
	}
	return Finding{chanceQuestion, answer, badIf(math.Abs(bin.Observed-bin.Predicted) > 0.15), []string{sentence}}
}

func (a *analysis) worstClassRows(c *classification) Table {
	worst := first(rising(upTo(len(c.rows)), func(i int) float64 { return -c.outcomes[i].NLL }), mostWorstRows)
	rows := [][]string{{"Row", "Observed", "Its chance", "Likeliest", "Main inputs"}}
	for _, i := range worst {
		row := c.rows[i]
		place := c.outcomes[i].row
		rows = append(rows, []string{
			a.data.Where(place), brief(c.classes()[row.Class]), percent(row.Chances[row.Class]),
			brief(c.classes()[floats.MaxIdx(row.Chances)]), a.inputsOf(place, 4),
		})
	}
	return Table{"The worst rows", "Those whose class had the least chance." + drawRowText, rows}
}
