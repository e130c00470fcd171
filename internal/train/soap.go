package train

import (
	"math"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

const (
	// widestBasis bounds SOAP's cost, which grows as the cube of a layer's inputs. A wider layer gets plain Adam.
	widestBasis = 288
	// sampleEvery counts the updates between two samples of the gradient.
	sampleEvery = 4
	// refreshEvery counts the steps between two improvements of a basis, once training is under way.
	refreshEvery = 64
	// damping is Adam's ε. It keeps weights from growing along directions in which the data hardly varies.
	damping = 1e-4
)

// soap is the one-sided form of the optimiser of Vyas et al. (2024). It runs
// AdamW for each dense layer in the eigenbasis of the average of GGᵀ, where G is
// the layer's gradient, with a row for each input. A layer's inputs are strongly
// correlated, and only in that basis can Adam's diagonal scaling undo it.
type soap struct {
	bases []basis
	grams []float32 // every basis's Gram matrix

	samples       []float32 // laid out like the grams
	rotated, step []float32 // laid out like the weights
	scratch       []float32 // for kernel.Product
	orthogonal    orthogonalizer
}

// A basis tracks the eigenvectors of one layer's Gram matrix. Its matrices are square, and padded with zeros.
type basis struct {
	nn.Block
	gram, sample kernel.Matrix
	vectors      kernel.Matrix // one in each row
}

func padded(n int) int { return kernel.RoundUp(n, kernel.Width) }

// rotatedLayers returns the layers that have a basis, and the floats in one padded matrix for each.
func rotatedLayers(net *nn.Network) (layers []nn.Block, size int) {
	for _, layer := range net.Dense {
		if layer.Rows <= widestBasis {
			layers = append(layers, layer)
			size += padded(layer.Rows) * padded(layer.Rows)
		}
	}
	return layers, size
}

// newBases returns SOAP's state at the start: Gram matrices of zeros, and then the unit vectors.
func newBases(net *nn.Network) []float32 {
	layers, size := rotatedLayers(net)
	if size == 0 {
		return nil
	}
	state := kernel.Floats(kernel.NewVecs(2 * size / kernel.Lanes))
	vectors := state[size:]
	for _, layer := range layers {
		side := padded(layer.Rows)
		for i := range layer.Rows {
			vectors[i*side+i] = 1
		}
		vectors = vectors[side*side:]
	}
	return state
}

func newSOAP(net *nn.Network, state []float32) *soap {
	layers, size := rotatedLayers(net)
	s := &soap{
		grams:   state[:size],
		samples: kernel.Floats(kernel.NewVecs(size / kernel.Lanes)),
		rotated: net.NewVector(),
		step:    net.NewVector(),
	}
	var offset, widest, scratch int
	for _, layer := range layers {
		side := padded(layer.Rows)
		square := func(floats []float32) kernel.Matrix {
			return kernel.Matrix{Data: floats[offset:][:side*side], Row: side, Col: 1}
		}
		s.bases = append(s.bases, basis{layer, square(s.grams), square(s.samples), square(state[size:])})
		offset += side * side
		widest = max(widest, side)
		longer := max(layer.Rows, layer.Cols)
		scratch = max(scratch, 2*layer.Rows*kernel.PaddedRow(longer), 2*longer*kernel.PaddedRow(layer.Rows))
	}
	s.scratch = kernel.Floats(kernel.NewVecs(scratch/kernel.Lanes + 1))
	s.orthogonal = newOrthogonalizer(widest)
	return s
}

// update takes one step on all the weights.
func (s *soap) update(u update) {
	gradient := kernel.Floats(u.grad)
	if (u.count-1)%sampleEvery == 0 {
		s.sample(gradient, u.gain, float32(math.Pow(u.Beta2, sampleEvery)))
	}
	s.rotate(s.rotated, gradient, false)

	// Adam steps from zero, which leaves the step alone, in the eigenbasis.
	inner := u
	inner.weight = kernel.Vecs(s.step)
	inner.grad = kernel.Vecs(s.rotated)
	clear(inner.weight)
	adamWith(inner, damping)

	s.rotate(s.rotated, s.step, true)
	kernel.Scale(u.weight, u.weight, 1-u.rate*float32(u.Decay), 0)
	kernel.Add(u.weight, u.weight, kernel.Vecs(s.rotated))
}

// rotate sets dst to src, with each layer's block taken into its basis, or back out of it.
func (s *soap) rotate(dst, src []float32, back bool) {
	done := 0
	for i := range s.bases {
		b := &s.bases[i]
		copy(dst[done:b.Offset], src[done:b.Offset])
		by := b.vectors
		if back {
			by = by.T()
		}
		kernel.Product(b.Matrix(dst), by, b.Matrix(src), b.Rows, b.Rows, b.Cols, s.scratch)
		done = b.Offset + b.Rows*b.Cols
	}
	copy(dst[done:], src[done:])
}

// sample adds the clipped gradient to the Gram matrices.
func (s *soap) sample(gradient []float32, gain, memory float32) {
	for i := range s.bases {
		b := &s.bases[i]
		g := b.Matrix(gradient)
		kernel.Product(b.sample, g, g.T(), b.Rows, b.Cols, b.Rows, s.scratch)
	}
	grams := kernel.Vecs(s.grams)
	kernel.Scale(grams, grams, memory, 0)
	kernel.AddScaled(grams, kernel.Vecs(s.samples), gain*gain)
}

// refreshesAt reports whether the bases are refreshed after so many steps. At first they have far to go.
func refreshesAt(steps int) bool {
	return steps == 1 || steps%refreshEvery == 0 || steps < refreshEvery && steps%(2*sampleEvery) == 0
}

// refresh takes one step of orthogonal iteration: it multiplies each basis by its Gram matrix,
// and makes it orthonormal again. Adam's mean gradient is carried over to the new bases.
func (s *soap) refresh(mean []float32) {
	s.rotate(s.step, mean, true)
	for i := range s.bases {
		b := &s.bases[i]
		side := b.gram.Row
		var trace float32
		for i := range b.Rows {
			trace += b.gram.Data[i*side+i]
		}
		if !(trace > 1e-20) {
			continue
		}
		kernel.MatMul(b.sample, b.vectors, b.gram, b.Rows, b.Rows, side)
		vectors := kernel.Vecs(b.vectors.Data)
		kernel.Scale(vectors, vectors, 1e-5, 0) // a little of the old basis keeps the rank full
		kernel.AddScaled(vectors, kernel.Vecs(b.sample.Data), 1/trace)
		s.orthogonal.normalize(b.vectors, b.Rows)
	}
	s.rotate(mean, s.step, false)
}
