package classical

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Decomposition is a series split into its seasons and the rest, all on one scale.
type Decomposition struct {
	// Adjusted is the series less its seasons.
	Adjusted []float64
	// Ahead is the seasons' part of each step after the series.
	Ahead []float64
	// Variance is what the errors of the seasons add to a forecast's.
	Variance float64
	// Borrowed is set if the series has under two cycles of a season that its panel showed.
	Borrowed bool

	scale Scale
	start int
	level float64     // the mean of the latest values
	own   [][]float64 // [season][phase]: the series' own profile, unshrunk, or nil
}

// Decompose takes the seasons out of trimmed values on a scale, one after another. The first value is at the position
// start, which sets its phases. Each profile is shrunk toward the panel's, or else toward none, as far as it may be
// noise.
func Decompose(values []float64, scale Scale, start int, seasons []Season, horizon int) *Decomposition {
	d := &Decomposition{Adjusted: slices.Clone(values), Ahead: make([]float64, horizon), scale: scale, start: start}
	longest := 1
	for _, season := range seasons {
		longest = max(longest, season.Period)
	}
	d.level = stat.Mean(Seen(latest(values, max(2*longest, 24))), nil)
	for _, season := range seasons {
		d.remove(season)
	}
	return d
}

// phase returns the phase of a step in a period.
func (d *Decomposition) phase(step, period int) int { return ((d.start+step)%period + period) % period }

// remove takes one season out.
func (d *Decomposition) remove(season Season) {
	period := season.Period
	shared, doubt := season.profile(d.scale, d.level)
	d.Borrowed = d.Borrowed || shared != nil && len(d.Adjusted) < 2*period
	if len(d.Adjusted) < period+max(3, period/4) {
		d.own = append(d.own, nil)
		d.subtractProfile(shared, 1)
		d.Variance += doubt
		return
	}
	swings := detrended(d.Adjusted, period)
	own := d.phaseMeans(swings, period)
	d.own = append(d.own, own)
	if shared != nil {
		loading := loadingOn(shared, own, len(swings)/period)
		d.subtractProfile(shared, loading)
		for t := range swings {
			swings[t] -= loading * shared[d.phase(t, period)]
		}
	}
	// A long season's broad shape is known far better than its single phases, so each is shrunk by itself.
	if width := period / 12; width > 2 {
		broad := MovingMean(swings, width)
		floats.Sub(swings, broad)
		d.subtractOwn(broad, period, width)
	}
	d.subtractOwn(swings, period, 1)
}

// subtractProfile takes out a multiple of a profile, which may be nil.
func (d *Decomposition) subtractProfile(profile []float64, times float64) {
	if profile == nil {
		return
	}
	for t := range d.Adjusted {
		d.Adjusted[t] -= times * profile[d.phase(t, len(profile))]
	}
	for h := range d.Ahead {
		d.Ahead[h] += times * profile[d.phase(len(d.Adjusted)+h, len(profile))]
	}
}

// detrended returns the values less their mean over a cycle. Near either end, that mean goes on at the slope that the
// changes over a cycle have there.
func detrended(values []float64, period int) []float64 {
	filled := interpolated(values)
	trend := MovingMean(filled, period)
	n := len(values)
	half := period / 2
	pairs := min(period, n-period)
	var first, last float64
	for i := range pairs {
		first += (filled[i+period] - filled[i]) / float64(pairs*period)
		last += (filled[n-1-i] - filled[n-1-i-period]) / float64(pairs*period)
	}
	for i := 1; i <= half; i++ {
		trend[half-i] = trend[half] - first*float64(i)
		trend[n-1-half+i] = trend[n-1-half] + last*float64(i)
	}
	return floats.SubTo(trend, values, trend)
}

// phaseMeans returns the mean of each phase, with a memory of a few cycles.
func (d *Decomposition) phaseMeans(swings []float64, period int) []float64 {
	means := make([]float64, period)
	for t, mean := range follow(swings, period, 0.15).means[len(swings)-period:] {
		means[d.phase(len(swings)-period+t, period)] = mean
	}
	return means
}

// loadingOn returns the multiple of a shared profile that is nearest to a series' own, drawn toward 1.
func loadingOn(shared, own []float64, cycles int) float64 {
	const priorVariance = 0.25
	size := floats.Dot(shared, shared)
	if size == 0 {
		return 0
	}
	loading := floats.Dot(shared, own) / size
	noise := max(floats.Dot(own, own)-loading*loading*size, 0) / float64(max(len(own)-2, 1)) / size
	if cycles > 3 {
		noise /= 2 // much of what is left is then the series' own shape
	}
	return 1 + (loading-1)*priorVariance/(priorVariance+noise)
}

// A following is a running mean of each phase.
type following struct {
	means []float64 // after each step
	gain  float64
	// misses counts the values that had an earlier one in their phase, and squares adds up their squared errors.
	misses, squares float64
	noise           float64 // the variance of a value around its phase's true mean
}

// follow runs a mean through each phase. It is a plain mean until that would move by less than the gain.
func follow(swings []float64, period int, gain float64) following {
	f := following{means: make([]float64, len(swings)), gain: gain}
	for phase := range period {
		var mean, count float64
		for t := phase; t < len(swings); t += period {
			if miss := swings[t] - mean; !math.IsNaN(miss) {
				if count > 0 {
					f.misses++
					f.squares += miss * miss
					f.noise += miss * miss / (1 + max(1/count, gain/(2-gain)))
				}
				count++
				mean += miss * max(1/count, gain)
			}
			f.means[t] = mean
		}
	}
	f.noise /= max(f.misses, 1)
	return f
}

// subtractOwn takes out the profile that some swings show, which may change over the years. Neighbours within width
// steps share their errors.
func (d *Decomposition) subtractOwn(swings []float64, period, width int) {
	best := follow(swings, period, 0.05)
	for _, gain := range []float64{0.15, 0.3, 0.5} {
		if f := follow(swings, period, gain); f.squares < best.squares {
			best = f
		}
	}
	n := len(swings)
	last := best.means[n-period:]
	cycles := min(float64(n)/float64(period), (2-best.gain)/best.gain)
	signal := floats.Dot(last, last) / float64(period)
	if best.misses == 0 || signal == 0 {
		return
	}
	// James and Stein's factor, with a margin for how roughly the noise and the signal are known.
	margin := 1 + float64(width)*(3/best.misses+1/float64(period))
	kept := max(1-margin*best.noise/cycles/signal, 0)

	reversed := slices.Clone(swings)
	slices.Reverse(reversed)
	backward := follow(reversed, period, best.gain).means
	for t := range d.Adjusted {
		// Each direction counts by the number of cycles that it has seen.
		before := min(float64(t/period+1), cycles)
		after := min(float64((n-1-t)/period+1), cycles)
		share := before * before / (before*before + after*after)
		d.Adjusted[t] -= kept * (share*best.means[t] + (1-share)*backward[n-1-t])
	}
	for h := range d.Ahead {
		d.Ahead[h] += kept * last[h%period]
	}
	// The profile is off by its noise, and it has absorbed as much from the past errors.
	d.Variance += 2 * kept * best.noise / cycles
}
