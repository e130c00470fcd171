package pretrained

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// inputLayout numbers the meaning of the network's inputs. Saved weights state the layout that they were trained on,
// so a change to any input, or to the summary behind it, needs a new number and must keep the old one working.
const inputLayout = 1

// A row collects the network's inputs. Each is free of the series' unit, and seldom beyond ±3.
type row []float32

func (r *row) add(x float64) { *r = append(*r, float32(x)) }

// addSquashed adds a number of standard deviations. It is kept nearly as it is up to 2, and grows as a root beyond.
func (r *row) addSquashed(x float64) {
	y := float32(x)
	if !(y*y < 1e4) {
		y = float32(math.Copysign(100, x))
	}
	*r = append(*r, y/float32(math.Sqrt(float64(1+0.4*float32(math.Abs(float64(y)))))))
}

// addLog adds the logarithm of a ratio, kept within ±7.
func (r *row) addLog(ratio, factor float64) {
	r.add(factor * math.Log(min(max(ratio, 1e-3), 1e3)))
}

func (r *row) addZeros(n int) {
	for range n {
		r.add(0)
	}
}

// inputs appends the inputs of one step.
func (s *summary) inputs(r row, g *guess) row {
	r = append(r, s.common...)
	ahead := float64(g.ahead)
	r.addLog(ahead/6, 0.7)
	r.add(1 / ahead)
	r.addLog(ahead/float64(len(s.values)), 0.5)
	r.addLog(g.unit/s.sd, 1)
	s.addTrendInputs(&r, g)
	s.addLimitInputs(&r, g)
	for i := range s.seasons {
		s.addSeasonInputs(&r, g, &s.seasons[i])
	}
	r.addZeros((maxSeasons - len(s.seasons)) * seasonInputs)
	return r
}

// lagEnds cuts the past into stretches, each of which is read as its mean. They are in steps back from the end.
var lagEnds = [...]int{1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 30, 38, 48, 64, 90, 130, recentSteps}

// slopeSpans are the numbers of latest steps over which slopes are measured.
var slopeSpans = [...]int{2, 4, 8, 16, 32, 64, recentSteps}

// trendInputs holds the latent values that each step reads in its own unit.
type trendInputs struct {
	levels []float64 // less the smoothed level
	slopes []float64

	mean, slope           float64 // the least-squares line through the cleaned values
	lowest, highest, mode float64 // of the latent values; mode is the mean of those above the floor
	plainMean             float64 // the latent of the values' mean
	valueSlope            float64 // in the values' own unit
	ceiling               float64 // the latent of 1 or 100, if no value is above it
}

func (s *summary) newTrendInputs() trendInputs {
	in := trendInputs{levels: s.trend.levels[:0], slopes: s.trend.slopes[:0]}
	n := len(s.adjusted)
	from := 0
	for _, to := range lagEnds {
		first := max(n-to, 0)
		last := max(n-from, 1) // a short history repeats its first value
		in.levels = append(in.levels, (s.sums[last]-s.sums[first])/float64(last-first))
		from = to
	}
	for _, m := range s.smoothing.smoothers[0] {
		in.levels = append(in.levels, m.level)
	}
	in.levels = append(in.levels, s.sums[n]/float64(n))
	floats.AddConst(-s.smoothing.level, in.levels)
	for _, span := range slopeSpans {
		_, slope := line(latest(s.cleaned, span+1))
		in.slopes = append(in.slopes, slope)
	}
	in.slopes = append(in.slopes, meanSlope(s.cleaned), meanSlope(s.adjusted))
	in.mean, in.slope = line(s.cleaned)
	in.lowest = s.scale.latent(s.scale.lowest)
	in.highest = s.scale.latent(s.scale.highest)
	in.mode = s.scale.latent(s.scale.meanPositive)
	in.plainMean = s.scale.latent(s.scale.meanPositive * (1 - s.scale.zeros/s.scale.count))
	in.valueSlope = meanSlope(s.cleaned)
	if s.scale.logarithmic {
		in.valueSlope = (math.Sinh(s.cleaned[n-1]) - math.Sinh(s.cleaned[0])) / float64(max(n-1, 1))
		in.valueSlope /= math.Cosh(s.smoothing.level)
	}
	in.ceiling = math.Inf(1)
	for _, ceiling := range []float64{100, 1} {
		if s.scale.logarithmic && s.scale.highest <= ceiling {
			in.ceiling = s.scale.latent(ceiling)
		}
	}
	return in
}

