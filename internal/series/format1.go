package series

import (
	"math"
	"slices"
)

// This file serves forecasters of format 1, which judge their limits and draw their paths in their own way.

// Heading returns the level that some values reach by the end of the horizon, if they are moving steadily one way and
// aren't slowing down, and otherwise NaN. They are in their own units, since a logarithm hides slowing.
func (d *Design) Heading(values []float64) float64 {
	const (
		agreeing = 0.9 // the share of the changes that must go one way
		unslowed = 0.8 // the least ratio of the latest stretch's change to that of the one before
	)
	// The last three stretches are compared. A decay that keeps its pace over two can't reach its floor in one more.
	width := min(max(d.Horizon, 12), len(values)/3)
	for _, season := range d.Seasons {
		if whole := (width + season - 1) / season * season; 3*whole <= len(values) {
			width = whole
		}
	}
	var levels, changes, counts [2]float64 // the latest stretch first
	var rises float64
	for back := range 2 * width {
		step := len(values) - 1 - back
		rise := values[step] - values[step-width]
		if math.IsNaN(rise) {
			continue
		}
		levels[back/width] += values[step]
		changes[back/width] += rise
		counts[back/width]++
		if rise != 0 {
			rises += math.Copysign(1, rise)
		}
	}
	latest := changes[0] / counts[0]
	earlier := changes[1] / counts[1]
	steady := math.Abs(rises) >= (2*agreeing-1)*(counts[0]+counts[1]) && latest/earlier >= unslowed
	if min(counts[0], counts[1]) < 3 || !steady {
		return math.NaN()
	}
	return levels[0]/counts[0] + latest*(float64(width-1)/2+float64(d.Horizon))/float64(width)
}

// Fork returns a track that goes on from the end of t, with room for so many steps, and leaves t as it is.
func (t *Track) Fork(steps int) *Track {
	fork := &Track{t.Series, slices.Clone(t.filters)}
	for i := range fork.filters {
		f := &fork.filters[i]
		f.shared = f.states
		f.states = make([]state, 0, steps)
	}
	return fork
}

// Add gives a fork one more value of a target.
func (t *Track) Add(target int, y float64) {
	const lastingRun = 100 // so long that its level is all but certain
	f := &t.filters[target]
	last := *f.at(f.len() - 1)
	f.add(y, last.shift)
	// A path that keeps to the strays' level has drawn the outcome in which it lasts.
	if strays := &f.at(f.len() - 1).strays; last.strays.run > 0 && strays.run > 0 {
		strays.run = lastingRun
	}
}
