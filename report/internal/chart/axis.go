package chart

import (
	"math"
	"time"
)

// An Axis says how to label one direction. It spans the marks, unless Low is less than High.
type Axis struct {
	Label     string
	Low, High float64

	// Names label the values 0, 1, 2 and so on, and set the span. An empty name leaves a gap.
	Names []string
	// Zone is set if the values are Unix seconds.
	Zone *time.Location
	// Percent shows shares, Whole ticks only whole numbers, and Hidden shows nothing.
	Percent, Whole, Hidden bool

	// seen is set once a mark has a finite value, the extremes of which are least and most.
	seen        bool
	least, most float64
}

func (a *Axis) cover(x float64) {
	if !finite(x) {
		return
	}
	if !a.seen || x < a.least {
		a.least = x
	}
	if !a.seen || x > a.most {
		a.most = x
	}
	a.seen = true
}

func (a *Axis) span() (low, high float64) {
	if len(a.Names) > 0 {
		return -0.5, float64(len(a.Names)) - 0.5
	}
	low, high = a.Low, a.High
	if !finite(low) || !finite(high) || low >= high {
		margin := 0.04 * (a.most - a.least)
		low, high = a.least-margin, a.most+margin
		if a.least == 0 {
			low = 0 // bars and densities stand on the axis
		}
	}
	size := max(math.Abs(low), math.Abs(high))
	if high-low <= 1e-12*size || high-low < 1e-290 {
		margin := max(size/10, 1e-9)
		return low - margin, high + margin
	}
	return low, high
}

// A tick is a value on an axis, with the lines of its label.
type tick struct {
	value float64
	lines []string
}

// ticks cuts a numeric axis into about so many parts.
func (a *Axis) ticks(parts float64) []tick {
	const latest = 1e11 // seconds, which is the year 5000
	low, high := a.span()
	switch {
	case a.Hidden:
		return nil
	case a.Zone != nil && math.Abs(low) < latest && math.Abs(high) < latest:
		return timeTicks(low, high, parts, a.Zone)
	}
	return a.numberTicks(low, high, parts)
}

// spacedTicks returns as many ticks as have room for their labels, side by side in a width.
func (a *Axis) spacedTicks(width float64) []tick {
	const gap = 12
	low, high := a.span()
	spacing := func(ticks []tick) float64 { return width * (ticks[1].value - ticks[0].value) / (high - low) }
	parts := min(width/50, 10)
	ticks := a.ticks(parts)
	for len(ticks) > 1 && spacing(ticks) < widest(ticks)+gap {
		parts *= 0.85
		fewer := a.ticks(parts)
		switch {
		case len(fewer) > 1 && parts > 0.5:
			ticks = fewer
		case len(ticks) > 2: // one tick would give no scale
			ticks = []tick{ticks[0], ticks[len(ticks)-1]}
		default:
			ticks = ticks[:1]
		}
	}
	return ticks
}

// nameTicks wraps each name to a width and so many lines.
func (a *Axis) nameTicks(width float64, lines int) (ticks []tick) {
	for i, wrapped := range fitNames(a.Names, width, lines) {
		if a.Names[i] != "" {
			ticks = append(ticks, tick{float64(i), wrapped})
		}
	}
	return ticks
}

func widest(ticks []tick) (width float64) {
	for _, t := range ticks {
		for _, line := range t.lines {
			width = max(width, textWidth(line))
		}
	}
	return width
}

func tallest(ticks []tick) (height float64) {
	for _, t := range ticks {
		height = max(height, lineHeight*float64(len(t.lines)))
	}
	return height
}

func (a *Axis) numberTicks(low, high, parts float64) (ticks []tick) {
	rough := (high - low) / parts
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if 1.3*factor*step >= rough {
			step *= factor
			break
		}
	}
	if a.Whole {
		step = max(step, 1)
	}
	for k := math.Ceil(low/step - 1e-9); k <= high/step+1e-9; k++ {
		label := spell(k*step, step)
		if a.Percent {
			label = spell(100*k*step, 100*step) + "%"
		}
		ticks = append(ticks, tick{min(max(k*step, low), high), []string{label}})
	}
	return ticks
}

// Lengths of time in seconds. The last two are nominal.
const (
	hour  = 3600
	day   = 24 * hour
	month = 30 * day
	year  = 12 * month
)

var timeSteps = []int64{
	1, 10, 60, 300, 900, hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day, 14 * day,
	month, 3 * month, 6 * month, year, 2 * year, 5 * year, 10 * year, 25 * year, 50 * year, 200 * year, 1000 * year,
}

// timeTicks puts ticks at the starts of the shortest calendar unit that gives few enough.
func timeTicks(low, high, parts float64, zone *time.Location) (ticks []tick) {
	var step int64
	for _, step = range timeSteps {
		if (high-low)/float64(step) <= parts {
			break
		}
	}
	start := time.Unix(int64(low), 0).In(zone)
	for k := 0; ; k++ {
		at, layout := calendarStep(start, step, k)
		seconds := float64(at.Unix())
		if seconds > high {
			return ticks
		}
		if seconds >= low {
			ticks = append(ticks, tick{seconds, []string{at.Format(layout)}})
		}
	}
}

// calendarStep returns the time that lies k steps after the start of a day, a year or a run of years.
func calendarStep(start time.Time, step int64, k int) (at time.Time, layout string) {
	y, m, d := start.Date()
	zone := start.Location()
	switch {
	case step >= year:
		years := int(step / year)
		return time.Date(y-y%years+k*years, 1, 1, 0, 0, 0, 0, zone), "2006"
	case step >= month:
		return time.Date(y, time.Month(1+k*int(step/month)), 1, 0, 0, 0, 0, zone), "Jan 2006"
	case step >= day:
		layout = "Jan 2, 2006"
	case step >= 60:
		layout = "Jan 2 15:04"
	default:
		layout = "Jan 2 15:04:05"
	}
	return time.Date(y, m, d, 0, 0, k*int(step), 0, zone), layout
}