// addTrendInputs adds the past and the other forecasts of the adjusted series.
func (s *summary) addTrendInputs(r *row, g *guess) {
	per := 1 / g.unit
	ahead := float64(g.ahead)
	for _, level := range s.trend.levels {
		r.addSquashed(level * per)
	}
	for _, slope := range s.trend.slopes {
		r.addSquashed(slope * ahead * per / 2)
	}
	for _, forecast := range g.byTrend {
		r.addSquashed((forecast - g.trend) * per)
	}
	r.addSquashed((s.smoothing.level - g.trend) * per)
	onLine := s.trend.mean + s.trend.slope*(float64(len(s.cleaned)-1)/2+ahead)
	r.addSquashed((onLine - g.trend) * per)
	rise := s.trend.valueSlope * ahead // if the values themselves are on a line
	if s.scale.logarithmic {
		rise = math.Log(max(1+rise, 0.01))
	}
	r.addSquashed((s.smoothing.level + rise - g.trend) * per)
	mean, variance := s.autoregression.forecast(g.ahead)
	r.addSquashed((mean - g.trend) * per)
	r.addLog(variance*per*per, 0.5)
}

// addLimitInputs adds where the guess lies among the values seen and the limits on them.
func (s *summary) addLimitInputs(r *row, g *guess) {
	per := 1 / g.unit
	in := &s.trend
	for _, latent := range [...]float64{in.lowest, in.highest, in.mode, in.plainMean, s.latent[len(s.latent)-1]} {
		r.addSquashed((latent - g.center) * per / 2)
	}
	// A limit matters only while it is near, so these inputs fade to 0 with its distance.
	_, floor := s.scale.cell(s.scale.floor)
	r.add(nearness((g.center - floor) * per))
	r.add(nearness((in.ceiling - g.center) * per))
	r.addSquashed(indicator(s.scale.whole) * s.scale.slope(g.center) * per)
}

// nearness falls from 4 far past a limit, through 2 on it, to 0 far from it.
func nearness(distance float64) float64 {
	if distance > 1e6 {
		return 0
	}
	return 2 - 2*distance/math.Sqrt(9+distance*distance)
}

const (
	seasonalLags = 4
	seasonInputs = len(memories) + seasonalLags + 13
)

// addSeasonInputs adds other estimates of a season's effect on the step, and what happened at its phase before.
func (s *summary) addSeasonInputs(r *row, g *guess, season *season) {
	per := 1 / g.unit
	at := season.index(g.ahead)
	effect := season.effect[at]
	r.addSquashed(effect * per / 2)
	for _, means := range season.means {
		r.addSquashed((means[at] - effect) * per)
	}
	for lag := 1; lag <= seasonalLags; lag++ {
		r.addSquashed(season.surprise(at-lag*season.period, effect) * per)
	}
	before := at - season.period
	for _, side := range [...]int{-1, 1} {
		neighbour := season.effect[season.index(g.ahead+side)]
		r.addSquashed((neighbour - effect) * per / 2)
		r.addSquashed(season.surprise(before+side, neighbour) * per)
	}
	cycles := float64((g.ahead-1)/season.period + 1)
	r.addSquashed((s.latent[before] - g.center) * per) // the seasonal naive forecast
	r.addSquashed((s.latent[before] + cycles*s.cycleChange(season.period) - g.center) * per)
	r.addSquashed(season.effect[season.steps-1] * per / 2)
	r.add(math.Cos(2 * math.Pi * float64(g.ahead) / float64(season.period)))
	r.addLog(float64(g.ahead)/float64(season.period), 0.5)
	s.addPhaseInputs(r, season, before)
}

// surprise returns how far a detrended value lay from an effect, or 0 if there was none.
func (s *season) surprise(t int, effect float64) float64 {
	if t < 0 || t >= s.steps || math.IsNaN(s.detrended[t]) {
		return 0
	}
	return s.detrended[t] - effect
}

// cycleChange returns the mean change from one cycle to the next, over the latest few steps.
func (s *summary) cycleChange(period int) float64 {
	n := len(s.latent)
	pairs := min(n-period, 4)
	var sum float64
	for t := n - pairs; t < n; t++ {
		sum += s.latent[t] - s.latent[t-period]
	}
	return sum / float64(max(pairs, 1))
}

// addPhaseInputs adds how often the phase of step t was seen, how often it was 0, and how noisy it was.
func (s *summary) addPhaseInputs(r *row, season *season, t int) {
	const cycles = 12
	var count, zeros, squares float64
	for ; t >= 0 && count < cycles; t -= season.period {
		if s.seen[t] {
			surprise := season.surprise(t, season.effect[t])
			squares += surprise * surprise
			zeros += indicator(s.values[t] == 0)
			count++
		}
	}
	typical := season.error + 0.01*s.sd*s.sd
	r.add(2 / (1 + count))
	r.add(2 * zeros / (count + 0.5))
	r.addLog((squares/typical+1)/(count+1), 1)
}

