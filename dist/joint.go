package dist

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Joint is the distribution of one or more targets: a mixture over a latent vector, each of whose elements goes
// through its own Transform. Its slices are flat, with the shapes given. No method changes them.
type Joint struct {
	Kernel Kernel `json:"kernel"`
	// Transforms has an element for each target, which may be nil.
	Transforms []*Transform `json:"transforms"`
	// Weights and Members are [component]. Members may be empty if there is only one.
	Weights []float64 `json:"weights"`
	Members []int     `json:"members,omitempty"`
	// Centers and Scales are [component][target]. Scales is the diagonal of the covariance's lower Cholesky factor.
	Centers []float64 `json:"centers"`
	Scales  []float64 `json:"scales"`
	// Lower is [component][targets (targets-1)/2]: that factor below its diagonal, row by row. It is empty when the
	// targets are independent within a component, as they always are for the Laplace kernel.
	Lower []float64 `json:"lower,omitempty"`
	// Doubts is [component][target], or empty: the Doubt of each marginal Component.
	Doubts []float64 `json:"doubts,omitempty"`
}

// Dim returns the number of targets.
func (j Joint) Dim() int { return len(j.Transforms) }

// Validate returns an error if j is not a distribution.
func (j Joint) Validate() error {
	if !j.usable() {
		return errors.New("a joint mixture needs a known kernel, a target, a component, and slices whose lengths agree")
	}
	if !finite(j.Lower...) || slices.Min(j.Scales) <= 0 {
		return errors.New("a joint mixture's Cholesky factors must be finite, with a positive diagonal")
	}
	if j.Dim() > 1 && slices.ContainsFunc(j.Transforms, (*Transform).Periodic) {
		return errors.New("a periodic target must be the only one")
	}
	var components []Component
	for target := range j.Dim() {
		marginal := j.MarginalInto(components, target)
		if err := marginal.Validate(); err != nil {
			return fmt.Errorf("target %d: %w", target, err)
		}
		components = marginal.Components
	}
	return nil
}

// usable reports whether the slices have the shapes that the methods index them by.
func (j *Joint) usable() bool {
	n := len(j.Weights)
	dim := len(j.Transforms)
	return j.Kernel.known() && n > 0 && dim > 0 && len(j.Centers) == n*dim && len(j.Scales) == n*dim &&
		(len(j.Members) == 0 || len(j.Members) == n) && (len(j.Doubts) == 0 || len(j.Doubts) == n*dim) &&
		(len(j.Lower) == 0 || len(j.Lower) == n*triangle(dim) && j.Kernel == Gaussian)
}

func triangle(n int) int { return n * (n - 1) / 2 }

// lowerRow returns the part of a row of component k's Cholesky factor that is left of the diagonal, or nil.
func (j *Joint) lowerRow(k, target int) []float64 {
	if len(j.Lower) == 0 {
		return nil
	}
	return j.Lower[k*triangle(len(j.Transforms))+triangle(target):][:target]
}

// component returns the marginal of component k for one target.
func (j *Joint) component(k, target int) (c Component) {
	j.componentInto(&c, k, target)
	return c
}

func (j *Joint) componentInto(c *Component, k, target int) {
	i := k*len(j.Transforms) + target
	c.Weight = j.Weights[k]
	c.Center = j.Centers[i]
	c.Scale = j.Scales[i]
	c.Doubt = 0
	c.Member = 0
	if row := j.lowerRow(k, target); len(row) > 0 {
		variance := c.Scale * c.Scale
		for _, l := range row {
			variance += l * l
		}
		c.Scale = math.Sqrt(variance)
	}
	if len(j.Members) > 0 {
		c.Member = j.Members[k]
	}
	if len(j.Doubts) > 0 {
		c.Doubt = j.Doubts[i]
	}
}

// Marginal returns the distribution of one target. If there is no such target, the result's answers are NaN.
func (j Joint) Marginal(target int) Mixture { return j.MarginalInto(nil, target) }

