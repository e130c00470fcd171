package pretrained

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const highestOrder = 14

// An autoregression forecasts cycles and the return to a mean, which exponential smoothing cannot.
type autoregression struct {
	mean         float64
	reflections  [highestOrder]float64 // the partial autocorrelations
	coefficients [highestOrder]float64 // for lags from 1
	variance     float64               // of the error one step ahead

	// These grow as later steps are asked for. The first two start with highestOrder steps of the past.
	path     []float64 // deviations from the mean
	response []float64 // to a shock at the first step ahead
	spread   []float64 // the sum of the squared responses so far
}

// fit uses Burg's method. Each partial autocorrelation is shrunk by its significance, in place of choosing an order.
func (a *autoregression) fit(memory *arena, values []float64) {
	const caution = 2
	n := len(values)
	*a = autoregression{mean: floats.Sum(values) / float64(n), path: a.path, response: a.response, spread: a.spread}
	forward := memory.clone(values)
	floats.AddConst(-a.mean, forward)
	a.restart(forward)
	backward := memory.clone(forward)
	a.variance = meanSquare(forward)
	for order := range min(n/3, highestOrder) {
		forward = forward[1:]
		backward = backward[:len(forward)]
		energy := floats.Dot(forward, forward) + floats.Dot(backward, backward)
		if energy < 1e-40 {
			return
		}
		k := 2 * floats.Dot(forward, backward) / energy
		evidence := k * k * float64(len(forward))
		k *= evidence / (evidence + caution*(1-k*k))
		for t, ahead := range forward {
			forward[t] -= k * backward[t]
			backward[t] -= k * ahead
		}
		a.raiseOrder(order, k)
	}
}

// raiseOrder is one step of the Levinson recursion.
func (a *autoregression) raiseOrder(order int, reflection float64) {
	lower := a.coefficients
	for lag := range order {
		a.coefficients[lag] -= reflection * lower[order-1-lag]
	}
	a.coefficients[order] = reflection
	a.reflections[order] = reflection
	a.variance *= max(1-reflection*reflection, 0)
}

func (a *autoregression) restart(deviations []float64) {
	var zeros [highestOrder]float64
	recent := latest(deviations, highestOrder)
	a.path = append(append(a.path[:0], zeros[len(recent):]...), recent...)
	a.response = append(append(a.response[:0], zeros[:]...), 1)
	a.spread = append(a.spread[:0], 1)
}

// forecast returns the mean so many steps ahead, and the variance of its error.
func (a *autoregression) forecast(ahead int) (mean, variance float64) {
	for len(a.path) < highestOrder+ahead {
		a.path = append(a.path, a.next(a.path))
		response := a.next(a.response)
		a.response = append(a.response, response)
		a.spread = append(a.spread, a.spread[len(a.spread)-1]+response*response)
	}
	return a.mean + a.path[highestOrder+ahead-1], a.variance * a.spread[ahead-1]
}

func (a *autoregression) next(past []float64) float64 {
	var sum float64
	for i, value := range latest(past, highestOrder) {
		sum += a.coefficients[highestOrder-1-i] * value
	}
	if math.Abs(sum) < 1e-100 { // denormal numbers are slow
		return 0
	}
	return sum
}
