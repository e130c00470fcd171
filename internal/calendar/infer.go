package calendar

import (
	"errors"
	"maps"
	"math"
	"slices"
	"time"
)

// Infer finds the clock of some series, each a list of ascending times. Unless they are dated, the times are plain
// numbers. A few times may be off its steps. The clock has no Schedule: see WithSchedule.
func Infer(series [][]float64, dated bool, zone string) (*Clock, error) {
	c := &Clock{Unit: Number, Step: 1, Zone: zone}
	if err := c.Prepare(); err != nil {
		return nil, err
	}
	s := newSample(series)
	if len(s.gaps(c)) == 0 {
		return nil, errors.New("no series has two different times")
	}
	if dated {
		s.fitDates(c)
	} else {
		s.fit(c, Number)
		c.Years = !slices.ContainsFunc(s.times, func(t float64) bool { return !IsYear(t) })
	}
	return c, c.Prepare()
}

// IsYear reports whether a plain number is likely to be a year.
func IsYear(number float64) bool {
	return number >= 1500 && number <= 2200 && number == math.Floor(number)
}

// A sample holds the times of some series. Those of a panel mostly repeat, so each is kept and converted only once.
type sample struct {
	times  []float64 // distinct
	series [][]int32 // indexes into times
}

func newSample(series [][]float64) *sample {
	s := new(sample)
	indexes := map[float64]int32{}
	for i, times := range series {
		if i > 0 && slices.Equal(times, series[i-1]) {
			s.series = append(s.series, s.series[i-1])
			continue
		}
		own := make([]int32, len(times))
		for j, t := range times {
			index, ok := indexes[t]
			if !ok {
				index = int32(len(s.times))
				indexes[t] = index
				s.times = append(s.times, t)
			}
			own[j] = index
		}
		s.series = append(s.series, own)
	}
	return s
}

func (s *sample) positions(c *Clock) []float64 {
	positions := make([]float64, len(s.times))
	for i, t := range s.times {
		positions[i] = c.Position(t)
	}
	return positions
}

// dates describes the days and the times of day that a sample's times fall on.
type dates struct {
	latestDay, second                        int
	sameDay, monthEnds, sameSecond, weekends bool
}

func (s *sample) dates(c *Clock) dates {
	first := c.Local(s.times[0])
	d := dates{second: secondOfDay(first), sameDay: true, monthEnds: true, sameSecond: true}
	for _, t := range s.times {
		at := c.Local(t)
		d.latestDay = max(d.latestDay, at.Day())
		d.sameDay = d.sameDay && at.Day() == first.Day()
		d.sameSecond = d.sameSecond && secondOfDay(at) == d.second
		d.monthEnds = d.monthEnds && at.AddDate(0, 0, 1).Day() == 1
		d.weekends = d.weekends || at.Weekday() == time.Saturday || at.Weekday() == time.Sunday
	}
	return d
}

// fitDates chooses among the units of time.
func (s *sample) fitDates(c *Clock) {
	d := s.dates(c)
	regular := s.fit(c, Wall)
	gaps := slices.Sorted(maps.Keys(s.gaps(c)))
	uneven := slices.ContainsFunc(gaps, func(gap float64) bool { return gap != math.Round(gap) })
	switch {
	case len(gaps) == 0: // two times within the hour that repeats
		s.fit(c, Elapsed)
	case c.Step*gaps[0] >= 25*day && (d.sameDay || d.monthEnds || uneven || c.Step < 25*day):
		s.fit(c, Month)
		c.Second = d.second
		c.Day = d.latestDay
		if d.monthEnds {
			c.Day = 31
		}
	case c.Step == day && d.sameSecond && !d.weekends && len(gaps) > 1:
		s.fit(c, Weekday)
		c.Second = d.second
	case c.Step <= hour || !regular:
		s.fit(c, Elapsed)
	case c.Step < day:
		// Steps of some hours may keep to either clock, and real time is the simpler.
		exact := *c
		if s.fit(&exact, Elapsed) && len(s.gaps(&exact)) <= len(gaps) {
			*c = exact
		}
	}
}

// fit sets the unit and its step, and reports whether every time is on a step.
func (s *sample) fit(c *Clock, unit string) bool {
	c.Unit = unit
	c.Step = 1
	steps := likelySteps(s.gaps(c), unit)
	for _, c.Step = range steps {
		if s.holds(c) {
			return true
		}
	}
	if len(steps) > 0 {
		c.Step = steps[0]
	}
	return false
}

// likelySteps lists the steps to try: the commonest gap, then the shortest if that is common too. If no gap is usual,
// most steps have no row, and the last to try is what divides all the gaps.
func likelySteps(counts map[float64]int, unit string) []float64 {
	gaps := slices.Sorted(maps.Keys(counts))
	if len(gaps) == 0 {
		return nil
	}
	commonest := slices.MaxFunc(gaps, func(a, b float64) int { return counts[a] - counts[b] })
	steps := []float64{commonest}
	if 10*counts[gaps[0]] >= counts[commonest] {
		steps = append(steps, gaps[0])
	}
	var total int
	var divisor float64
	for _, gap := range gaps {
		total += counts[gap]
		divisor = greatestDivisor(divisor, gap)
	}
	smallest := 1.0
	if unit == Wall || unit == Elapsed {
		smallest = hour
	}
	if 2*counts[commonest] < total && math.Mod(divisor, smallest) == 0 {
		steps = append(steps, divisor)
	}
	return steps
}

func greatestDivisor(a, b float64) float64 {
	for b != 0 {
		a, b = b, math.Mod(a, b)
	}
	return a
}

// gaps counts each distance between neighbouring positions.
func (s *sample) gaps(c *Clock) map[float64]int {
	positions := s.positions(c)
	exact := map[float64]int{}
	for _, series := range s.series {
		for i := 1; i < len(series); {
			gap := positions[series[i]] - positions[series[i-1]]
			run := 1
			for i+run < len(series) && positions[series[i+run]]-positions[series[i+run-1]] == gap {
				run++
			}
			exact[gap] += run
			i += run
		}
	}
	counts := map[float64]int{}
	for gap, count := range exact {
		if c.Unit != Number {
			gap = toMillisecond(gap)
		}
		if gap > 0 {
			counts[significant(gap, 9)] += count
		}
	}
	return counts
}

// holds reports whether each time lies a whole number of steps after the first of its series.
func (s *sample) holds(c *Clock) bool {
	positions := s.positions(c)
	for _, series := range s.series {
		for _, index := range series {
			if _, ok := whole(positions[index] - positions[series[0]]); !ok {
				return false
			}
		}
	}
	return true
}
