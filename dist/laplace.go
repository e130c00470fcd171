package dist

import "math"

// laplace is the distribution with density exp(-|x|)/2.
type laplace struct{}

func (laplace) name() string                 { return "laplace" }
func (laplace) variance() float64            { return 2 }
func (l laplace) density(x float64) float64  { return l.tail(math.Abs(x)) }
func (laplace) logDensity(x float64) float64 { return -math.Abs(x) - math.Ln2 }
func (laplace) tail(x float64) float64       { return math.Exp(-x) / 2 }
func (l laplace) logTail(x float64) float64  { return l.logDensity(x) }
func (laplace) tailPoint(p float64) float64  { return -math.Log(2 * p) }
func (laplace) curvature(x float64) float64  { return 1 / max(math.Abs(x), 1e-3) }
func (laplace) kinked() bool                 { return true }
