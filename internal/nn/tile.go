package nn

import "github.com/mixden/mixden/internal/kernel"

// A device records what a Pass does to a tile, and loads the tiles itself. These methods tell it how.

// Loaded returns the Vecs that Load fills from rows of data, and the one among them that holds the rows' weights.
func (p *Pass) Loaded(data *Data) (all []kernel.Vec, weight *kernel.Vec) {
	return p.tile.all[:data.Width()], p.tile.weight
}

// AddLoss is Loss, with the sum added to the first number of total.
func (p *Pass) AddLoss(total []float32, factor float32) {
	p.Loss(factor)
	kernel.WeightedSum(kernel.Vecs(p.RowLosses()[:]), p.tile.weight, total)
}

// Noise returns the random numbers as Seed last set them, or nil if training draws none.
func (p *Pass) Noise() *kernel.Noise {
	if !p.noisy {
		return nil
	}
	return &p.noise
}

// Outputs returns the last layer's outputs, as Forward left them.
func (p *Pass) Outputs() []kernel.Vec { return p.layers[len(p.layers)-1].out }

// Width returns the number of values that CopyRow writes.
func (d *Data) Width() int { return d.lazy + d.width }

// CopyRow writes a row as Load reads it.
func (d *Data) CopyRow(dst []float32, row int) { d.copyRow(dst, row) }
