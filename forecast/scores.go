package forecast

import (
	"cmp"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/score"
)

// Scores sets the model's scores beside the seasonal naive forecast's. Those of the Summary are in the targets' units.
type Scores struct {
	score.Summary
	NaiveCRPS       float64 `json:"naive_crps"`
	NaiveCoverage90 float64 `json:"naive_coverage90"`
	// MASE is the mean absolute scaled error: that of the median, over the mean change in a season of the history
	// before it. It has no units, so a large series counts no more than a small one.
	MASE      float64 `json:"mase"`
	NaiveMASE float64 `json:"naive_mase"`
}

// An Evaluation holds the scores of forecasts from rolling origins: over all the targets and steps, and for each.
type Evaluation struct {
	Scores
	// Origins counts the times that forecasts started at, evenly spaced from First to Last.
	Origins int    `json:"origins"`
	First   string `json:"first"`
	Last    string `json:"last"`
	// Season is the naive forecast's: it repeats the value from so many steps before, with the spread of its own past
	// errors.
	Season  int            `json:"season"`
	Targets []TargetScores `json:"targets"`
}

// TargetScores are the scores of one target: in all, at each step of the horizon, and in each series.
type TargetScores struct {
	Name string `json:"name"`
	Scores
	Steps []Scores `json:"steps"`
	// Series has those that were scored, in the table's order.
	Series []SeriesScores `json:"series"`
}

// SeriesScores are the scores of one series, over the horizon.
type SeriesScores struct {
	Name string `json:"name"`
	Scores
}

// Worst returns up to n series whose CRPS is highest against the naive forecast's, the worst first.
func (t TargetScores) Worst(n int) []SeriesScores {
	worst := slices.DeleteFunc(slices.Clone(t.Series), func(s SeriesScores) bool { return s.NaiveCRPS == 0 })
	slices.SortStableFunc(worst, func(a, b SeriesScores) int {
		return cmp.Compare(b.CRPS/b.NaiveCRPS, a.CRPS/a.NaiveCRPS)
	})
	return worst[:max(min(n, len(worst)), 0)]
}

// evaluation sums up the tallies.
func (b *backtest) evaluation() *Evaluation {
	e := &Evaluation{Season: b.season}
	var total tally
	for i, name := range b.Targets() {
		target := TargetScores{Name: name}
		var sum tally
		for _, step := range b.byStep[i] {
			sum.merge(step)
			target.Steps = append(target.Steps, step.scores())
		}
		for series, t := range b.bySeries[i] {
			if t.rows > 0 {
				target.Series = append(target.Series, SeriesScores{b.histories[series].record.name, t.scores()})
			}
		}
		total.merge(sum)
		target.Scores = sum.scores()
		e.Targets = append(e.Targets, target)
	}
	e.Scores = total.scores()
	return e
}

// A tally adds up the scores of the model and of the naive forecast on the same rows.
type tally struct {
	model                          score.Accumulator
	rows, naiveCRPS, naiveCoverage float64
	// scaled counts the rows whose history has changed, and so gives the scaled errors a unit.
	scaled, mase, naiveMASE float64
}

func (t *tally) add(model dist.Mixture, naive naive, y, unit float64) {
	t.model.Add(model, y, 1)
	t.rows++
	t.naiveCRPS += naive.crps(y)
	t.naiveCoverage += naive.coverage(y, 0.9)
	if unit > 0 {
		t.scaled++
		t.mase += math.Abs(y-model.Median()) / unit
		t.naiveMASE += math.Abs(y-naive.guess) / unit
	}
}

func (t *tally) merge(other tally) {
	t.model.Merge(other.model)
	t.rows += other.rows
	t.naiveCRPS += other.naiveCRPS
	t.naiveCoverage += other.naiveCoverage
	t.scaled += other.scaled
	t.mase += other.mase
	t.naiveMASE += other.naiveMASE
}

func (t *tally) scores() Scores {
	return Scores{
		Summary:         t.model.Summary(),
		NaiveCRPS:       t.naiveCRPS / max(t.rows, 1),
		NaiveCoverage90: t.naiveCoverage / max(t.rows, 1),
		MASE:            t.mase / max(t.scaled, 1),
		NaiveMASE:       t.naiveMASE / max(t.scaled, 1),
	}
}
