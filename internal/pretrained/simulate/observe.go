package simulate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// observe joins the components into the values that a file would hold.
func (s *Simulator) observe() {
	floats.AddConst(-s.trend[s.past-1], s.trend)
	switch {
	case s.chance(s.cadence.counts):
		s.joinAsAmounts()
		s.count()
	case s.chance(0.09):
		s.joinAsSigned()
	case s.chance(0.06):
		s.joinAsShares()
		return
	default:
		s.joinAsAmounts()
		s.measure()
	}
	const total, held, capped = 0.035, 0.012, 0.012
	switch {
	case s.chance(total):
		s.accumulate()
	case s.chance(held):
		s.holdBetweenChanges()
	case s.chance(capped):
		s.capAtCapacity()
	}
}

// exp cannot overflow, however far a long horizon takes a trend.
func exp(x float64) float64 { return math.Exp(min(max(x, -30), 30)) }

// joinAsAmounts makes values that are never negative. The trend compounds, is linear, or lies between the two. The
// seasons and the noise are factors on it, or less often are added to it.
func (s *Simulator) joinAsAmounts() {
	lowest := slices.Min(s.trend[:s.past])
	switch s.pick(62, 24, 14) {
	case 0:
		for t, x := range s.trend {
			s.values[t] = exp(x)
		}
	case 1:
		for t, x := range s.trend {
			s.values[t] = max(1+x-lowest, 0)
		}
	case 2:
		for t, x := range s.trend {
			root := max(1+(x-lowest)/2, 0)
			s.values[t] = root * root
		}
	}
	if s.chance(0.8) {
		for t := range s.values {
			s.values[t] *= exp(s.season[t] + s.noise[t])
		}
		return
	}
	typical := math.Sqrt(slices.Min(s.values[:s.past]) * stat.Mean(s.values[:s.past], nil))
	for t := range s.values {
		s.values[t] = max(s.values[t]+typical*(s.season[t]+s.noise[t]), 0)
	}
}

// joinAsSigned makes values that can have either sign, such as profits or temperatures.
func (s *Simulator) joinAsSigned() {
	floats.AddTo(s.values, s.trend, s.season)
	floats.Add(s.values, s.noise)
	mean, sd := stat.PopMeanStdDev(s.values[:s.past], nil)
	floats.AddConst(s.normal(0.5, 1.2)*(sd+s.size)-mean, s.values)
	floats.Scale(s.logUniform(1, 1e4), s.values)
}

// joinAsShares makes values that saturate: at 1, at 100, or at a ceiling that the history alone must show.
func (s *Simulator) joinAsShares() {
	ceiling := []float64{1, 100, s.logUniform(1, 1e6)}[s.pick(2, 4, 4)]
	last := s.normal(0.5, 2)
	rise := s.sometimes(0.65, s.sign(0.85)*s.logUniform(1, 9)/float64(s.past+3))
	gain := s.uniform(1, 2.5)
	for t := range s.values {
		logit := last + rise*float64(t-s.past) + gain*(s.trend[t]+s.season[t]+s.noise[t])
		s.values[t] = ceiling / (1 + exp(-logit))
	}
}

// measure gives amounts a unit. Some are rounded, some start late, and some are 0 on one phase of their season.
func (s *Simulator) measure() {
	floats.Scale(s.logUniform(1, 1e6), s.values)
	if s.chance(0.3) {
		for t, y := range s.values {
			s.values[t] = math.Round(y)
		}
	}
	if s.chance(0.025) { // 0 below a threshold, like sunshine or rain
		threshold := s.values[s.IntN(s.past)]
		for t, y := range s.values {
			s.values[t] = max(y-threshold, 0)
		}
	}
	s.addZeros()
}

// count draws counts around the values: plain, overdispersed, or intermittent with orders of any size.
func (s *Simulator) count() {
	recent := stat.Mean(s.values[s.past/2:s.past], nil) + 1e-9
	floats.Scale(s.logUniform(0.15, 150)/recent, s.values)
	if s.chance(0.3) {
		s.makeIntermittent()
		return
	}
	shape := s.sometimes(0.4, s.logUniform(1, 30))
	for t, mean := range s.values {
		if shape > 0 {
			mean *= s.gamma(shape)
		}
		s.values[t] = s.poisson(mean)
	}
	s.addZeros()
}

func (s *Simulator) makeIntermittent() {
	recent := stat.Mean(s.values[s.past/2:s.past], nil) + 1e-9
	rate := s.logUniform(0.03, 1.2)
	order := s.logUniform(0.5, 200)
	shape := s.logUniform(0.8, 8)
	whole := s.chance(0.7)
	for t, mean := range s.values {
		s.values[t] = 0
		if s.ExpFloat64() < rate*mean/recent {
			s.values[t] = order * s.gamma(shape)
		}
		if whole {
			s.values[t] = math.Ceil(s.values[t])
		}
	}
}

// addZeros adds the zeros of a shut day, of the time before a launch, of outages, or of the time after an end.
func (s *Simulator) addZeros() {
	seasons := s.cadence.seasons
	switch {
	case len(seasons) > 0 && s.chance(0.03):
		period := seasons[0]
		start := s.IntN(period)
		shut := max(int(float64(period)*s.uniform(0, 0.5)), 1)
		for t := range s.values {
			if (t+start)%period < shut {
				s.values[t] = 0
			}
		}
	case s.chance(0.015):
		clear(s.values[:s.IntN(s.past)])
	case s.chance(0.025):
		rate := s.logUniform(0.003, 0.04)
		longest := s.logUniform(1, 10)
		for t := s.wait(rate); t < len(s.values); t += s.wait(rate) {
			clear(s.values[t:min(t+1+int(longest*s.Float64()), len(s.values))])
		}
	case s.chance(0.005):
		clear(s.values[s.IntN(len(s.values)):])
	}
}

// accumulate turns the values into their running total. Some steps may add nothing.
func (s *Simulator) accumulate() {
	idle := s.sometimes(0.55, s.uniform(0, 0.9))
	shape := s.sometimes(0.5, s.logUniform(0.7, 5))
	total := s.sometimes(0.6, math.Round(math.Abs(s.values[0])*s.logUniform(1, 1000)))
	for t, y := range s.values {
		if shape > 0 && y != math.Round(y) {
			y *= s.gamma(shape)
		}
		if !s.chance(idle) {
			total += y
		}
		s.values[t] = total
	}
}

// holdBetweenChanges repeats each value for a while, as a list price or an interest rate does.
func (s *Simulator) holdBetweenChanges() {
	rate := s.logUniform(0.01, 0.5)
	for t := 1; t < len(s.values); t++ {
		if !s.chance(rate) {
			s.values[t] = s.values[t-1]
		}
	}
}

// capAtCapacity cuts the values off at one of the higher ones.
func (s *Simulator) capAtCapacity() {
	capacity := max(s.values[s.IntN(s.past)], s.values[s.IntN(s.past)])
	for t, y := range s.values {
		s.values[t] = min(y, capacity)
	}
}
