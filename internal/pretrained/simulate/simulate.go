// Package simulate draws the series that the pretrained forecasting network learns from.
//
// It is the network's whole prior: what a history says about its future is decided here and nowhere else. A series is
// a trend, seasons and noise in logarithmic units (components.go, season.go), joined and then observed as an amount,
// a count, a share or a running total (observe.go). How likely each part is depends on the cadence (cadence.go).
package simulate

import (
	"math"
	"math/rand/v2"
)

// A Series is a history, what is known about its clock, and the values that followed.
type Series struct {
	History []float64 // oldest first, with NaN for a gap
	Future  []float64
	Seasons []int   // the lengths that the calendar suggests; the series need not show them
	PerYear float64 // steps in a year, or 0 if that is unknown
}

// A Simulator draws series. It reuses its memory, so it belongs to one goroutine.
type Simulator struct {
	random
	cadence cadence
	past    int // the number of steps in the history

	// size is the typical relative change from one step to the next. Each component is drawn in proportion to it.
	size float64

	// Each has a value for every step of the history and the future.
	volatility, trend, season, noise, values []float64
}

// New returns a Simulator whose series are a function of rng alone.
func New(rng *rand.Rand) *Simulator { return &Simulator{random: random{rng}} }

// Next draws a series, which is valid until the next call.
func (s *Simulator) Next() Series {
	s.drawCadence()
	s.drawVolatility()
	s.drawTrendAndNoise()
	s.drawSeasons()
	s.addEvents()
	s.observe()
	s.addGaps()
	series := Series{History: s.values[:s.past], Future: s.values[s.past:], Seasons: s.cadence.seasons}
	if s.cadence.dated && s.chance(0.9) {
		series.PerYear = s.cadence.perYear
	}
	return series
}

// resize gives every component the given number of zeros.
func (s *Simulator) resize(steps int) {
	for _, component := range []*[]float64{&s.volatility, &s.trend, &s.season, &s.noise, &s.values} {
		*component = append((*component)[:0], make([]float64, steps)...)
	}
}

// addGaps blanks scattered values, a run of values or one phase of a season. The first and last values stay.
func (s *Simulator) addGaps() {
	if s.past < 4 || !s.chance(0.1) {
		return
	}
	inner := s.values[1 : s.past-1]
	switch kind := s.Float64(); {
	case kind < 0.55:
		rate := s.logUniform(0.01, 0.6)
		for t := range inner {
			if s.chance(rate) {
				inner[t] = math.NaN()
			}
		}
	case kind < 0.9 || len(s.cadence.seasons) == 0:
		length := int(s.logUniform(1, float64(len(inner))))
		start := s.IntN(len(inner) - length + 1)
		for t := range length {
			inner[start+t] = math.NaN()
		}
	default:
		period := s.cadence.seasons[0]
		for t := s.IntN(period); t < len(inner); t += period {
			inner[t] = math.NaN()
		}
	}
}
