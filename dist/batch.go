package dist

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
)

// batchSize is how many components a batch has room for. Larger mixtures take several.
const batchSize = 64

// batch holds components in columns, as the vector kernels read them. Its methods pick the kernel for their shape by a
// test, since a call through an interface would move the batch from the stack to the heap.
type batch struct {
	kernel                Kernel
	n                     int
	weight, center, scale [batchSize]float64
}

func (b *batch) reset(k Kernel) {
	b.kernel = k
	b.n = 0
}

func (b *batch) add(weight, center, scale float64) {
	b.weight[b.n] = weight
	b.center[b.n] = center
	b.scale[b.n] = scale
	b.n++
}

// pad fills the last vector with weightless copies of a component. It comes between add and any question.
func (b *batch) pad() {
	for i := b.n; i%kernel.Lanes64 != 0; i++ {
		b.weight[i] = 0
		b.center[i] = b.center[0]
		b.scale[i] = b.scale[0]
	}
}

func (b *batch) load(components []Component) {
	for i := range components {
		c := &components[i]
		b.weight[i] = c.Weight
		b.center[i] = c.Center
		b.scale[i] = c.Scale
	}
	b.n = len(components)
	b.pad()
}

func (b *batch) component(i int) Component {
	return Component{Weight: b.weight[i], Center: b.center[i], Scale: b.scale[i]}
}

func (b *batch) vectors() (weight, center, scale []kernel.Vec64) {
	n := kernel.RoundUp(b.n, kernel.Lanes64)
	return kernel.Vecs64(b.weight[:n]), kernel.Vecs64(b.center[:n]), kernel.Vecs64(b.scale[:n])
}

func (b *batch) totalWeight() (total float64) {
	weight, _, _ := b.vectors()
	for i := range weight {
		total += kernel.Total(&weight[i])
	}
	return total
}

// tailSum is the result of one sweep over the components: their mass on one side of a latent point, and its first
// three derivatives as the point moves in the direction that makes it grow. So d1 is the density.
type tailSum struct{ mass, d1, d2, d3 float64 }

func (b *batch) sweep(z, side float64) tailSum {
	weight, center, scale := b.vectors()
	return b.kernel.sweep(weight, center, scale, z, side)
}

// shortSweep is sweep for components that fit in one vector, where clearing a batch would take most of the time.
func (m Mixture) shortSweep(z, side float64) tailSum {
	var weight, center, scale [1]kernel.Vec64
	for i := range kernel.Lanes64 {
		c := &m.Components[min(i, len(m.Components)-1)]
		weight[0][i], center[0][i], scale[0][i] = c.Weight, c.Center, c.Scale
	}
	clear(weight[0][len(m.Components):])
	return m.Kernel.sweep(weight[:], center[:], scale[:], z, side)
}

func (k Kernel) sweep(weight, center, scale []kernel.Vec64, z, side float64) tailSum {
	var mass, d1, d2, d3 kernel.Vec64
	if k == Laplace {
		kernel.LaplaceSweep(weight, center, scale, z, side, &mass, &d1, &d2, &d3)
	} else {
		kernel.NormalSweep(weight, center, scale, z, side, &mass, &d1, &d2, &d3)
	}
	return tailSum{kernel.Total(&mass), kernel.Total(&d1), kernel.Total(&d2), kernel.Total(&d3)}
}

// curve adds the mass above each point to whole + part, where whole is the weight of the centres above it.
func (b *batch) curve(z, whole, part *kernel.Vec64) {
	if b.kernel == Laplace {
		kernel.LaplaceCurve(b.weight[:b.n], b.center[:], b.scale[:], z, whole, part)
	} else {
		kernel.NormalCurve(b.weight[:b.n], b.center[:], b.scale[:], z, whole, part)
	}
}

// densities adds the density at each point to sum.
func (b *batch) densities(z, sum *kernel.Vec64) {
	if b.kernel == Laplace {
		kernel.LaplaceDensity(b.weight[:b.n], b.center[:], b.scale[:], z, sum)
	} else {
		kernel.NormalDensity(b.weight[:b.n], b.center[:], b.scale[:], z, sum)
	}
}

