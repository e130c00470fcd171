package report

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/score"
)

// A coverage is how often central intervals of some level held the true value.
type coverage struct{ level, share, rows float64 }

func coverageOf(outcomes []outcome, level float64) coverage {
	inside := average(outcomes, func(o outcome) float64 { return o.Coverage(level) })
	return coverage{level, inside.mean, inside.rows}
}

// jointCoverages returns those of the densest regions of all the targets together, if there are several.
func (a *analysis) jointCoverages() []coverage {
	if len(a.judged()) == 0 {
		return nil
	}
	return lists.Map(a.scores.JointCoverage, func(c score.JointLevel) coverage {
		return coverage{c.Level, c.Coverage, c.Level * (1 - c.Level) / (c.StdErr * c.StdErr)}
	})
}

func nearestLevel(coverages []coverage, level float64) coverage {
	return greatest(coverages, func(c coverage) float64 { return -math.Abs(c.level - level) })
}

// standardError is that of the share, were the intervals honest.
func (c coverage) standardError() float64 { return math.Sqrt(c.level * (1 - c.level) / c.rows) }

// off reports whether the share misses its level by enough to matter, and by three standard errors.
func (c coverage) off(matters float64) bool {
	return math.Abs(c.share-c.level) > max(matters, 3*c.standardError())
}

// tailChance returns the chance to allow in each tail of one of so many comparisons, so that a right model fails any
// of them once in 20 reports. This is Bonferroni's correction.
func tailChance(comparisons int) float64 { return 0.05 / 2 / float64(max(comparisons, 1)) }

// check tolerates any share within 5 points of the level, or between the binomial quantiles for a tail's chance.
func (c coverage) check(tail float64) check {
	const matters = 0.05
	trials := max(math.Round(c.rows), 1)
	inside := distuv.Binomial{N: trials, P: c.level}
	quantile := func(p float64) float64 {
		return float64(sort.Search(int(trials), func(k int) bool { return inside.CDF(float64(k)) >= p })) / trials
	}
	tolerance := dist.Interval{Low: min(quantile(tail), c.level-matters), High: max(quantile(1-tail), c.level+matters)}
	return check{value: c.share, ideal: c.level, tolerance: tolerance}
}

// A check is a measurement, and the range in which it is no fault: chance could put it there, or it is too small to
// matter. The verdict and the figures both go by that one range.
type check struct {
	value, ideal float64
	tolerance    dist.Interval
}

// excess is the distance from the ideal, as a multiple of what is tolerated on that side. It is negative below.
func (c check) excess() float64 {
	const slack = 1 + 1e-9 // so that rounding can't fail a value on the limit
	switch {
	case c.value < c.ideal:
		return (c.value - c.ideal) / (c.ideal - c.tolerance.Low) / slack
	case c.value > c.ideal:
		return (c.value - c.ideal) / (c.tolerance.High - c.ideal) / slack
	}
	return 0
}

func (c check) low() bool   { return c.excess() < -1 }
func (c check) high() bool  { return c.excess() > 1 }
func (c check) fails() bool { return c.low() || c.high() }
