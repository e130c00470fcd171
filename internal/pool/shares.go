package pool

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/pretrained"
)

// cautious holds the members that never let growth compound, and how they divide their share.
var cautious = weights{theta: 0.6, linearTrend: 0.4}

// shares returns each member's share of one forecast, before the series' own record moves it.
//
// Over years a trend may turn, and a panel's series turn together. A backtest that lies within one boom can't show
// that. So the cautious members get a share that grows with the horizon, as far as the history is a trend.
func (p *Pool) shares(task Task, answers *forecasts, horizon int) weights {
	const yearly, most = 0.15, 0.75
	w := p.weights().among(answers)
	years := float64(horizon) / p.PerYear
	if p.PerYear == 0 || years <= 1 || answers[theta] == nil {
		return w
	}
	share := min(yearly*(years-1), most) * classical.Trendiness(task.Scale.All(task.Values[:task.Length]))
	floats.Scale(1-share, w[:])
	floats.AddScaled(w[:], share, cautious[:])
	return w.among(answers)
}

// records returns a factor for each member's share in each series, from its losses on the series' two latest
// stretches. So a member that suits the panel, and is far off for one series, has little say there. The fitted member
// has learned those stretches, and gets the mean factor.
func (p *Pool) records(ctx context.Context, net *pretrained.Network, all []*Series, horizon int) ([]weights, error) {
	const stretches = 2
	var tasks []Task
	for _, s := range all {
		from, to := classical.Trim(s.Values)
		stretch := min(horizon, (to-from-p.fewestSteps(to-from))/stretches)
		for back := 1; back <= stretches; back++ {
			task := Task{Series: s}
			if stretch > 0 {
				task.Length = to - back*stretch
			}
			tasks = append(tasks, task)
		}
	}
	answers, err := p.ask(ctx, net, tasks, horizon, BacktestGrid)
	if err != nil {
		return nil, err
	}
	factors := make([]weights, len(all))
	for i := range all {
		factors[i] = p.factors(tasks[i*stretches:][:stretches], answers[i*stretches:][:stretches], horizon)
	}
	return factors, nil
}

// factors compares each member's loss with the least. A few forecasts can't rank members that are close, so twice the
// least loss keeps 72% of a share. Four times keeps 7%. A member that missed a task gets the mean factor.
func (p *Pool) factors(tasks []Task, answers []forecasts, horizon int) (factors weights) {
	const tiny, furthest = 1e-300, 5
	var losses weights
	for i, task := range tasks {
		truth := task.Values[task.Length:min(task.Length+horizon, len(task.Values))]
		for member, quantiles := range answers[i] {
			losses[member] += loss(quantiles, truth)
		}
	}
	least := losses[floats.MinIdx(losses[:])] // it passes over NaN
	mean := ratio{tiny, tiny}
	for member, weight := range p.weights() {
		if !math.IsNaN(losses[member]) {
			excess := min(math.Log((losses[member]+tiny)/(least+tiny)), furthest)
			factors[member] = math.Exp(-excess * excess * excess)
			mean.add(weight*factors[member], weight)
		}
	}
	for member, loss := range losses {
		if math.IsNaN(loss) {
			factors[member] = mean.value()
		}
	}
	return factors
}
