package dist_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
)

// TestProperties is the suite that every kernel passes under every kind of Transform.
func TestProperties(t *testing.T) {
	rng := seeded(1)
	for _, kernel := range kernels {
		for _, transform := range transforms {
			for _, size := range []int{1, 3, 7} {
				m := randomMixture(rng, kernel, transform.Transform, size)
				t.Run(fmt.Sprintf("%v/%s/%d", kernel, transform.name, size), func(t *testing.T) {
					if err := m.Validate(); err != nil {
						t.Fatal(err)
					}
					truth := tabulate(m)
					checkLikelihood(t, m, truth)
					checkQuantiles(t, m)
					checkMoments(t, m, truth)
					checkTails(t, m, truth)
					checkDraws(t, m)
					checkModes(t, m)
					checkBasins(t, m, truth)
					checkRegions(t, m, truth)
				})
			}
		}
	}
}

// table is a distribution by brute force: ascending values with their masses.
type table struct {
	values, masses []float64
	// lengths is the measure that Prob is a density against: Step on a grid, and else 1 for a point mass.
	lengths []float64
}

// tabulate cuts the latent line into short slices, and also at the ends of flat cells. It takes their masses from gonum
// and their values from Transform.Value.
func tabulate(m dist.Mixture) (truth table) {
	mass := func(low, high float64) (p float64) {
		for _, c := range m.Components {
			cdf := distuv.UnitNormal.CDF
			if m.Kernel == dist.Laplace {
				cdf = distuv.Laplace{Scale: 1}.CDF
			}
			a := (low - c.Center) / c.Scale
			b := (high - c.Center) / c.Scale
			if a > 0 {
				a, b = -b, -a
			}
			p += c.Weight * (cdf(b) - cdf(a))
		}
		return p
	}
	const reach = 36
	for z := -reach * 1.0; z < reach; {
		next := z + 1e-3*max(1, z*z/10)
		y := m.Transform.Value((z + next) / 2)
		length := m.Transform.Value(next) - m.Transform.Value(z)
		if low, high := m.Transform.Cell(m.Transform.Value(z + 1e-9)); low < high {
			y = m.Transform.Value(z + 1e-9)
			next = high
			length = 1
			if m.Transform.Step > 0 {
				length = m.Transform.Step
			}
		} else if low, high := m.Transform.Cell(m.Transform.Value(next)); low < high {
			y, next, length = m.Transform.Value((z+low)/2), low, m.Transform.Value(next)-m.Transform.Value(z)
		}
		truth.values = append(truth.values, y)
		truth.masses = append(truth.masses, mass(z, next))
		truth.lengths = append(truth.lengths, length)
		z = next
	}
	return truth
}

func (t table) expect(g func(y float64) float64) (sum float64) {
	for i, y := range t.values {
		if t.masses[i] > 0 {
			sum += t.masses[i] * g(y)
		}
	}
	return sum
}

func onGrid(m dist.Mixture) bool { return m.Transform != nil && m.Transform.Step > 0 }

func checkLikelihood(t *testing.T, m dist.Mixture, truth table) {
	var total, cumulative, entropy, worst float64
	for i, p := range m.Probs(nil, truth.values) {
		total += p * truth.lengths[i]
		cumulative += truth.masses[i]
		if p > 0 {
			entropy -= truth.masses[i] * math.Log(p)
		}
		if low, high := m.Transform.Cell(truth.values[i]); low < high {
			worst = max(worst, math.Abs(m.CDF(truth.values[i])-cumulative), math.Abs(p*truth.lengths[i]-truth.masses[i]))
		}
	}
	near(t, "total probability", total, 1, 1e-4)
	near(t, "worst mass or CDF of a flat cell", worst, 0, 1e-5)
	near(t, "Entropy", m.Entropy(), entropy, 2e-4)
}

func checkQuantiles(t *testing.T, m dist.Mixture) {
	levels := []float64{1e-200, 1e-12, 1e-4, 0.05, 0.06, 0.3, 0.5, 0.51, 0.8, 0.95, 1 - 1e-4, 1 - 1e-12}
	quantiles := m.Quantiles(nil, levels)
	if !slices.IsSorted(quantiles) {
		t.Errorf("quantiles out of order: %v", quantiles)
	}
	for i, p := range levels {
		y := quantiles[i]
		near(t, "Quantile", m.Quantile(p), y, 0)
		near(t, "CDF + Survival", m.CDF(y)+m.Survival(y), 1, 1e-14)
		switch low, high := m.Transform.Cell(y); {
		case low < high:
			if before, after := m.PIT(y, 0), m.PIT(y, 1); before > p+1e-15 || after < p*(1-1e-9) {
				t.Errorf("Quantile(%v) = %v, whose cell holds the levels from %v to %v", p, y, before, after)
			} else if after-before > 1e-9 && after < 1 {
				near(t, "Quantile(CDF(y))", m.Quantile(m.CDF(y)), y, 0)
			}
		case p <= 0.5:
			near(t, fmt.Sprintf("CDF(Quantile(%v))", p), m.CDF(y), p, 1e-9*p)
		default:
			near(t, fmt.Sprintf("Survival(Quantile(%v))", p), m.Survival(y), 1-p, 1e-9*(1-p))
		}
	}
}

