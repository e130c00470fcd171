package dist

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// StrayMass is the probability kept for values that a Transform cannot produce: those off its grid or past a limit.
// Their density is StrayMass times the density that they would have without those rules, so that one such value
// costs 9.2 nats instead of making a score infinite. Only Prob and LogProb know of it.
const StrayMass = 1e-4

// Transform is a non-decreasing map from the latent variable z to the target y. Limits, point masses and the cells
// of a grid are its flat stretches. A nil *Transform is the identity.
//
// Model files store a Transform as JSON, so the meaning of its fields never changes.
type Transform struct {
	// Center and Spread standardise the target: u = (y - Center) / Spread.
	Center float64 `json:"center"`
	Spread float64 `json:"spread"`
	// Warp maps u to z. If it is nil, z = u.
	Warp *Warp `json:"warp,omitempty"`
	// If Step is positive, y is rounded to Origin + k Step for a whole number k.
	Step   float64 `json:"step,omitempty"`
	Origin float64 `json:"origin,omitempty"`
	// Min and Max clamp y after rounding: latent mass beyond a limit sits on the limit, as in a Tobit model.
	// They need not lie on the grid. If they are equal, the target is constant.
	Min *float64 `json:"min,omitempty"`
	Max *float64 `json:"max,omitempty"`
	// MinTaper and MaxTaper, where positive, make a limit smooth. Within that distance of it the map closes in on the
	// limit exponentially, so that only a component placed far out can put any mass on it.
	MinTaper float64 `json:"min_taper,omitempty"`
	MaxTaper float64 `json:"max_taper,omitempty"`
	// Masses lists point masses strictly between the limits, in ascending order. Each opens a flat stretch of the
	// latent line, which shifts everything above it. They need not lie on the grid.
	Masses []float64 `json:"masses,omitempty"`
	// MassWidth is the length of each such stretch. Zero stands for 1. In a short one, a point mass has only the
	// weight of the narrow components that are placed there.
	MassWidth float64 `json:"mass_width,omitempty"`

	// If Period is positive, y wraps around, and lies from PeriodStart up to PeriodStart + Period. Such a target has no
	// warp, limits or point masses.
	Period      float64 `json:"period,omitempty"`
	PeriodStart float64 `json:"period_start,omitempty"`

	// Classes, if set, names the values 0, 1, 2 and so on of a target that is a class. Ordered says that their order
	// means something, and so do quantiles.
	Classes []string `json:"classes,omitempty"`
	Ordered bool     `json:"ordered,omitempty"`
}

var identity = Transform{Spread: 1}

// orIdentity lets the exported methods accept a nil Transform. The others need a real one.
func (t *Transform) orIdentity() *Transform {
	if t == nil {
		return &identity
	}
	return t
}

// Validate returns an error if t is not a non-decreasing map with finite parameters.
func (t *Transform) Validate() error {
	t = t.orIdentity()
	lowest, highest := t.limits()
	w := t.Warp
	switch {
	case !finite(t.Center, t.Spread) || t.Spread <= 0:
		return fmt.Errorf("transform has centre %v and spread %v; both must be finite, and the spread positive", t.Center,
			t.Spread)
	case w != nil && (!finite(w.Shift, w.Gain, w.Low*w.Low, w.High*w.High) || w.Gain <= 0 || w.Low > w.High):
		return fmt.Errorf("transform has the warp %+v; it must be finite, with Gain > 0 and Low ≤ High", *w)
	case !finite(t.Step, t.Origin) || t.Step < 0:
		return fmt.Errorf("transform has step %v and origin %v; both must be finite, and the step not negative", t.Step,
			t.Origin)
	case t.Min != nil && !finite(lowest), t.Max != nil && !finite(highest), lowest > highest:
		return fmt.Errorf("transform has the limits %v and %v; they must be finite and in order", lowest, highest)
	}
	for _, mass := range t.Masses {
		if !(lowest < mass && mass < highest) {
			return errors.New("a transform's point masses must ascend, strictly between its limits")
		}
		lowest = mass
	}
	if !finite(t.MassWidth) || t.MassWidth < 0 {
		return fmt.Errorf("transform has the mass width %v; it must be finite, and not negative", t.MassWidth)
	}
	return cmp.Or(t.validateTapers(), t.validateKind())
}

// validateKind checks a target that is periodic, or a class.
func (t *Transform) validateKind() error {
	lowest, highest := t.limits()
	switch {
	case !finite(t.Period, t.PeriodStart) || t.Period < 0:
		return fmt.Errorf("transform has the period %v; it must be finite, and not negative", t.Period)
	case t.Period > 0 && (t.Warp != nil || t.Min != nil || t.Max != nil || len(t.Masses) > 0):
		return errors.New("a periodic transform can have no warp, limits or point masses")
	case len(t.Classes) > 0 && (t.Step != 1 || t.Origin != 0 || lowest != 0 || highest != float64(len(t.Classes)-1)):
		return errors.New("a transform of classes must have a whole number for each, from 0")
	}
	return nil
}

func (t *Transform) massWidth() float64 { return cmp.Or(t.MassWidth, 1) }

// IsLinear reports whether t only shifts and scales.
func (t *Transform) IsLinear() bool {
	t = t.orIdentity()
	return t.Warp == nil && !t.hasFlats() && !t.Periodic()
}

// Value maps a latent value to the target.
func (t *Transform) Value(z float64) float64 {
	t = t.orIdentity()
	return t.wrap(t.value(t.grid(), z))
}

