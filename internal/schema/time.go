package schema

import (
	"math"
	"slices"
	"time"
)

const (
	day  = 24 * 60 * 60
	year = 365.2425 * day
)

// A Time encodes an instant as a trend and the calendar cycles that the training
// rows cover.
type Time struct {
	First float64 `json:"first"` // Unix seconds
	Last  float64 `json:"last"`
	Day   bool    `json:"day,omitempty"`  // the time of day, as a sine and a cosine
	Week  bool    `json:"week,omitempty"` // the weekday, as a category
	Year  bool    `json:"year,omitempty"` // the time of year, as a sine and a cosine
	// Span is what Last - First was, before a later fit moved Last. It scales the trend.
	Span float64 `json:"span,omitempty"`
	// Open lets the trend run on past the training period, for a model that extrapolates. Otherwise it stops there.
	Open bool `json:"open,omitempty"`
	// YearStops holds the time of year still wherever the trend stops.
	YearStops bool `json:"year_stops,omitempty"`

	zone  *time.Location
	early float64 // seconds before Last at which the trend stops
}

func fitTime(values Tally, zone string) (*Time, error) {
	t := &Time{First: values.Min(), Last: values.Max()}
	if err := t.prepare(zone); err != nil {
		return nil, err
	}
	varies := func(part func(time.Time) int) bool {
		first := part(t.local(t.First))
		return slices.ContainsFunc(values.Values, func(s float64) bool { return part(t.local(s)) != first })
	}
	span := t.Last - t.First
	t.Day = span > day && varies(secondOfDay)
	t.Week = span >= 14*day && varies(time.Time.Day) && varies(func(at time.Time) int { return int(at.Weekday()) })
	t.Year = span >= 0.9*year && varies(func(at time.Time) int { return int(at.Month()) })
	return t, nil
}

func (t *Time) prepare(zone string) (err error) {
	t.zone, err = time.LoadLocation(zone)
	return err
}

func (t *Time) local(seconds float64) time.Time { return time.Unix(int64(seconds), 0).In(t.zone) }

func secondOfDay(at time.Time) int {
	hour, minute, second := at.Clock()
	return (hour*60+minute)*60 + second
}

func (t *Time) numbers() int {
	n := 1
	for _, cycle := range []bool{t.Day, t.Year} {
		if cycle {
			n += 2
		}
	}
	return n
}

// Trend returns the first number of an instant's encoded form.
func (t *Time) Trend(seconds float64) float32 {
	share := 0.5
	if t.span() > 0 {
		share = (t.stopped(seconds) - t.First) / t.span()
	}
	return float32((share - 0.5) * math.Sqrt(12)) // variance 1, if the rows are evenly spread
}

// stopped returns the instant that the trend has reached at a given one.
func (t *Time) stopped(seconds float64) float64 {
	if t.Open {
		return seconds
	}
	return max(min(seconds, t.Last-t.early), t.First)
}

// MissesSeasons reports whether the time of year is an input, of which the rows up to an instant cover only a part.
func (t *Time) MissesSeasons(seconds float64) bool { return t.Year && seconds-t.First < year }

// A Stop says which parts of a Time stand still outside the training period.
type Stop string

// The choices of Stop.
const (
	StopNothing      Stop = ""
	StopTrend        Stop = "trend"
	StopTrendAndYear Stop = "trend and time of year"
)

// Stops lists the choices that differ, from the least that may stop to the most.
func (t *Time) Stops() []Stop {
	if t.Year {
		return []Stop{StopNothing, StopTrend, StopTrendAndYear}
	}
	return []Stop{StopNothing, StopTrend}
}

// Stopping returns an encoder in which a time input ends at an instant. Up to there, it encodes as before.
func (e *Encoder) Stopping(input int, stop Stop, seconds float64) *Encoder {
	t := *e.Inputs[input].Time
	t.early = t.Last - seconds
	t.Open = t.Open && stop == StopNothing
	t.YearStops = stop == StopTrendAndYear
	changed := *e
	changed.Inputs = slices.Clone(e.Inputs)
	changed.Inputs[input].Time = &t
	return &changed
}

func (t *Time) encode(numbers, codes []float32, seconds float64) {
	numbers[0] = t.Trend(seconds)
	at := t.local(seconds)
	cycles := numbers[1:]
	cycle := func(turns float64) {
		sin, cos := math.Sincos(2 * math.Pi * turns)
		cycles[0] = float32(math.Sqrt2 * sin)
		cycles[1] = float32(math.Sqrt2 * cos)
		cycles = cycles[2:]
	}
	if t.Day {
		cycle(float64(secondOfDay(at)) / day)
	}
	if t.Year {
		season := at
		if t.YearStops {
			season = t.local(t.stopped(seconds))
		}
		cycle(float64(season.YearDay()-1) * day / year)
	}
	if t.Week {
		codes[0] = float32(at.Weekday())
	}
}
