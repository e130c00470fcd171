package simulate

import "math"

// drawVolatility sets the factor on each step's shocks, whose logarithm is an autoregression.
func (s *Simulator) drawVolatility() {
	const hold = 3 // steps between changes, which saves most of the exponentials
	sd := s.sometimes(0.7, s.uniform(0.1, 0.55))
	memory := 1 - s.logUniform(0.02, 0.4)
	innovation := sd * math.Sqrt(1-memory*memory)
	logFactor := s.normal(0, sd)
	factor := 1.0
	for t := range s.volatility {
		if t%hold == 0 && sd > 0 {
			logFactor = s.normal(memory*logFactor, innovation)
			factor = math.Exp(logFactor)
		}
		s.volatility[t] = factor
	}
}

// drawTrendAndNoise divides the series' size among noise, shocks to the level and shocks to the slope.
func (s *Simulator) drawTrendAndNoise() {
	s.size = min(s.logNormal(0.075, 0.85), 0.8)
	if s.chance(0.06) {
		s.size *= s.logUniform(0.003, 0.3)
	}
	var noise, level, slope float64
	switch s.pick(s.cadence.styles[:]...) {
	case steady:
		noise = s.size
	case noisy:
		noise = s.size
		level = s.size * s.logUniform(0.03, 0.45)
	case mixed:
		noise = s.size * s.uniform(0.3, 0.8)
		level = s.size * s.uniform(0.25, 0.8) * s.calm()
	case walking:
		level = s.size * s.calm()
		noise = s.sometimes(0.4, level*s.uniform(0, 0.4))
	case smooth:
		s.size *= 0.3 * s.calm()
		slope = s.size * s.logUniform(0.1, 1)
		level = s.sometimes(0.6, s.size*s.Float64())
		noise = s.sometimes(0.5, s.size*s.Float64())
	}
	s.addLevel(level)
	s.addSlope(slope, level)
	s.addDrift(level)
	s.addNoise(noise)
	if s.chance(0.13) {
		s.addCycle()
	}
}

// calm returns a factor that keeps a level with many steps in a year from wandering too far in one.
func (s *Simulator) calm() float64 { return math.Pow(min(max(s.cadence.perYear, 1), 400), -0.22) }

// addLevel adds a random walk, whose steps may echo the one before and which may be drawn back to its start.
func (s *Simulator) addLevel(sd float64) {
	if sd == 0 {
		return
	}
	heavy := s.drawTails()
	echo := s.sometimes(0.4, s.uniform(0, 0.5))
	memory := 1 - s.sometimes(0.4, s.logUniform(0.01, 0.3))
	var level, change float64
	if memory < 1 {
		level = s.normal(0, sd/math.Sqrt(1-memory*memory))
	}
	for t := range s.trend {
		change = echo*change + sd*s.volatility[t]*s.shock(heavy)
		level = memory*level + change
		s.trend[t] += level
	}
}

// addSlope adds a damped trend: a slope that wanders around 0. Without shocks of its own, it follows the level's size.
func (s *Simulator) addSlope(sd, level float64) {
	memory := 1 - s.logUniform(0.015, 0.3)
	settled := 1 / math.Sqrt(1-memory*memory) // the slope's sd for shocks of sd 1
	if sd == 0 {
		sd = s.sometimes(0.45, level*s.logUniform(0.05, 0.6)/settled)
	}
	if sd == 0 {
		return
	}
	heavy := s.drawTails()
	slope := s.normal(0, sd*settled)
	var total float64
	for t := range s.trend {
		slope = memory*slope + sd*s.volatility[t]*s.shock(heavy)
		total += slope
		s.trend[t] += total
	}
}

