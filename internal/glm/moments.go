package glm

import (
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// moments finds a predictor's posterior mean and variance for a tile of rows. It belongs to one goroutine.
type moments struct {
	*Predictor
	means, variances [kernel.Lanes]float64

	root                 kernel.Matrix64 // Rᵀ
	columns, projections kernel.Matrix64 // [column][lane]
	row                  []float64
}

func newMoments(p *Predictor) *moments {
	n := len(p.Coefficients)
	m := &moments{
		Predictor:   p,
		root:        kernel.Matrix64{Data: make([]float64, n*n), Row: n, Col: 1},
		columns:     kernel.Matrix64{Data: kernel.NewFloats64(n * kernel.Lanes), Row: kernel.Lanes, Col: 1},
		projections: kernel.Matrix64{Data: kernel.NewFloats64(n * kernel.Lanes), Row: kernel.Lanes, Col: 1},
	}
	packed := p.Root
	for j := range n {
		for i, entry := range packed[:j+1] {
			m.root.Data[j*n+i] = float64(entry)
		}
		packed = packed[j+1:]
	}
	return m
}

// compute sets the means and the variances for 1 to 64 rows.
func (m *moments) compute(data *nn.Data, rows []int32) {
	for lane, row := range rows {
		m.means[lane], m.row = m.At(data.Inputs(int(row)), m.row)
		// A doubt that grew with a monotone input would move some quantiles the wrong way.
		m.clearMonotone(m.row, func(_, _ float64) bool { return true })
		for j, x := range m.row {
			m.columns.Data[j*kernel.Lanes+lane] = x
		}
	}
	n := len(m.Coefficients)
	kernel.MatMul64(m.projections, m.root, m.columns, n, n, kernel.RoundUp(len(rows), kernel.Width))
	clear(m.variances[:])
	for j := range n {
		for lane, projection := range m.projections.Data[j*kernel.Lanes:][:len(rows)] {
			m.variances[lane] += projection * projection
		}
	}
}
