package dist

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"
)

// This file answers for a target that wraps around, such as an angle. Most questions are put to a mixture on the
// line that repeats the components once for each of a few turns, and whose middle turn is like the circle.

// Periodic reports whether the target wraps around.
func (t *Transform) Periodic() bool { return t != nil && t.Period > 0 }

// Gap returns a - b. For a periodic target, it goes the shorter way round.
func (t *Transform) Gap(a, b float64) float64 {
	if t.Periodic() {
		return math.Remainder(a-b, t.Period)
	}
	return a - b
}

// wrap returns the value within the period that stands for y.
func (t *Transform) wrap(y float64) float64 {
	if !t.Periodic() {
		return y
	}
	y = t.grid().round(y - t.Period*math.Floor((y-t.PeriodStart)/t.Period))
	if y >= t.PeriodStart+t.Period { // by rounding
		return t.PeriodStart
	}
	return y
}

// onCircle reports whether m is periodic, and fit to answer.
func (m Mixture) onCircle() bool { return m.Transform.Periodic() && m.wellFormed() }

// Unrolled returns a periodic mixture as one on the line, with each component on the turn that is nearest to a value.
// Where the distribution is narrow beside its period, the two agree around that value. Any other mixture is returned
// as it is.
func (m Mixture) Unrolled(around float64) Mixture {
	if !m.Transform.Periodic() {
		return m
	}
	line := *m.Transform
	line.Period = 0
	turn := m.Transform.Period / line.Spread
	middle := line.untaperedLatent(around)
	components := slices.Clone(m.Components)
	for i, c := range components {
		components[i].Center = middle + math.Remainder(c.Center-middle, turn)
	}
	return Mixture{m.Kernel, components, &line}
}

// turns is a periodic mixture repeated along the line. Its middle turn holds one part in count of its mass.
type turns struct {
	Mixture
	count  float64
	middle Interval // without its Low end
	before float64  // the mass up to that end
}

func (m Mixture) turns(around float64) turns {
	period := m.Transform.Period
	turn := period / m.Transform.Spread
	one := m.Unrolled(around)
	var widest float64
	for i, c := range one.Components {
		one.Components[i].Scale = min(c.Scale, turn) // which is already flat
		widest = max(widest, one.Components[i].Scale)
	}
	reach := 2
	if spread := 8 * widest / turn; spread >= 1 { // and no NaN
		reach += int(spread)
	}
	r := turns{Mixture: one, count: float64(2*reach + 1), middle: Interval{around - period/2, around + period/2}}
	r.Components = nil
	for k := -reach; k <= reach; k++ {
		for _, c := range one.Components {
			c.Weight /= r.count
			c.Center += float64(k) * turn
			r.Components = append(r.Components, c)
		}
	}
	r.before = r.CDF(r.middle.Low)
	return r
}

// share returns the part of the middle turn's mass that a mass of the whole line reaches to.
func (r turns) share(cumulative float64) float64 { return clamp(r.count*(cumulative-r.before), 0, 1) }

// quantile returns the quantile within the middle turn.
func (r turns) quantile(p float64) float64 {
	if !(0 <= p && p <= 1) {
		return math.NaN()
	}
	return clamp(r.Quantile(r.before+p/r.count), r.middle.Low, r.middle.High)
}

// harmonic returns E[exp(2πi·k·(Y - Center)/Period)], without the grid.
func (m Mixture) harmonic(k float64) (sum complex128) {
	frequency := 2 * math.Pi * k * m.Transform.Spread / m.Transform.Period
	for _, c := range m.Components {
		square := frequency * frequency * c.Scale * c.Scale
		size := math.Exp(-square / 2)
		if m.Kernel == Laplace {
			size = 1 / (1 + square)
		}
		sum += cmplx.Rect(c.Weight*size, frequency*c.Center)
	}
	return sum
}

