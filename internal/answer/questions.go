package answer

import (
	"cmp"
	"fmt"

	"github.com/mixden/mixden/dist"
)

// targetQuestions add each target's columns, in the order of the result.
var targetQuestions = []func(p *Plan, target int){
	(*Plan).addStats,
	(*Plan).addQuantiles,
	func(p *Plan, t int) { p.addAtValues(t, "cdf", p.query.CDF, dist.Mixture.CDF) },
	func(p *Plan, t int) { p.addAtValues(t, "survival", p.query.Survival, dist.Mixture.Survival) },
	func(p *Plan, t int) {
		p.addAtLevels(t, "upper_shortfall", p.query.UpperShortfall, dist.Mixture.UpperShortfall)
	},
	func(p *Plan, t int) {
		p.addAtLevels(t, "lower_shortfall", p.query.LowerShortfall, dist.Mixture.LowerShortfall)
	},
	(*Plan).addMeansBetween,
	(*Plan).addDensest,
	(*Plan).addConformal,
	func(p *Plan, t int) { p.addAtValues(t, "density", p.query.Density, dist.Mixture.Prob) },
}

func (p *Plan) addQuantiles(target int) {
	var names []string
	for _, level := range p.query.Quantiles {
		names = append(names, p.targets[target]+"_q"+shortest(level))
	}
	p.add(func(r *row, dst []float64) { r.marginal(target).Quantiles(dst, p.query.Quantiles) }, names...)
}

func (p *Plan) addAtValues(target int, name string, values []string, f func(dist.Mixture, float64) float64) {
	for _, text := range values {
		value, label := p.value(text)
		p.addOne(p.targets[target]+"_"+name+"_"+label, at(f, target, value))
	}
}

func (p *Plan) addAtLevels(target int, name string, levels []float64, f func(dist.Mixture, float64) float64) {
	for _, level := range levels {
		p.addOne(p.targets[target]+"_"+name+shortest(level), func(r *row) float64 { return f(r.marginal(target).Mixture, level) })
	}
}

func (p *Plan) addMeansBetween(target int) {
	for _, limits := range p.query.MeanBetween {
		low, from := p.value(cmp.Or(limits.Low, "-Inf"))
		high, to := p.value(cmp.Or(limits.High, "Inf"))
		p.addOne(p.targets[target]+"_mean_"+from+"_"+to, func(r *row) float64 {
			return r.marginal(target).MeanBetween(low(r.index), high(r.index))
		})
	}
}

// addDensest gives the count of intervals first, so that a reader can tell when some had no room.
func (p *Plan) addDensest(target int) {
	for _, level := range p.query.Densest {
		prefix := p.targets[target] + "_densest" + shortest(level)
		names := []string{prefix + "_intervals"}
		for i := range p.query.Intervals {
			names = append(names, fmt.Sprint(prefix, "_low", i+1), fmt.Sprint(prefix, "_high", i+1))
		}
		p.add(func(r *row, dst []float64) {
			region := r.marginal(target).HighestDensity(level)
			dst[0] = float64(len(region))
			for i, interval := range region[:min(len(region), p.query.Intervals)] {
				dst[1+2*i], dst[2+2*i] = interval.Low, interval.High
			}
		}, names...)
	}
}

func (p *Plan) addConformal(target int) {
	if len(p.query.Conformal) == 0 {
		return
	}
	calibration := p.query.Conformal[target]
	prefix := p.targets[target] + "_conformal" + shortest(calibration.Level)
	p.add(func(r *row, dst []float64) {
		interval := calibration.Interval(r.marginal(target).Mixture)
		dst[0], dst[1] = interval.Low, interval.High
	}, prefix+"_low", prefix+"_high")
}

// addModes lists the joint peaks: their count, then each one's place and mass.
func (p *Plan) addModes() {
	if p.query.Modes == 0 {
		return
	}
	p.addOne("modes", func(r *row) float64 { return float64(len(r.peaks())) })
	for k := range p.query.Modes {
		var names []string
		for _, target := range p.free {
			names = append(names, fmt.Sprint(p.targets[target], "_mode", k+1))
		}
		p.add(func(r *row, dst []float64) {
			if peaks := r.peaks(); k < len(peaks) {
				for i, target := range p.free {
					dst[i] = peaks[k].Values[r.place[target]]
				}
				dst[len(p.free)] = peaks[k].Mass
			}
		}, append(names, fmt.Sprint("mode", k+1, "_mass"))...)
	}
}
