package calendar

import "math"

// Cycles says which of the calendar's cycles a model reads. It is stored in the model file.
type Cycles struct {
	Day  bool `json:"day,omitempty"`
	Week bool `json:"week,omitempty"`
	Year bool `json:"year,omitempty"`
	// Periods are the lengths of cycles that the calendar doesn't know, in steps.
	Periods []int `json:"periods,omitempty"`
}

// The number of harmonics in each kind of cycle.
const dayWaves, yearWaves, periodWaves = 3, 2, 2

// Cycles returns those that repeat within a span of so many steps. A cycle that
// is seen only once would tell a network the date, and let it learn by heart.
func (c *Clock) Cycles(span int, seasons []int) Cycles {
	if c.Unit == Number {
		return Cycles{Periods: seasons}
	}
	step := c.seconds()
	length := float64(span) * step
	if c.Schedule != nil {
		length = float64(span) * year / c.PerYear()
	}
	return Cycles{
		Day:  step < day && length >= 3*day,
		Week: step < 2*day && length >= 4*week,
		Year: step < 0.6*year && length >= 1.95*year,
	}
}

// Seasons returns the lengths, in steps, of the calendar's cycles that are short enough to follow step by step.
func (c *Clock) Seasons() (seasons []int) {
	for _, length := range c.seasonLengths() {
		if length >= 2 && length == math.Round(length) {
			seasons = append(seasons, int(length))
		}
	}
	return seasons
}

func (c *Clock) seasonLengths() []float64 {
	switch {
	case c.Schedule != nil:
		return c.Schedule.seasons()
	case c.Unit == Number:
		return nil
	case c.Unit == Month:
		return []float64{12 / c.Step}
	case c.Unit == Weekday:
		return []float64{5 / c.Step}
	case math.Mod(c.Step, week) == 0:
		return []float64{52 * week / c.Step}
	case c.Step < 5*minute:
		return []float64{hour / c.Step, day / c.Step}
	}
	return []float64{day / c.Step, week / c.Step}
}

// Moves returns the number of steps in a day, and how far the local clock has been moved, in steps, at each of so many
// steps from a position. It returns no moves if they don't shift the steps' times of day.
func (c *Clock) Moves(from float64, steps int) (perDay int, ahead []int) {
	if c.Unit != Elapsed || c.Step < 1 || math.Mod(day, c.Step) != 0 {
		return 0, nil
	}
	offset := func(step int) float64 {
		t := c.Time(from + float64(step))
		return math.Round(c.wall(t) - t)
	}
	first := offset(0)
	for step := range steps {
		moved := int((offset(step) - first) / c.Step)
		if moved == 0 {
			continue
		}
		if ahead == nil {
			ahead = make([]int, steps)
		}
		ahead[step] = moved
	}
	return int(day / c.Step), ahead
}

// Append appends the features of a position: waves for each period, the day and the year, and a flag for each weekday.
func (y Cycles) Append(dst []float32, c *Clock, position float64) []float32 {
	for _, period := range y.Periods {
		dst = appendWaves(dst, math.Mod(position, float64(period))/float64(period), periodWaves)
	}
	at := c.Local(c.Time(position))
	if y.Day {
		dst = appendWaves(dst, float64(secondOfDay(at))/day, dayWaves)
	}
	if y.Year {
		dst = appendWaves(dst, float64(at.YearDay()-1)*day/year, yearWaves)
	}
	if y.Week {
		var weekdays [7]float32
		weekdays[at.Weekday()] = 1
		dst = append(dst, weekdays[:]...)
	}
	return dst
}

func appendWaves(dst []float32, turns float64, harmonics int) []float32 {
	for k := range harmonics {
		sin, cos := math.Sincos(2 * math.Pi * float64(k+1) * turns)
		// Rounding turns the sines that should be 0 on every step into 0.
		dst = append(dst, float32(math.Round(sin*1e6)/1e6), float32(math.Round(cos*1e6)/1e6))
	}
	return dst
}
