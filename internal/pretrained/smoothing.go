package pretrained

import "math"

// levelGains are the shares of each error by which a smoother moves its level.
var levelGains = [...]float64{1, 0.7, 0.45, 0.25, 0.12, 0.05, 0.01}

// trends are the kinds of slope that a smoother can have.
var trends = [...]struct {
	drifts  bool    // it starts with the history's mean slope
	gain    float64 // the share of each move of the level that is added to the slope
	damping float64
	penalty float64 // in nats, for what it estimates
}{
	{damping: 1},
	{drifts: true, damping: 1, penalty: 1.2},
	{drifts: true, gain: 0.1, damping: 0.98, penalty: 2},
	{drifts: true, gain: 0.55, damping: 0.92, penalty: 2.5},
}

// A smoother is exponential smoothing with fixed gains.
type smoother struct {
	level, slope float64
	squares      float64 // its errors one step ahead, the older ones discounted
	weight       float64
}

// A smoothing is the average of a smoother for each trend and each level gain, weighted by their likelihoods.
type smoothing struct {
	smoothers [len(trends)][len(levelGains)]smoother
	// Each trend's smoothers together. Their weights sum to 1.
	byTrend [len(trends)]smoother

	level                float64
	variance             float64 // of the error one step ahead
	levelGain, slopeGain float64
	count                float64 // of the errors, discounted
	steps                float64
}

// fit runs every smoother through the values that were seen. No variance is taken to be below least.
func (s *smoothing) fit(values []float64, seen []bool, least float64) {
	const discount = 0.985
	*s = smoothing{steps: float64(len(values))}
	s.start(values)
	count := 1.0
	for t := 1; t < len(values); t++ {
		if !seen[t] {
			s.skip()
			continue
		}
		count++
		s.update(values[t], 1/count, discount)
		s.count = discount*s.count + 1
	}
	// A slope that was fitted to two or three values says nothing of the errors to come.
	slope := meanSlope(values)
	s.weigh(2*slope*slope/s.steps/s.steps + least*max(s.count, 1))
}

// start gives the smoothers their first level and slope. The slope from end to end suits a random walk, and the
// least-squares slope suits noise around a line.
func (s *smoothing) start(values []float64) {
	_, fitted := line(values)
	for i, trend := range trends {
		for j, gain := range levelGains {
			s.smoothers[i][j].level = values[0]
			if trend.drifts {
				s.smoothers[i][j].slope = gain*meanSlope(values) + (1-gain)*fitted
			}
		}
	}
}

func (s *smoothing) skip() {
	for i := range trends {
		for j := range levelGains {
			m := &s.smoothers[i][j]
			m.level += m.slope
			m.slope *= trends[i].damping
		}
	}
}

// update takes in one value. No gain is below leastGain, so that a level starts as a plain mean.
func (s *smoothing) update(value, leastGain, discount float64) {
	for j, gain := range &levelGains {
		if gain < leastGain {
			gain = leastGain
		}
		for i := range trends {
			m := &s.smoothers[i][j]
			miss := value - m.level - m.slope
			m.squares = discount*m.squares + miss*miss
			m.level += m.slope + gain*miss
			m.slope = trends[i].damping*m.slope + trends[i].gain*levelGains[j]*miss
		}
	}
}

// weigh sets the weights and the averages, after adding extra to each sum of squares.
func (s *smoothing) weigh(extra float64) {
	const temper = 0.7 // no smoother is the truth, so the likelihoods are trusted less than in full
	lowest := math.Inf(1)
	for i := range trends {
		for j := range levelGains {
			s.smoothers[i][j].squares += extra
			lowest = min(lowest, s.smoothers[i][j].squares)
		}
	}
	var total float64
	for i, trend := range trends {
		sum := &s.byTrend[i]
		for j, gain := range levelGains {
			m := &s.smoothers[i][j]
			m.weight = math.Exp(max(-temper*s.count/2*math.Log(m.squares/lowest), -200) - trend.penalty)
			sum.weight += m.weight
			sum.level += m.weight * m.level
			sum.slope += m.weight * m.slope
			s.variance += m.weight * m.squares
			s.levelGain += m.weight * gain
			s.slopeGain += m.weight * gain * trend.gain
		}
		sum.level /= sum.weight
		sum.slope /= sum.weight
		total += sum.weight
	}
	for i := range trends {
		s.byTrend[i].weight /= total
		s.level += s.byTrend[i].weight * s.byTrend[i].level
	}
	s.variance /= total * max(s.count, 1)
	s.levelGain /= total
	s.slopeGain /= total
}

// forecast returns each trend's forecast so many steps ahead, their mean, and roughly the variance of its error.
func (s *smoothing) forecast(ahead float64) (each [len(trends)]float64, mean, variance float64) {
	for i, trend := range trends {
		reach := ahead
		if trend.damping < 1 {
			reach = (1 - math.Exp(ahead*math.Log(trend.damping))) / (1 - trend.damping)
		}
		each[i] = s.byTrend[i].level + reach*s.byTrend[i].slope
		mean += s.byTrend[i].weight * each[i]
	}
	for i, forecast := range each {
		variance += s.byTrend[i].weight * (forecast - mean) * (forecast - mean)
	}
	fromLevel := s.levelGain * s.levelGain * (ahead - 1) * (1 + ahead/(s.steps+10))
	fromSlope := s.slopeGain * s.slopeGain * (ahead*ahead - 1) * min(ahead, 20) / 3
	return each, mean, variance + s.variance*(1+fromLevel+fromSlope)
}
