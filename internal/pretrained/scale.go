package pretrained

import (
	"math"

	"github.com/mixden/mixden/dist"
)

// A scale maps a series' values to the latent variable, and holds the rules that its history never broke.
//
// Amounts are mapped by asinh(y / spread), which is the logarithm for all but values near 0. Running totals and
// series with negative values are only divided by the spread.
type scale struct {
	spread      float64
	logarithmic bool
	whole       bool    // every value is a whole number
	total       bool    // the series is a running total
	floor       float64 // no future value is lower; it may be -Inf

	tally
}

// A tally describes the values of a history, and the changes between them.
type tally struct {
	count, zeros, ties, falls float64
	lowest, highest, last     float64
	meanPositive              float64
	lowChange                 float64 // the mean size of a change, weighted toward those between small values
	fractional                bool
}

func newTally(values []float64) tally {
	t := tally{lowest: math.Inf(1), highest: math.Inf(-1)}
	var positives, weights float64
	for _, y := range values {
		if math.IsNaN(y) {
			continue
		}
		if t.count > 0 {
			t.ties += indicator(y == t.last)
			t.falls += indicator(y < t.last)
		}
		if min(y, t.last) > 1e-300 { // a smaller one's weight overflows
			weight := 1 / (y/2 + t.last/2)
			t.lowChange += weight * math.Abs(y-t.last)
			weights += weight
		}
		if y > 0 {
			positives++
			t.meanPositive += (y - t.meanPositive) / positives
		}
		t.count++
		t.zeros += indicator(y == 0)
		t.lowest = min(t.lowest, y)
		t.highest = max(t.highest, y)
		t.fractional = t.fractional || y != math.Floor(y)
		t.last = y
	}
	if weights > 0 {
		t.lowChange /= weights
	}
	return t
}

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// newScale chooses the scale of a history that has at least one value.
func newScale(values []float64) scale {
	// A series that rose this often, stood still at times and never fell is taken for a running total.
	const rises = 10
	s := scale{tally: newTally(values), floor: math.Inf(-1)}
	s.whole = !s.fractional && max(s.highest, -s.lowest) < 1e12
	s.total = s.falls == 0 && s.ties > 1 && s.count-1-s.ties >= rises
	s.spread = max(s.highest, -s.lowest)
	switch {
	case s.total:
		s.floor = s.last
	case s.lowest >= 0:
		s.floor = 0
		s.logarithmic = true
		s.spread = s.bend()
	}
	if s.spread == 0 {
		s.spread = 1
	}
	return s
}

// bend returns the value below which an amount's scale is nearer linear than logarithmic. It rises with the noise
// and with the share of zeros, since a logarithm would turn small values into outliers.
func (s *scale) bend() float64 {
	zeros := s.meanPositive * math.Sqrt(s.zeros/s.count)
	return max(s.lowest/4, s.lowChange/2, zeros, indicator(s.whole), s.highest*1e-12)
}

func (s *scale) latent(y float64) float64 {
	u := y / s.spread
	if !s.logarithmic {
		return u
	}
	if u < 1e-4 {
		return u // dist.Warp goes on along its tangent below 0
	}
	return math.Log(u + math.Sqrt(u*u+1)) // math.Asinh takes twice as long
}

// slope returns the derivative of the latent by the value, at a latent point.
func (s *scale) slope(z float64) float64 {
	if !s.logarithmic || z < 0 {
		return 1 / s.spread
	}
	return 1 / (s.spread * math.Cosh(min(z, 100)))
}

// cell returns the latent interval that a value stands for.
func (s *scale) cell(y float64) (low, high float64) {
	half := indicator(s.whole) / 2
	if y <= s.floor {
		return math.Inf(-1), s.latent(s.floor + half)
	}
	return s.latent(y - half), s.latent(y + half)
}

// transform returns the map from the latent variable back to values, for a step that may well reach the given latent.
func (s *scale) transform(likely float64) *dist.Transform {
	// Beyond this multiple of what is likely or was seen, the map is linear, so that no far tail can dominate a mean.
	const reach = 2
	t := &dist.Transform{Spread: s.spread, Step: indicator(s.whole)}
	if s.logarithmic {
		t.Warp = &dist.Warp{Gain: 1, High: reach * max(s.highest/s.spread, math.Sinh(min(likely, 60)), 1)}
	}
	if !math.IsInf(s.floor, 0) {
		t.Min = new(s.floor)
	}
	return t
}
