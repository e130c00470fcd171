package series

import (
	"math"
	"slices"
)

// A break is a jump of the level by more than breakSize scales that has held for breakSteps,
// and goes where the series has never been or undoes such a jump. Any other is a change of regime.
const breakSize, breakSteps = 6, 6

// run filters a target's values. On finding a break it filters the steps since
// then again, less the jump, so that the slow means don't pull back to the old level.
// It also goes back for strays that have lasted, and for one that came too early to be known.
func (f *filter) run(values []float64) {
	f.first = slices.IndexFunc(values, func(y float64) bool { return !math.IsNaN(y) })
	if f.first < 0 {
		f.first = len(values)
	}
	f.states = make([]state, 0, len(values)-f.first)
	f.trusted = f.first + f.opening()
	early, median := f.earlyStray(values)
	shift := 0.0
	settled := f.first + max(20, f.periods[f.longest()])
	for f.len() < len(values) {
		if f.len() == early {
			f.add(median, shift)
			f.at(early).seen = false
			continue
		}
		f.add(values[f.len()], shift)
		if st := f.at(f.len() - 1).strays; st.run == breakSteps {
			f.trusted = f.len()
			f.rewind(st.since)
			continue
		}
		start := f.len() - breakSteps
		if start <= settled {
			continue
		}
		if jump := f.jump(start); jump != 0 {
			f.trusted = max(f.trusted, f.len())
			f.breaks = append(f.breaks, start)
			f.rewind(start)
			shift += jump
			settled = start + breakSteps - 1
		}
	}
}

// earlyStray returns the step of the stray in the opening, or -1, and the value to put in its place.
func (f *filter) earlyStray(values []float64) (step int, median float64) {
	if f.trusted > len(values) {
		return -1, 0
	}
	index, median := openingStray(values[f.first:f.trusted])
	if index < 0 {
		return -1, 0
	}
	f.mended = append(f.mended, span{f.first + index, f.trusted - 1})
	return f.first + index, median
}

// rewind drops the states from a step on.
func (f *filter) rewind(step int) {
	f.mended = append(f.mended, span{step, f.len() - 1})
	f.states = f.states[:step-f.first]
}

// jump returns the size of the break at a step, or 0 if there is none.
func (f *filter) jump(start int) float64 {
	before := f.at(start - 1)
	var distances [breakSteps]float64
	var sum float64
	novel := true
	for i := range distances {
		s := f.at(start + i)
		distances[i] = s.value - before.levels[1] - f.profile(start-1, i+1)
		if !s.seen || math.Abs(distances[i]) < breakSize*f.scale(before) {
			return 0
		}
		sum += distances[i]
		novel = novel && (s.value+s.shift < before.lowest || s.value+s.shift > before.highest)
	}
	mean := sum / breakSteps
	last := 0.0
	if n := len(f.breaks); n > 0 {
		last = before.shift - f.at(f.breaks[n-1]-1).shift
	}
	undoes := f.novel && math.Abs(mean+last) < math.Abs(mean)/3
	if slices.Max(distances[:])-slices.Min(distances[:]) > math.Abs(mean) || !novel && !undoes {
		return 0
	}
	f.novel = !undoes
	return mean
}
