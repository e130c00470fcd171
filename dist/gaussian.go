package dist

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

const logSqrt2Pi = 0.91893853320467274178

// gaussian is the standard normal distribution.
type gaussian struct{}

func (gaussian) name() string                 { return "gaussian" }
func (gaussian) variance() float64            { return 1 }
func (g gaussian) density(x float64) float64  { return math.Exp(g.logDensity(x)) }
func (gaussian) logDensity(x float64) float64 { return -x*x/2 - logSqrt2Pi }
func (gaussian) tailPoint(p float64) float64  { return -mathext.NormalQuantile(p) }
func (gaussian) curvature(float64) float64    { return 1 }
func (gaussian) kinked() bool                 { return false }

func (gaussian) tail(x float64) float64 { return math.Erfc(x/math.Sqrt2) / 2 }

func (g gaussian) logTail(x float64) float64 {
	if x < 35 {
		return math.Log(g.tail(x))
	}
	r := 1 / (x * x) // The asymptotic series of Mills's ratio.
	return g.logDensity(x) + math.Log((1-r*(1-3*r*(1-5*r*(1-7*r))))/x)
}
