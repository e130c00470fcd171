package series

import (
	"math"
	"slices"
)

// A stray is a value that misses the filter's forecast by more than breakSize scales, and by
// twice as much as any value has lately. The filter sets it aside as if it were missing, unless
// strays have become common or last for breakSteps. Until the series returns, it may be a new level.
type strays struct {
	run, since int     // the number in the present run, and the step of its first
	excess     float64 // the error of its last
	// Both of these fade with time.
	worst  float64 // the greatest error that was no stray
	recent float64 // the number of runs
}

// commonStrays is the number of recent runs beyond which they are taken to be part of the series.
const commonStrays = 2.5

// opening returns the number of steps that it takes to tell a stray from a season's peak, which has to come twice.
func (f *filter) opening() int { return max(12, 2*f.periods[f.longest()]) }

// screen reports whether the value at a step, with the given error, is a stray. s is the state before it, and is
// updated.
func (f *filter) screen(s *state, step int, miss float64) bool {
	st := &s.strays
	fade := 1 - 1/float64(max(200, 2*f.opening()))
	st.worst *= fade
	st.recent *= fade
	wild := step >= f.trusted && s.ever > 0 && math.Abs(miss) > breakSize*f.scale(s)
	switch {
	case wild && st.run > 0:
		st.run++
		st.excess = miss
	case wild && math.Abs(miss) > 2*st.worst && st.recent < commonStrays:
		st.run = 1
		st.since = step
		st.excess = miss
		st.recent++
	default:
		st.run = 0
		st.worst = max(st.worst, math.Abs(miss))
	}
	return st.run > 0
}

// openingStray returns the index of a value that lies beyond the others by many
// times their range, or -1, and their median. The last value may begin a new level, and is let be.
func openingStray(values []float64) (index int, median float64) {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(sorted)
	n := len(sorted)
	if n < 10 {
		return -1, 0
	}
	type end struct{ y, next, far float64 }
	for _, c := range [...]end{{sorted[0], sorted[1], sorted[n-1]}, {sorted[n-1], sorted[n-2], sorted[0]}} {
		if c.next != c.far && math.Abs(c.y-c.next) > breakSize/2*math.Abs(c.next-c.far) {
			return slices.Index(values[:len(values)-1], c.y), sorted[n/2]
		}
	}
	return -1, 0
}
