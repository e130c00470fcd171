package query

import (
	"cmp"
	"fmt"
	"math"

	"github.com/mixden/mixden/dist"
)

// A function is a method of a distribution that takes a value or a level.
type function func(dist.Mixture, float64) float64

// addTarget adds one target's columns, in the order of the result.
func (p *plan) addTarget(target int) {
	q := &p.query
	p.addStats(target)
	p.addQuantiles(target)
	p.addAtValues(target, "cdf", q.CDF, dist.Mixture.CDF)
	p.addAtValues(target, "survival", q.Survival, dist.Mixture.Survival)
	p.addAtValues(target, "excess", q.Excess, dist.Mixture.Excess)
	p.addAtValues(target, "limited", q.Limited, dist.Mixture.Limited)
	p.addAtLevels(target, "upper_shortfall", q.UpperShortfall, dist.Mixture.UpperShortfall)
	p.addAtLevels(target, "lower_shortfall", q.LowerShortfall, dist.Mixture.LowerShortfall)
	p.addMeansBetween(target)
	p.addDensest(target)
	p.addConformal(target)
	p.addAtValues(target, "density", q.Density, dist.Mixture.Prob)
	p.addAtValues(target, "density", q.Grid.values(), dist.Mixture.Prob)
}

// addQuantiles asks for all of a target's quantiles together, since their searches share work.
func (p *plan) addQuantiles(target int) {
	var names []string
	var levels []operand
	for _, level := range p.query.Quantiles {
		names = append(names, p.targets[target]+"_q"+level.label())
		levels = append(levels, p.operand(level))
		if _, isNumber := level.number(); !isNumber {
			p.levels = append(p.levels, p.read(string(level)))
		}
	}
	if len(levels) == 0 {
		return
	}
	p.add(names, func(r *row, dst []float64) {
		r.levels = r.levels[:0]
		for _, level := range levels {
			r.levels = append(r.levels, level(r))
		}
		r.marginal(target).Quantiles(dst, r.levels)
	})
}

func (p *plan) addAtValues(target int, name string, values []Value, f function) {
	for _, value := range values {
		p.addOne(p.targets[target]+"_"+name+"_"+value.label(), at(f, target, p.operand(value)))
	}
}

// at evaluates a function of a target's distribution at a row's value, unless that is blank.
func at(f function, target int, value operand) func(*row) float64 {
	return func(r *row) float64 {
		y := value(r)
		if math.IsNaN(y) {
			return math.NaN()
		}
		return f(r.marginal(target).Mixture, y)
	}
}

func (p *plan) addAtLevels(target int, name string, levels []float64, f function) {
	for _, level := range Values(levels...) {
		p.addOne(p.targets[target]+"_"+name+level.label(), at(f, target, p.operand(level)))
	}
}

func (p *plan) addMeansBetween(target int) {
	for _, limits := range p.query.MeanBetween {
		from := cmp.Or(limits.Low, "-Inf")
		to := cmp.Or(limits.High, "Inf")
		low := p.operand(from)
		high := p.operand(to)
		p.addOne(p.targets[target]+"_mean_"+from.label()+"_"+to.label(), func(r *row) float64 {
			return r.marginal(target).MeanBetween(low(r), high(r))
		})
	}
}

// addDensest gives the count of intervals first, so that a reader can tell when some had no room.
func (p *plan) addDensest(target int) {
	for _, level := range p.query.Densest {
		prefix := p.targets[target] + "_densest" + Number(level).label()
		names := []string{prefix + "_intervals"}
		for i := range p.query.Intervals {
			names = append(names, fmt.Sprint(prefix, "_low", i+1), fmt.Sprint(prefix, "_high", i+1))
		}
		p.add(names, func(r *row, dst []float64) {
			region := r.marginal(target).HighestDensity(level)
			dst[0] = float64(len(region))
			for i, interval := range region[:min(len(region), p.query.Intervals)] {
				dst[1+2*i] = interval.Low
				dst[2+2*i] = interval.High
			}
		})
	}
}

func (p *plan) addConformal(target int) {
	if len(p.query.Conformal) == 0 {
		return
	}
	calibration := p.query.Conformal[target]
	prefix := p.targets[target] + "_conformal" + Number(calibration.Level).label()
	p.add([]string{prefix + "_low", prefix + "_high"}, func(r *row, dst []float64) {
		interval := calibration.Interval(r.marginal(target).Mixture)
		dst[0] = interval.Low
		dst[1] = interval.High
	})
}

// addModes lists the joint peaks: their count, then each one's place and mass.
func (p *plan) addModes() {
	if p.query.Modes == 0 {
		return
	}
	p.addOne("modes", func(r *row) float64 { return float64(len(r.peaks())) })
	for k := range p.query.Modes {
		var names []string
		for _, target := range p.free {
			names = append(names, fmt.Sprint(p.targets[target], "_mode", k+1))
		}
		names = append(names, fmt.Sprint("mode", k+1, "_mass"))
		p.add(names, func(r *row, dst []float64) {
			peaks := r.peaks()
			if k >= len(peaks) {
				return
			}
			for i, target := range p.free {
				dst[i] = peaks[k].Values[r.place[target]]
			}
			dst[len(p.free)] = peaks[k].Mass
		})
	}
}
