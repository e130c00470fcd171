package report

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
)

// mostWithRows targets have single rows drawn.
const mostWithRows = 2

// A pickedRow is one that is worth a look.
type pickedRow struct {
	title string
	row   int
}

// pickRows returns the rows that the user chose, or else a typical row and the extremes. A row that is several of
// those comes once.
func (a *analysis) pickRows(t *target) (picked []pickedRow) {
	if chosen := a.chosen(); len(chosen) > 0 || len(t.outcomes) == 0 {
		return lists.Map(chosen, func(row int) pickedRow { return pickedRow{a.data.Where(row), row} })
	}
	for _, next := range a.notableRows(t) {
		if i := slices.IndexFunc(picked, func(p pickedRow) bool { return p.row == next.row }); i >= 0 {
			picked[i].title += ", and " + strings.ToLower(next.title)
		} else {
			picked = append(picked, next)
		}
	}
	return picked
}

func (a *analysis) notableRows(t *target) []pickedRow {
	const searched = 300 // rows, since modes are slow to find
	if t.classes() != nil {
		byLoss := rising(t.outcomes, func(o outcome) float64 { return o.NLL })
		leastSure := greatest(first(t.outcomes, searched), func(o outcome) float64 { return a.marginal(o.row, t).Entropy() })
		return []pickedRow{
			{"A typical row", byLoss[len(byLoss)/2].row},
			{"The least sure prediction", leastSure.row},
			{"The worst predicted", byLoss[len(byLoss)-1].row},
		}
	}
	if t.censored != nil {
		byMedian := rising(t.outcomes, func(o outcome) float64 { return o.Median })
		return []pickedRow{
			{"A typical row", byMedian[len(byMedian)/2].row},
			{"The highest risk", byMedian[0].row},
			{"The lowest risk", byMedian[len(byMedian)-1].row},
		}
	}
	byWidth := rising(t.outcomes, func(o outcome) float64 { return o.outer.Width() })
	middling := byWidth[len(byWidth)*2/5 : len(byWidth)*3/5+1]
	middling = rising(middling, func(o outcome) float64 { return o.NLL })
	list := []pickedRow{
		{"A typical row", middling[len(middling)/2].row},
		{"The widest prediction", byWidth[len(byWidth)-1].row},
	}
	modeEntropy := func(o outcome) (entropy float64) {
		for _, mode := range distinctModes(a.marginal(o.row, t)) {
			entropy -= mode.Mass * math.Log(mode.Mass)
		}
		return entropy
	}
	if most := greatest(first(t.outcomes, searched), modeEntropy); modeEntropy(most) > 0.1 {
		list = append(list, pickedRow{"The most multimodal", most.row})
	}
	if !a.partial() {
		worst := greatest(t.outcomes, func(o outcome) float64 { return o.CRPS })
		list = append(list, pickedRow{"The worst predicted", worst.row})
	}
	return list
}

func (a *analysis) showRows(_ context.Context, r *Report) error {
	part := r.section("Single rows", "What the model predicted for a few rows, and what happened."+
		leftOut(mostWithRows, len(a.info.Targets), " These are the first %d of the %d targets."))
	for _, t := range a.targets {
		for _, picked := range t.picked {
			c, caption := a.rowChart(t, picked.row)
			part.add("row", picked.title+a.of(t), a.describe(picked.row, 3)+"."+caption, c)
		}
	}
	part.fillLines()
	return nil
}

func (a *analysis) rowChart(t *target, row int) (c *chart.Chart, caption string) {
	m := a.marginal(row, t)
	if t.classes() != nil {
		return classBars(m, t, t.values[row])
	}
	if t.censored != nil {
		return lifetimeChart(m, t, row), ""
	}
	return histogram(m, t, t.values[row]), modesText(m)
}
