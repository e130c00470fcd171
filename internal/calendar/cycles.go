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
	step, length := c.seconds(), c.seconds()*float64(span)
	return Cycles{Day: step < day && length >= 3*day, Week: step < 2*day && length >= 4*7*day, Year: step < 0.6*year && length >= 1.95*year}
}

// Seasons returns the lengths, in steps, of the calendar's cycles that are short enough to follow step by step.
func (c *Clock) Seasons() (seasons []int) {
	var lengths []float64
	switch c.Unit {
	case Month:
		lengths = []float64{12 / c.Step}
	case Weekday:
		lengths = []float64{5 / c.Step}
	case Elapsed, Wall:
		if lengths = []float64{day / c.Step, 7 * day / c.Step}; c.Step == 7*day {
			lengths = []float64{52}
		} else if c.Step < 5*60 {
			lengths = []float64{hour / c.Step, day / c.Step}
		}
	}
	for _, length := range lengths {
		if length >= 2 && length == math.Round(length) {
			seasons = append(seasons, int(length))
		}
	}
	return seasons
}

// Moves returns the number of steps in a day, and how far the local clock has been moved, in
// steps, at each of so many steps from a position. It returns no moves if they don't shift the steps' times of day.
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
		if moved := int((offset(step) - first) / c.Step); moved != 0 {
			if ahead == nil {
				ahead = make([]int, steps)
			}
			ahead[step] = moved
		}
	}
	return int(day / c.Step), ahead
}

// Append appends the features of a position: waves for the day, the year and each period, and a flag for each weekday.
func (y Cycles) Append(dst []float32, c *Clock, position float64) []float32 {
	waves := func(turns float64, harmonics int) {
		for k := range harmonics {
			sin, cos := math.Sincos(2 * math.Pi * float64(k+1) * turns)
			// Rounding turns the sines that should be 0 on every step into 0.
			dst = append(dst, float32(math.Round(sin*1e6)/1e6), float32(math.Round(cos*1e6)/1e6))
		}
	}
	for _, period := range y.Periods {
		waves(math.Mod(position, float64(period))/float64(period), periodWaves)
	}
	at := c.Local(c.Time(position))
	if y.Day {
		waves(float64(secondOfDay(at))/day, dayWaves)
	}
	if y.Year {
		waves(float64(at.YearDay()-1)*day/year, yearWaves)
	}
	if y.Week {
		var weekdays [7]float32
		weekdays[at.Weekday()] = 1
		dst = append(dst, weekdays[:]...)
	}
	return dst
}
