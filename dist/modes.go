package dist

import (
	"cmp"
	"math"
	"slices"
)

// Mode is a peak of a distribution.
type Mode struct {
	Value float64 `json:"value"`
	// Mass is the probability of the peak's basin: all values from which the density climbs to it.
	Mass float64 `json:"mass"`
}

// Mode returns the value of the heaviest of the Modes. A narrow peak with less mass may have a higher density.
func (m Mixture) Mode() float64 {
	modes := m.Modes()
	if len(modes) == 0 {
		return math.NaN()
	}
	return modes[0].Value
}

// Modes returns the distinct local maxima of Prob, heaviest first. Their masses sum to 1. On a grid they are the values
// that are more likely than their neighbours. Among continuous values, a limit or a point mass is always a maximum.
//
// Two maxima are distinct only if the density between them falls at least 20% below the lower one, and the lighter
// one's mass times that fall is at least 0.02. Otherwise they are one mode, so the ripples of an ensemble do not count.
func (m Mixture) Modes() []Mode {
	if m.onCircle() {
		return m.circularModes()
	}
	return m.modes(1)
}

// modes counts each mass so many times, as the turns of a periodic mixture need.
func (m Mixture) modes(times float64) []Mode {
	p := newProfile(m, 0)
	if p == nil {
		return nil
	}
	defer p.release()
	peaks := make([]peak, 0, usualPeaks)
	passes := make([]pass, 0, usualPeaks)
	var massBefore float64
	v, valley := p.vertices, 0
	for i := range v {
		if v[i].height < v[valley].height {
			valley = i
		}
		if !p.isPeak(i) {
			continue
		}
		if n := len(peaks); n > 0 {
			// The valley's own mass goes up the steeper side.
			boundary, top := m.latentInterval(v[valley].y, v[valley].y)
			if boundary < top && p.risesMoreBelow(valley) {
				boundary = top
			}
			mass := p.mixture.tail(boundary, lower)
			peaks[n-1].mass, massBefore = mass-massBefore, mass
			passes = append(passes, pass{n - 1, n, v[valley].height})
		}
		peaks = append(peaks, peak{index: i, height: v[i].height, mass: 1 - massBefore})
		valley = i
	}
	for i := range peaks {
		peaks[i].mass *= times
	}
	peaks = distinctPeaks(peaks, passes)
	if len(peaks) == 0 {
		return nil
	}
	modes := make([]Mode, len(peaks))
	for i, peak := range peaks {
		modes[i] = Mode{v[peak.index].y, peak.mass}
	}
	return modes
}

// usualPeaks is how many peaks there is room for on the stack.
const usualPeaks = 8

// peak is a local maximum, which its finder knows by index. Heights are log densities.
type peak struct {
	index        int
	height, mass float64
}

// pass is the lowest point on the way between two peaks.
type pass struct {
	from, to int
	height   float64
}

// distinctPeaks merges peaks across the passes that do not separate them, from the highest pass down, and returns
// those that are left, heaviest first, in the same array.
func distinctPeaks(peaks []peak, passes []pass) []peak {
	const (
		leastFall = 0.2
		// The mass times the fall is roughly the excess mass of Müller and Sawitzki: what lies above the pass.
		leastExcess = 0.02
	)
	owner := make([]int, 0, usualPeaks)
	for i := range peaks {
		owner = append(owner, i)
	}
	slices.SortStableFunc(passes, func(a, b pass) int { return cmp.Compare(b.height, a.height) })
	for _, pass := range passes {
		keep := owner[pass.from]
		drop := owner[pass.to]
		a, b := peaks[keep], peaks[drop]
		fall := -math.Expm1(pass.height - min(a.height, b.height))
		if keep == drop || fall >= leastFall && fall*min(a.mass, b.mass) >= leastExcess {
			continue
		}
		// On one hill the higher point is the top. A separate spike that is too light gives way however high it is.
		if fall < leastFall && b.height > a.height || fall >= leastFall && b.mass > a.mass {
			keep, drop = drop, keep
		}
		peaks[keep].mass += peaks[drop].mass
		for i := range owner {
			if owner[i] == drop {
				owner[i] = keep
			}
		}
	}
	distinct := peaks[:0]
	for i, p := range peaks {
		if owner[i] == i {
			p.mass = min(p.mass, 1)
			distinct = append(distinct, p)
		}
	}
	slices.SortStableFunc(distinct, func(a, b peak) int { return cmp.Compare(b.mass, a.mass) })
	return distinct
}
