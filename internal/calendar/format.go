package calendar

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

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

// String names the step, as in "30 minutes".
func (c *Clock) String() string {
	switch {
	case c.Years:
		return counted(c.Step, "year")
	case c.Unit == Number:
		return c.Format(c.Step)
	case c.Unit == Month || c.Unit == Weekday:
		return counted(c.Step, c.Unit)
	}
	for _, unit := range []struct {
		name string
		size float64
	}{{"week", week}, {"day", day}, {"hour", hour}, {"minute", minute}} {
		if math.Mod(c.Step, unit.size) == 0 {
			return counted(c.Step/unit.size, unit.name)
		}
	}
	return counted(c.Step, "second")
}

func counted(count float64, name string) string {
	if count != 1 {
		name += "s"
	}
	return fmt.Sprint(count, " ", name)
}
