package dist

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Rand returns one draw. If rng is nil, it uses the global source of math/rand/v2.
func (m Mixture) Rand(rng *rand.Rand) float64 {
	if !m.usable() {
		return math.NaN()
	}
	rng = orGlobal(rng)
	u, sum := rng.Float64(), 0.0
	for i := range m.Components {
		c := &m.Components[i]
		if sum += c.Weight; math.IsNaN(sum) {
			break
		}
		if u < sum || i == len(m.Components)-1 {
			draw := [1]float64{c.Center + c.Scale*shapes[m.Kernel].rand(rng)}
			m.Transform.orIdentity().values(draw[:])
			return draw[0]
		}
	}
	return math.NaN()
}

// Sample fills dst with the draws that as many calls of Rand would give, in less time.
func (m Mixture) Sample(dst []float64, rng *rand.Rand) {
	var buffer [usualComponents]float64
	sums, sum := buffer[:0], 0.0
	for i := range m.Components {
		sum += m.Components[i].Weight
		sums = append(sums, sum)
	}
	if !m.usable() || math.IsNaN(sum) {
		fill(dst, math.NaN())
		return
	}
	rng = orGlobal(rng)
	s, choice := shapes[m.Kernel], newChooser(sums)
	for i := range dst {
		c := &m.Components[choice.pick(rng.Float64())]
		dst[i] = c.Center + c.Scale*s.rand(rng)
	}
	m.Transform.orIdentity().values(dst)
}

// usualComponents is how many components a sampler has room for on the stack.
const usualComponents = 128

// chooser picks components in constant expected time, by Chen and Asau's guide table.
type chooser struct {
	sums []float64 // cumulative weights
	// guide[i] is the first component that a uniform number in the ith slice of [0, 1) can pick.
	guide [usualComponents]int32
}

func newChooser(sums []float64) chooser {
	c := chooser{sums: sums}
	k := 0
	for i := range c.guide {
		k = c.scan(k, float64(i)/usualComponents)
		c.guide[i] = int32(k)
	}
	return c
}

func (c *chooser) pick(u float64) int { return c.scan(int(c.guide[int(u*usualComponents)]), u) }

func (c *chooser) scan(k int, u float64) int {
	for k < len(c.sums)-1 && u >= c.sums[k] {
		k++
	}
	return k
}

type globalSource struct{}

func (globalSource) Uint64() uint64 { return rand.Uint64() }

var globalRand = rand.New(globalSource{})

func orGlobal(rng *rand.Rand) *rand.Rand {
	if rng == nil {
		return globalRand
	}
	return rng
}

// Temper returns a sharper or flatter copy of m, for sampling. Temperatures of 1 change nothing.
//
// Each weight is raised to the power 1/weightTemp, and each member keeps its total: at 0, only the heaviest component
// of each member is left. Each scale is multiplied by scaleTemp: at 0, draws fall on the centres, and sampling is all
// that the result is good for. A negative temperature gives a mixture whose answers are NaN.
func (m Mixture) Temper(weightTemp, scaleTemp float64) Mixture {
	if !(weightTemp >= 0 && scaleTemp >= 0) {
		weightTemp, scaleTemp = math.NaN(), math.NaN()
	}
	m.Components = slices.Clone(m.Components)
	for rest := m.Components; len(rest) > 0; {
		member := firstMember(rest)
		temperWeights(member, weightTemp)
		rest = rest[len(member):]
	}
	for i := range m.Components {
		m.Components[i].Scale *= scaleTemp
		m.Components[i].Doubt *= scaleTemp * scaleTemp
	}
	return m
}

func temperWeights(member []Component, temperature float64) {
	var heaviest, before, after float64
	for _, c := range member {
		heaviest = max(heaviest, c.Weight)
		before += c.Weight
	}
	if temperature == 1 || before == 0 {
		return
	}
	for i := range member {
		if c := &member[i]; c.Weight != 0 {
			c.Weight = math.Pow(c.Weight/heaviest, 1/math.Abs(temperature))
			after += c.Weight
		}
	}
	for i := range member {
		member[i].Weight *= before / after
	}
}

func fill[T any](dst []T, value T) {
	for i := range dst {
		dst[i] = value
	}
}
