package pool

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/classical"
)

// Weigh sets the weights and the width that would have done best in a backtest, drawn toward the members' default
// weights as far as the backtest is small. The fitted member has a say only if some task has its quantiles.
func (p *Pool) Weigh(b *Backtest) {
	validated := false
	for i, task := range b.Tasks {
		if task.Fitted != nil && b.answers[i][network] != nil {
			b.answers[i][fitted] = task.Fitted
			b.answers[i].clamp(task.Bounds(task.Length))
			validated = true
		}
	}
	o := newObjective(b)
	x := o.minimise()
	w := o.weights(x)
	// The backtest saw one network that had learned from the earlier rows. The forecast has an ensemble, and all the rows.
	w[fitted] *= math.Sqrt(fittedAdvantage(b.Tasks))
	if !validated {
		w[fitted] = 0
	}
	if len(p.Seasons) == 0 {
		w[adjustedNetwork] = 0
	}
	p.Width = math.Exp(x[memberCount])
	p.Weights = w.byName()
	p.Shares = p.meanShares(b).byName()
}

// byName returns the weights that aren't 0, scaled to add up to 1.
func (w weights) byName() map[string]float64 {
	named := map[string]float64{}
	for member, weight := range w {
		if weight > 0 {
			named[members[member].name] = weight / floats.Sum(w[:])
		}
	}
	return named
}

// meanShares returns each member's mean share of a backtest's forecasts. The fitted member made only the latest of
// them, and will make nearly all that the network makes. Series too short for a backtest are left to the network.
func (p *Pool) meanShares(b *Backtest) (sum weights) {
	for i, task := range b.Tasks {
		answers := b.answers[i]
		answers[fitted] = answers[network]
		w := p.shares(task, &answers, b.horizon)
		floats.Add(sum[:], w[:])
	}
	if sum == (weights{}) {
		sum[network] = 1
	}
	return sum
}

// parameters holds the logarithm of each member's weight over its default, and then that of the width.
type parameters [memberCount + 1]float64

// fittedAdvantage returns the factor on the fitted member's default weight. It grows with the length of the series,
// since that member learns from all of their past and the others read only the latest part.
func fittedAdvantage(tasks []Task) float64 {
	const short, most = 150, 15
	var steps ratio
	for _, task := range tasks {
		steps.add(float64(len(task.Values)), short)
	}
	return min(max(steps.value(), 1), most)
}

// An objective is the negative logarithm of the parameters' posterior:
//
//	evidence · ln(mean loss) + Σ x²/(2·prior variance)
//
// The first term is the likelihood of so many independent Laplace errors of an unknown size.
type objective struct {
	*Backtest
	units    []float64 // of each task's losses, so that every series counts the same
	evidence float64
	defaults weights
}

func (o *objective) weights(x *parameters) (w weights) {
	for member, weight := range o.defaults {
		w[member] = weight * math.Exp(x[member])
	}
	return w
}

func newObjective(b *Backtest) *objective {
	o := &objective{Backtest: b, units: make([]float64, len(b.Tasks))}
	for member := range members {
		o.defaults[member] = members[member].weight
	}
	o.defaults[fitted] *= fittedAdvantage(b.Tasks)
	type sums struct {
		loss, values float64
		from, to     int
	}
	bySeries := make([]sums, slices.Max(append([]int{0}, b.Series...))+1)
	for i, task := range b.Tasks {
		s := &bySeries[b.Series[i]]
		w := o.defaults.among(&b.answers[i])
		for member, quantiles := range b.answers[i] {
			if quantiles != nil {
				s.loss += w[member] * loss(quantiles, b.truth(i))
			}
		}
		s.values += float64(len(classical.Seen(b.truth(i))))
		s.from = task.Length // the rounds go back in time
		s.to = max(s.to, task.Length+len(b.truth(i)))
	}
	for i := range b.Tasks {
		if s := bySeries[b.Series[i]]; s.loss > 0 {
			o.units[i] = s.values / s.loss
		}
	}
	// The steps of one forecast miss together, and so do the series of a panel.
	var series, steps float64
	for _, s := range bySeries {
		if s.loss > 0 {
			series++
			steps += min(float64(s.to-s.from), s.values)
		}
	}
	if series > 0 {
		o.evidence = 2 * steps / math.Sqrt(float64(b.horizon)) / math.Pow(series, 0.4)
	}
	return o
}

// minimise takes resilient steps, which follow the gradient's signs and so suit a loss with kinks.
func (o *objective) minimise() *parameters {
	const iterations, firstStride = 40, 0.2
	x := new(parameters)
	var last, strides parameters
	floats.AddConst(firstStride, strides[:])
	for iteration := 0; iteration < iterations && o.evidence > 0; iteration++ {
		gradient := o.gradient(x)
		for i, slope := range gradient {
			switch {
			case slope*last[i] > 0:
				strides[i] = min(1.2*strides[i], 1)
			case slope*last[i] < 0:
				strides[i] /= 2
			}
			if slope != 0 {
				x[i] -= math.Copysign(strides[i], slope)
			}
		}
		last = gradient
	}
	return x
}

func (o *objective) gradient(x *parameters) (gradient parameters) {
	const weightVariance, widthVariance = 1, 0.02
	w := o.weights(x)
	width := math.Exp(x[memberCount])
	var total float64
	for task := range o.Tasks {
		total += o.addTask(&gradient, task, w.among(&o.answers[task]), width)
	}
	floats.Scale(o.evidence/(total+1e-300), gradient[:])
	for member := range memberCount {
		gradient[member] += x[member] / weightVariance
	}
	gradient[memberCount] += x[memberCount] / widthVariance
	return gradient
}

// addTask adds the gradient of one task's loss, and returns that loss. It reads some of the steps of a long horizon.
func (o *objective) addTask(gradient *parameters, task int, w weights, width float64) (sum float64) {
	const mostSteps, levels, middle = 8, 5, 2
	answers := &o.answers[task]
	truth := o.truth(task)
	stride := (o.horizon + mostSteps - 1) / mostSteps
	for step := task % stride; step < len(truth); step += stride {
		if math.IsNaN(truth[step]) {
			continue
		}
		var pooled, slopes [levels]float64
		for member, quantiles := range answers {
			if quantiles != nil {
				floats.AddScaled(pooled[:], w[member], quantiles[step*levels:][:levels])
			}
		}
		// slopes becomes the loss's derivative by each pooled quantile.
		for i, level := range BacktestGrid.Levels {
			distance := width * (pooled[i] - pooled[middle])
			quantile := pooled[middle] + distance
			sum += o.units[task] * pinball(quantile, level, truth[step])
			slope := -level * o.units[task]
			if truth[step] < quantile {
				slope += o.units[task]
			}
			gradient[memberCount] += slope * distance
			slopes[i] += slope * width
			slopes[middle] += slope * (1 - width)
		}
		for member, quantiles := range answers {
			for i := 0; i < levels && quantiles != nil; i++ {
				gradient[member] += slopes[i] * w[member] * (quantiles[step*levels+i] - pooled[i])
			}
		}
	}
	return sum
}
