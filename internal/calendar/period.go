package calendar

import "time"

// A Period is a stretch of the local calendar that events can be summed over.
type Period struct {
	start func(at time.Time) time.Time
	// Its length, in one of these:
	hours, days, months int
}

// Periods holds each period by its name. A week starts on Monday.
var Periods = map[string]Period{
	"hour": {hours: 1, start: func(at time.Time) time.Time {
		return at.Add(-time.Duration(secondOfDay(at)%hour)*time.Second - time.Duration(at.Nanosecond()))
	}},
	"day":     {days: 1, start: func(at time.Time) time.Time { return daysBack(at, 0) }},
	"week":    {days: 7, start: func(at time.Time) time.Time { return daysBack(at, (int(at.Weekday())+6)%7) }},
	"month":   {months: 1, start: func(at time.Time) time.Time { return firstOfMonths(at, 1) }},
	"quarter": {months: 3, start: func(at time.Time) time.Time { return firstOfMonths(at, 3) }},
	"year":    {months: 12, start: func(at time.Time) time.Time { return firstOfMonths(at, 12) }},
}

func daysBack(at time.Time, days int) time.Time {
	y, m, d := at.Date()
	return Midnight(y, m, d-days, at.Location())
}

func firstOfMonths(at time.Time, months time.Month) time.Time {
	return Midnight(at.Year(), at.Month()-(at.Month()-1)%months, 1, at.Location())
}

// Midnight returns the start of a local date. Where the clocks skip midnight, time.Date may give the evening before.
func Midnight(y int, m time.Month, d int, zone *time.Location) time.Time {
	at := time.Date(y, m, d, 0, 0, 0, 0, zone)
	if at.Hour() == 23 {
		return at.Add(time.Hour)
	}
	return at
}

// Around returns the start of the period that holds a time, and the start of the next.
func (p Period) Around(at time.Time) (start, end time.Time) {
	start = p.start(at)
	if p.hours > 0 {
		return start, start.Add(time.Duration(p.hours) * time.Hour)
	}
	y, m, d := start.Date()
	return start, Midnight(y, m+time.Month(p.months), d+p.days, at.Location())
}

// Clock returns the clock whose steps are the periods of a zone.
func (p Period) Clock(zone *time.Location) *Clock {
	c := Clock{Unit: Elapsed, Step: float64(p.hours * hour)}
	switch {
	case p.days > 0:
		c = Clock{Unit: Wall, Step: float64(p.days * day)}
	case p.months > 0:
		c = Clock{Unit: Month, Step: float64(p.months), Day: 1}
	}
	return c.In(zone)
}
