package answer

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
)

// A stat is a named summary. It belongs either to each target, and is printed
// as TARGET_NAME, or to the whole row.
type stat struct {
	name     string
	ofTarget func(p *Plan, target int) func(r *row) float64
	ofRow    func(p *Plan, name string)
}

var stats = []stat{
	{name: "mean", ofTarget: always(func(r *row, target int) float64 { return r.moments(target).mean })},
	{name: "sd", ofTarget: always(func(r *row, target int) float64 { return r.moments(target).sd })},
	{name: "variance", ofTarget: method(dist.Mixture.Variance)},
	{name: "median", ofTarget: method(dist.Mixture.Median)},
	{name: "mode", ofTarget: always(mode)},
	{name: "heaviest", ofTarget: method(func(m dist.Mixture) float64 { return m.Heaviest().Median })},
	{name: "noise_sd", ofTarget: method(dist.Mixture.NoiseSD)},
	{name: "model_sd", ofTarget: method(dist.Mixture.ModelSD)},
	{name: "skewness", ofTarget: method(dist.Mixture.Skewness)},
	{name: "entropy", ofTarget: method(dist.Mixture.Entropy)},
	{name: "log_density", ofTarget: observed(dist.Mixture.LogProb)},
	{name: "pit", ofTarget: observed(func(m dist.Mixture, y float64) float64 { return m.PIT(y, 0.5) })},
	{name: "joint_log_density", ofRow: addJointLogDensity},
	{name: "covariance", ofRow: pairs(func(covariance, _, _ float64) float64 { return covariance })},
	{name: "correlation", ofRow: pairs(func(covariance, a, b float64) float64 { return covariance / (math.Sqrt(a) * math.Sqrt(b)) })},
	{name: "novelty", ofRow: func(p *Plan, name string) { p.addOne(name, novelty) }},
}

// Stats returns the names that Query.Stats can hold.
func Stats() []string {
	names := make([]string, len(stats))
	for i, s := range stats {
		names[i] = s.name
	}
	return names
}

func statNamed(name string) stat {
	return stats[slices.IndexFunc(stats, func(s stat) bool { return s.name == name })]
}

func (p *Plan) addStats(target int) {
	for _, name := range p.query.Stats {
		if s := statNamed(name); s.ofTarget != nil {
			p.addOne(p.targets[target]+"_"+name, s.ofTarget(p, target))
		}
	}
}

func (p *Plan) addRowStats() {
	for _, name := range p.query.Stats {
		if s := statNamed(name); s.ofRow != nil {
			s.ofRow(p, name)
		}
	}
}

// always makes a stat that needs nothing from the input table.
func always(f func(r *row, target int) float64) func(*Plan, int) func(*row) float64 {
	return func(_ *Plan, target int) func(*row) float64 {
		return func(r *row) float64 { return f(r, target) }
	}
}

// method makes a stat of a target's own distribution.
func method(f func(dist.Mixture) float64) func(*Plan, int) func(*row) float64 {
	return always(func(r *row, target int) float64 { return f(r.marginal(target).Mixture) })
}

// observed makes a stat of the value that the input table records for a target.
func observed(f func(dist.Mixture, float64) float64) func(*Plan, int) func(*row) float64 {
	return func(p *Plan, target int) func(*row) float64 { return at(f, target, p.column(p.targets[target])) }
}

// at evaluates a function of a target's distribution at a value, unless that is blank.
func at(f func(dist.Mixture, float64) float64, target int, value operand) func(*row) float64 {
	return func(r *row) float64 {
		if y := value(r.index); !math.IsNaN(y) {
			return f(r.marginal(target).Mixture, y)
		}
		return math.NaN()
	}
}

func mode(r *row, target int) float64 {
	if peaks := r.peaks(); len(peaks) > 0 {
		return peaks[0].Values[r.place[target]]
	}
	return math.NaN()
}

func novelty(r *row) float64 {
	if source, ok := r.source.(interface{ Novelty(row int) float64 }); ok {
		return source.Novelty(r.index - r.source.Start())
	}
	return math.NaN()
}

func addJointLogDensity(p *Plan, name string) {
	recorded := make([]operand, len(p.free))
	for i, target := range p.free {
		recorded[i] = p.column(p.targets[target])
	}
	p.addOne(name, func(r *row) float64 {
		y, known := r.values[:r.joint.Dim()], false
		for i := range y {
			y[i] = math.NaN()
		}
		for i, target := range p.free {
			y[r.place[target]] = recorded[i](r.index)
			known = known || !math.IsNaN(y[r.place[target]])
		}
		if !known {
			return math.NaN()
		}
		return r.joint.LogProb(y)
	})
}

// pairs makes a stat of each two targets, A_B_NAME, from their covariance and their variances.
func pairs(f func(covariance, a, b float64) float64) func(*Plan, string) {
	return func(p *Plan, name string) {
		if len(p.free) < 2 {
			p.err = cmp.Or(p.err, errors.New("a "+name+" needs two targets to predict, and there is one"))
		}
		var names []string
		var targets [][2]int
		for i, a := range p.free {
			for _, b := range p.free[i+1:] {
				names, targets = append(names, p.targets[a]+"_"+p.targets[b]+"_"+name), append(targets, [2]int{a, b})
			}
		}
		p.add(func(r *row, dst []float64) {
			matrix := r.joint.Covariance()
			for i := 0; matrix != nil && i < len(dst); i++ {
				a, b := r.place[targets[i][0]], r.place[targets[i][1]]
				dst[i] = f(matrix.At(a, b), matrix.At(a, a), matrix.At(b, b))
			}
		}, names...)
	}
}