func checkMoments(t *testing.T, m dist.Mixture, truth table) {
	mean := truth.expect(func(y float64) float64 { return y })
	sd := math.Sqrt(truth.expect(func(y float64) float64 { return (y - mean) * (y - mean) }))
	near(t, "Mean", m.Mean(), mean, 1e-4*sd+1e-9)
	near(t, "StdDev", m.StdDev(), sd, 1e-4*sd+1e-5)
	near(t, "NoiseSD and ModelSD together", math.Hypot(m.NoiseSD(), m.ModelSD()), m.StdDev(), 1e-9*sd)
	if sd > 1e-2 {
		skewness := truth.expect(func(y float64) float64 { return (y - mean) * (y - mean) * (y - mean) }) / (sd * sd * sd)
		near(t, "Skewness", m.Skewness(), skewness, 2e-4*(1+math.Abs(skewness)))
	}
	for _, from := range []float64{m.Median(), mean + 0.3*sd, mean - 100} {
		distance := truth.expect(func(y float64) float64 { return math.Abs(y - from) })
		tolerance := 1e-4
		if onGrid(m) {
			tolerance = 1e-6
		}
		near(t, "mean distance", m.TailIntegral(from, func(p float64) float64 { return p }), distance,
			tolerance*distance+1e-9)
	}
}

func checkTails(t *testing.T, m dist.Mixture, truth table) {
	tolerance := 2e-4*m.StdDev() + 1e-9
	q := m.Quantile(0.9)
	excess := truth.expect(func(y float64) float64 { return max(y-q, 0) })
	near(t, "UpperShortfall", m.UpperShortfall(0.9), q+excess/0.1, 5*tolerance)
	near(t, "both shortfalls", 0.1*m.UpperShortfall(0.9)+0.9*m.LowerShortfall(0.9), m.Mean(), tolerance)

	in := m.Central(0.6)
	mass := math.Exp(m.LogProbBetween(in.Low, in.High))
	near(t, "mass between", mass, m.CDF(in.High)-m.PIT(in.Low, 0), 1e-12)
	clamped := truth.expect(func(y float64) float64 { return min(max(y, in.Low), in.High) })
	near(t, "MeanBetween", m.MeanBetween(in.Low, in.High),
		(clamped-in.Low*m.PIT(in.Low, 0)-in.High*m.Survival(in.High))/mass, tolerance)
}

func checkDraws(t *testing.T, m dist.Mixture) {
	const n = 5000
	draws := make([]float64, n)
	rng := seeded(2)
	m.Sample(draws, seeded(2))
	for _, draw := range draws[:100] {
		near(t, "Rand", m.Rand(rng), draw, 0)
	}
	near(t, "mean of draws", stat.Mean(draws, nil), m.Mean(), 4.5*m.StdDev()/math.Sqrt(n)+1e-3)
	for i, y := range draws {
		draws[i] = m.PIT(y, rng.Float64())
	}
	slices.Sort(draws)
	var distance float64
	for i, u := range draws {
		distance = max(distance, math.Abs(u-(float64(i)+0.5)/n))
	}
	near(t, "Kolmogorov distance of the PIT from uniform", distance, 0, 2.2/math.Sqrt(n))
}

func checkModes(t *testing.T, m dist.Mixture) {
	var total float64
	for _, mode := range m.Modes() {
		total += mode.Mass
		step := 1e-4
		if onGrid(m) {
			step = m.Transform.Step
		} else if low, high := m.Transform.Cell(mode.Value); low < high {
			continue
		}
		if p := m.Prob(mode.Value); p < m.Prob(mode.Value-step) || p < m.Prob(mode.Value+step) {
			t.Errorf("the mode %v is not a local maximum", mode)
		}
	}
	near(t, "mass of the modes", total, 1, 1e-12)
}

// checkBasins counts each mode's mass by a dense search for the lowest point between it and the next.
func checkBasins(t *testing.T, m dist.Mixture, truth table) {
	modes := m.Modes()
	slices.SortFunc(modes, func(a, b dist.Mode) int { return cmp.Compare(a.Value, b.Value) })
	var below float64
	for i := 1; i < len(modes) && m.Transform.IsLinear(); i++ {
		below += modes[i-1].Mass
		valley, lowest := nan, inf
		for _, y := range truth.values {
			if modes[i-1].Value < y && y < modes[i].Value && m.LogProb(y) < lowest {
				valley, lowest = y, m.LogProb(y)
			}
		}
		near(t, "the mass below a valley", below, m.CDF(valley), 1e-3)
	}
}

func checkRegions(t *testing.T, m dist.Mixture, truth table) {
	const level = 0.8
	region := m.HighestDensity(level)
	var mass float64
	for _, in := range region {
		mass += math.Exp(m.LogProbBetween(in.Low, in.High))
	}
	lowestInside := inf
	highestOutside := 0.0
	hasAtom := false
	for i, y := range truth.values {
		inside := slices.ContainsFunc(region, func(in dist.Interval) bool { return in.Contains(y) })
		switch p := truth.masses[i] / truth.lengths[i]; {
		case truth.lengths[i] == 1 && !onGrid(m):
			hasAtom = hasAtom || inside
		case inside:
			lowestInside = min(lowestInside, p)
		default:
			highestOutside = max(highestOutside, p)
		}
	}
	if highestOutside > lowestInside*1.001 {
		t.Errorf("%v holds the density %v but not %v", region, lowestInside, highestOutside)
	}
	slack := 1e-8
	if onGrid(m) {
		slack += 2 * lowestInside * m.Transform.Step
	} else if hasAtom && lowestInside == inf {
		slack = 1
	}
	if mass < level || mass > level+slack {
		t.Errorf("%v holds %v, want %v", region, mass, level)
	}
}
