package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/lists"
)

// A weakness is one way in which a model fails.
type weakness struct {
	// answer can head the finding, as in "In its total".
	answer   string
	grade    Grade
	sentence string
}

// summarise heads a finding with the gravest of some weaknesses, or the first among equals.
func summarise(weaknesses []weakness) Finding {
	const mostSentences = 5
	weaknesses = rising(weaknesses, func(w weakness) float64 { return indicator(w.grade != Bad) })
	evidence := lists.Map(first(weaknesses, mostSentences), func(w weakness) string { return w.sentence })
	if more := len(weaknesses) - len(evidence); more > 0 {
		evidence = append(evidence, fmt.Sprintf("The figures below show %d more.", more))
	}
	return Finding{failureQuestion, weaknesses[0].answer, weaknesses[0].grade, evidence}
}

func badIf(grave bool) Grade {
	if grave {
		return Bad
	}
	return Doubtful
}

func (a *analysis) findFailures() Finding {
	var all []*slice
	weaknesses := a.unknownValues()
	for _, t := range a.sliced {
		all = append(all, slices.Concat(t.cuts...)...)
		weaknesses = append(weaknesses, a.imbalance(t)...)
	}
	weaknesses = slices.Concat(weaknesses, a.narrowSlices(all), a.biasedSlices(all))
	for _, t := range a.judged() {
		weaknesses = slices.Concat(weaknesses, a.farMisses(t), a.lightTails(t))
	}
	weaknesses = append(weaknesses, a.novelRows()...)
	switch {
	case len(weaknesses) > 0:
		return summarise(weaknesses)
	case len(a.sliced) == 0:
		return cannotTell(failureQuestion, a.obstacle())
	case len(all) == 0:
		return cannotTell(failureQuestion, "The rows are too few or too alike to cut into slices.")
	}
	faults := "the predictions clearly too high or too low"
	if len(a.judged()) > 0 {
		faults += ", or the intervals clearly too narrow"
	}
	evidence := []string{fmt.Sprintf("In none of %s of the data are %s.", counted(len(all), "slice"), faults)}
	for _, t := range first(a.sliced, 2) {
		evidence = append(evidence, "Over all rows, "+t.whole.balance(a.of(t))+".")
	}
	if wide := where(all, func(s *slice) bool { return s.coverage.high() }); len(wide) > 0 {
		widest := greatest(wide, func(s *slice) float64 { return s.coverage.value })
		evidence = append(evidence, fmt.Sprintf("Intervals are wider than needed in %s, the most so with %s.",
			counted(len(wide), "slice"), widest.name))
	}
	return Finding{failureQuestion, "No weak spot found", Good, evidence}
}

func (a *analysis) unknownValues() []weakness {
	const matters = 0.02
	share := a.shareOfRows(a.prediction.Unknown)
	if share < matters {
		return nil
	}
	sentence := fmt.Sprintf("%s of the rows have a category or a blank that the model never learned, "+
		"so their predictions do without it. The table of unknown values names the columns.", percent(share))
	return []weakness{{"On unknown values", badIf(share > 0.5), sentence}}
}

func (a *analysis) shareOfRows(has func(row int) bool) float64 {
	return float64(len(where(upTo(a.sampled), has))) / float64(a.sampled)
}

func (a *analysis) imbalance(t *target) []weakness {
	if !t.whole.bias.fails() {
		return nil
	}
	return []weakness{{"In its total", badIf(t.whole.grosslyBiased()), "Over all rows, " + t.whole.balance(a.of(t)) + "."}}
}

func (s *slice) grosslyBiased() bool {
	if s.hasTotal() {
		return math.Abs(math.Log(s.predicted/s.actual)) > math.Log(1.5)
	}
	return math.Abs(s.bias.excess()) > 4
}

func inSlices(failing, all []*slice) string {
	return fmt.Sprintf("In %d of %s", len(failing), counted(len(all), "slice"))
}

func failingSlices(all []*slice) []*slice {
	return where(all, func(s *slice) bool { return s.coverage.low() || s.bias.fails() })
}

