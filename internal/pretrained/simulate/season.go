package simulate

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// drawSeasons adds each season that the calendar suggests, or leaves it out.
func (s *Simulator) drawSeasons() {
	periods := s.cadence.seasons
	present := 0.85
	if s.cadence.styles == marketStyles {
		present = 0.45
	}
	for i, period := range periods {
		if !s.chance(present) {
			continue
		}
		size := min(s.size*s.logNormal(1.7, 1), 1.2)
		if s.chance(0.25) {
			size = s.logUniform(0.05, 0.8)
		}
		profile := s.drawShape(period)
		if i > 0 {
			size *= s.uniform(0.2, 0.8)
		}
		if i > 0 && period%periods[0] == 0 {
			profile = s.drawWeek(periods[0], period/periods[0])
		}
		s.addSeason(profile, size)
	}
	if s.cadence.perYear == daysInYear && s.chance(0.06) { // the days of the month, which no season declares
		s.addProfile(s.drawShape(30), daysInYear/12, s.size*s.logUniform(0.3, 2))
	}
}

// drawShape returns one cycle of mean 0 and sd 1: a blend of waves, a rough part, peaks and a plateau.
func (s *Simulator) drawShape(period int) []float64 {
	shape := make([]float64, period)
	decay := s.uniform(0.5, 2.5)
	for harmonic := 1; harmonic <= min(period/2, 5); harmonic++ {
		addWave(shape, harmonic, s.normal(0, math.Pow(float64(harmonic), -decay)), s.uniform(0, 2*math.Pi))
	}
	rough := s.logUniform(0.1, 2) * min(1, math.Sqrt(8/float64(period)))
	for phase := range shape {
		shape[phase] += s.normal(0, rough)
	}
	for s.chance(0.35) { // a peak or a holiday
		s.addRun(shape, int(s.logUniform(1, 1.5+float64(period)/20)), s.normal(0, 3))
	}
	if period > 4 && period != 12 && period < 300 && s.chance(0.4) { // a weekend, or opening hours
		s.addRun(shape, int(float64(period)*s.uniform(0.2, 0.5)), s.normal(0, 4))
	}
	return standardise(shape)
}

func addWave(shape []float64, harmonic int, amplitude, phase float64) {
	sin, cos := math.Sincos(2 * math.Pi * float64(harmonic) / float64(len(shape)))
	turn := complex(cos, sin)
	sin, cos = math.Sincos(phase)
	point := complex(amplitude*cos, amplitude*sin)
	for i := range shape {
		shape[i] += real(point)
		point *= turn
	}
}

// addRun adds size to a run of phases that starts anywhere.
func (s *Simulator) addRun(shape []float64, length int, size float64) {
	start := s.IntN(len(shape))
	for i := range length {
		shape[(start+i)%len(shape)] += size
	}
}

// drawWeek returns a cycle of several days, in which the last ones have a level and a shape of their own.
func (s *Simulator) drawWeek(steps, days int) []float64 {
	weekend := s.drawShape(steps)
	weekendLevel := s.normal(0, 1.5)
	week := make([]float64, 0, steps*days)
	for day := range days {
		level := s.normal(0, 0.3)
		for step := range steps {
			value := level + s.normal(0, 0.1)
			if day >= days*5/7 {
				value += weekendLevel + weekend[step]
			}
			week = append(week, value)
		}
	}
	return standardise(week)
}

func standardise(shape []float64) []float64 {
	mean, sd := stat.PopMeanStdDev(shape, nil)
	floats.AddConst(-mean, shape)
	floats.Scale(1/(sd+1e-12), shape)
	return shape
}

// addSeason repeats a profile, and may let it change.
func (s *Simulator) addSeason(profile []float64, size float64) {
	period := len(profile)
	length := float64(period)
	if period == 52 || period == 365 { // a year is no whole number of weeks or days
		length = s.cadence.perYear
		if !s.cadence.dated || math.Abs(length-float64(period)) > 1 {
			length = float64(period)
		}
	}
	s.addProfile(profile, length, size)
	if s.chance(0.6) {
		s.addProfileDrift(period, min(size, 2*s.size)*s.logUniform(0.04, 0.45))
	}
	if period >= 4 && period <= 52 && s.chance(0.12) {
		s.addMovingFeast(period, size*s.normal(0, 0.8))
	}
}

// addProfile repeats a profile every so many steps, with a size that may wander and trend.
func (s *Simulator) addProfile(profile []float64, length, size float64) {
	cycles := max(float64(s.past)/length, 4)
	wander := s.sometimes(0.5, s.logUniform(0.05, 0.5)/math.Sqrt(cycles*length))
	growth := s.sometimes(0.3, s.normal(0, 0.4)/(cycles*length))
	start := s.IntN(len(profile))
	stride := float64(len(profile)) / length
	strength := 1.0
	for t := range s.season {
		if wander != 0 || growth != 0 {
			strength = min(max(strength+s.normal(growth, wander), 0), 2.5)
		}
		s.season[t] += size * strength * profile[(start+int(float64(t)*stride))%len(profile)]
	}
}

// addProfileDrift lets each phase wander from cycle to cycle, with its neighbours or alone.
func (s *Simulator) addProfileDrift(period int, sd float64) {
	drift := make([]float64, period)
	together := s.sometimes(0.6, s.uniform(0, 1-2/float64(period)))
	innovation := sd * math.Sqrt(1-together*together)
	memory := 1 - s.sometimes(0.5, s.logUniform(0.02, 0.3))
	var change float64
	for t := range s.season {
		change = s.normal(together*change, innovation)
		drift[t%period] = memory*drift[t%period] + change
		s.season[t] += drift[t%period]
	}
}

// addMovingFeast adds an effect that falls on one of two neighbouring phases in each cycle, as Easter does.
func (s *Simulator) addMovingFeast(period int, size float64) {
	for t := s.IntN(period); t+1 < len(s.season); t += period {
		s.season[t+s.pick(1, 2)] += size
	}
}
