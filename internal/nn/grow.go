package nn

import "slices"

// WithLevels returns a network whose categories have more levels, after those that they had, and weights with which it
// answers as before. A new level starts as the mean of the others.
func (n *Network) WithLevels(levels []int, weights []float32) (*Network, []float32, error) {
	spec := n.Spec
	spec.Inputs.Levels = levels
	spec.OneHot = nil
	for i, table := range n.embedding.tables {
		if n.Lookup && table.Rows == 0 && levels[i] > lookupLevels {
			spec.OneHot = append(spec.OneHot, i)
		}
	}
	grown, err := New(spec)
	if err != nil {
		return nil, nil, err
	}
	w := grown.NewVector()
	for i, block := range n.Blocks {
		copy(grown.Blocks[i].Of(w), block.Of(weights))
	}

	// The one-hot features end the first layer, before its biases.
	from, to := n.Dense[0], grown.Dense[0]
	fromRow := from.Rows - 1
	toRow := to.Rows - 1
	copy(to.Row(w, toRow), from.Row(weights, fromRow))
	for i, table := range slices.Backward(grown.embedding.tables) {
		had := n.Inputs.Levels[i]
		if table.Rows > 0 {
			fillWithMean(table.Of(w), table.Cols, had)
			continue
		}
		fromRow -= had
		toRow -= levels[i]
		rows := to.Of(w)[toRow*to.Cols:][:levels[i]*to.Cols]
		copy(rows, from.Of(weights)[fromRow*from.Cols:][:had*from.Cols])
		fillWithMean(rows, to.Cols, had)
	}
	return grown, w, nil
}

// fillWithMean sets each row of a matrix after the first few to the mean of those.
func fillWithMean(matrix []float32, cols, first int) {
	mean := make([]float32, cols)
	for i, w := range matrix[:first*cols] {
		mean[i%cols] += w / float32(first)
	}
	for row := range slices.Chunk(matrix[first*cols:], cols) {
		copy(row, mean)
	}
}
