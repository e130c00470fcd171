// Package calendar finds the regular steps behind a column of times, and the
// cycles of the day, the week and the year that those steps pass through.
//
// A time is a float64 as a table holds it: Unix seconds, or a plain number. Its
// position counts steps, so that months and days of unequal length lie 1 apart.
package calendar

import (
	"errors"
	"fmt"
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
	hour = 60 * 60
	day  = 24 * hour
	year = 365.2425 * day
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

	zone *time.Location
}

// unitSeconds holds the mean length of each unit of time.
var unitSeconds = map[string]float64{Elapsed: 1, Wall: 1, Weekday: day * 7 / 5., Month: year / 12}

// Prepare checks a Clock that was decoded from JSON, and makes it ready for use.
func (c *Clock) Prepare() (err error) {
	if unitSeconds[c.Unit] == 0 && c.Unit != Number || !(c.Step >= 1e-9 && c.Step <= 1e18) {
		return errors.New("its clock has no unit or no step")
	}
	c.zone, err = time.LoadLocation(c.Zone)
	return err
}

// Local returns a time in the clock's zone.
func (c *Clock) Local(t float64) time.Time {
	return time.UnixMicro(int64(math.Round(t * 1e6))).In(c.zone)
}

func seconds(at time.Time) float64 { return float64(at.UnixMicro()) / 1e6 }

// wall returns what the local clock shows, as seconds since 1970 began on it.
func (c *Clock) wall(t float64) float64 {
	_, offset := c.Local(t).Zone()
	return t + float64(offset)
}

// unwall returns the time at which the local clock shows wall.
func (c *Clock) unwall(wall float64) float64 {
	shown := c.Local(wall).UTC()
	return seconds(time.Date(shown.Year(), shown.Month(), shown.Day(), shown.Hour(), shown.Minute(), shown.Second(), shown.Nanosecond(), c.zone))
}

// firstMonday is 5 January 1970, in days.
const firstMonday = 4

// Position returns a time's position, or NaN for a weekend that the clock skips.
func (c *Clock) Position(t float64) float64 {
	switch c.Unit {
	case Wall:
		t = c.wall(t)
	case Weekday:
		days := math.Floor(c.wall(t)/day) - firstMonday
		weeks := math.Floor(days / 7)
		if t = days - 2*weeks; days-7*weeks >= 5 {
			return math.NaN()
		}
	case Month:
		at := c.Local(t)
		t = float64(12*at.Year() + int(at.Month()) - 1)
	}
	return t / c.Step
}

// Time is the inverse of Position.
func (c *Clock) Time(position float64) float64 {
	units := position * c.Step
	switch whole := math.Round(units); c.Unit {
	case Wall:
		return c.unwall(math.Round(units*1e3) / 1e3)
	case Weekday:
		return c.unwall((whole+2*math.Floor(whole/5)+firstMonday)*day + float64(c.Second))
	case Month:
		last := time.Date(0, time.Month(whole+2), 0, 0, 0, 0, 0, time.UTC)
		return seconds(time.Date(last.Year(), last.Month(), min(c.Day, last.Day()), 0, 0, c.Second, 0, c.zone))
	case Elapsed:
		return math.Round(units*1e3) / 1e3
	}
	return significant(units, 15)
}

func significant(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return x
}

// Format writes a time as briefly as the clock's steps allow.
func (c *Clock) Format(t float64) string {
	if c.Unit == Number {
		return strconv.FormatFloat(t, 'f', -1, 64)
	}
	at := c.Local(t)
	switch {
	case c.seconds() < day || secondOfDay(at) != 0:
		return at.Format(time.RFC3339Nano)
	case c.Unit == Month && c.Day == 1:
		return at.Format("2006-01")
	}
	return at.Format(time.DateOnly)
}

func secondOfDay(at time.Time) int {
	h, m, s := at.Clock()
	return h*hour + m*60 + s
}

// seconds returns the mean length of a step, or 0 for plain numbers.
func (c *Clock) seconds() float64 { return c.Step * unitSeconds[c.Unit] }

// String names the step, as in "30 minutes".
func (c *Clock) String() string {
	count, name := c.Step, c.Unit
	units := []struct {
		name string
		size float64
	}{{"week", 7 * day}, {"day", day}, {"hour", hour}, {"minute", 60}}
	switch c.Unit {
	case Number:
		return c.Format(c.Step)
	case Elapsed, Wall:
		name = "second"
	default:
		units = nil
	}
	for _, unit := range units {
		if math.Mod(c.Step, unit.size) == 0 {
			count, name = c.Step/unit.size, unit.name
			break
		}
	}
	if count != 1 {
		name += "s"
	}
	return fmt.Sprint(count, " ", name)
}

// AtHour returns the time at which the local clock shows so many hours into a date.
func AtHour(date, hours float64, zone *time.Location) float64 {
	c := Clock{zone: zone}
	return c.unwall(math.Floor(c.wall(date)/day)*day + math.Round(hours*hour))
}

// Twin returns the other time at which the local clock shows the same as at t.
// There is one only within the hour that repeats when summer time ends.
func Twin(t float64, zone *time.Location) (twin float64, ok bool) {
	c := Clock{zone: zone}
	for _, shift := range []float64{hour, -hour, hour / 2, -hour / 2} {
		if c.wall(t+shift) == c.wall(t) {
			return t + shift, true
		}
	}
	return t, false
}

// PerYear returns the mean number of steps in a year, or 0 if that is unknown. Plain numbers have no calendar.
func (c *Clock) PerYear() float64 {
	if c.Unit == Number {
		return 0
	}
	return year / c.seconds()
}
