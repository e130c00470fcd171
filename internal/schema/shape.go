package schema

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
)

// The shapes of a target's smooth transform.
const (
	Linear = "none"  // standardised and no more
	Asinh  = "asinh" // both tails compressed
	Log    = "log"   // logarithmic above the lower limit, and linear close to it
)

// Shapes lists the transforms that suit the target, the likeliest first: the
// one under which its values look most like a normal sample.
func (t *Target) Shapes() []string {
	shapes := []string{Linear, Asinh}
	if floor(&t.Transform) <= t.smooth.Min() || t.negative() {
		shapes = append(shapes, Log)
	}
	likelihood := map[string]float64{}
	for _, shape := range shapes {
		shaped := t.shaped(shape)
		smooth := dist.Transform{Center: shaped.Center, Spread: shaped.Spread, Warp: shaped.Warp}
		for i, y := range t.smooth.Values {
			likelihood[shape] += t.smooth.Counts[i] * smooth.LogUnit(y) // the latent values have variance 1 under each
		}
	}
	slices.SortStableFunc(shapes, func(a, b string) int { return cmp.Compare(likelihood[b], likelihood[a]) })
	return shapes
}

// floor returns the value from which a logarithm is taken.
func floor(t *dist.Transform) float64 {
	if t.Min != nil && *t.Min < 0 {
		return *t.Min
	}
	return 0
}

// negative reports whether the target is an amount that is written with a minus sign, as losses and debits are.
// Its logarithm is that of its size.
func (t *Target) negative() bool {
	return t.open && t.Max != nil && *t.Max == 0 && t.smooth.Max() < 0 && !t.censored()
}

// Shape sets the smooth part of the transform, so that the latent values have mean 0 and variance 1.
func (t *Target) Shape(shape string) error {
	switch {
	case !slices.Contains([]string{Linear, Asinh, Log}, shape):
		return fmt.Errorf("unknown transform %q; choose from asinh, log, none", shape)
	case shape == Log && t.smooth.Min() < floor(&t.Transform) && !t.negative():
		return fmt.Errorf("it holds %v, which has no logarithm; choose the transform asinh", t.smooth.Min())
	}
	t.Transform = t.shaped(shape)
	return t.Validate()
}

func (t *Target) shaped(shape string) dist.Transform {
	result := t.Transform
	result.Warp = nil
	values := t.smooth
	switch {
	case len(values.Values) == 1:
		result.Center = values.Min()
		result.Spread = cmp.Or(max(1e-6*math.Abs(result.Center), t.Step), 1e-6)
		return result
	case shape == Linear:
		result.Center, result.Spread = values.MeanSD()
		return result
	case shape == Asinh:
		result.Center = values.Quantile(0.5)
		result.Spread = values.Spread()
	case shape == Log && t.negative():
		result.Center = 0
		result.Spread = max(-values.Max()/10, 1e-12*values.Spread())
	case shape == Log && t.pureLog && values.Min() > floor(&t.Transform):
		result.Center = floor(&t.Transform)
		// From ten spreads up, an asinh is a logarithm to within a part in 400.
		result.Spread = max((values.Min()-result.Center)/10, 1e-12*values.Spread())
	case shape == Log:
		result.Center = floor(&t.Transform)
		result.Spread = max(values.Quantile(0.02)-result.Center, t.Step, 1e-4*values.Spread())
	}
	scaled := values.Map(func(y float64) float64 { return (y - result.Center) / result.Spread })
	result.Warp = &dist.Warp{Low: scaled.Min(), High: scaled.Max()}
	result.Warp.Shift, result.Warp.Gain = scaled.Map(math.Asinh).MeanSD()
	switch {
	case shape == Log && t.censored():
		result.Warp.High *= 100 // the values go on past the greatest that is known
	case shape == Log:
		result.Warp.High *= 2 // and so may a steady growth
	}
	return result
}

// ShapeOf names the shape of a transform that Shape made.
func ShapeOf(t *dist.Transform) string {
	switch {
	case t.Warp == nil:
		return Linear
	case t.Center == floor(t) && t.Warp.Low >= 0, t.Center == 0 && t.Warp.High < 0:
		return Log
	}
	return Asinh
}
