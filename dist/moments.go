package dist

import "math"

// Mean returns E[Y].
//
// It and Variance come from closed forms, and are right to 1e-7 standard deviations. A grid is summed cell
// by cell where that matters and corrected for where its cells are fine, which leaves an error of 1e-4 at worst.
func (m Mixture) Mean() float64 {
	mean, _ := m.MeanStdDev()
	return mean
}

// Variance returns the variance of Y.
func (m Mixture) Variance() float64 {
	if m.onCircle() {
		_, sd := m.circularMeanStdDev()
		return sd * sd
	}
	return m.pool().variance()
}

// StdDev returns the standard deviation of Y.
func (m Mixture) StdDev() float64 { return math.Sqrt(m.Variance()) }

// MeanStdDev returns Mean and StdDev for the price of one.
func (m Mixture) MeanStdDev() (mean, stdDev float64) {
	if m.onCircle() {
		return m.circularMeanStdDev()
	}
	p := m.pool()
	return m.Transform.orIdentity().uncentered(p.mean()), math.Sqrt(p.variance())
}

// uncentered turns a mean that is measured from the Center into one in the target's units.
func (t *Transform) uncentered(mean float64) float64 {
	lowest, highest := t.limits()
	return clamp(t.Center+mean, lowest, highest)
}

// NoiseSD returns the spread that more data would not remove: the root of the weighted mean of the members'
// variances, with each component's Doubt taken out.
func (m Mixture) NoiseSD() float64 {
	if m.onCircle() {
		return m.circularPart(Mixture.NoiseSD)
	}
	return math.Sqrt(m.byMember(1).withinVariance() * m.agreement(m.byMember(0)))
}

// ModelSD returns the spread that is uncertainty about the model: the root of Variance - NoiseSD². That is the
// variance of the members' means, plus what the components' Doubt adds to the members' variances.
func (m Mixture) ModelSD() float64 {
	if m.onCircle() {
		return m.circularPart(Mixture.ModelSD)
	}
	if !m.usable() {
		return math.NaN()
	}
	members := m.byMember(0)
	var share float64
	for _, c := range m.Components {
		share = max(share, c.Doubt/(c.Scale*c.Scale))
	}
	var doubt float64
	if share != 0 {
		// A tiny Doubt would vanish in the difference. Its effect is linear, so magnify it and divide afterwards.
		times := max(1, 1e-6/share)
		doubt = (members.withinVariance() - m.byMember(times).withinVariance()) / times
	}
	return math.Sqrt(max(members.betweenVariance()+doubt, 0) * m.agreement(members))
}

// agreement returns the factor that makes the parts of the variance add up to it. On a grid, the slight error of a
// variance depends on which components are summed together.
func (m Mixture) agreement(members pool) float64 {
	if parts := members.variance(); m.Transform.orIdentity().Step > 0 && parts > 0 {
		return m.Variance() / parts
	}
	return 1
}

// pool merges the weighted means and variances of parts of a distribution, by West's update, which does not cancel.
type pool struct{ weight, center, within, between float64 }

func (p *pool) add(weight, mean, variance float64) {
	if weight == 0 {
		return
	}
	p.weight += weight
	d := mean - p.center
	share := weight / p.weight
	p.center += share * d
	p.between += weight * (1 - share) * d * d
	p.within += weight * variance
}

// mean, like the variances, is NaN for an empty pool.
func (p pool) mean() float64 {
	if p.weight == 0 {
		return math.NaN()
	}
	return p.center
}

func (p pool) variance() float64        { return (p.within + p.between) / p.weight }
func (p pool) withinVariance() float64  { return p.within / p.weight }
func (p pool) betweenVariance() float64 { return p.between / p.weight }

// pool merges the components. Its mean is measured from the Transform's Center.
func (m Mixture) pool() (all pool) {
	if !m.usable() {
		return all
	}
	in := newIntegrator(m)
	defer in.release()
	all.add(in.summary(m.Components, 0))
	return all
}

// byMember is like pool, but its parts are the members, with a multiple of its Doubt taken out of each component.
func (m Mixture) byMember(doubts float64) (all pool) {
	if !m.usable() {
		return all
	}
	in := newIntegrator(m)
	defer in.release()
	for rest := m.Components; len(rest) > 0; {
		member := firstMember(rest)
		all.add(in.summary(member, doubts))
		rest = rest[len(member):]
	}
	return all
}

// summary is integrate over the whole line.
func (in *integrator) summary(components []Component, doubts float64) (weight, mean, variance float64) {
	return in.integrate(components, math.Inf(-1), math.Inf(1), doubts)
}

// meanVariance is the summary of one component, whatever its weight.
func (in *integrator) meanVariance(c Component) (mean, variance float64) {
	c.Weight = 1
	_, mean, variance = in.summary([]Component{c}, 0)
	return mean, variance
}

// firstMember returns the leading components that have the same Member.
func firstMember(components []Component) []Component {
	n := 1
	for n < len(components) && components[n].Member == components[0].Member {
		n++
	}
	return components[:n]
}

// MeanBetween returns E[Y | low ≤ Y ≤ high]. It is NaN if the interval has no mass, or less than float64 can hold.
func (m Mixture) MeanBetween(low, high float64) float64 {
	if !m.usable() || !(low <= high) {
		return math.NaN()
	}
	return clamp(m.latentMean(m.latentInterval(low, high)), low, high)
}

// UpperShortfall returns the mean of the outcomes above the quantile at level p: the expected shortfall of a loss. At
// 0.99 it is the mean of the largest 1%. A point mass at the quantile counts in part.
func (m Mixture) UpperShortfall(p float64) float64 { return m.shortfall(p, upper) }

// LowerShortfall returns the mean of the outcomes below the quantile at level p. At 0.01 it is the mean of the
// smallest 1%.
func (m Mixture) LowerShortfall(p float64) float64 { return m.shortfall(p, lower) }

func (m Mixture) shortfall(p, side float64) float64 {
	var q quantileFinder
	if !q.init(m) {
		return math.NaN()
	}
	z := q.latent(p, false)
	end := math.Inf(int(side))
	if z == end {
		return m.Transform.Value(end)
	}
	return m.latentMean(min(z, end), max(z, end))
}

// latentMean returns E[Y | low < z < high].
func (m Mixture) latentMean(low, high float64) float64 {
	if !(low < high) {
		return math.NaN()
	}
	in := newIntegrator(m)
	defer in.release()
	mass, mean, _ := in.integrate(m.Components, low, high, 0)
	if mass < underflow {
		return math.NaN()
	}
	return in.transform.uncentered(mean)
}
