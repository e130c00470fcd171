package dist

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
)

// Rand returns one draw. If rng is nil, it uses the global source of math/rand/v2.
func (m Mixture) Rand(rng *rand.Rand) float64 {
	var draw [1]float64
	m.Sample(draw[:], rng)
	return draw[0]
}

// Sample fills dst with the draws that as many calls of Rand would give, in less time.
func (m Mixture) Sample(dst []float64, rng *rand.Rand) {
	var buffer [usualComponents + 1]float64
	edges, sum := buffer[:1], 0.0
	for i := range m.Components {
		sum += m.Components[i].Weight
		edges = append(edges, sum)
	}
	if !m.wellFormed() || math.IsNaN(sum) {
		fill(dst, math.NaN())
		return
	}
	rng = orGlobal(rng)
	var choice chooser
	choice.init(edges, len(dst))
	var picks [drawsAtOnce]int
	for draws := range slices.Chunk(dst, drawsAtOnce) {
		for i := range draws {
			picks[i], draws[i] = choice.pick(edges, rng.Float64())
		}
		m.Kernel.points(draws)
		for i, x := range draws {
			c := &m.Components[picks[i]]
			draws[i] = c.Center + c.Scale*x
		}
	}
	m.Transform.orIdentity().values(dst)
}

const (
	// usualComponents is how many components a sampler has room for on the stack.
	usualComponents = 128
	drawsAtOnce     = 64
)

// chooser picks components in constant expected time, by Chen and Asau's guide table. Its methods take the edges of
// the components' shares: 0, then the cumulative weights.
type chooser struct {
	// guide[i] is the first component that a uniform number in the ith slice of [0, 1) can pick.
	guide  [usualComponents]int32
	slices float64
}

// init cuts no more slices than the draws will repay. Their number is a power of two, so no pick depends on it.
func (c *chooser) init(edges []float64, draws int) {
	guide := c.guide[:min(1<<bits.Len(uint(draws/2)), len(c.guide))]
	c.slices = float64(len(guide))
	k := 0
	width := edges[len(edges)-1] / c.slices
	for i := range guide {
		k = scan(edges, k, float64(i)*width)
		guide[i] = int32(k)
	}
}

// pick returns the component whose share holds the uniform number u, and the place of u in that share. That place is
// uniform again, so one random number makes a whole draw.
func (c *chooser) pick(edges []float64, u float64) (k int, level float64) {
	x := u * edges[len(edges)-1]
	k = scan(edges, int(c.guide[int(u*c.slices)]), x)
	return k, (x - edges[k]) / (edges[k+1] - edges[k])
}

func scan(edges []float64, k int, x float64) int {
	for k < len(edges)-2 && x >= edges[k+1] {
		k++
	}
	return k
}

// values replaces each latent draw by its value, which under a Warp may differ in the last bit from Value's.
func (t *Transform) values(draws []float64) {
	if t.IsLinear() {
		for i, z := range draws {
			draws[i] = t.Center + t.Spread*z
		}
		return
	}
	g := t.grid()
	lowest, highest := t.limits()
	var standard [drawsAtOnce]float64
	var masses [drawsAtOnce]int
	for z := range slices.Chunk(draws, drawsAtOnce) {
		for i := 0; len(t.Masses) > 0 && i < len(z); i++ {
			z[i], masses[i] = t.withoutMasses(g, z[i])
		}
		t.Warp.standards(&standard, z)
		for i := range z {
			y := t.tapered(z[i], t.Center+t.Spread*standard[i])
			z[i] = t.wrap(clamp(g.round(y), lowest, highest))
		}
		for i := 0; len(t.Masses) > 0 && i < len(z); i++ {
			if masses[i] >= 0 {
				z[i] = t.Masses[masses[i]]
			}
		}
	}
}

// standards sets u to the standardised value of each z. A nil Warp leaves them as they are.
func (w *Warp) standards(u *[drawsAtOnce]float64, z []float64) {
	if w == nil {
		copy(u[:], z)
		return
	}
	for i := range z {
		u[i] = w.angle(z[i])
	}
	vectors := kernel.Vecs64(u[:kernel.RoundUp(len(z), kernel.Lanes64)])
	kernel.Sinh(vectors, vectors)
	for i := range z {
		u[i] = w.standard(w.angle(z[i]), u[i])
	}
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
		weightTemp = math.NaN()
		scaleTemp = math.NaN()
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