// commonInputs appends the inputs that describe the whole history.
func (s *summary) commonInputs(r row) row {
	s.addKindInputs(&r)
	s.addFitInputs(&r)
	s.addChangeInputs(&r)
	for i := range s.seasons {
		season := &s.seasons[i]
		variance := s.sd * s.sd
		r.add(1)
		r.addLog(float64(season.period)/12, 0.7)
		r.addLog(float64(season.steps)/float64(3*season.period), 1)
		r.add(2*season.shrinkage - 1)
		r.addLog(season.variance/variance, 0.3)
		r.addLog(season.error/variance, 0.7)
		r.add(math.Log1p(float64(season.width)))
		for _, squares := range season.errors {
			r.addLog((squares+1e-3*variance)/(season.error+1e-3*variance), 5)
		}
	}
	r.addZeros((maxSeasons - len(s.seasons)) * (7 + len(memories)))
	return r
}

// addKindInputs adds what kind of series it is: its clock, length, scale, zeros and gaps.
func (s *summary) addKindInputs(r *row) {
	k := &s.scale
	dated := indicator(s.perYear > 0)
	r.add(dated)
	r.addLog(s.perYear/30, dated*0.4)
	r.add(dated * min(1/max(s.perYear, 1e-9), 1))
	r.add(indicator(s.unfinished > 0))
	r.add(s.unfinished)
	r.addLog(float64(len(s.values))/40, 0.8)
	r.add(3 / k.count)
	r.addLog(s.sd/0.03, 0.6)
	r.add(indicator(k.logarithmic))
	r.add(indicator(k.logarithmic) * min(math.Abs(s.smoothing.level), 6) / 2)
	r.add(indicator(k.whole))
	r.add(indicator(k.total))
	r.add(indicator(k.lowest == k.highest))
	r.add(2 * k.zeros / k.count)
	r.add(2 * k.ties / k.count)
	r.add(4*(k.falls+0.5)/(k.count-k.ties) - 2)
	r.add(indicator(k.falls == 0))
	recent := newTally(latest(s.values, 24))
	r.add(2 * recent.zeros / recent.count)
	r.add(2 * recent.ties / recent.count)
	repeats := 0
	for t := len(s.values) - 2; t >= 0 && s.values[t] == k.last; t-- {
		repeats++
	}
	r.add(math.Log1p(float64(repeats)))
	r.add(indicator(k.last == 0))
	for _, steps := range [...]int{3, 16, recentSteps} {
		r.add(2 - 2*s.seenShare(steps))
	}
}

// addFitInputs adds how well each smoother and the autoregression have done.
func (s *summary) addFitInputs(r *row) {
	m := &s.smoothing
	squares := m.variance * max(m.count, 1)
	for i := range trends {
		for _, smoother := range m.smoothers[i] {
			r.addSquashed(math.Sqrt(m.count) * math.Log(smoother.squares/squares) / 2)
		}
		r.add(2 * m.byTrend[i].weight)
	}
	r.add(3*m.levelGain - 1.5)
	r.add(5 * m.slopeGain)
	r.addLog(m.variance/(s.sd*s.sd), 2)
	r.addLog(s.autoregression.variance/m.variance, 2)
	for _, reflection := range s.autoregression.reflections[:4] {
		r.add(2 * reflection)
	}
}

// addChangeInputs adds the latest changes, and the size, shape and persistence of them all.
func (s *summary) addChangeInputs(r *row) {
	const lags = 6
	raw := changes(&s.memory, s.adjusted)
	recent := slices.Clone(latest(raw, lags))
	r.addZeros(lags - len(recent))
	for _, change := range recent {
		r.addSquashed(change / s.sd)
	}
	cleaned := changes(&s.memory, s.cleaned)
	variance := meanSquare(cleaned) + 0.01*s.sd*s.sd
	r.addLog(variance/(s.sd*s.sd), 1)
	for _, steps := range [...]int{4, 12, 36, 100} {
		r.addLog(meanSquare(latest(cleaned, steps))/variance+0.02, 1)
	}
	var absolute, cubes float64
	for _, change := range raw {
		absolute += math.Abs(change)
		cubes += change * change * change
	}
	count := float64(max(len(raw), 1))
	rawVariance := meanSquare(raw) + 0.01*s.sd*s.sd
	r.addLog(rawVariance/variance, 1)
	r.add(5*absolute/count/math.Sqrt(rawVariance) - 3.5)
	r.addSquashed(cubes / count / (rawVariance * math.Sqrt(rawVariance)))
	s.addVariogram(r, variance)
}

// addVariogram adds how the variance of a change grows with its span: not at all for noise, in proportion for a walk.
func (s *summary) addVariogram(r *row, variance float64) {
	slope := meanSlope(s.cleaned)
	for _, span := range [...]int{2, 3, 5, 8, 14, 28, 56} {
		pairs := len(s.cleaned) - span
		if pairs <= span/2 {
			r.add(0)
			continue
		}
		var squares float64
		for t, later := range s.cleaned[span:] {
			change := later - s.cleaned[t] - slope*float64(span)
			squares += change * change
		}
		r.addLog(squares/float64(pairs)/variance+0.02, 2/math.Log(float64(2*span)))
	}
}
