package query

import (
	"cmp"
	"fmt"
	"math"

	"github.com/mixden/mixden/dist"
)

// A family is a field of a Query that asks the same of each target.
type family struct {
	flag string
	// kinds are the targets for which it has a meaning.
	kinds kind
	// size returns the number of items that a query lists for it.
	size func(q *Query) int
	add  func(p *plan, t target)
}

// families are in the order of a target's columns, after its statistics.
var families = []family{
	{"quantiles", ranked, func(q *Query) int { return len(q.Quantiles) }, (*plan).addQuantiles},
	atValues("cdf", ranked, dist.Mixture.CDF, func(q *Query) []Value { return q.CDF }),
	atValues("survival", ranked, dist.Mixture.Survival, func(q *Query) []Value { return q.Survival }),
	atValues("excess", linear, dist.Mixture.Excess, func(q *Query) []Value { return q.Excess }),
	atValues("limited", linear, dist.Mixture.Limited, func(q *Query) []Value { return q.Limited }),
	shortfall("upper", dist.Mixture.UpperShortfall, func(q *Query) []float64 { return q.UpperShortfall }),
	shortfall("lower", dist.Mixture.LowerShortfall, func(q *Query) []float64 { return q.LowerShortfall }),
	{"mean-between", linear, func(q *Query) int { return len(q.MeanBetween) }, (*plan).addMeansBetween},
	{"densest", ranked, func(q *Query) int { return len(q.Densest) }, (*plan).addDensest},
	{"conformal", linear | ordered, func(q *Query) int { return len(q.Conformal) }, (*plan).addConformal},
	atValues("density", anyKind, dist.Mixture.Prob, func(q *Query) []Value { return q.Density }),
	{"grid", numeric, func(q *Query) int { return min(q.Grid.Points, 1) }, (*plan).addGrid},
}

// Size returns the number of items that the query lists. The work of checking it grows with that.
func (q Query) Size() int {
	size := len(q.Stats) + len(q.Given) + len(q.Keep)
	for _, f := range families {
		size += f.size(&q)
	}
	return size
}

func (p *plan) addTarget(t target) {
	p.addStats(t)
	for _, f := range families {
		if t.is(f.kinds) {
			f.add(p, t)
		}
	}
}

// A function is a method of a distribution that takes a value or a level.
type function func(dist.Mixture, float64) float64

// at evaluates a function of a target's distribution at a row's value, unless that is blank.
func at(f function, t target, value operand) func(*row) float64 {
	return func(r *row) float64 {
		y := value(r)
		if math.IsNaN(y) {
			return math.NaN()
		}
		return f(r.marginal(t).Mixture, y)
	}
}

// atValues makes the family whose columns are T_NAME_VALUE.
func atValues(name string, kinds kind, f function, values func(*Query) []Value) family {
	return family{
		flag:  name,
		kinds: kinds,
		size:  func(q *Query) int { return len(values(q)) },
		add:   func(p *plan, t target) { p.addAtValues(t, name, f, values(&p.query)) },
	}
}

func (p *plan) addAtValues(t target, name string, f function, values []Value) {
	for _, value := range values {
		p.addOne(t.number("_"+name+"_"+value.label()), at(f, t, p.operand(value, t.classes)))
	}
}

func (p *plan) addGrid(t target) {
	p.addAtValues(t, "density", dist.Mixture.Prob, p.query.Grid.values())
}

// shortfall makes the family whose columns are T_SIDE_shortfallLEVEL.
func shortfall(side string, f function, levels func(*Query) []float64) family {
	return family{
		flag:  side + "-shortfall",
		kinds: linear,
		size:  func(q *Query) int { return len(levels(q)) },
		add: func(p *plan, t target) {
			for _, level := range Values(levels(&p.query)...) {
				p.addOne(t.number("_"+side+"_shortfall"+level.label()), at(f, t, p.operand(level, nil)))
			}
		},
	}
}

// addQuantiles asks for all of a target's quantiles together, since their searches share work.
func (p *plan) addQuantiles(t target) {
	asked := p.query.Quantiles
	if asked == nil && t.is(numeric) {
		asked = []Value{"0.05", "0.5", "0.95"}
	}
	if len(asked) == 0 {
		return
	}
	var headings []heading
	var levels []operand
	for _, level := range asked {
		headings = append(headings, t.value("_q"+level.label()))
		levels = append(levels, p.operand(level, nil))
		if _, isNumber := level.number(); !isNumber {
			p.levels = append(p.levels, p.read(heading{name: string(level)}))
		}
	}
	p.add(headings, func(r *row, dst []float64) {
		r.levels = r.levels[:0]
		for _, level := range levels {
			r.levels = append(r.levels, level(r))
		}
		r.marginal(t).Quantiles(dst, r.levels)
	})
}

func (p *plan) addMeansBetween(t target) {
	for _, limits := range p.query.MeanBetween {
		from := cmp.Or(limits.Low, "-Inf")
		to := cmp.Or(limits.High, "Inf")
		low := p.operand(from, nil)
		high := p.operand(to, nil)
		p.addOne(t.number("_mean_"+from.label()+"_"+to.label()), func(r *row) float64 {
			return r.marginal(t).MeanBetween(low(r), high(r))
		})
	}
}

// addDensest gives the count of intervals first, so that a reader can tell when some had no room.
func (p *plan) addDensest(t target) {
	intervals := cmp.Or(p.query.Intervals, 3)
	for _, level := range p.query.Densest {
		prefix := "_densest" + Number(level).label()
		headings := []heading{t.number(prefix + "_intervals")}
		for i := range intervals {
			low := t.value(fmt.Sprint(prefix, "_low", i+1))
			high := t.value(fmt.Sprint(prefix, "_high", i+1))
			headings = append(headings, low, high)
		}
		p.add(headings, func(r *row, dst []float64) {
			region := r.marginal(t).HighestDensity(level)
			dst[0] = float64(len(region))
			for i, interval := range region[:min(len(region), intervals)] {
				dst[1+2*i] = interval.Low
				dst[2+2*i] = interval.High
			}
		})
	}
}

func (p *plan) addConformal(t target) {
	if len(p.query.Conformal) == 0 {
		return
	}
	calibration := p.query.Conformal[t.index]
	prefix := "_conformal" + Number(calibration.Level).label()
	p.add([]heading{t.value(prefix + "_low"), t.value(prefix + "_high")}, func(r *row, dst []float64) {
		interval := calibration.Interval(r.marginal(t).Mixture)
		dst[0] = interval.Low
		dst[1] = interval.High
	})
}

// addModes lists the joint peaks: their count, then each one's place and mass.
func (p *plan) addModes() error {
	if p.query.Modes == 0 {
		return nil
	}
	for _, t := range p.free {
		if !t.is(ranked) { // a peak is higher than its neighbours, and such a class has none
			return notFor("--modes", t)
		}
	}
	p.addOne(heading{name: "modes"}, func(r *row) float64 { return float64(len(r.peaks())) })
	for k := range p.query.Modes {
		p.addMode(k)
	}
	return nil
}

func (p *plan) addMode(k int) {
	var headings []heading
	for _, t := range p.free {
		headings = append(headings, t.value(fmt.Sprint("_mode", k+1)))
	}
	headings = append(headings, heading{name: fmt.Sprint("mode", k+1, "_mass")})
	p.add(headings, func(r *row, dst []float64) {
		peaks := r.peaks()
		if k >= len(peaks) {
			return
		}
		for i, t := range p.free {
			dst[i] = peaks[k].Values[r.place[t.index]]
		}
		dst[len(p.free)] = peaks[k].Mass
	})
}
