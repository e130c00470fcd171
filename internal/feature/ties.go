package feature

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// ties holds a target's distinct values in order, and how often each occurs.
// The rules that it finds are in docs/fitting.md.
type ties struct {
	values []float64
	counts []int
	rows   int
}

func tally(sorted []float64) ties {
	t := ties{rows: len(sorted)}
	for i, y := range sorted {
		if i == 0 || y != sorted[i-1] {
			t.values, t.counts = append(t.values, y), append(t.counts, 0)
		}
		t.counts[len(t.counts)-1]++
	}
	return t
}

func (t ties) gaps() []float64 {
	gaps := make([]float64, max(len(t.values)-1, 0))
	for i := range gaps {
		gaps[i] = t.values[i+1] - t.values[i]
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

// grid returns the widest spacing on which all the values lie, or 0.
func (t ties) grid() (step, start float64) {
	if len(t.values) >= 2 && t.rows-len(t.values) >= enough {
		// Few values fit some fine grid by chance, so they get few tries.
		smallest := t.gaps()[0]
		for parts := range min(2*len(t.values)-3, 10) {
			if step := t.refine(smallest / float64(parts+1)); step > 0 {
				return step, origin(t.values[0], step)
			}
		}
	}
	const exactUpTo = 1 << 40 // far below the size at which every float64 is whole
	if len(t.values) >= 2 && !slices.ContainsFunc(t.values, func(y float64) bool { return y != math.Round(y) || math.Abs(y) > exactUpTo }) {
		return 1, 0
	}
	return 0, 0
}

// refine sharpens a rough step against ever longer distances. It returns the
// shortest decimal or fraction that holds every value, or 0 if there is none.
func (t ties) refine(step float64) float64 {
	span := t.values[len(t.values)-1] - t.values[0]
	if span > 1e9*step {
		return 0
	}
	for _, y := range t.values[1:] {
		step = (y - t.values[0]) / math.Round((y-t.values[0])/step)
	}
	for digits := range 16 {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(step, 'e', digits, 64), 64)
		if parts := math.Round(1 / step); digits == 3 && parts > 1 && math.Abs(parts*step-1) < 1e-6 {
			short = 1 / parts // such as sixtieths, which no short decimal is
		}
		start := origin(t.values[0], short)
		// A few values lie near some grid by chance, so they have to lie on it.
		if !slices.ContainsFunc(t.values, func(y float64) bool {
			return offGrid(y-start, short) || len(t.values) < 20 && math.Abs(math.Remainder(y-start, short)) > 1e-5*short
		}) {
			return short
		}
	}
	return 0
}

// neighbours returns the median count of the five values on each side of the i-th.
func (t ties) neighbours(i int) int {
	near := slices.Concat(t.counts[max(i-5, 0):i], t.counts[i+1:min(i+6, len(t.counts))])
	slices.Sort(near)
	return near[(len(near)-1)/2]
}

// limits returns the bounds of the target, given the range of its values, censored ones included.
func (t ties) limits(step, lowest, highest float64) (lower, upper *float64) {
	last := len(t.values) - 1
	if lowest == highest {
		return &lowest, &highest
	}
	if t.rows >= 20 {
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
	if last > 0 && t.values[0] == lowest && t.stopsAt(0, 1, step) {
		lower = &lowest
	}
	if last > 0 && t.values[last] == highest && t.stopsAt(last, last-1, step) {
		upper = &highest
	}
	return lower, upper
}

// stopsAt reports whether the values end too abruptly for chance: the counts
// near the end promise several values beyond it, and there are none.
func (t ties) stopsAt(end, next int, step float64) bool {
	count := float64(t.counts[end])
	promised := count * min(1, count/float64(t.counts[next]))
	adjacent := math.Abs(t.values[end]-t.values[next]) < 1.5*step
	return promised >= 8 && (adjacent || t.counts[end] >= 3*t.neighbours(end))
}

// masses returns the few values that are far commoner than their neighbours, or
// the common values of a target that has only a few and leaves most of its grid empty.
func (t ties) masses(step float64) []float64 {
	const most = 10
	var peaks []int
	few := len(t.values) <= most
	scattered := few && t.values[len(t.values)-1]-t.values[0] > 2*step*float64(len(t.values))
	for i, count := range t.counts {
		share := 0.03
		if t.values[i] == 0 {
			share = 0.005
		}
		if count >= 8 && (scattered || !few && float64(count) >= share*float64(t.rows) && count >= 5*t.neighbours(i)) {
			peaks = append(peaks, i)
		}
	}
	slices.SortStableFunc(peaks, func(a, b int) int { return cmp.Compare(t.counts[b], t.counts[a]) })
	var masses []float64
	for _, i := range peaks[:min(len(peaks), most)] {
		masses = append(masses, t.values[i])
	}
	slices.Sort(masses)
	return masses
}

// resolution returns a small gap between values if many of them are tied, and else 0.
func (t ties) resolution(masses []float64) float64 {
	tied := 0
	for i, count := range t.counts {
		if i > 0 && i < len(t.counts)-1 && !slices.Contains(masses, t.values[i]) {
			tied += count - 1
		}
	}
	if 10*tied < t.rows || len(t.values) < 2 {
		return 0
	}
	return quantile(t.gaps(), 0.25)
}

// Fences returns the bounds beyond which a value is a stray: one of the very few
// that lie over ten times as far from the median as any of the rest. A heavy tail
// has no such gap. Both are infinite if there are no strays.
func Fences(values []float64) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	sorted := sortedKnown(values)
	distinct := slices.Compact(slices.Clone(sorted))
	if len(distinct) < 30 {
		return low, high
	}
	median, distances := quantile(distinct, 0.5), make([]float64, len(sorted))
	for i, y := range sorted {
		distances[i] = -math.Abs(y - median)
	}
	slices.Sort(distances) // the furthest first
	for strays := min(2+len(sorted)/1000, 10); strays > 0; strays-- {
		if rest := -distances[strays]; -distances[strays-1] > 10*rest {
			return median - 1.5*rest, median + 1.5*rest
		}
	}
	return low, high
}