// addDrift adds lasting growth or decline, which may fade, or change at a break.
func (s *Simulator) addDrift(level float64) {
	perYear := s.cadence.perYear
	var drift float64
	switch s.pick(28, 45, 17, 10) {
	case 0:
		return
	case 1: // as economies and businesses grow
		drift = s.normal(0.035, 0.04) / max(perYear, 1)
	case 2: // in proportion to the shocks
		drift = s.normal(0.15, 0.5) * max(level, s.size/math.Sqrt(float64(s.past)+10))
	case 3: // a launch or a collapse
		drift = s.sign(0.75) * min(s.logUniform(0.7, 6)/float64(s.past+5), 0.4)
	}
	fade := 1 - s.sometimes(0.35, s.logUniform(0.2, 2)/float64(s.past+10))
	breakRate := s.sometimes(0.35, s.logUniform(0.3, 2)/float64(s.past+10))
	nextBreak := s.wait(breakRate)
	spread := math.Abs(drift)
	var total float64
	for t := range s.trend {
		if t == nextBreak {
			drift = s.normal(0.4*drift, 0.7*spread)
			nextBreak += s.wait(breakRate)
		}
		drift *= fade
		total += drift
		s.trend[t] += total
	}
}

// addNoise adds an autoregression of order 1. Readings within a day follow each other more closely.
func (s *Simulator) addNoise(sd float64) {
	heavy := s.drawTails()
	memory := s.sometimes(0.5, s.uniform(-0.2, 0.8))
	if s.cadence.perYear > 2*daysInYear && s.chance(0.7) {
		memory = 1 - s.logUniform(0.02, 0.5)
	}
	innovation := sd * math.Sqrt(1-memory*memory)
	noise := s.normal(0, sd)
	for t := range s.noise {
		noise = memory*noise + innovation*s.volatility[t]*s.shock(heavy)
		s.noise[t] = noise
	}
}

// addCycle adds swings of no fixed length, as an autoregression of order 2.
func (s *Simulator) addCycle() {
	period := s.logUniform(4, max(float64(s.past)/2, 12))
	radius := math.Exp(-1 / (period * s.logUniform(0.25, 6)))
	first := 2 * radius * math.Cos(2*math.Pi/period)
	second := -radius * radius
	sd := min(s.size*s.logUniform(0.7, 15), 1.3)
	innovation := sd * math.Sqrt((1+second)*((1-second)*(1-second)-first*first)/(1-second))
	phase := s.uniform(0, 2*math.Pi)
	last := sd * math.Sqrt2 * math.Cos(phase)
	before := sd * math.Sqrt2 * math.Cos(phase-2*math.Pi/period)
	for t := range s.noise {
		next := s.normal(first*last+second*before, innovation)
		before = last
		last = next
		s.noise[t] += next
	}
}

// addEvents adds level shifts, outliers, dips that recover, and a first value that is out of line.
func (s *Simulator) addEvents() {
	steps := len(s.trend)
	if s.chance(0.17) {
		rate := s.logUniform(0.3, 2) / float64(s.past+20)
		for t := s.wait(rate); t < steps; t += s.wait(rate) {
			addDecaying(s.trend[t:], s.normal(0, s.size*s.logUniform(2, 10)), 1)
		}
	}
	if s.chance(0.02) { // a change of unit or of scope
		addDecaying(s.trend[s.past-int(s.logUniform(1, float64(s.past))):], s.sign(0.5)*s.logUniform(0.5, 7.5), 1)
	}
	if s.chance(0.25) {
		rate := s.logUniform(0.003, 0.05)
		size := min(s.size*s.logUniform(3, 15), 2)
		upward := s.uniform(-0.5, 1.5)
		memory := s.sometimes(0.35, s.uniform(0.2, 0.9))
		for t := s.wait(rate); t < steps; t += s.wait(rate) {
			addDecaying(s.noise[t:], s.sign(upward)*size*s.uniform(0.4, 1.3), memory)
		}
	}
	if s.chance(0.04) {
		s.noise[0] += s.normal(0, min(8*s.size, 1))
	}
}

// addDecaying adds size to the first value, and memory times as much to each next one.
func addDecaying(values []float64, size, memory float64) {
	for t := 0; t < len(values) && math.Abs(size) > 1e-6; t++ {
		values[t] += size
		size *= memory
	}
}