func (t *Transform) value(g grid, z float64) float64 {
	z, mass := t.withoutMasses(g, z)
	if mass >= 0 {
		return t.Masses[mass]
	}
	lowest, highest := t.limits()
	return clamp(g.round(t.smoothValue(z)), lowest, highest)
}

// withoutMasses returns z less the room of the point masses below it, and the index of the one that it is on, or -1.
func (t *Transform) withoutMasses(g grid, z float64) (float64, int) {
	for i, mass := range t.Masses {
		start := t.smoothLatent(g.massStart(mass))
		if !(z >= start) {
			break
		}
		if z <= start+t.massWidth() {
			return z, i
		}
		z -= t.massWidth()
	}
	return z, -1
}

// Cell returns the latent interval that maps to y. Its ends are equal for a continuous value, and one is infinite at
// a limit. A value within 1% of a step of a grid point counts as that point. For a value that breaks a rule, both
// ends are the point where the map would put it without grid or limits.
func (t *Transform) Cell(y float64) (low, high float64) {
	t = t.orIdentity()
	g := t.grid()
	y, possible := t.recognise(g, y)
	if !possible {
		z, _ := t.stray(y)
		return z, z
	}
	return t.bottom(g, y), t.top(g, y)
}

// LogUnit converts a latent likelihood to the target's units: the log probability of y is LogUnit(y) plus the
// logarithm of the latent mass of its Cell, or of the latent density if the cell is a point.
//
// It is -ln Step on a grid, 0 for a limit or point mass with no grid, ln dz/dy for a continuous value, and
// ln(StrayMass dz/dy) for a value that breaks a rule.
func (t *Transform) LogUnit(y float64) float64 {
	t = t.orIdentity()
	y, possible := t.recognise(t.grid(), y)
	switch {
	case !possible:
		_, slope := t.stray(y)
		return math.Log(StrayMass / slope)
	case t.Step > 0:
		return -math.Log(t.Step)
	case t.isAtom(y):
		return 0
	}
	return -math.Log(t.slope(y))
}

// stray returns the latent point and the slope that the map would have at y without its grid and its limits.
func (t *Transform) stray(y float64) (z, slope float64) {
	if lowest, highest := t.limits(); y < lowest || y > highest {
		return t.untaperedLatent(y) + t.shiftBelow(y), t.untaperedSlope(y)
	}
	return t.smoothLatent(y) + t.shiftBelow(y), t.slope(y)
}

// recognise returns the value of the map that y stands for, or y and false if there is none.
func (t *Transform) recognise(g grid, y float64) (float64, bool) {
	// Data may hold multiples of 1/60 to four decimals, or have passed through float32.
	const tolerance = 0.01
	if t.isAtom(y) {
		return y, true
	}
	lowest, highest := t.limits()
	if point := g.round(y); math.Abs(point-y) <= tolerance*t.Step && lowest <= point && point <= highest {
		return point, true
	}
	return y, false
}

// top returns the greatest z whose value is at most y.
func (t *Transform) top(g grid, y float64) float64 {
	switch lowest, highest := t.limits(); {
	case y >= highest:
		return math.Inf(1)
	case y < lowest:
		return math.Inf(-1)
	}
	return t.smoothLatent(g.edgeAbove(y)) + t.shiftBelow(math.Nextafter(y, math.Inf(1)))
}

// bottom returns the least z whose value is at least y.
func (t *Transform) bottom(g grid, y float64) float64 {
	switch lowest, highest := t.limits(); {
	case y <= lowest:
		return math.Inf(-1)
	case y > highest:
		return math.Inf(1)
	}
	return t.smoothLatent(g.edgeBelow(y)) + t.shiftBelow(y)
}

// shiftBelow returns the latent room taken by the point masses below y.
func (t *Transform) shiftBelow(y float64) float64 {
	var shift float64
	for _, mass := range t.Masses {
		if mass < y {
			shift += t.massWidth()
		}
	}
	return shift
}

func (t *Transform) limits() (lowest, highest float64) {
	lowest = math.Inf(-1)
	highest = math.Inf(1)
	if t.Min != nil {
		lowest = *t.Min
	}
	if t.Max != nil {
		highest = *t.Max
	}
	return lowest, highest
}

// isAtom reports whether y is a limit or a point mass.
func (t *Transform) isAtom(y float64) bool {
	return t.Min != nil && y == *t.Min || t.Max != nil && y == *t.Max || slices.Contains(t.Masses, y)
}

// atoms appends the limits and point masses to dst, in ascending order.
func (t *Transform) atoms(dst []float64) []float64 {
	if t.Min != nil {
		dst = append(dst, *t.Min)
	}
	dst = append(dst, t.Masses...)
	if t.Max != nil && (t.Min == nil || *t.Min != *t.Max) {
		dst = append(dst, *t.Max)
	}
	return dst
}

func (t *Transform) hasFlats() bool {
	return t.Step > 0 || t.Min != nil || t.Max != nil || len(t.Masses) > 0
}

// clamp is min(max(x, low), high) without the cost of their rules for signed zeros. A NaN x passes through.
func clamp(x, low, high float64) float64 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

// lesser and greater are min and max without the cost of their rules for NaN and signed zeros.

func lesser(a, b float64) float64 {
	if b < a {
		return b
	}
	return a
}

func greater(a, b float64) float64 {
	if b > a {
		return b
	}
	return a
}

func finite(values ...float64) bool {
	for _, v := range values {
		if !(math.Abs(v) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}