// circularMeanStdDev returns the direction of the mean resultant, and √(-2 ln R) for its length R. For a wrapped
// Gaussian those are its centre and its scale.
func (m Mixture) circularMeanStdDev() (mean, stdDev float64) {
	t := m.Transform
	length, angle := cmplx.Polar(m.harmonic(1))
	unit := t.Period / (2 * math.Pi)
	smooth := Transform{Period: t.Period, PeriodStart: t.PeriodStart}
	variance := -2*math.Log(clamp(length, 1e-300, 1))*unit*unit + sheppard(t.Step)
	return smooth.wrap(t.Center + angle*unit), math.Sqrt(variance)
}

// centered returns the turns around the mean.
func (m Mixture) centered() turns { return m.turns(m.Mean()) }

// circularCDF returns the probability from the start of the period up to y.
func (m Mixture) circularCDF(y float64) float64 {
	t := m.Transform
	r := m.turns(t.PeriodStart + t.Period/2)
	r.before = r.PIT(t.PeriodStart, 0)
	return r.share(r.CDF(clamp(y, t.PeriodStart-t.Period/4, t.PeriodStart+1.25*t.Period)))
}

// circularPart scales one of NoiseSD and ModelSD so that their squares still sum to the variance.
func (m Mixture) circularPart(part func(Mixture) float64) float64 {
	mean, sd := m.circularMeanStdDev()
	line := m.Unrolled(mean)
	return part(line) * sd / line.StdDev()
}

func (m Mixture) circularModes() []Mode {
	r := m.centered()
	all := r.modes(r.count)
	var modes []Mode
	var total float64
	for _, mode := range all {
		if r.middle.Low < mode.Value && mode.Value <= r.middle.High {
			modes = append(modes, Mode{m.Transform.wrap(mode.Value), mode.Mass})
			total += mode.Mass
		}
	}
	if modes == nil && all != nil { // it is so flat that all the turns are one hill
		return []Mode{{m.Transform.wrap(all[0].Value), 1}}
	}
	for i := range modes {
		modes[i].Mass /= total
	}
	return modes
}

// arc returns an interval of the line with its low end within the period.
func (t *Transform) arc(in Interval) Interval {
	low := t.wrap(in.Low)
	return Interval{low, t.grid().round(low + min(in.Width(), t.Period))}
}

func (m Mixture) circularRegion(level float64) []Interval {
	r := m.centered()
	mass := func(in Interval) float64 { return r.share(r.CDF(in.High)) - r.share(r.PIT(in.Low, 0)) }
	var arcs []Interval
	for _, in := range r.highestDensity(level, mass) {
		if r.middle.Low < in.High && (in.High <= r.middle.High || in.Low <= r.middle.Low) {
			arcs = append(arcs, m.Transform.arc(in))
		}
	}
	slices.SortFunc(arcs, func(a, b Interval) int { return cmp.Compare(a.Low, b.Low) })
	return arcs
}

// CircularCRPS returns the continuous ranked probability score of a periodic target, with the distance along the
// circle in place of the absolute difference (Grimit et al. 2006). It leaves out any grid, and is NaN for a target that
// isn't periodic.
func (m Mixture) CircularCRPS(y float64) float64 {
	if !m.onCircle() {
		return math.NaN()
	}
	// The distance is a cosine series with the odd terms 1/k², which sum to π²/8. Once the mixture's harmonics have
	// died away, every term counts in full.
	const mostTerms = 1 << 13
	t := m.Transform
	angle := 2 * math.Pi * (y - t.Center) / t.Period
	narrowest := math.Inf(1)
	for _, c := range m.Components {
		narrowest = min(narrowest, c.Scale*t.Spread/t.Period)
	}
	last := 1 / narrowest
	if m.Kernel == Laplace {
		last *= 10
	}
	sum := math.Pi * math.Pi / 8
	for k := 1.0; k <= min(last, mostTerms) || k == 1; k += 2 {
		miss := cmplx.Abs(m.harmonic(k) - cmplx.Rect(1, k*angle))
		sum += (miss*miss - 1) / (k * k)
	}
	return sum * t.Period / (math.Pi * math.Pi)
}
