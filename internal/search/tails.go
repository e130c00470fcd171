package search

import (
	"math"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/glm"
	"github.com/mixden/mixden/internal/nn"
)

// imputeTails returns the rows for networks to train on, or nil if those are the rows as they are.
//
// Where a study ends, the rows that outlast it say nothing of the shape beyond, and a network may make that anything.
// So each such row gets a value that is drawn from the regression, given that it lies beyond. The same goes for rows
// below a limit of detection.
func imputeTails(data *dataset.Set, regression *glm.Model) *nn.Data {
	rows := beyondTheSeen(data)
	if len(rows) <= data.Data.Len()/50 || data.OnDisk() || !regression.Latent() {
		return nil
	}
	imputed := data.Data.Like(data.Data.Len())
	for row := range imputed.Len() {
		copy(imputed.Row(row), data.Data.Row(row))
		imputed.SetOffset(row, data.Data.Offset(row))
	}
	members := ensemble.Ensemble{Members: ensemble.Regressions(regression, 1)}
	members.Each(data.Data, rows, func(i int, latent dist.Mixture) {
		_, level := math.Modf((float64(i) + 0.5) * math.Phi) // spreads the draws evenly
		low, high := data.Data.Cell(int(rows[i]), 0)
		from, to := latent.CDF(float64(low)), latent.CDF(float64(high))
		if z := float32(latent.Quantile(from + level*(to-from))); low < z && z < high {
			imputed.SetCell(int(rows[i]), 0, z, z)
		}
	})
	return imputed
}

// beyondTheSeen returns the rows that are only known to lie past nearly all the exact values.
func beyondTheSeen(data *dataset.Set) (rows []int32) {
	exact := data.Targets[0].Summary.Exact
	if len(data.Targets) > 1 || exact.Empty() {
		return nil
	}
	least, greatest := exact.Quantile(0.02), exact.Quantile(0.98)
	for row := range data.Rows.Len() {
		low, high := data.Rows.Low[0][row], data.Rows.High[0][row]
		if math.IsInf(high, 1) && low >= greatest || math.IsInf(low, -1) && high <= least {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
