package bayes

import (
	"context"
	"fmt"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// A block is a run of spans whose precision is one dense matrix. The full
// posterior has one block, and the last layer's has one for each centre.
type block struct {
	name         string
	spans        []span
	offset, size int
}

func (l *layout) blocks() []block {
	if !l.separate {
		return []block{{"root", l.spans, 0, l.size}}
	}
	blocks := make([]block, len(l.spans))
	for i, s := range l.spans {
		blocks[i] = block{fmt.Sprint("root.", i), l.spans[i : i+1], s.offset, s.size()}
	}
	return blocks
}

// blockOf returns the index of the block that an output depends on.
func (l *layout) blockOf(output int) int {
	if l.separate {
		return output - l.first
	}
	return 0
}

func (b block) of(parameters []float64) []float64 { return parameters[b.offset:][:b.size] }

// gradients sets g to each row's gradient by the block's parameters.
func (b block) gradients(g []kernel.Vec, pass *nn.Pass) {
	for _, s := range b.spans {
		outer, inner := s.factors(pass)
		if s.cols == 1 {
			outer, inner = inner, outer // the same order, in one call
		}
		for i := range outer {
			kernel.RowMul(g[:len(inner)], &outer[i], inner)
			g = g[len(inner):]
		}
	}
}

func denseShapes(l *layout) (shapes []shape) {
	for _, b := range l.blocks() {
		shapes = append(shapes, shape{b.name, []int{rootLength(b.size)}})
	}
	return shapes
}

// denseBytes counts F, its factor, the root, and a chunk of gradients.
func denseBytes(l *layout) (bytes float64) {
	for _, b := range l.blocks() {
		bytes += float64(b.size) * ((8+8+2)*float64(b.size) + (8+4)*chunkRows)
	}
	return bytes
}

// denseWork counts the operations that sum a full F over so many rows.
func (l *layout) denseWork(rows int) float64 {
	return float64(rows) * float64(l.outputs()) * float64(l.size) * float64(l.size)
}

// dense is a precision with a whole matrix for each block.
type dense struct {
	*layout
	workers *workerPool
	parts   []densePart
}

type densePart struct {
	block
	fisher *gram
	*cholesky
}

func newDense(l *layout, workers *workerPool) precision {
	d := &dense{layout: l, workers: workers}
	for _, b := range l.blocks() {
		d.parts = append(d.parts, densePart{b, newGram(b.size), newCholesky(b.size)})
	}
	return d
}

func (d *dense) reset() {
	for _, p := range d.parts {
		clear(p.fisher.sum.Data)
	}
}

func (d *dense) collect(pass *nn.Pass, output, tile int) {
	p := &d.parts[d.blockOf(output)]
	p.fisher.set(tile, func(g []kernel.Vec) { p.gradients(g, pass) })
}

func (d *dense) add(output, tiles int) { d.parts[d.blockOf(output)].fisher.add(d.workers, tiles) }

func (d *dense) factor(ctx context.Context, alpha []float64) error {
	for _, p := range d.parts {
		if err := p.factor(ctx, d.workers, p.fisher.sum, p.of(alpha)); err != nil {
			return err
		}
	}
	return nil
}

func (d *dense) solve(x []float64) {
	for _, p := range d.parts {
		p.solve(p.of(x))
	}
}

func (d *dense) invert(ctx context.Context, stored tensors, variances []float64) (logDet float64) {
	for _, p := range d.parts {
		p.storeRoot(ctx, d.workers, root{p.block.size, stored.get(p.name)}, p.of(variances))
		logDet += p.logDet()
	}
	return logDet
}

// denseCovariance finds gᵀA⁻¹g as ‖Rg‖², for a whole tile in one triangular product.
type denseCovariance struct {
	*layout
	blocks     []block
	roots      []root
	g, product []kernel.Vec
}

func newDenseCovariance(l *layout, stored tensors) covariance {
	c := &denseCovariance{layout: l, blocks: l.blocks(), product: kernel.NewVecs(band)}
	for _, b := range c.blocks {
		c.roots = append(c.roots, root{b.size, stored.get(b.name)})
	}
	c.g = kernel.NewVecs(c.blocks[0].size)
	return c
}

func (*denseCovariance) prepare(*nn.Pass) {}

func (c *denseCovariance) addVariance(variance *kernel.Vec, pass *nn.Pass, output int) {
	i := c.blockOf(output)
	c.blocks[i].gradients(c.g, pass)
	for top := 0; top < len(c.g); top += band {
		r, rows, cols := c.roots[i].bandAt(top)
		kernel.MatMul(kernel.Tile(c.product), r, kernel.Tile(c.g), rows, cols, pass.Lanes())
		kernel.RowDot(c.product[:rows], c.product, variance)
	}
}
