package dist

import (
	"errors"
	"fmt"
	"math"

	"github.com/mixden/mixden/internal/kernel"
)

// Component is one kernel of a Mixture, in latent units.
type Component struct {
	Weight float64 `json:"weight"`
	Center float64 `json:"center"`
	Scale  float64 `json:"scale"`
	// Doubt is the part of the component's variance that is uncertainty about the model. Scale already includes it.
	Doubt float64 `json:"doubt,omitempty"`
	// Member numbers the member of an ensemble that the component came from.
	Member int `json:"member"`
}

// standard returns z in the component's standard units.
func (c *Component) standard(z float64) float64 { return (z - c.Center) / c.Scale }

// Mixture is the distribution of Transform.Value(z), where z follows a mixture of kernels.
//
// The weights must sum to 1 in float64, and the components of one member must be adjacent. No method changes or
// keeps Components, so its array can be used again for the next row.
type Mixture struct {
	Kernel     Kernel      `json:"kernel"`
	Components []Component `json:"components"`
	Transform  *Transform  `json:"transform,omitempty"`
}

// Validate returns an error if m is not a distribution. It is meant for mixtures that come from outside the program.
func (m Mixture) Validate() error {
	if !m.wellFormed() {
		return errors.New("a mixture needs a known kernel and at least one component")
	}
	var total float64
	for i := range m.Components {
		c := &m.Components[i]
		if !c.valid() {
			return fmt.Errorf("component %d is %+v; it must be finite, with Weight ≥ 0, Scale > 0 and Doubt ≥ 0", i, *c)
		}
		total += c.Weight
	}
	if math.Abs(total-1) > 1e-6 {
		return fmt.Errorf("the weights sum to %v, not 1", total)
	}
	return m.Transform.Validate()
}

func (c *Component) valid() bool {
	return c.Weight >= 0 && c.Scale > 0 && c.Doubt >= 0 && c.Weight+math.Abs(c.Center)+c.Scale+c.Doubt <= math.MaxFloat64
}

// wellFormed is the check that the hot path can afford. Past it, a NaN parameter spreads to the answer by itself.
func (m Mixture) wellFormed() bool { return m.Kernel.known() && len(m.Components) > 0 }

// usable reports whether m is well formed, and lies on a line. What means nothing on a circle is NaN there.
func (m Mixture) usable() bool { return m.wellFormed() && !m.Transform.Periodic() }

// Prob returns exp(LogProb(y)).
func (m Mixture) Prob(y float64) float64 { return math.Exp(m.LogProb(y)) }

// LogProb returns the log-likelihood of y. On a grid that is the logarithm of the mass of y's cell over Step. With
// no grid it is that of the mass of a limit or point mass, and of the density anywhere else. It is finite far out in
// the tails, and also for a value that the Transform rules out: see [StrayMass].
func (m Mixture) LogProb(y float64) float64 {
	if m.onCircle() {
		r := m.turns(y)
		return r.LogProb(y) + math.Log(r.count)
	}
	if !m.usable() {
		return math.NaN()
	}
	var l latent
	l.init(m)
	return l.logProb(m.Transform, y)
}

func (l *latent) logProb(t *Transform, y float64) float64 {
	return l.logLikelihood(t.Cell(y)) + t.LogUnit(y)
}

// Probs returns Prob at each of the values, in dst if that has room.
func (m Mixture) Probs(dst, values []float64) []float64 {
	dst = resize(dst, len(values))
	for i, y := range values {
		dst[i] = m.Prob(y)
	}
	return dst
}

// LogProbBetween returns ln P(low ≤ Y ≤ high), the log-likelihood of a censored value. Either end may be infinite.
// It is -Inf if the interval holds no possible value, and NaN if low > high.
func (m Mixture) LogProbBetween(low, high float64) float64 {
	if m.onCircle() && high-low >= m.Transform.Period {
		return 0
	}
	if m.onCircle() {
		r := m.turns((low + high) / 2)
		return r.LogProbBetween(low, high) + math.Log(r.count)
	}
	if !m.usable() || !(low <= high) {
		return math.NaN()
	}
	from, to := m.latentInterval(low, high)
	if from >= to {
		return math.Inf(-1)
	}
	return m.logLikelihood(from, to)
}

// latentInterval returns the latent interval that maps into [low, high].
func (m Mixture) latentInterval(low, high float64) (from, to float64) {
	t := m.Transform.orIdentity()
	g := t.grid()
	return t.bottom(g, low), t.top(g, high)
}

func (m Mixture) logLikelihood(low, high float64) float64 {
	var l latent
	l.init(m)
	return l.logLikelihood(low, high)
}

// logLikelihood is that of one component. It works with logarithms, and so is finite where a batch's sum underflows.
func (c *Component) logLikelihood(s shape, low, high float64) float64 {
	if low == high {
		return s.logDensity(c.standard(low)) - math.Log(c.Scale)
	}
	return logMassBetween(s, c.standard(low), c.standard(high))
}

// CDF returns P(Y ≤ y).
func (m Mixture) CDF(y float64) float64 { return m.tailAt(y, lower) }

// Survival returns P(Y > y). Unlike 1 - CDF(y), it keeps its relative accuracy in the upper tail.
func (m Mixture) Survival(y float64) float64 { return m.tailAt(y, upper) }

func (m Mixture) tailAt(y, side float64) float64 {
	if m.onCircle() {
		return (1+side)/2 - side*m.circularCDF(y)
	}
	if !m.usable() {
		return math.NaN()
	}
	t := m.Transform.orIdentity()
	return m.tail(t.top(t.grid(), y), side)
}

// PIT returns the probability integral transform of an observed value: P(Y < y) + u P(Y = y). For a calibrated
// forecast it is uniform if u is drawn uniformly from [0, 1]. With u = 0.5 it is the mid-cell value, which needs no
// random numbers and has the right mean. A continuous value does not depend on u.
func (m Mixture) PIT(y, u float64) float64 {
	if m.onCircle() {
		mean := m.Mean()
		r := m.turns(mean)
		return r.share(r.PIT(mean+m.Transform.Gap(y, mean), u))
	}
	if !m.usable() || !(0 <= u && u <= 1) {
		return math.NaN()
	}
	t := m.Transform.orIdentity()
	y, _ = t.recognise(t.grid(), y)
	low, high := m.latentInterval(y, y)
	p := m.tail(high, lower)
	if low < high {
		p -= (1 - u) * (p - m.tail(low, lower))
	}
	return p
}

// The sides of a latent point.
const (
	lower = -1.0
	upper = 1.0
)

func (m Mixture) tail(z, side float64) float64 {
	if len(m.Components) <= kernel.Lanes64 && !math.IsInf(z, 0) {
		return clamp(m.shortSweep(z, side).mass, 0, 1)
	}
	var l latent
	l.init(m)
	return l.tail(z, side)
}

// logAdd returns ln(exp(a) + exp(b)).
func logAdd(a, b float64) float64 {
	if a < b {
		a, b = b, a
	}
	if math.IsInf(b, -1) {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}

// resize returns a slice of length n, which shares dst's array if that has room.
func resize[T any](dst []T, n int) []T {
	if cap(dst) < n {
		return make([]T, n)
	}
	return dst[:n]
}
