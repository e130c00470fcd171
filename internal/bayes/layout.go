package bayes

import (
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// A span is some adjacent columns of one dense layer, biases included.
type span struct {
	layer, column int
	rows, cols    int
	offset        int // among the parameters, where it lies row by row
}

func (s span) size() int { return s.rows * s.cols }

// of returns the span's part of a vector that is laid out like the parameters.
func (s span) of(parameters []float64) []float64 { return parameters[s.offset:][:s.size()] }

// factors returns the two sets of Vecs whose outer product is each row's gradient.
func (s span) factors(pass *nn.Pass) (in, delta []kernel.Vec) {
	in, delta = pass.Layer(s.layer)
	return in, delta[s.column:][:s.cols]
}

// A layout lists the weights that are a posterior's parameters. The rest, such
// as embeddings and batch normalisation, stay at their trained values.
type layout struct {
	net   *nn.Network
	spans []span
	size  int
	// The outputs from first up to end depend on the parameters.
	first, end int
	// separate is set if each of those outputs depends on a span of its own.
	separate bool
}

// newLayout covers the dense layers, or only the last. In the last layer alone,
// the Fisher information ties a centre's weights to no other output's.
func newLayout(net *nn.Network, structure string, centersOnly bool) *layout {
	l := &layout{net: net, separate: structure == LastLayer && !net.Head.Classifies()}
	l.first, l.end = doubted(&net.Head)
	if !centersOnly && !l.separate && !net.Head.Classifies() {
		l.first, l.end = net.Head.Informative()
	}
	last := len(net.Hidden)
	if l.separate {
		for output := l.first; output < l.end; output++ {
			l.add(last, output, 1)
		}
		return l
	}
	if structure != LastLayer {
		for layer, units := range net.Hidden {
			l.add(layer, 0, units)
		}
	}
	l.add(last, l.first, l.end-l.first)
	return l
}

// doubted returns the range of outputs whose variances a prediction needs.
func doubted(head *nn.Head) (from, to int) {
	if head.Classifies() {
		return head.Logits()
	}
	return head.Centers()
}

// outputs returns the number of outputs that depend on the parameters.
func (l *layout) outputs() int { return l.end - l.first }

func (l *layout) add(layer, column, cols int) {
	s := span{layer, column, l.net.Dense[layer].Rows, cols, l.size}
	l.spans = append(l.spans, s)
	l.size += s.size()
}

// each calls visit with the index of each parameter, and that of its weight.
func (l *layout) each(visit func(parameter, weight int)) {
	for _, s := range l.spans {
		block := l.net.Dense[s.layer]
		for i := range s.rows {
			for j := range s.cols {
				visit(s.offset+i*s.cols+j, block.Offset+i*block.Cols+s.column+j)
			}
		}
	}
}

// gather returns the parameters among weights.
func (l *layout) gather(weights []float32) []float64 {
	parameters := make([]float64, l.size)
	l.each(func(p, w int) { parameters[p] = float64(weights[w]) })
	return parameters
}

// backward sends the seeded deltas to every layer that has parameters.
func (l *layout) backward(pass *nn.Pass, weights []float32) {
	pass.BackwardDeltas(l.spans[0].layer, weights)
}
