package dist

import (
	"fmt"
	"math"
	"strings"
)

// Kernel is the shape of a mixture's components.
type Kernel int

const (
	// Gaussian components have the standard deviation Scale.
	Gaussian Kernel = iota
	// Laplace components have the density exp(-|z-Center|/Scale) / (2 Scale), and so the variance 2 Scale².
	Laplace
)

// shape is a symmetric distribution with centre 0 and scale 1. Its methods take x in those standard units.
// Sums over many components are the business of [batch].
type shape interface {
	name() string
	variance() float64
	density(x float64) float64
	logDensity(x float64) float64
	// tail returns P(X > x) for x ≥ 0.
	tail(x float64) float64
	logTail(x float64) float64
	// tailPoint inverts tail.
	tailPoint(p float64) float64
	// curvature returns c such that the parabola with second derivative -c that touches logDensity at x stays below it.
	// That parabola peaks at 0, so the slope at x is -c x.
	curvature(x float64) float64
	// kinked reports whether the density has a corner at 0.
	kinked() bool
}

var shapes = [...]shape{Gaussian: gaussian{}, Laplace: laplace{}}

func (k Kernel) known() bool { return k >= 0 && int(k) < len(shapes) }

// reach returns the standard x beyond which the first three moments of exp(bX) have nothing left to gain, given that
// a Warp ends the exponential growth sooner or later. It is asked of every component, and so avoids the interface.
func (k Kernel) reach(b float64) float64 {
	if k == Laplace {
		return 30 / max(1-3*b, 0.3)
	}
	return 7 + lesser(3*b, 5)
}

// String returns "gaussian" or "laplace".
func (k Kernel) String() string {
	if !k.known() {
		return fmt.Sprintf("Kernel(%d)", int(k))
	}
	return shapes[k].name()
}

// MarshalText returns the kernel's name.
func (k Kernel) MarshalText() ([]byte, error) {
	if !k.known() {
		return nil, fmt.Errorf("unknown kernel %d", int(k))
	}
	return []byte(k.String()), nil
}

// UnmarshalText sets the kernel from its name.
func (k *Kernel) UnmarshalText(text []byte) error {
	var names []string
	for i, s := range shapes {
		if s.name() == string(text) {
			*k = Kernel(i)
			return nil
		}
		names = append(names, s.name())
	}
	return fmt.Errorf("unknown kernel %q; use %s", text, strings.Join(names, " or "))
}

// narrow reports whether an interval is so short that the difference of two tails would lose more digits than the
// midpoint rule does.
func narrow(low, high float64) bool { return (high-low)*(1+math.Abs(low)) < 1e-5 }

// massBetween returns P(low < X < high), from the nearer tail.
func massBetween(s shape, low, high float64) float64 {
	switch {
	case narrow(low, high):
		return (high - low) * s.density((low+high)/2)
	case low >= 0:
		return s.tail(low) - s.tail(high)
	case high <= 0:
		return s.tail(-high) - s.tail(-low)
	}
	return 1 - s.tail(-low) - s.tail(high)
}

// logMassBetween returns the logarithm of massBetween, and stays finite where that underflows.
func logMassBetween(s shape, low, high float64) float64 {
	if high < 0 {
		low, high = -high, -low
	}
	if mass := massBetween(s, low, high); !(mass < underflow) {
		return math.Log(mass)
	}
	near := s.logTail(low)
	far := s.logTail(high)
	if narrow(low, high) || !(far < near) {
		return math.Log(high-low) + s.logDensity(low)
	}
	return near + math.Log(-math.Expm1(far-near))
}

// underflow is the size below which a sum of probabilities may have lost terms or digits.
const underflow = 1e-290
