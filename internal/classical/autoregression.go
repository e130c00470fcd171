package classical

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// An autoregression predicts each value's distance from the mean by those before it. It is always stationary.
type autoregression struct {
	mean    float64
	values  []float64 // less the mean, with gaps filled
	weights []float64 // of the latest value first
}

// fitAutoregression uses Burg's method on trimmed values, and chooses the order by the corrected AIC.
func fitAutoregression(values []float64) *autoregression {
	a := &autoregression{values: interpolated(latest(values, 2000))}
	a.mean = stat.Mean(a.values, nil)
	floats.AddConst(-a.mean, a.values)
	n := float64(len(a.values))
	forward := slices.Clone(a.values)
	backward := slices.Clone(a.values)
	var weights []float64
	var logVariance, least float64 // relative to those of the order 0
	for order := 1; order <= min(len(a.values)/5, 12+len(a.values)/100); order++ {
		forward = forward[1:]
		backward = backward[:len(forward)]
		reflection := 2 * floats.Dot(forward, backward) / (floats.Dot(forward, forward) + floats.Dot(backward, backward))
		if !(math.Abs(reflection) < 1) {
			break
		}
		for t, f := range forward {
			forward[t] -= reflection * backward[t]
			backward[t] -= reflection * f
		}
		next := append(slices.Clone(weights), reflection)
		for i := range weights {
			next[i] -= reflection * weights[len(weights)-1-i]
		}
		weights = next
		logVariance += math.Log(1 - reflection*reflection)
		if aic := n*logVariance + 2*float64(order)*n/(n-float64(order)-2); aic < least {
			a.weights = weights
			least = aic
		}
	}
	return a
}

// expected returns the value that follows some values, which have been 0 before their start.
func (a *autoregression) expected(values []float64) (sum float64) {
	for i, weight := range a.weights[:min(len(a.weights), len(values))] {
		sum += weight * values[len(values)-1-i]
	}
	return sum
}

// errors returns the error at each step, widened for the weights having been fitted to it.
func (a *autoregression) errors() []float64 {
	n := float64(len(a.values))
	fitted := float64(len(a.weights) + 1)
	widening := math.Sqrt((n + fitted) / max(n-fitted, 1))
	errors := make([]float64, len(a.values))
	for t, y := range a.values {
		errors[t] = widening * (y - a.expected(a.values[:t]))
		if t < len(a.weights) {
			errors[t] = math.NaN()
		}
	}
	return errors
}

// propagate turns each step's own shock into the error of a forecast from before the first.
func (a *autoregression) propagate(shocks []float64) {
	for h := range shocks {
		shocks[h] += a.expected(shocks[:h])
	}
}

// Autoregression forecasts trimmed values that return to their mean, perhaps in cycles. It returns nil for too few.
func Autoregression(values []float64, horizon int) *Forecast {
	const fewest = 16
	if len(values) < fewest {
		return nil
	}
	a := fitAutoregression(values)
	sd, count := errorSize(a.errors())
	f := newForecast(horizon, count)
	response := make([]float64, horizon)
	response[0] = sd
	a.propagate(response)
	ahead := slices.Clone(a.values[len(a.values)-len(a.weights):])
	variance := 0.0
	for h := range horizon {
		next := a.expected(ahead)
		ahead = append(ahead, next)
		variance += response[h] * response[h]
		f.Centers[h] = a.mean + next
		f.Spreads[h] = math.Sqrt(variance)
	}
	return f
}
