package classical

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Scale maps values to units in which their errors have about one size. The zero Scale leaves them as they are.
type Scale struct {
	kind scaleKind
	// Ceiling is the limit that a share approaches, and 0 on any other scale.
	Ceiling float64
}

type scaleKind int

const (
	linear scaleKind = iota
	root
	logarithm
	logit
)

// Log is the scale of a positive series whose errors grow with its level.
var Log = Scale{kind: logarithm}

// To maps a value to the scale.
func (s Scale) To(y float64) float64 {
	const tiny = 1e-300
	switch s.kind {
	case root:
		return math.Sqrt(max(y, 0))
	case logarithm:
		return math.Log(max(y, tiny))
	case logit:
		return math.Log(max(y, tiny) / max(s.Ceiling-y, 1e-9))
	}
	return y
}

// From is the inverse of To.
func (s Scale) From(z float64) float64 {
	const largest = 345 // the logarithm of 1e150
	switch s.kind {
	case root:
		return z * max(z, 0)
	case logarithm:
		return math.Exp(min(z, largest))
	case logit:
		return s.Ceiling / (1 + math.Exp(-z))
	}
	return z
}

// Beside returns the value that lies a distance from a centre, both on the scale. Far above the centre a logarithm
// goes on along its tangent, so that a wide forecast's mean stays near its median.
func (s Scale) Beside(center, distance float64) float64 {
	const reach = 1
	if s.kind == logarithm && distance > reach {
		return s.From(center+reach) * (1 + distance - reach)
	}
	return s.From(center + distance)
}

// risen returns the point on the scale that lies some rise above a value, in the values' units. The rise slows as it
// nears an end of the scale.
func (s Scale) risen(start, rise float64) float64 {
	room := s.Ceiling - start
	switch {
	case s.kind != linear && rise < 0:
		rise = start * math.Expm1(rise/start)
	case s.kind == logit && rise > 0:
		rise = -room * math.Expm1(-rise/room)
	}
	return s.To(start + rise)
}

// All returns the values on the scale.
func (s Scale) All(values []float64) []float64 {
	scaled := make([]float64, len(values))
	for i, y := range values {
		scaled[i] = s.To(y)
	}
	return scaled
}

// ChooseScale returns the scale on which the changes are likeliest. Only positive series get another
// than the linear one. A ceiling of 1 or 100 is believed if the changes shrink as the values near it.
func ChooseScale(values []float64, season int) Scale {
	const fewestForCeiling = 24
	seen := Seen(values)
	if len(seen) == 0 || slices.Min(seen) <= 0 {
		return Scale{}
	}
	values = values[max(len(values)-max(200, 4*season), 0):]
	if len(values) < 2*season {
		season = 1
	}
	// A handicap is the evidence, in nats, that a scale needs to be chosen over the logarithm.
	type candidate struct {
		Scale
		handicap float64
	}
	candidates := []candidate{{Log, 0}, {Scale{kind: root}, 1}, {Scale{}, 1.5}}
	highest := slices.Max(seen)
	for _, ceiling := range []float64{1, 100} {
		if len(seen) >= fewestForCeiling && highest > 0.75*ceiling && highest < ceiling {
			candidates = append(candidates, candidate{Scale{logit, ceiling}, 4})
		}
	}
	best := Log
	most := math.Inf(-1)
	for _, c := range candidates {
		if evidence := c.likelihood(values, season) - c.handicap; evidence > most {
			best = c.Scale
			most = evidence
		}
	}
	return best
}

// likelihood returns that of the errors of a simple forecast on the scale, in the values' units: the last value, plus
// the change a season before or, with no season, the median change.
func (s Scale) likelihood(values []float64, season int) float64 {
	scaled := s.All(values)
	errors := make([]float64, 0, len(values))
	slopes := 0.0
	for t := season + 1; t < len(scaled); t++ {
		miss := scaled[t] - scaled[t-1]
		earliest := t - 1
		if season > 1 {
			earliest -= season
			miss -= scaled[t-season] - scaled[earliest]
		}
		if !math.IsNaN(miss) {
			errors = append(errors, miss)
			slopes += s.logSlope(math.Sqrt(values[t]) * math.Sqrt(values[earliest]))
		}
	}
	if len(errors) < 3 {
		return 0
	}
	if season == 1 {
		slices.Sort(errors)
		floats.AddConst(-errors[len(errors)/2], errors)
	}
	return slopes + studentLikelihood(errors)
}

// studentLikelihood returns the log-likelihood of some errors, up to a constant, under Student's distribution with 4
// degrees of freedom. A stray or a jump counts for little.
func studentLikelihood(errors []float64) float64 {
	const freedom = 4
	n := float64(len(errors))
	var roots float64
	for _, e := range errors {
		roots += math.Sqrt(math.Abs(e))
	}
	unit := 1.3*(roots/n)*(roots/n) + 1e-150 // 1.3 makes it the distribution's scale
	sum := -n * math.Log(unit)
	for _, e := range errors {
		sum -= (freedom + 1) / 2.0 * math.Log(1+(e/unit)*(e/unit)/freedom)
	}
	return sum
}

// logSlope returns the logarithm of To's derivative.
func (s Scale) logSlope(y float64) float64 {
	switch s.kind {
	case root:
		return -math.Log(4*y) / 2
	case logarithm:
		return -math.Log(y)
	case logit:
		return -math.Log(y * (1 - y/s.Ceiling))
	}
	return 0
}