// MarginalInto is like Marginal, but keeps the components in dst if that has room.
func (j Joint) MarginalInto(dst []Component, target int) Mixture {
	if !j.usable() || target < 0 || target >= j.Dim() {
		return Mixture{Components: dst[:0]}
	}
	dst = resize(dst, len(j.Weights))
	if len(j.Lower) == 0 && len(j.Members) > 0 && len(j.Doubts) > 0 { // as in most predictions
		for k, weight := range j.Weights {
			i := k*len(j.Transforms) + target
			c := &dst[k]
			c.Weight, c.Center, c.Scale, c.Doubt, c.Member = weight, j.Centers[i], j.Scales[i], j.Doubts[i], j.Members[k]
		}
	} else {
		for k := range dst {
			j.componentInto(&dst[k], k, target)
		}
	}
	return Mixture{Kernel: j.Kernel, Components: dst, Transform: j.Transforms[target]}
}

// Mean returns the mean of each target, in dst if that has room.
func (j Joint) Mean(dst []float64) []float64 {
	dst = resize(dst, j.Dim())
	var marginal Mixture
	for target := range dst {
		marginal = j.MarginalInto(marginal.Components, target)
		dst[target] = marginal.Mean()
	}
	return dst
}

// Rand returns one draw of all targets, in dst if that has room. If rng is nil, it uses the global source.
func (j Joint) Rand(dst []float64, rng *rand.Rand) []float64 {
	dst = resize(dst, j.Dim())
	j.Sample(dst, rng)
	return dst
}

// Sample fills dst, which is [draw][target], with draws. If its length is not a multiple of Dim, it fills it with NaN.
func (j Joint) Sample(dst []float64, rng *rand.Rand) {
	var buffer [usualComponents + 1]float64
	edges, sum := buffer[:1], 0.0
	for _, weight := range j.Weights {
		sum += weight
		edges = append(edges, sum)
	}
	dim := j.Dim()
	if !j.usable() || len(dst)%dim != 0 || math.IsNaN(sum) {
		fill(dst, math.NaN())
		return
	}
	rng = orGlobal(rng)
	var choice chooser
	choice.init(edges, len(dst)/dim)
	var picks [drawsAtOnce]int
	for draws := range slices.Chunk(dst, dim*drawsAtOnce) {
		some := picks[:len(draws)/dim]
		for i := range some {
			some[i], draws[i*dim] = choice.pick(edges, rng.Float64())
			for target := 1; target < dim; target++ {
				draws[i*dim+target] = rng.Float64()
			}
		}
		j.Kernel.points(draws)
		for i, k := range some {
			j.place(k, draws[i*dim:][:dim])
		}
	}
	for target, t := range j.Transforms {
		for draws := range slices.Chunk(dst, dim*len(buffer)) {
			z := buffer[:len(draws)/dim]
			for i := range z {
				z[i] = draws[i*dim+target]
			}
			t.orIdentity().values(z)
			for i, y := range z {
				draws[i*dim+target] = y
			}
		}
	}
}

// place turns independent standard noise into a latent draw from component k.
func (j *Joint) place(k int, draw []float64) {
	// Going backwards leaves the noise of earlier targets in place for the later ones.
	for i := len(draw) - 1; i >= 0; i-- {
		z := j.Centers[k*len(draw)+i] + j.Scales[k*len(draw)+i]*draw[i]
		for column, l := range j.lowerRow(k, i) {
			z += l * draw[column]
		}
		draw[i] = z
	}
}

// Temper returns a sharper or flatter copy of j, for sampling, with the same correlations. See [Mixture.Temper].
func (j Joint) Temper(weightTemp, scaleTemp float64) Joint {
	tempered := j.Marginal(0).Temper(weightTemp, scaleTemp)
	j.Weights = make([]float64, len(tempered.Components))
	for k, c := range tempered.Components {
		j.Weights[k] = c.Weight
	}
	j.Scales = scaled(j.Scales, scaleTemp)
	j.Lower = scaled(j.Lower, scaleTemp)
	j.Doubts = scaled(j.Doubts, scaleTemp*scaleTemp)
	return j
}

func scaled(values []float64, factor float64) []float64 {
	values = slices.Clone(values)
	for i := range values {
		values[i] *= factor
	}
	return values
}
