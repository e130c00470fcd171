package series

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/team"
)

// A Series is the encoded columns of one series, on regular steps.
type Series struct {
	// Values is [target][step].
	Values [][]float64
	// Known and Calendar go on past the values, as far as any forecast is to reach. Static has one step.
	Past, Known, Calendar, Static Columns
	Clock                         Clock
}

// Columns holds Width encoded values for each step.
type Columns struct {
	Width  int
	Values []float32
}

// at returns a step's values. Beyond either end, they stay as they are there.
func (c Columns) at(step int) []float32 {
	if c.Width == 0 {
		return nil
	}
	return c.Values[min(max(step, 0)*c.Width, len(c.Values)-c.Width):][:c.Width]
}

// A Track is a series that has been through the filter. It is safe for concurrent use.
type Track struct {
	Series
	filters []filter
}

// Track filters a series.
func (d *Design) Track(s Series) *Track {
	t := &Track{s, make([]filter, len(s.Values))}
	for i, values := range s.Values {
		t.filters[i] = newFilter(d.Seasons, s.Clock)
		t.filters[i].typical = d.Typical[i]
		t.filters[i].tapered = d.Tapered
		t.filters[i].run(values)
	}
	return t
}

// Tracks filters many series, on up to so many threads.
func (d *Design) Tracks(all []Series, threads int) []*Track {
	tracks := make([]*Track, len(all))
	team.Each(team.Threads(threads), len(all), func(_, i int) { tracks[i] = d.Track(all[i]) })
	return tracks
}

// Len returns the number of steps.
func (t *Track) Len() int { return t.filters[0].len() }

// Age returns the number of steps up to an origin since the last of the targets began. A row needs at least 1.
func (t *Track) Age(origin int) int {
	first := 0
	for i := range t.filters {
		first = max(first, t.filters[i].first)
	}
	return origin + 1 - first
}

// Seen reports whether any target has a value at a step.
func (t *Track) Seen(step int) bool {
	return slices.ContainsFunc(t.Values, func(values []float64) bool {
		return step < len(values) && !math.IsNaN(values[step])
	})
}

// Causal reports whether rows from an origin are free of all that came after it. If not, they must come from Until.
func (t *Track) Causal(origin int) bool {
	for i := range t.filters {
		if t.filters[i].foreknows(origin) {
			return false
		}
	}
	return true
}

// Until returns a track whose rows from an origin are those of a series that ends there.
func (d *Design) Until(t *Track, origin int) *Track {
	if t.Causal(origin) {
		return t
	}
	s := t.Series
	s.Values = nil
	for _, values := range t.Values {
		s.Values = append(s.Values, values[:origin+1])
	}
	return d.Track(s)
}

// Typical returns, for each target, a scale for series that have never moved: a low
// one among those that have, over the steps before each one's end.
func Typical(all []Series, ends []int) []float64 {
	typical := make([]float64, len(all[0].Values))
	for target := range typical {
		var scales []float64
		for i, s := range all {
			values := slices.DeleteFunc(slices.Clone(s.Values[target][:ends[i]]), math.IsNaN)
			sum := 0.0
			for step := 1; step < len(values); step++ {
				sum += math.Abs(values[step] - values[step-1])
			}
			if sum > 1e-9 {
				scales = append(scales, sum/float64(len(values)-1))
			}
		}
		slices.Sort(scales)
		typical[target] = append(scales, 1)[len(scales)/4]
	}
	return typical
}