func (a *analysis) narrowSlices(all []*slice) []weakness {
	narrow := where(all, func(s *slice) bool { return s.coverage.low() })
	narrow = rising(narrow, func(s *slice) float64 { return s.coverage.value })
	return lists.Map(first(narrow, 2), func(s *slice) weakness {
		sentence := fmt.Sprintf("With %s, 90%% intervals%s hold %s of %s.",
			s.name, a.of(s.target), percent(s.coverage.value), counted(len(s.outcomes), "row"))
		return weakness{inSlices(failingSlices(all), all), badIf(s.coverage.value < 0.75), sentence}
	})
}

func (a *analysis) biasedSlices(all []*slice) []weakness {
	biased := where(all, func(s *slice) bool { return s.bias.fails() })
	biased = rising(biased, func(s *slice) float64 { return -math.Abs(s.bias.excess()) })
	return lists.Map(first(biased, 2), func(s *slice) weakness {
		sentence := fmt.Sprintf("In the %s with %s, %s.", counted(len(s.outcomes), "row"), s.name, s.balance(a.of(s.target)))
		return weakness{inSlices(failingSlices(all), all), badIf(s.grosslyBiased()), sentence}
	})
}

// farMisses tells of rows that lie far from the bulk of their own prediction, by an amount that is large for the
// target. A calibrated model can have many: it knows that they happen, and not to which rows.
func (a *analysis) farMisses(t *target) (weaknesses []weakness) {
	const matters, fewest = 0.02, 3
	large := roundDown(a.scores.Baseline.Targets[t.index].CRPS)
	reach := func(o outcome) float64 { return max(large, 3*o.inner.Width()) } // 4 sd of a Gaussian
	for _, side := range []struct {
		sign float64
		verb string
	}{{1, "under-predicted"}, {-1, "over-predicted"}} {
		far := average(t.outcomes, func(o outcome) float64 { return indicator(side.sign*(o.Value-o.Median) > reach(o)) })
		if far.mean < matters || far.mean*far.rows < fewest || large == 0 {
			continue
		}
		foreseen := average(t.outcomes, func(o outcome) float64 {
			m := a.marginal(o.row, t).Unrolled(o.Median)
			if side.sign < 0 {
				return m.CDF(o.Median - reach(o))
			}
			return m.Survival(o.Median + reach(o))
		})
		sentence := fmt.Sprintf("%s of the rows%s are %s by over %s and by over 3 times the width of their 50%% "+
			"interval. The model expected that of %s.",
			percent(far.mean), a.of(t), side.verb, number(large), percent(foreseen.mean))
		weaknesses = append(weaknesses, weakness{"On a few rows, by far", Doubtful, sentence})
	}
	return weaknesses
}

// roundDown returns the greatest 1, 2 or 5 times a power of ten that is at most x, or 0 if x is not positive.
func roundDown(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, factor := range []float64{5, 2, 1} {
		if factor*power <= x {
			return factor * power
		}
	}
	return 0
}

// lightTails tells of values that the model thought all but impossible, which 90% intervals don't show.
func (a *analysis) lightTails(t *target) []weakness {
	c := coverageOf(t.outcomes, 0.999)
	outside := 1 - c.share
	if c.share > c.level || !c.off(0.004) || outside*c.rows < 2.5 {
		return nil
	}
	sentence := fmt.Sprintf("%s of the values%s lie outside even the 99.9%% interval.", percent(outside), a.of(t))
	return []weakness{{"In its tails", Doubtful, sentence}}
}

func (a *analysis) novelRows() []weakness {
	const usual = 0.01 // of the training rows have a novelty above 1
	share := a.shareOfRows(func(row int) bool { return a.prediction.Novelty(row) > 1 })
	if c := (coverage{usual, share, float64(a.sampled)}); !c.off(0.04) {
		return nil
	}
	sentence := fmt.Sprintf("%s of the rows have inputs unlike the training rows', where 1%% is usual.", percent(share))
	return []weakness{{"On unusual rows", Doubtful, sentence}}
}
