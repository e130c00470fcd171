package query

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
)

// A statistic is a named summary. It belongs either to each target of some kinds, and is printed as T_NAME, or to the
// whole row.
type statistic struct {
	name     string
	kinds    kind
	ofTarget targetStatistic
	ofRow    func(p *plan, name string) error
	// searches is set for one that has to search or integrate over a whole density.
	searches bool
}

// A targetStatistic adds a summary of one target to a plan.
type targetStatistic func(p *plan, t target, suffix string)

// A summary works out one number for one target of a row.
type summary func(r *row, t target) float64

var statistics = []statistic{
	{name: "mean", kinds: numeric, ofTarget: asNumber(func(r *row, t target) float64 { return r.moments(t).mean })},
	{name: "sd", kinds: numeric, ofTarget: asNumber(func(r *row, t target) float64 { return r.moments(t).sd })},
	{name: "variance", kinds: numeric, ofTarget: asNumber(method(dist.Mixture.Variance))},
	{name: "median", kinds: ranked, ofTarget: asValue(method(dist.Mixture.Median))},
	{name: "mode", kinds: anyKind, ofTarget: asValue(mode), searches: true},
	{name: "heaviest", kinds: numeric, ofTarget: asValue(method(heaviest))},
	{name: "noise_sd", kinds: numeric, ofTarget: asNumber(method(dist.Mixture.NoiseSD))},
	{name: "model_sd", kinds: numeric, ofTarget: asNumber(method(dist.Mixture.ModelSD))},
	{name: "skewness", kinds: linear, ofTarget: asNumber(method(dist.Mixture.Skewness))},
	{name: "entropy", kinds: anyKind, ofTarget: asNumber(method(dist.Mixture.Entropy)), searches: true},
	{name: "class", kinds: classed, ofTarget: asValue(likeliestClass)},
	{name: "p", kinds: classed, ofTarget: addChances},
	{name: "log_density", kinds: anyKind, ofTarget: atObserved(dist.Mixture.LogProb)},
	{name: "pit", kinds: ranked, ofTarget: atObserved(middlePIT)},
	{name: "joint_log_density", ofRow: addJointLogDensity},
	{name: "covariance", ofRow: ofPairs(func(covariance, _, _ float64) float64 { return covariance })},
	{name: "correlation", ofRow: ofPairs(correlation)},
	{name: "novelty", ofRow: addNovelty},
}

// defaultStats has two for numbers and two for classes.
var defaultStats = []string{"mean", "sd", "class", "p"}

// Stats returns the names that Query.Stats can hold.
func Stats() []string {
	names := make([]string, len(statistics))
	for i, s := range statistics {
		names[i] = s.name
	}
	return names
}

func statNamed(name string) (statistic, bool) {
	i := slices.IndexFunc(statistics, func(s statistic) bool { return s.name == name })
	if i < 0 {
		return statistic{}, false
	}
	return statistics[i], true
}

func (p *plan) addStats(t target) {
	names := p.query.Stats
	if names == nil {
		names = defaultStats
	}
	for _, name := range names {
		if s, _ := statNamed(name); t.is(s.kinds) {
			s.ofTarget(p, t, "_"+name)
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

func asNumber(f summary) targetStatistic {
	return func(p *plan, t target, suffix string) {
		p.addOne(t.number(suffix), func(r *row) float64 { return f(r, t) })
	}
}

// asValue is asNumber for a summary that is one of the target's values, and so may be a class.
func asValue(f summary) targetStatistic {
	return func(p *plan, t target, suffix string) {
		p.addOne(t.value(suffix), func(r *row) float64 { return f(r, t) })
	}
}

// atObserved makes a statistic of the value that the data records for a target.
func atObserved(f function) targetStatistic {
	return func(p *plan, t target, suffix string) {
		p.addOne(t.number(suffix), at(f, t, p.column(t.value(""))))
	}
}

func method(f func(dist.Mixture) float64) summary {
	return func(r *row, t target) float64 { return f(r.marginal(t).Mixture) }
}

func heaviest(m dist.Mixture) float64 { return m.Heaviest().Median }

func middlePIT(m dist.Mixture, y float64) float64 { return m.PIT(y, 0.5) }

func mode(r *row, t target) float64 {
	if t.is(unordered) {
		return likeliestClass(r, t)
	}
	peaks := r.peaks()
	if len(peaks) == 0 {
		return math.NaN()
	}
	return peaks[0].Values[r.place[t.index]]
}

func likeliestClass(r *row, t target) float64 { return float64(floats.MaxIdx(r.chances(t))) }

// addChances adds T_p_CLASS for each class.
func addChances(p *plan, t target, suffix string) {
	var headings []heading
	for _, class := range t.classes {
		headings = append(headings, t.number(suffix+"_"+class))
	}
	p.add(headings, func(r *row, dst []float64) { copy(dst, r.chances(t)) })
}

func addNovelty(p *plan, name string) error {
	p.addOne(heading{name: name}, func(r *row) float64 {
		if r.novelty == nil {
			return math.NaN()
		}
		return r.novelty(r.index - r.start)
	})
	return nil
}

func addJointLogDensity(p *plan, name string) error {
	recorded := make([]operand, len(p.free))
	for i, t := range p.free {
		recorded[i] = p.column(t.value(""))
	}
	p.addOne(heading{name: name}, func(r *row) float64 {
		y := r.values[:r.conditional.Dim()]
		for i := range y {
			y[i] = math.NaN()
		}
		for i, t := range p.free {
			y[r.place[t.index]] = recorded[i](r)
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

// ofPairs makes a statistic of each two targets that are numbers, A_B_NAME.
func ofPairs(f func(covariance, varianceA, varianceB float64) float64) func(*plan, string) error {
	return func(p *plan, name string) error {
		numbers := slices.DeleteFunc(slices.Clone(p.free), func(t target) bool { return !t.is(linear) })
		if len(numbers) < 2 {
			return fmt.Errorf("a %s needs two targets to predict, and both must be numbers", name)
		}
		var headings []heading
		var pairs [][2]int
		for i, a := range numbers {
			for _, b := range numbers[i+1:] {
				headings = append(headings, a.number("_"+b.name+"_"+name))
				pairs = append(pairs, [2]int{a.index, b.index})
			}
		}
		p.add(headings, func(r *row, dst []float64) {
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
