package plain

// Each optimiser takes one step on the gradient gain·grad, where gain does
// the clipping. The formulas, and the place of ε in them, are PyTorch's.

// Momentum is stochastic gradient descent, with Nesterov's momentum where
// lookahead is 1 and the classical kind where it is 0.
func Momentum(weight, grad, velocity []Vec, gain, rate, momentum, lookahead float32) {
	for k := range weight {
		for i := range Lanes {
			g := gain * grad[k][i]
			v := flush(momentum*velocity[k][i] + g)
			velocity[k][i] = v
			weight[k][i] -= rate * (v + lookahead*(g+momentum*v-v))
		}
	}
}

// RMSProp divides by the root of square = memory·square + uptake·g².
// With memory and uptake both 1 it is Adagrad.
func RMSProp(weight, grad, square []Vec, gain, rate, memory, uptake, epsilon float32) {
	for k := range weight {
		for i := range Lanes {
			g := gain * grad[k][i]
			s := flush(memory*square[k][i] + uptake*g*g)
			square[k][i] = s
			weight[k][i] -= rate * g / (sqrt(s) + epsilon)
		}
	}
}

// Adadelta scales the gradient by the ratio of recent steps to recent gradients.
func Adadelta(weight, grad, square, stride []Vec, gain, rate, memory, epsilon float32) {
	for k := range weight {
		for i := range Lanes {
			g := gain * grad[k][i]
			s := flush(memory*square[k][i] + (1-memory)*g*g)
			step := g * sqrt((stride[k][i]+epsilon)/(s+epsilon))
			square[k][i], stride[k][i] = s, flush(memory*stride[k][i]+(1-memory)*step*step)
			weight[k][i] -= rate * step
		}
	}
}

// Adam multiplies the weights by shrink, which is decoupled weight decay, and
// steps. The caller folds the bias corrections into rate and epsilon.
func Adam(weight, grad, mean, square []Vec, gain, rate, beta1, beta2, epsilon, shrink float32) {
	for k := range weight {
		for i := range Lanes {
			g := gain * grad[k][i]
			m := flush(g + beta1*(mean[k][i]-g))
			s := flush(g*g + beta2*(square[k][i]-g*g))
			mean[k][i], square[k][i] = m, s
			weight[k][i] = shrink*weight[k][i] - rate*m/(sqrt(s)+epsilon)
		}
	}
}

// Follow moves average the given share of the way to x.
func Follow(average, x []Vec, share float32) {
	for k := range average {
		for i := range Lanes {
			average[k][i] += share * (x[k][i] - average[k][i])
		}
	}
}
