package schema

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// This file infers a target's rules from the ties among its values. docs/fitting.md lists them.

// gaps returns the distances between neighbouring values, in order of size.
func (t Tally) gaps() []float64 {
	gaps := make([]float64, max(len(t.Values)-1, 0))
	for i := range gaps {
		gaps[i] = t.Values[i+1] - t.Values[i]
	}
	slices.Sort(gaps)
	return gaps
}

// offGrid reports whether a distance is no whole number of steps. It allows
// for values that were rounded when they were written, such as sixtieths.
func offGrid(distance, step float64) bool {
	return math.Abs(math.Remainder(distance, step)) > 0.001*step
}

// origin returns a point of the grid through y: 0, if that is one.
func origin(y, step float64) float64 {
	if offGrid(y, step) {
		return y
	}
	return 0
}

// grid returns the widest spacing on which all the values lie, or 0. whole says that no value is a fraction.
func (t Tally) grid(whole bool) (step, start float64) {
	if len(t.Values) < 2 {
		return 0, 0
	}
	if t.ties() >= enough {
		// Few values fit some fine grid by chance, so they get few tries.
		smallest := t.gaps()[0]
		for parts := range min(2*len(t.Values)-3, 10) {
			if step := t.refine(smallest / float64(parts+1)); step > 0 {
				return step, origin(t.Min(), step)
			}
		}
	}
	const exactUpTo = 1 << 40 // far below the size at which every float64 is whole
	if whole && max(-t.Min(), t.Max()) <= exactUpTo {
		return 1, 0
	}
	return 0, 0
}

// refine sharpens a rough step against ever longer distances. It returns the
// shortest decimal or fraction that holds every value, or 0 if there is none.
func (t Tally) refine(step float64) float64 {
	if t.Max()-t.Min() > 1e9*step {
		return 0
	}
	for _, y := range t.Values[1:] {
		step = (y - t.Min()) / math.Round((y-t.Min())/step)
	}
	parts := math.Round(1 / step)
	for digits := range 16 {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(step, 'e', digits, 64), 64)
		if digits == 3 && parts > 1 && math.Abs(parts*step-1) < 1e-6 {
			short = 1 / parts // such as sixtieths, which no short decimal is
		}
		if t.liesOn(short) {
			return short
		}
	}
	return 0
}

// liesOn reports whether the values lie on a grid. A few lie near some grid by chance, so they must lie closer.
func (t Tally) liesOn(step float64) bool {
	start := origin(t.Min(), step)
	few := len(t.Values) < 20
	return !slices.ContainsFunc(t.Values, func(y float64) bool {
		return offGrid(y-start, step) || few && math.Abs(math.Remainder(y-start, step)) > 1e-5*step
	})
}

// neighbours returns the median count of the five values on each side of the i-th.
func (t Tally) neighbours(i int) float64 {
	near := slices.Concat(t.Counts[max(i-5, 0):i], t.Counts[i+1:min(i+6, len(t.Counts))])
	slices.Sort(near)
	return near[(len(near)-1)/2]
}

// rowsForALimit is the number of rows of one sign that show a limit at 0.
const rowsForALimit = 20

// limits returns the bounds of the target, given the range of its values, censored ones included.
func (t Tally) limits(step, lowest, highest float64) (lower, upper *float64) {
	if lowest == highest {
		return &lowest, &highest
	}
	if t.Rows() >= rowsForALimit {
		if lowest >= 0 {
			lower = new(0.0)
		}
		if highest <= 0 {
			upper = new(0.0)
		}
		if lowest >= 0 && highest > 0.9 && highest <= 1 {
			upper = new(1.0)
		}
	}
	last := len(t.Values) - 1
	if last > 0 && t.Min() == lowest && t.stopsAt(0, 1, step) {
		lower = &lowest
	}
	if last > 0 && t.Max() == highest && t.stopsAt(last, last-1, step) {
		upper = &highest
	}
	return lower, upper
}

// stopsAt reports whether the values end too abruptly for chance: the counts
// near the end promise several values beyond it, and there are none.
func (t Tally) stopsAt(end, next int, step float64) bool {
	count := t.Counts[end]
	promised := count * min(1, count/t.Counts[next])
	adjacent := math.Abs(t.Values[end]-t.Values[next]) < 1.5*step
	return promised >= 8 && (adjacent || count >= 3*t.neighbours(end))
}

// masses returns the few values that are far commoner than their neighbours, or
// the common values of a target that has only a few and leaves most of its grid empty.
func (t Tally) masses(step float64) []float64 {
	const most = 10
	rows := t.Rows()
	few := len(t.Values) <= most
	scattered := few && t.Max()-t.Min() > 2*step*float64(len(t.Values))
	var peaks []int
	for i, count := range t.Counts {
		share := 0.03
		if t.Values[i] == 0 {
			share = 0.005
		}
		if count >= 8 && (scattered || !few && count >= share*rows && count >= 5*t.neighbours(i)) {
			peaks = append(peaks, i)
		}
	}
	slices.SortStableFunc(peaks, func(a, b int) int { return cmp.Compare(t.Counts[b], t.Counts[a]) })
	var masses []float64
	for _, i := range peaks[:min(len(peaks), most)] {
		masses = append(masses, t.Values[i])
	}
	slices.Sort(masses)
	return masses
}

// resolution returns a small gap between values if many of them are tied, and else 0.
func (t Tally) resolution(masses []float64) float64 {
	var tied float64
	for i := 1; i < len(t.Values)-1; i++ {
		if !slices.Contains(masses, t.Values[i]) {
			tied += t.repeats(i)
		}
	}
	if 10*tied < t.Rows() || len(t.Values) < 2 {
		return 0
	}
	gaps := t.gaps()
	return gaps[len(gaps)/4]
}
