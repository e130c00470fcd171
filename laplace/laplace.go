package laplace

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Density is known up to a constant factor. Its functions must not keep or change x.
type Density struct {
	// LogProb returns ln f(x), and -Inf or NaN where f is 0.
	LogProb func(x []float64) float64
	// Grad, if set, sets grad to the gradient of LogProb. In d dimensions, a step
	// then takes some d calls in place of d².
	Grad func(grad, x []float64)
}

// An Approximation is a Gaussian whose mean is a mode of the density.
type Approximation struct {
	*distmv.Normal
	// LogNormalizer approximates ln ∫f.
	LogNormalizer float64
}

// ErrNoMaximum is wrapped by the error for a point where the density has no
// smooth peak: a slope, a saddle, a ridge, a kink or the edge of its support.
var ErrNoMaximum = errors.New("laplace: no maximum")

// Approximate climbs from start to a mode by Newton's method, and approximates the density there.
func Approximate(density Density, start []float64) (*Approximation, error) {
	const steps = 500
	s, err := newSurvey(density, start)
	if err != nil {
		return nil, err
	}
	// The step after the one that comes close doubles the digits that are right.
	for step, near := 0, 0; step < steps && near < 2; step++ {
		if err := s.measure(); err != nil {
			return nil, err
		}
		resolved := s.resolved()
		if near++; !resolved || s.rise() > s.bend/1000 {
			near = 0
		}
		if !s.climb() && resolved {
			break
		}
	}
	return s.approximation()
}

// At approximates the density at a mode that is already known, to within a
// hundredth of a standard deviation.
func At(density Density, mode []float64) (*Approximation, error) {
	s, err := newSurvey(density, mode)
	if err != nil {
		return nil, err
	}
	return s.approximation()
}

// Univariate is Approximate in one dimension.
func Univariate(
	logProb func(x float64) float64,
	start float64,
) (normal distuv.Normal, logNormalizer float64, err error) {
	var density Density
	if logProb != nil {
		density.LogProb = func(x []float64) float64 { return logProb(x[0]) }
	}
	q, err := Approximate(density, []float64{start})
	if err != nil {
		return normal, 0, err
	}
	return q.MarginalNormalSingle(0, nil), q.LogNormalizer, nil
}

// approximation returns the Gaussian at the survey's point, if that is a smooth peak.
func (s *survey) approximation() (*Approximation, error) {
	const turns = 5 // each can mend a factor of 1000 or so in the axes' lengths
	for turn := 0; turn == 0 || turn < turns && !s.resolved(); turn++ {
		if err := s.measure(); err != nil {
			return nil, err
		}
	}
	switch {
	case s.curvature[0] < -s.bend/100:
		return nil, s.refuse("curves upwards")
	case !s.resolved():
		return nil, s.refuse("has no curvature in some direction")
	case s.rise() > 0.01*0.01/2:
		return nil, s.refuse("is still rising")
	case !s.quadratic():
		return nil, s.refuse("is kinked, flat-topped or noisy")
	}
	normal, ok := distmv.NewNormal(s.x, s.covariance(), nil)
	if !ok || !finite(normal.LogProb(s.x)) {
		return nil, s.refuse("is too narrow a ridge for float64")
	}
	return &Approximation{normal, s.height - normal.LogProb(s.x)}, nil
}

func (s *survey) refuse(reason string) error {
	return fmt.Errorf("%w: the log-density %s at %.6g", ErrNoMaximum, reason, s.x)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