// masses adds the mass between each pair of points to sum.
func (b *batch) masses(low, high, sum *kernel.Vec64) {
	var wholeLow, partLow, wholeHigh, partHigh kernel.Vec64
	b.curve(low, &wholeLow, &partLow)
	b.curve(high, &wholeHigh, &partHigh)
	for i := range sum {
		sum[i] += (wholeLow[i] - wholeHigh[i]) + (partLow[i] - partHigh[i])
	}
}

// moments returns those of z around origin, between low and high.
func (b *batch) moments(low, high, origin float64) moments {
	var mass, first, second kernel.Vec64
	weight, center, scale := b.vectors()
	if b.kernel == Laplace {
		kernel.LaplaceMoments(weight, center, scale, low, high, origin, &mass, &first, &second)
	} else {
		kernel.NormalMoments(weight, center, scale, low, high, origin, &mass, &first, &second)
	}
	return moments{kernel.Total(&mass), kernel.Total(&first), kernel.Total(&second)}
}

// tilted returns E[exp(rate (z - origin)); low < z < high], for finite limits.
func (b *batch) tilted(low, high, origin, rate float64) float64 {
	var sum kernel.Vec64
	weight, center, scale := b.vectors()
	if b.kernel == Laplace {
		kernel.LaplaceTilted(weight, center, scale, low, high, origin, rate, &sum)
	} else {
		kernel.NormalTilted(weight, center, scale, low, high, origin, rate, &sum)
	}
	return kernel.Total(&sum)
}

// sinhMoments returns the first two moments of sinh(gain z) around origin.
func (b *batch) sinhMoments(gain, origin float64) (float64, float64) {
	var first, second kernel.Vec64
	weight, center, scale := b.vectors()
	if b.kernel == Laplace {
		kernel.LaplaceSinh(weight, center, scale, gain, origin, &first, &second)
	} else {
		kernel.NormalSinh(weight, center, scale, gain, origin, &first, &second)
	}
	return kernel.Total(&first), kernel.Total(&second)
}

// points replaces each level, from 0 to 1, by the kernel's standard quantile.
func (k Kernel) points(levels []float64) {
	var last [1]kernel.Vec64
	rest := levels[len(levels)-len(levels)%kernel.Lanes64:]
	copy(last[0][:], rest)
	for _, vectors := range [...][]kernel.Vec64{kernel.Vecs64(levels), last[:min(len(rest), 1)]} {
		if k == Laplace {
			kernel.LaplacePoints(vectors)
		} else {
			kernel.NormalPoints(vectors)
		}
	}
	copy(rest, last[0][:])
}

// latent is a mixture without its Transform, ready for many questions. If it fits in one batch, it is loaded only once.
type latent struct {
	components []Component
	batch      batch
}

func (l *latent) init(m Mixture) {
	l.components = m.Components
	l.batch.kernel = m.Kernel
	if len(m.Components) <= batchSize {
		l.batch.load(m.Components)
	}
}

// batches yields once for each batch of the components, after putting it in l.batch.
func (l *latent) batches(yield func() bool) {
	for components := range slices.Chunk(l.components, batchSize) {
		if len(l.components) > batchSize {
			l.batch.load(components)
		}
		if !yield() {
			return
		}
	}
}

func (l *latent) sweep(z, side float64) (sum tailSum) {
	if len(l.components) <= batchSize {
		return l.batch.sweep(z, side)
	}
	for range l.batches {
		s := l.batch.sweep(z, side)
		sum = tailSum{sum.mass + s.mass, sum.d1 + s.d1, sum.d2 + s.d2, sum.d3 + s.d3}
	}
	return sum
}

// tail returns the mass on one side of z.
func (l *latent) tail(z, side float64) float64 {
	if math.IsInf(z, 0) {
		return (1 - side*math.Copysign(1, z)) / 2
	}
	return clamp(l.sweep(z, side).mass, 0, 1)
}

// logLikelihood returns the logarithm of the mass between low and high, or of the density if they are equal.
func (l *latent) logLikelihood(low, high float64) float64 {
	var sum float64
	for range l.batches {
		if low == high {
			sum += l.batch.sweep(low, upper).d1
		} else {
			sum += l.batch.moments(low, high, 0).mass
		}
	}
	if !(sum < underflow) {
		return math.Log(sum)
	}
	total := math.Inf(-1)
	for i := range l.components {
		c := &l.components[i]
		total = logAdd(total, math.Log(c.Weight)+c.logLikelihood(shapes[l.batch.kernel], low, high))
	}
	return total
}
