package calendar

import (
	"errors"
	"maps"
	"math"
	"slices"
	"time"
)

// Tolerance is how far from a whole position a time may lie, since loggers are seldom punctual.
const Tolerance = 0.1

// Infer finds the clock of some series, each a list of ascending times. Unless
// they are dated, the times are plain numbers. A few times may be off its steps.
func Infer(series [][]float64, dated bool, zone string) (*Clock, error) {
	c := &Clock{Unit: Number, Step: 1, Zone: zone}
	if err := c.Prepare(); err != nil {
		return nil, err
	}
	if len(c.gaps(series)) == 0 {
		return nil, errors.New("no series has two different times")
	}
	if !dated {
		c.fit(Number, series)
		return c, c.Prepare()
	}
	sameDay, monthEnds, sameSecond, weekends := true, true, true, false
	first := c.Local(slices.Concat(series...)[0])
	c.Second = secondOfDay(first)
	for _, t := range slices.Concat(series...) {
		at := c.Local(t)
		c.Day, sameDay, sameSecond = max(c.Day, at.Day()), sameDay && at.Day() == first.Day(), sameSecond && secondOfDay(at) == c.Second
		monthEnds = monthEnds && at.AddDate(0, 0, 1).Day() == 1
		weekends = weekends || at.Weekday() == time.Saturday || at.Weekday() == time.Sunday
	}
	regular := c.fit(Wall, series)
	gaps := slices.Sorted(maps.Keys(c.gaps(series)))
	switch {
	case len(gaps) == 0: // two times within the hour that repeats
		c.fit(Elapsed, series)
	case c.Step*gaps[0] >= 25*day && (sameDay || monthEnds || slices.ContainsFunc(gaps, func(gap float64) bool { return gap != math.Round(gap) })):
		if c.fit(Month, series); monthEnds {
			c.Day = 31
		}
		return c, c.Prepare()
	case c.Step == day && sameSecond && !weekends && len(gaps) > 1:
		c.Day = 0
		c.fit(Weekday, series)
		return c, c.Prepare()
	case c.Step <= hour || !regular:
		c.fit(Elapsed, series)
	case c.Step < day:
		// Steps of some hours may keep to either clock, and real time is the simpler.
		if exact := *c; exact.fit(Elapsed, series) && len(exact.gaps(series)) <= len(gaps) {
			*c = exact
		}
	}
	c.Day, c.Second = 0, 0
	return c, c.Prepare()
}

// fit sets the unit and its step, and reports whether every time is on a step. The
// step is the commonest gap, or the shortest if that is common too and fits better.
func (c *Clock) fit(unit string, series [][]float64) bool {
	c.Unit, c.Step = unit, 1
	counts := c.gaps(series)
	gaps := slices.Sorted(maps.Keys(counts))
	if len(gaps) == 0 {
		return false
	}
	commonest := slices.MaxFunc(gaps, func(a, b float64) int { return counts[a] - counts[b] })
	for _, c.Step = range []float64{commonest, gaps[0]} {
		if 10*counts[c.Step] >= counts[commonest] && c.holds(series) {
			return true
		}
	}
	c.Step = commonest
	return false
}

// gaps counts each distance between neighbouring positions.
func (c *Clock) gaps(series [][]float64) map[float64]int {
	exact := map[float64]int{}
	for _, times := range series {
		for i := 1; i < len(times); i++ {
			exact[c.Position(times[i])-c.Position(times[i-1])]++
		}
	}
	counts := map[float64]int{}
	for gap, count := range exact {
		if c.Unit != Number {
			gap = math.Round(gap*1e3) / 1e3
		}
		if gap > 0 {
			counts[significant(gap, 9)] += count
		}
	}
	return counts
}

func (c *Clock) holds(series [][]float64) bool {
	for _, times := range series {
		for _, t := range times {
			if _, ok := c.Steps(c.Position(times[0]), t); !ok {
				return false
			}
		}
	}
	return true
}

// Steps returns the whole number of steps from a position to a time, if there is one.
func (c *Clock) Steps(from, t float64) (steps float64, ok bool) {
	distance := c.Position(t) - from
	return math.Round(distance), math.Abs(distance-math.Round(distance)) <= Tolerance
}
