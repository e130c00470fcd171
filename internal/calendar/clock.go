package calendar

import (
	"errors"
	"math"
	"strconv"
	"time"
)

// The units that a Clock can count.
const (
	Number  = "number"  // the column holds no dates
	Elapsed = "elapsed" // seconds that really pass
	Wall    = "wall"    // seconds on a local clock, whose days are all equally long
	Weekday = "weekday" // days from Monday to Friday
	Month   = "month"
)

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day
	year   = 365.2425 * day
)

// A Clock maps times to positions and back. It is stored in the model file.
type Clock struct {
	Unit string  `json:"unit"`
	Step float64 `json:"step"` // in units
	Zone string  `json:"zone,omitempty"`
	// Day is the day of the month that months are dated by; 31 is always the last.
	Day int `json:"day,omitempty"`
	// Second is the time of day that months and weekdays are dated by.
	Second int `json:"second,omitempty"`
	// Years says that plain numbers are those of years.
	Years bool `json:"years,omitempty"`
	// Schedule, if set, says which steps are open. Positions count those alone.
	Schedule *Schedule `json:"schedule,omitempty"`

	zone *time.Location
}

// unitSeconds holds the mean length of each unit of time.
var unitSeconds = map[string]float64{Elapsed: 1, Wall: 1, Weekday: week / 5., Month: year / 12}

// Prepare checks a Clock that was decoded from JSON, and makes it ready for use.
func (c *Clock) Prepare() (err error) {
	if unitSeconds[c.Unit] == 0 && c.Unit != Number || !(c.Step >= 1e-9 && c.Step <= 1e18) {
		return errors.New("its clock has no unit or no step")
	}
	if c.Schedule != nil {
		if err := c.Schedule.prepare(c.slots()); err != nil {
			return err
		}
	}
	c.zone, err = time.LoadLocation(c.Zone)
	return err
}

// In returns the same clock in another zone.
func (c *Clock) In(zone *time.Location) *Clock {
	moved := *c
	moved.zone = zone
	moved.Zone = zone.String()
	return &moved
}

// Local returns a time in the clock's zone.
func (c *Clock) Local(t float64) time.Time {
	return time.UnixMicro(int64(math.Round(t * 1e6))).In(c.zone)
}

func seconds(at time.Time) float64 { return float64(at.UnixMicro()) / 1e6 }

func secondOfDay(at time.Time) int {
	h, m, s := at.Clock()
	return h*hour + m*minute + s
}

// wall returns what the local clock shows, as seconds since 1970 began on it.
func (c *Clock) wall(t float64) float64 {
	_, offset := c.Local(t).Zone()
	return t + float64(offset)
}

// unwall returns the time at which the local clock shows wall.
func (c *Clock) unwall(wall float64) float64 {
	shown := c.Local(wall).UTC()
	y, m, d := shown.Date()
	return seconds(time.Date(y, m, d, 0, 0, secondOfDay(shown), shown.Nanosecond(), c.zone))
}

// firstMonday is 5 January 1970, in days.
const firstMonday = 4

// Position returns a time's position, or NaN if the clock is shut then.
func (c *Clock) Position(t float64) float64 {
	steps := c.units(t) / c.Step
	if c.Schedule != nil {
		return c.Schedule.position(steps)
	}
	return steps
}

// units returns a time as a number of the clock's units.
func (c *Clock) units(t float64) float64 {
	switch c.Unit {
	case Wall:
		return c.wall(t)
	case Weekday:
		days := math.Floor(c.wall(t)/day) - firstMonday
		weeks := math.Floor(days / 7)
		if days-7*weeks >= 5 {
			return math.NaN()
		}
		return days - 2*weeks
	case Month:
		y, m, _ := c.Local(t).Date()
		return float64(12*y + int(m) - 1)
	}
	return t
}

// Time is the inverse of Position.
func (c *Clock) Time(position float64) float64 {
	if c.Schedule != nil {
		position = c.Schedule.steps(position)
	}
	return c.timeAfter(position)
}

// timeAfter returns the time after so many steps, open or shut.
func (c *Clock) timeAfter(steps float64) float64 {
	units := steps * c.Step
	whole := math.Round(units)
	switch c.Unit {
	case Wall:
		return c.unwall(toMillisecond(units))
	case Weekday:
		return c.unwall((whole+2*math.Floor(whole/5)+firstMonday)*day + float64(c.Second))
	case Month:
		y, m, last := time.Date(0, time.Month(whole+2), 0, 0, 0, 0, 0, time.UTC).Date()
		return seconds(time.Date(y, m, min(c.Day, last), 0, 0, c.Second, 0, c.zone))
	case Elapsed:
		return toMillisecond(units)
	}
	return significant(units, 15)
}

func toMillisecond(seconds float64) float64 { return math.Round(seconds*1e3) / 1e3 }

func significant(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return x
}

// Tolerance is how far from a whole position a time may lie, since loggers are seldom punctual.
const Tolerance = 0.1

// Steps returns the whole number of steps from a position to a time, if there is one.
func (c *Clock) Steps(from, t float64) (steps float64, ok bool) { return whole(c.Position(t) - from) }

func whole(distance float64) (steps float64, ok bool) {
	steps = math.Round(distance)
	return steps, math.Abs(distance-steps) <= Tolerance
}

// seconds returns the mean length of a step, or 0 for plain numbers.
func (c *Clock) seconds() float64 { return c.Step * unitSeconds[c.Unit] }

// PerYear returns the mean number of open steps in a year, or 0 if that is unknown.
func (c *Clock) PerYear() float64 {
	switch {
	case c.Years:
		return 1 / c.Step
	case c.Unit == Number:
		return 0
	case c.Schedule != nil:
		return year / c.seconds() * float64(len(c.Schedule.open)) / float64(c.slots())
	}
	return year / c.seconds()
}
