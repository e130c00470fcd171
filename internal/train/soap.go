package train

import (
	"math"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

const (
	// widestBasis bounds SOAP's cost, which grows as the cube of a layer's inputs. A wider layer gets plain Adam.
	widestBasis = 288
	// Updates between two samples of the gradient, and between two improvements of a basis.
	sampleEvery, refreshEvery = 4, 64
	// damping is Adam's ε. It keeps weights from growing along directions in which the data hardly varies.
	damping = 1e-4
)

// soap is the one-sided form of the optimiser of Vyas et al. (2024). It runs
// AdamW for each dense layer in the eigenbasis of the average of GGᵀ, where G is
// the layer's gradient, with a row for each input. A layer's inputs are strongly
// correlated, and only in that basis can Adam's diagonal scaling undo it.
type soap struct {
	bases   []basis
	step    []float32    // laid out like the weights
	scratch [2][]float32 // each as large as any layer or basis, padded
}

// A basis tracks the eigenvectors of one layer's Gram matrix. Its matrices are padded with zeros.
type basis struct {
	nn.Block
	gram          kernel.Matrix
	rows, columns kernel.Matrix // the eigenvectors, both ways
}

func padded(n int) int { return kernel.RoundUp(n, kernel.Width) }

// soapSize returns the length of the state that newSOAP cuts its bases from.
func soapSize(net *nn.Network) (size int) {
	for _, layer := range net.Dense {
		if layer.Rows <= widestBasis {
			size += 3 * padded(layer.Rows) * padded(layer.Rows)
		}
	}
	return size
}

func newSOAP(net *nn.Network, state []float32, fresh bool) *soap {
	s, largest := &soap{step: net.NewVector()}, 0
	for _, layer := range net.Dense {
		if layer.Rows > widestBasis {
			continue
		}
		b, side := basis{Block: layer}, padded(layer.Rows)
		for _, m := range []*kernel.Matrix{&b.gram, &b.rows, &b.columns} {
			*m, state = kernel.Matrix{Data: state[:side*side], Row: side, Col: 1}, state[side*side:]
		}
		for i := 0; i < b.Rows && fresh; i++ {
			b.rows.Data[i*(side+1)], b.columns.Data[i*(side+1)] = 1, 1
		}
		s.bases, largest = append(s.bases, b), max(largest, side*max(side, padded(layer.Cols)))
	}
	for i := range s.scratch {
		s.scratch[i] = kernel.Floats(kernel.NewVecs(largest / kernel.Lanes))
	}
	return s
}

// update takes one step on all the weights. It overwrites the gradient.
func (s *soap) update(u update) {
	gradient, mean, done := kernel.Floats(u.grad), kernel.Floats(u.moment[0]), u.count-1
	for i := range s.bases {
		b := &s.bases[i]
		if done%sampleEvery == 0 {
			s.sample(b, gradient, u.gain, float32(math.Pow(u.Beta2, sampleEvery)))
		}
		if done%refreshEvery == 0 || done < refreshEvery && done%(2*sampleEvery) == 0 {
			s.rotate(b, b.columns, mean)
			s.refresh(b)
			s.rotate(b, b.rows, mean)
		}
		s.rotate(b, b.rows, gradient)
	}
	weights := u.weight
	u.weight = kernel.Vecs(s.step)
	kernel.Scale(weights, weights, 1-u.rate*float32(u.Decay), 0)
	clear(s.step)
	adamWith(u, damping)
	for i := range s.bases {
		s.rotate(&s.bases[i], s.bases[i].columns, s.step)
	}
	kernel.Add(weights, weights, u.weight)
}

// copyOut copies a layer's block of flat to the first scratch matrix, and pads its rows with zeros.
func (s *soap) copyOut(b *basis, flat []float32) kernel.Matrix {
	m := kernel.Matrix{Data: s.scratch[0], Row: padded(b.Cols), Col: 1}
	if m.Row == b.Cols {
		copy(m.Data, b.Of(flat))
		return m
	}
	clear(m.Data[:b.Rows*m.Row])
	for i := range b.Rows {
		copy(m.Data[i*m.Row:], b.Row(flat, i))
	}
	return m
}

// rotate multiplies a layer's block of flat by a matrix, in place.
func (s *soap) rotate(b *basis, by kernel.Matrix, flat []float32) {
	x := s.copyOut(b, flat)
	clear(b.Of(flat))
	kernel.MatMulAdd(b.Matrix(flat), by, x, b.Rows, b.Rows, x.Row)
}

// sample adds the clipped gradient to the Gram matrix.
func (s *soap) sample(b *basis, gradient []float32, gain, memory float32) {
	g, transposed := s.copyOut(b, gradient), kernel.Matrix{Data: s.scratch[1], Row: b.gram.Row, Col: 1}
	whole := g.Data[:transposed.Row*g.Row]
	clear(whole[b.Rows*g.Row:])
	kernel.Scale(kernel.Vecs(whole), kernel.Vecs(whole), gain, 0)
	kernel.Transpose(transposed, g, transposed.Row, g.Row)
	kernel.Scale(kernel.Vecs(b.gram.Data), kernel.Vecs(b.gram.Data), memory, 0)
	kernel.MatMulAdd(b.gram, g, transposed, b.Rows, b.Cols, b.gram.Row)
}

// refresh takes one step of orthogonal iteration: it multiplies the basis by the
// Gram matrix, and makes it orthonormal again.
func (s *soap) refresh(b *basis) {
	n, side := b.Rows, b.gram.Row
	var trace float32
	for i := range n {
		trace += b.gram.Data[i*(side+1)]
	}
	if !(trace > 1e-20) {
		return
	}
	next, overlaps := kernel.Matrix{Data: s.scratch[0][:side*side], Row: side, Col: 1}, kernel.Matrix{Data: s.scratch[1], Col: 1}
	kernel.MatMul(next, b.rows, b.gram, side, n, side)
	// A trace of the old basis keeps the rank full.
	kernel.Scale(kernel.Vecs(b.rows.Data), kernel.Vecs(b.rows.Data), 1e-5, 0)
	kernel.AddScaled(kernel.Vecs(b.rows.Data), kernel.Vecs(next.Data), 1/trace)
	for i := range n {
		row := kernel.Matrix{Data: b.rows.Data[i*side:][:side], Col: 1}
		for pass := 0; pass < 2 && i > 0; pass++ { // Gram-Schmidt needs a second pass in float32
			kernel.MatMul(overlaps, row, b.columns, 1, n, padded(i))
			for j, overlap := range overlaps.Data[:i] {
				overlaps.Data[j] = -overlap
			}
			kernel.MatMulAdd(row, overlaps, b.rows, 1, i, side)
		}
		var squares float32
		for _, x := range row.Data {
			squares += x * x
		}
		scale := float32(1 / math.Sqrt(float64(squares)+1e-36))
		for j, x := range row.Data[:n] {
			row.Data[j], b.columns.Data[j*side+i] = scale*x, scale*x
		}
	}
}
