package nn

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
)

// The rows of a batch normalisation's block. The last two serve prediction:
// Settle sets them, and they have no gradient.
const (
	normGain = iota
	normShift
	normMean
	normVariance
	normRows
)

const normEpsilon = 1e-5

// batchNorm normalises each feature over one tile, which is ghost batch
// normalisation (Hoffer et al. 2017) with groups of 64 rows.
type batchNorm struct {
	Block
	normal []kernel.Vec

	// One for each feature:
	mean, variance, precision []float32
	factor, sum, dot          []float32 // scratch
}

func newBatchNorm(block Block) *batchNorm {
	floats := func() []float32 { return make([]float32, block.Cols) }
	return &batchNorm{block, kernel.NewVecs(block.Cols), floats(), floats(), floats(), floats(), floats(), floats()}
}

func initNorm(block Block, weights []float32) {
	for j := range block.Cols {
		block.Row(weights, normGain)[j], block.Row(weights, normVariance)[j] = 1, 1
	}
}

func (b *batchNorm) forward(x []kernel.Vec, weights []float32, mode Mode) {
	if mode == Predicting {
		copy(b.mean, b.Row(weights, normMean))
		copy(b.variance, b.Row(weights, normVariance))
	} else {
		b.measure(x)
	}
	for j, variance := range b.variance {
		b.precision[j] = float32(1 / math.Sqrt(float64(variance+normEpsilon)))
		b.sum[j] = -b.mean[j] * b.precision[j]
	}
	kernel.Affine(b.normal, x, b.precision, b.sum)
	kernel.Affine(x, b.normal, b.Row(weights, normGain), b.Row(weights, normShift))
}

// measure sets the mean and the variance to the tile's.
func (b *batchNorm) measure(x []kernel.Vec) {
	clear(b.mean)
	clear(b.variance)
	kernel.Sum(x, b.mean)
	for j := range b.mean {
		b.mean[j] /= kernel.Lanes
		b.factor[j], b.sum[j] = 1, -b.mean[j]
	}
	kernel.Affine(b.normal, x, b.factor, b.sum)
	kernel.Dot(b.normal, b.normal, b.variance)
	for j := range b.variance {
		b.variance[j] /= kernel.Lanes
	}
}

func (b *batchNorm) backward(delta []kernel.Vec, weights, gradient []float32, mode Mode) {
	clear(b.sum)
	clear(b.dot)
	kernel.Sum(delta, b.sum)
	kernel.Dot(delta, b.normal, b.dot)
	share := float32(1) / kernel.Lanes // of each row in the statistics
	if mode == Predicting {
		share = 0
	}
	for j, gain := range b.Row(weights, normGain) {
		if gradient != nil {
			b.Row(gradient, normGain)[j] += b.dot[j]
			b.Row(gradient, normShift)[j] += b.sum[j]
		}
		b.factor[j] = gain * b.precision[j]
		b.sum[j] = share * b.sum[j]
		b.dot[j] = share * b.dot[j]
	}
	kernel.NormBackward(delta, b.normal, b.factor, b.sum, b.dot)
}

// Settle stores in weights the statistics that batch normalisation predicts
// with, measured on rows in random order. Measuring them afresh, in place of a
// running average, keeps them right for averaged weights and without dropout.
func (p *Pass) Settle(weights []float32, data *Data, rows []int32) {
	if !p.net.BatchNorm {
		return
	}
	var tiles float32
	for chunk := range slices.Chunk(rows, kernel.Lanes) {
		if tiles > 0 && len(chunk) < kernel.Lanes {
			break
		}
		tiles++
		p.Load(data, chunk)
		p.Forward(weights, settling)
		for i, block := range p.net.norms {
			tile := p.layers[i].norm
			mean := block.Row(weights, normMean)
			variance := block.Row(weights, normVariance)
			for j := range mean {
				mean[j] += (tile.mean[j] - mean[j]) / tiles
				variance[j] += (tile.variance[j] - variance[j]) / tiles
			}
		}
	}
}
