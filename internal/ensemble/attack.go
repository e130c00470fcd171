package ensemble

import (
	"math"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// Attack moves each numeric input of 1 to 64 rows of data by epsilon, in the
// direction that makes the row's targets less likely under the pool. That
// gradient is the members', each weighted by its responsibility for the row.
func (p *Predictor) Attack(data *nn.Data, rows []int32, epsilon float32) {
	var least kernel.Vec
	losses := make([]*kernel.Vec, len(p.members))
	slopes := make([][]kernel.Vec, len(p.members))
	for i, m := range p.members {
		losses[i], slopes[i] = m.pass.slopes(data, rows)
		for lane, loss := range losses[i] {
			if i == 0 || loss < least[lane] {
				least[lane] = loss
			}
		}
	}
	total := kernel.NewVecs(len(slopes[0]))
	for i, m := range p.members {
		var responsibility kernel.Vec
		for lane, loss := range losses[i] {
			responsibility[lane] = float32(m.Share * math.Exp(float64(least[lane]-loss)))
		}
		kernel.RowMul(slopes[i], &responsibility, slopes[i])
		kernel.Add(total, total, slopes[i])
	}
	steps := kernel.NewVecs(len(total))
	kernel.AddSign(steps, total, epsilon)
	for lane, row := range rows {
		for j := range steps {
			data.Inputs(int(row))[j] += steps[j][lane]
		}
	}
}
