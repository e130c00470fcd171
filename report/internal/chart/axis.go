package chart

import (
	"math"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// An Axis says how to label one direction. It spans the marks, unless Low is less than High.
type Axis struct {
	Label     string
	Low, High float64

	// Names label the values 0, 1, 2 and so on, and set the span.
	Names []string
	// Zone is set if the values are Unix seconds.
	Zone *time.Location
	// Percent shows shares, Whole ticks only whole numbers, and Hidden shows nothing.
	Percent, Whole, Hidden bool

	// seen is set once a mark has a finite value, the extremes of which are least and most.
	seen        bool
	least, most float64
}

func finite(x float64) bool { return math.Abs(x) < 1e300 } // so that a span is finite too

func (a *Axis) cover(values ...float64) {
	for _, x := range values {
		if !finite(x) {
			continue
		}
		if !a.seen {
			a.seen, a.least, a.most = true, x, x
		}
		a.least, a.most = min(a.least, x), max(a.most, x)
	}
}

func (a *Axis) span() (low, high float64) {
	if len(a.Names) > 0 {
		return -0.5, float64(len(a.Names)) - 0.5
	}
	if low, high = a.Low, a.High; !finite(low) || !finite(high) || low >= high {
		margin := 0.04 * (a.most - a.least)
		if low, high = a.least-margin, a.most+margin; a.least == 0 {
			low = 0 // bars and densities stand on the axis
		}
	}
	if size := max(math.Abs(low), math.Abs(high)); high-low <= 1e-12*size || high-low < 1e-290 {
		margin := max(size/10, 1e-9)
		return low - margin, high + margin
	}
	return low, high
}

func (a *Axis) apply(axis *plot.Axis, canvas vg.Point, upright bool) {
	length := canvas.X
	if upright {
		length = canvas.Y
	}
	axis.Min, axis.Max = a.span()
	axis.Padding, axis.Label.Padding, axis.Tick.Length = 0, 4, 4
	axis.Color, axis.Tick.Color = ruleColor, ruleColor

	label, tick := textStyle(9.5), textStyle(8.5)
	axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = label.Font, Ink
	axis.Tick.Label.Font, axis.Tick.Label.Color = tick.Font, tick.Color
	axis.Label.Text = fit(a.Label, label, length-40)

	var ticks []plot.Tick
	switch {
	case a.Hidden:
		axis.Width = 0
	case len(a.Names) > 0:
		room := (length - 50) / vg.Length(len(a.Names))
		if upright {
			room = 0.45 * canvas.X
		}
		for i, name := range a.Names {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: fit(name, tick, room) + " "})
		}
	default:
		ticks = a.spacedTicks(axis.Min, axis.Max, length, upright)
	}
	axis.Tick.Marker = plot.ConstantTicks(ticks)
}

// spacedTicks returns as many ticks as have room for their labels.
func (a *Axis) spacedTicks(low, high float64, length vg.Length, upright bool) (ticks []plot.Tick) {
	for parts := min(float64(length)/36, 10); ; parts-- {
		if a.Zone != nil && math.Abs(low) < 1e11 && math.Abs(high) < 1e11 {
			ticks = timeTicks(low, high, parts, a.Zone)
		} else {
			ticks = a.numberTicks(low, high, parts)
		}
		var width vg.Length
		for _, t := range ticks {
			width += textStyle(8.5).Width(t.Label) + 10
		}
		if upright || width < length-50 || parts < 3 {
			return ticks
		}
	}
}

func (a *Axis) numberTicks(low, high, parts float64) (ticks []plot.Tick) {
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
		ticks = append(ticks, plot.Tick{Value: min(max(k*step, low), high), Label: label})
	}
	return ticks
}

// timeTicks puts ticks at the starts of the shortest calendar unit that gives few enough.
func timeTicks(low, high, parts float64, zone *time.Location) (ticks []plot.Tick) {
	const hour, day, month, year = 3600, 24 * 3600, 30 * 24 * 3600, 360 * 24 * 3600
	step := 1
	for _, step = range []int{1, 10, 60, 300, 900, hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day, 14 * day,
		month, 3 * month, 6 * month, year, 2 * year, 5 * year, 10 * year, 25 * year, 50 * year} {
		if (high-low)/float64(step) <= parts {
			break
		}
	}
	y, m, d := time.Unix(int64(low), 0).In(zone).Date()
	for k := 0; ; k++ {
		at, layout := time.Date(y, m, d, 0, 0, k*step, 0, zone), "Jan 2 15:04:05"
		switch {
		case step >= year:
			at, layout = time.Date(y-y%(step/year)+k*(step/year), 1, 1, 0, 0, 0, 0, zone), "2006"
		case step >= month:
			at, layout = time.Date(y, time.Month(1+k*(step/month)), 1, 0, 0, 0, 0, zone), "Jan 2006"
		case step >= day:
			layout = "Jan 2, 2006"
		case step >= 60:
			layout = "Jan 2 15:04"
		}
		if seconds := float64(at.Unix()); seconds > high {
			return ticks
		} else if seconds >= low {
			ticks = append(ticks, plot.Tick{Value: seconds, Label: at.Format(layout)})
		}
	}
}

// Number spells x for reading: four digits, but all of its whole part.
func Number(x float64) string {
	if x == 0 || !finite(x) {
		return spell(x, 1)
	}
	text := spell(x, math.Pow(10, math.Floor(math.Log10(math.Abs(x)))-3))
	if strings.Contains(text, ".") && !strings.Contains(text, "e") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// spell gives x the digits that tell it from its neighbours a step away.
func spell(x, step float64) string {
	size, sign := math.Abs(x), ""
	if x < 0 {
		sign = "−"
	}
	place := int(math.Floor(math.Log10(step) + 1e-9))
	switch {
	case x == 0:
		return "0"
	case !finite(x):
		return strconv.FormatFloat(x, 'g', 3, 64)
	case size < 1e-4 || size >= 1e12:
		return sign + strconv.FormatFloat(size, 'g', max(int(math.Floor(math.Log10(size)+1e-9))-place+1, 1), 64)
	}
	text := strconv.FormatFloat(size, 'f', max(-place, 0), 64)
	// Four digits stay together, since they may be a year.
	if whole, _, _ := strings.Cut(text, "."); len(whole) > 4 || step >= 1000 {
		for i := len(whole) - 3; i > 0; i -= 3 {
			text = text[:i] + "," + text[i:]
		}
	}
	return sign + text
}
