package query

import (
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
)

// A statistic is a named summary. It belongs either to each target, and is printed as TARGET_NAME, or to the whole row.
type statistic struct {
	name     string
	ofTarget targetStat
	ofRow    func(p *plan, name string) error
}

// A targetStat returns the function that works out a summary of one target.
type targetStat func(p *plan, target int) func(r *row) float64

var stats = []statistic{
	{name: "mean", ofTarget: ofRow(func(r *row, target int) float64 { return r.moments(target).mean })},
	{name: "sd", ofTarget: ofRow(func(r *row, target int) float64 { return r.moments(target).sd })},
	{name: "variance", ofTarget: ofMixture(dist.Mixture.Variance)},
	{name: "median", ofTarget: ofMixture(dist.Mixture.Median)},
	{name: "mode", ofTarget: ofRow(mode)},
	{name: "heaviest", ofTarget: ofMixture(func(m dist.Mixture) float64 { return m.Heaviest().Median })},
	{name: "noise_sd", ofTarget: ofMixture(dist.Mixture.NoiseSD)},
	{name: "model_sd", ofTarget: ofMixture(dist.Mixture.ModelSD)},
	{name: "skewness", ofTarget: ofMixture(dist.Mixture.Skewness)},
	{name: "entropy", ofTarget: ofMixture(dist.Mixture.Entropy)},
	{name: "log_density", ofTarget: ofObserved(dist.Mixture.LogProb)},
	{name: "pit", ofTarget: ofObserved(func(m dist.Mixture, y float64) float64 { return m.PIT(y, 0.5) })},
	{name: "joint_log_density", ofRow: addJointLogDensity},
	{name: "covariance", ofRow: ofPairs(func(covariance, _, _ float64) float64 { return covariance })},
	{name: "correlation", ofRow: ofPairs(correlation)},
	{name: "novelty", ofRow: addNovelty},
}

// Stats returns the names that Query.Stats can hold.
func Stats() []string {
	names := make([]string, len(stats))
	for i, s := range stats {
		names[i] = s.name
	}
	return names
}

func statNamed(name string) (statistic, bool) {
	i := slices.IndexFunc(stats, func(s statistic) bool { return s.name == name })
	if i < 0 {
		return statistic{}, false
	}
	return stats[i], true
}

func (p *plan) addStats(target int) {
	for _, name := range p.query.Stats {
		if s, _ := statNamed(name); s.ofTarget != nil {
			p.addOne(p.targets[target]+"_"+name, s.ofTarget(p, target))
		}
	}
}

func (p *plan) addRowStats() error {
	for _, name := range p.query.Stats {
		s, _ := statNamed(name)
		if s.ofRow == nil {
			continue
		}
		if err := s.ofRow(p, name); err != nil {
			return err
		}
	}
	return nil
}

// ofRow makes a statistic that shares work with the row's other questions.
func ofRow(f func(r *row, target int) float64) targetStat {
	return func(_ *plan, target int) func(*row) float64 {
		return func(r *row) float64 { return f(r, target) }
	}
}

// ofMixture makes a statistic of a target's own distribution.
func ofMixture(f func(dist.Mixture) float64) targetStat {
	return ofRow(func(r *row, target int) float64 { return f(r.marginal(target).Mixture) })
}

// ofObserved makes a statistic of the value that the data records for a target.
func ofObserved(f function) targetStat {
	return func(p *plan, target int) func(*row) float64 {
		return at(f, target, p.column(p.targets[target]))
	}
}

func mode(r *row, target int) float64 {
	peaks := r.peaks()
	if len(peaks) == 0 {
		return math.NaN()
	}
	return peaks[0].Values[r.place[target]]
}

func addNovelty(p *plan, name string) error {
	p.addOne(name, func(r *row) float64 {
		if r.novelty == nil {
			return math.NaN()
		}
		return r.novelty(r.index - r.start)
	})
	return nil
}

func addJointLogDensity(p *plan, name string) error {
	recorded := make([]operand, len(p.free))
	for i, target := range p.free {
		recorded[i] = p.column(p.targets[target])
	}
	p.addOne(name, func(r *row) float64 {
		y := r.values[:r.conditional.Dim()]
		for i := range y {
			y[i] = math.NaN()
		}
		for i, target := range p.free {
			y[r.place[target]] = recorded[i](r)
		}
		if !slices.ContainsFunc(y, func(value float64) bool { return !math.IsNaN(value) }) {
			return math.NaN()
		}
		return r.conditional.LogProb(y)
	})
	return nil
}

func correlation(covariance, varianceA, varianceB float64) float64 {
	return covariance / (math.Sqrt(varianceA) * math.Sqrt(varianceB))
}

// ofPairs makes a statistic of each two targets, A_B_NAME.
func ofPairs(f func(covariance, varianceA, varianceB float64) float64) func(*plan, string) error {
	return func(p *plan, name string) error {
		if len(p.free) < 2 {
			return fmt.Errorf("a %s needs two targets to predict, and there is one", name)
		}
		var names []string
		var pairs [][2]int
		for i, a := range p.free {
			for _, b := range p.free[i+1:] {
				names = append(names, p.targets[a]+"_"+p.targets[b]+"_"+name)
				pairs = append(pairs, [2]int{a, b})
			}
		}
		p.add(names, func(r *row, dst []float64) {
			matrix := r.conditional.Covariance()
			if matrix == nil {
				return
			}
			for i, pair := range pairs {
				a := r.place[pair[0]]
				b := r.place[pair[1]]
				dst[i] = f(matrix.At(a, b), matrix.At(a, a), matrix.At(b, b))
			}
		})
		return nil
	}
}
