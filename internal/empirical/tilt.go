package empirical

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/dist"
)

// Tilt changes the weights of m's components as little as it can, in relative entropy, to give m a known mean and
// standard deviation. That removes most of the error of a simulation and, unlike a shift, keeps every value possible.
// Where no weights would do, it comes as near as it can.
func Tilt(m dist.Mixture, mean, sd float64) {
	if !(sd > 0) {
		return
	}
	// Each row of misses is how far a component's first two moments lie from those wanted, in standard units.
	const priority = 100 // of the mean, where both can't be met
	misses := mat.NewDense(len(m.Components), 2, nil)
	weights := make([]float64, len(m.Components))
	for k, part := range m.Parts(nil) {
		z := (part.Mean - mean) / sd
		spread := part.StdDev / sd
		misses.SetRow(k, []float64{z, (z*z + spread*spread - 1) / priority})
		weights[k] = part.Weight
	}
	const mostSteps = 50
	for range mostSteps {
		if !improve(weights, misses) {
			break
		}
	}
	for k, weight := range weights {
		m.Components[k].Weight = weight
	}
}

// improve takes one damped Newton step on the weights' logarithms. It reports whether that lessened the miss.
func improve(weights []float64, misses *mat.Dense) bool {
	miss := meanMiss(weights, misses)
	const ridge = 1e-12 // two components leave the second moment no freedom
	curvature := mat.NewSymDense(2, []float64{ridge, 0, 0, ridge})
	var deviation, step, change mat.VecDense
	for k, weight := range weights {
		deviation.SubVec(misses.RowView(k), miss)
		curvature.SymRankOne(curvature, weight, &deviation)
	}
	if step.SolveVec(curvature, miss) != nil {
		return false
	}
	change.MulVec(misses, &step)
	for size := 1.0; size > 1e-6; size /= 2 {
		trial := make([]float64, len(weights))
		for k, weight := range weights {
			trial[k] = math.Log(weight) - size*change.AtVec(k)
		}
		total := floats.LogSumExp(trial)
		for k, logWeight := range trial {
			trial[k] = math.Exp(logWeight - total)
		}
		if meanMiss(trial, misses).Norm(2) < miss.Norm(2)-1e-14 {
			copy(weights, trial)
			return true
		}
	}
	return false
}

func meanMiss(weights []float64, misses *mat.Dense) *mat.VecDense {
	first := stat.Mean(mat.Col(nil, 0, misses), weights)
	second := stat.Mean(mat.Col(nil, 1, misses), weights)
	return mat.NewVecDense(2, []float64{first, second})
}
