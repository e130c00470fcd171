package portfolio

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
)

// A term is what a sum needs to know of one row's prediction for one target.
type term struct {
	mean, variance float64
	// third is a rough but unbiased estimate of the third central moment. Over many rows its errors cancel.
	third float64
	// members has each member's departure from the mean, times the root of its weight.
	members []float64
	// modelVariance is the square of ModelSD. Of that, doubt is the part that the members have within themselves.
	modelVariance, doubt float64
}

// A meter is one goroutine's working memory.
type meter struct {
	joint    dist.Joint
	marginal dist.Mixture
	member   []dist.Component
	point    point
	draws    []float64
	source   rand.PCG
}

func (m *meter) mixture(target int) dist.Mixture {
	m.marginal = m.joint.MarginalInto(m.marginal.Components, target)
	return m.marginal
}

// sample returns n draws, which are valid until the next call.
func (m *meter) sample(mixture dist.Mixture, n int, rng *rand.Rand) []float64 {
	m.draws = slices.Grow(m.draws[:0], n)[:n]
	mixture.Sample(m.draws, rng)
	return m.draws
}

// measure returns the term of one target of m.joint, which comes from a model whose members are regressions or not.
func (m *meter) measure(target int, regressions []bool) term {
	members := len(regressions)
	mixture := m.mixture(target)
	mean, sd := mixture.MeanStdDev()
	t := term{mean: mean, variance: sd * sd, members: make([]float64, members)}

	const draws = 16
	for _, y := range m.sample(mixture, draws, rand.New(&m.source)) {
		t.third += (y - mean) * (y - mean) * (y - mean) / draws
	}

	weights := make([]float64, members)
	var between float64
	for rest := mixture.Components; len(rest) > 0; rest = rest[len(m.member):] {
		weight := m.takeMember(rest)
		if weight == 0 {
			continue
		}
		member := mixture
		member.Components = m.member
		gap := member.Mean() - mean
		between += weight * gap * gap
		// A row with a value that the model can't read has every member several times over.
		t.members[rest[0].Member%members] += weight * gap
		weights[rest[0].Member%members] += weight
	}
	t.modelVariance = between
	if slices.ContainsFunc(mixture.Components, func(c dist.Component) bool { return c.Doubt > 0 }) {
		t.modelVariance = math.Pow(mixture.ModelSD(), 2)
		t.doubt = max(t.modelVariance-between, 0)
	}
	t.doubt += joinSides(t.members, weights, regressions)
	for i, weight := range weights {
		if weight > 0 {
			t.members[i] /= math.Sqrt(weight)
		}
	}
	return t
}

func regressions(members []mixden.MemberInfo) []bool {
	are := make([]bool, len(members))
	for i, member := range members {
		are[i] = member.Network == nil
	}
	return are
}

// joinSides moves the weighted gaps and the weights of all the regressions to the first, and returns the variance
// among them. They are the two sides of one posterior, so one is above the other on every row, and yet the errors that
// they stand for are a regression's, which partly cancel.
func joinSides(gaps, weights []float64, regressions []bool) (variance float64) {
	first := slices.Index(regressions, true)
	for i := first + 1; first >= 0 && i < len(gaps); i++ {
		if !regressions[i] || weights[i] == 0 || weights[first] == 0 {
			continue
		}
		apart := gaps[i]/weights[i] - gaps[first]/weights[first]
		variance += apart * apart * weights[i] * weights[first] / (weights[i] + weights[first])
		gaps[first] += gaps[i]
		weights[first] += weights[i]
		gaps[i] = 0
		weights[i] = 0
	}
	return variance
}

// takeMember copies the components of the first member into m.member, with weights that sum to 1. It returns what they
// summed to before.
func (m *meter) takeMember(components []dist.Component) float64 {
	var weight float64
	m.member = m.member[:0]
	for _, c := range components {
		if c.Member != components[0].Member {
			break
		}
		m.member = append(m.member, c)
		weight += c.Weight
	}
	for i := range m.member {
		m.member[i].Weight /= weight
	}
	return weight
}
