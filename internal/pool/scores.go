package pool

import (
	"cmp"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/classical"
)

// A Score is how the pool did on one series of a backtest.
type Score struct {
	Name string `json:"name"`
	// Loss is the mean pinball loss over that of the seasonal naive member, on the same values.
	Loss float64 `json:"loss"`
}

// Scores sums up a backtest, with every series counting the same. It is stored in the model file.
type Scores struct {
	// Forecasts counts those that were scored.
	Forecasts int `json:"forecasts"`
	// Loss is the pool's, as in a Score.
	Loss float64 `json:"loss"`
	// MASE is the mean error of the median, over that of the seasonal naive forecast one step ahead.
	MASE       float64 `json:"mase"`
	NaiveMASE  float64 `json:"naive_mase"`
	Coverage90 float64 `json:"coverage90"`
	// Members has each one's loss, and Worst the pool's on the series where it is highest.
	Members map[string]float64 `json:"members"`
	Worst   []Score            `json:"worst,omitempty"`
}

// A ratio compares two sums.
type ratio struct{ sum, base float64 }

func (r *ratio) add(x, base float64) {
	r.sum += x
	r.base += base
}

// addRatio counts another ratio once, if it has a value.
func (r *ratio) addRatio(other ratio) {
	if other.base > 0 {
		r.add(other.value(), 1)
	}
}

func (r ratio) value() float64 {
	if r.base > 0 {
		return r.sum / r.base
	}
	return 0
}

// A tally adds up scores.
type tally struct {
	members                         [memberCount]ratio
	loss, mase, naiveMASE, coverage ratio
}

// Score sums up a backtest under the pool's weights. names are those of the backtest's series. It returns nil if there
// is nothing to score.
func (p *Pool) Score(b *Backtest, names []string) *Scores {
	const mostWorst = 3
	scores := &Scores{Members: map[string]float64{}}
	tallies := make([]tally, len(names))
	for task := range b.Tasks {
		if baseline := p.baseline(b, task); baseline != nil {
			scores.Forecasts++
			p.tally(&tallies[b.Series[task]], b, task, baseline)
		}
	}
	var all tally
	for i, t := range tallies {
		all.loss.addRatio(t.loss)
		all.mase.addRatio(t.mase)
		all.naiveMASE.addRatio(t.naiveMASE)
		all.coverage.addRatio(t.coverage)
		for member, r := range t.members {
			all.members[member].addRatio(r)
		}
		if t.loss.base > 0 && len(names) > 1 {
			scores.Worst = append(scores.Worst, Score{names[i], t.loss.value()})
		}
	}
	if all.loss.base == 0 {
		return nil
	}
	scores.Loss = all.loss.value()
	scores.MASE = all.mase.value()
	scores.NaiveMASE = all.naiveMASE.value()
	scores.Coverage90 = all.coverage.value()
	for member, r := range all.members {
		if r.base > 0 {
			scores.Members[members[member].name] = r.value()
		}
	}
	slices.SortStableFunc(scores.Worst, func(a, b Score) int { return cmp.Compare(b.Loss, a.Loss) })
	scores.Worst = slices.Clip(scores.Worst[:min(len(scores.Worst), mostWorst)])
	return scores
}

// baseline returns a task's seasonal naive forecast, or nil. For some series that is no member of the pool.
func (p *Pool) baseline(b *Backtest, task int) []float64 {
	if quantiles := b.answers[task][naive]; quantiles != nil {
		return quantiles
	}
	v := p.view(b.Tasks[task], b.horizon)
	if v == nil {
		return nil
	}
	alone := forecasts{naive: v.naive(p.longestSeason(), BacktestGrid)}
	alone.clamp(v.Bounds(v.Length))
	return alone[naive]
}

func (p *Pool) tally(t *tally, b *Backtest, task int, baseline []float64) {
	answers := &b.answers[task]
	truth := b.truth(task)
	history := b.Tasks[task].Values[:b.Tasks[task].Length]
	levels := len(BacktestGrid.Levels)
	base := loss(baseline, truth)
	for member, quantiles := range answers {
		if quantiles != nil {
			t.members[member].add(loss(quantiles, truth), base)
		}
	}
	unit := classical.NaiveError(history, p.longestSeason())
	w := p.shares(b.Tasks[task], answers, b.horizon)
	pooled := make([]float64, len(truth)*levels)
	for step, y := range truth {
		quantiles := pooled[step*levels:][:levels]
		p.average(quantiles, BacktestGrid, answers, w, step, b.Tasks[task].Bounds(len(history)))
		if math.IsNaN(y) {
			continue
		}
		t.mase.add(math.Abs(y-quantiles[levels/2]), unit)
		t.naiveMASE.add(math.Abs(y-baseline[step*levels+levels/2]), unit)
		t.coverage.base++
		if quantiles[0] <= y && y <= quantiles[levels-1] {
			t.coverage.sum++
		}
	}
	t.loss.add(loss(pooled, truth), base)
}
