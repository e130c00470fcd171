package portfolio

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/empirical"
)

// A group has a sum for each target.
type group struct {
	rows int
	sums []sum
	seed uint64
	rng  *rand.Rand
}

// A sum adds up the predictions for one target.
//
// Its mean and variance are added up exactly. Its shape comes from simulating the rows that decide it: the first few
// hundred, more while the total is still skewed, and any row with a large share of the variance. The rest are many and
// small, so three moments describe their total.
type sum struct {
	mean, variance, modelVariance float64
	covariance                    covariance

	// draws has simulated totals of the simulated rows. quota is how many leading rows are among them.
	draws []float64
	quota int
	rest  struct{ mean, variance, third float64 }
}

const (
	// quotaStep rows are simulated at a time, until the total's skewness is below mildSkew or there are mostQuota.
	quotaStep = 300
	mostQuota = 20 * quotaStep
	mildSkew  = 0.3
)

func (p *Portfolio) newGroup(place int) *group {
	g := &group{seed: rand.NewPCG(p.opts.Seed, ^uint64(place)).Uint64()}
	g.rng = rand.New(rand.NewPCG(g.seed, 0))
	for range p.model.Targets() {
		draws := make([]float64, p.opts.Draws)
		g.sums = append(g.sums, sum{covariance: newCovariance(len(p.members)), draws: draws, quota: quotaStep})
	}
	return g
}

// add adds the row whose point is in m. If it needs the row's distribution, load puts that in m too.
func (g *group) add(m *meter, terms []term, load func()) {
	g.rows++
	for target := range terms {
		s, t := &g.sums[target], &terms[target]
		s.mean += t.mean
		s.variance += t.variance
		s.modelVariance += t.modelVariance
		s.covariance.add(t, &m.point)
		if g.rows > s.quota && t.variance*quotaStep <= s.variance {
			s.rest.mean += t.mean
			s.rest.variance += t.variance
			s.rest.third += t.third
			continue
		}
		load()
		floats.Add(s.draws, m.sample(m.mixture(target), len(s.draws), g.rng))
		if g.rows == s.quota && s.quota < mostQuota && !(math.Abs(stat.Skew(s.draws, nil)) < mildSkew) {
			s.quota += quotaStep
		}
	}
}

// total returns the distribution of one target's sum.
func (g *group) total(target int, transform *dist.Transform) Total {
	s := &g.sums[target]
	rng := rand.New(rand.NewPCG(g.seed, 1))
	support := empirical.SumOf(g.rows, transform)
	shared := s.covariance.total()

	draws := slices.Clone(s.draws)
	s.addRest(draws, rng)
	s.addShared(draws, shared, support, rng)
	slices.Sort(draws)
	mixture := empirical.Mixture(draws, support)
	empirical.Tilt(mixture, s.mean, math.Sqrt(s.variance+shared))
	return Total{
		Mixture: mixture,
		Noise:   math.Sqrt(max(s.variance-s.modelVariance, 0)),
		Doubt:   math.Sqrt(s.modelVariance + shared),
	}
}

// addRest adds the total of the rows that weren't simulated, as a shifted gamma variable in the form of Wilson and
// Hilferty.
func (s *sum) addRest(draws []float64, rng *rand.Rand) {
	floats.AddConst(s.rest.mean, draws)
	if !(s.rest.variance > 0) {
		return
	}
	sd := math.Sqrt(s.rest.variance)
	const mostSkew = 2 // an exponential's; the form fails beyond it
	c := min(max(s.rest.third/s.rest.variance/sd, -mostSkew), mostSkew) / 6
	for i, z := range normalScores(len(draws), rng) {
		// This is ((1 + cu)³ - 1)/3c, written so that it holds at c = 0.
		u := z - c
		draws[i] += sd * u * (1 + c*u + c*c*u*u/3)
	}
}

// addShared adds the error that the rows share, which has the given variance. Above a lower limit it is a log-normal
// factor, so that no total passes the limit and one of no claims stays so.
func (s *sum) addShared(draws []float64, variance float64, support empirical.Support, rng *rand.Rand) {
	if !(variance > 0) {
		return
	}
	scores := normalScores(len(draws), rng)
	if math.IsInf(support.Min, -1) {
		floats.AddScaled(draws, math.Sqrt(variance), scores)
		return
	}
	height := s.mean - support.Min
	sigma := math.Sqrt(math.Log1p(variance / (height*height + s.variance)))
	for i, z := range scores {
		draws[i] = support.Min + (draws[i]-support.Min)*math.Exp(sigma*z-sigma*sigma/2)
	}
}

// normalScores returns n evenly spaced quantiles of the standard normal distribution, in random order.
func normalScores(n int, rng *rand.Rand) []float64 {
	scores := make([]float64, n)
	for i, rank := range rng.Perm(n) {
		scores[i] = distuv.UnitNormal.Quantile((float64(rank) + 0.5) / float64(n))
	}
	return scores
}
